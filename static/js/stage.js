// The picture: groups hold nodes, and nodes hold pods. Only changed nodes are drawn again.

import { clock, count, el, isCalm } from "./dom.js";
import { nodeCard, nodeHealth, nodeTile, podPicture, podPictures } from "./pictures.js";

const ZONE = "topology.kubernetes.io/zone";
const DENSE_NODES = 48;
const DENSE_PODS = 1500;
const MOST_FOUND = 24;

export class Stage {
  selected = null;
  #world;
  #pictures = new Map();
  #groups = [];
  #layout = "";
  #flights = [];

  // Compare gives each of its two stages a shadow root.
  constructor({ canAct, select, root = document }) {
    Object.assign(this, { canAct, root });
    this.#part("stage").addEventListener("click", ({ target }) => {
      const pod = target.closest(".pod")?.pod;
      if (pod) select(pod);
      else if (target.dataset.select) select(target.closest(".node, .tile").node);
    });
    this.#part("group-by").addEventListener("change", () => this.render(this.#world));
    this.#part("search").addEventListener("input", () => this.render(this.#world));
  }

  #part(id) {
    return this.root.getElementById(id);
  }

  get #isDense() {
    return this.#world.nodes.size > DENSE_NODES || this.#world.pods.length > DENSE_PODS;
  }

  // `speed` is given for a step forward, which is animated.
  render(world, speed) {
    if (!world?.frame) return;
    for (const flight of this.#flights.splice(0)) flight.cancel();
    const focused = document.activeElement.closest("#groups, #pending, #drilled, #found") && document.activeElement.ariaLabel;
    const moves = speed && !isCalm() ? this.#startingPoints(world.frame) : [];
    const isNew = world !== this.#world;
    this.#world = world;
    if (isNew || this.#part("group-by").length !== world.labelKeys.size + !world.labelKeys.has(ZONE)) this.#offerGroupings();
    this.#drawNodes(isNew);
    this.#drawCaption();
    this.#part("pending").replaceChildren(...podPictures(world, world.pending, 40));
    this.#drawSearch();
    this.#mark();
    this.#animate(moves, speed);
    if (focused && !document.activeElement.closest("#stage")) {
      [...this.#part("stage").querySelectorAll("button")].find((button) => button.ariaLabel === focused)?.focus();
    }
  }

  #offerGroupings() {
    const [select, keys] = [this.#part("group-by"), [...new Set([ZONE, ...this.#world.labelKeys])]];
    const chosen = keys.includes(select.value) ? select.value : ZONE;
    select.replaceChildren(...keys.map((key) => el("option", { value: key }, key === ZONE ? "zone" : key)));
    select.value = chosen;
  }

  #drawNodes(isNew) {
    const [world, key] = [this.#world, this.#part("group-by").value];
    const groups = new Map();
    for (const node of world.nodes.values()) {
      if (!node.state && !node.pods.size) continue;
      const value = (key === ZONE ? node.lastKnown.zone : node.lastKnown.labels[key]) ?? null;
      if (!groups.has(value)) groups.set(value, []);
      groups.get(value).push(node);
    }
    const sorted = [...groups].sort(([a], [b]) => (a === null) - (b === null) || String(a).localeCompare(b, "en", { numeric: true }));
    const layout = JSON.stringify([key, this.#isDense, sorted.map(([value, nodes]) => [value, nodes.map((node) => node.name)])]);
    const draw = (node) => {
      this.#pictures.set(node, this.#isDense ? nodeTile(node) : nodeCard(world, node, this.canAct));
      return this.#pictures.get(node);
    };
    if (isNew || layout !== this.#layout) {
      this.#layout = layout;
      this.#pictures.clear();
      this.#groups = sorted.map(([value, nodes]) => {
        const target = value === null ? null : key === ZONE ? { zone: value } : { selector: { [key]: value } };
        const name = value === null ? `no ${key.split("/").at(-1)}` : value || "(empty)";
        const element = el("section.group", { "data-group": name }, el("header"), el("div.nodes", {}, ...nodes.map(draw)));
        return Object.assign(element, { group: { name, nodes, target, isZone: key === ZONE } });
      });
      this.#part("groups").classList.toggle("dense", this.#isDense);
      this.#part("groups").replaceChildren(...this.#groups);
    } else {
      for (const node of world.changedNodes) this.#pictures.get(node)?.replaceWith(draw(node));
    }
    world.changedNodes.clear();
    for (const element of this.#groups) this.#drawGroupHeader(element);
  }

  #drawGroupHeader(element) {
    const { name, nodes, target, isZone } = element.group;
    const present = nodes.filter((node) => node.state);
    const isDown = nodes.every((node) => nodeHealth(node) !== "up");
    const needsRecovery = isDown || present.every((node) => node.state.filled);
    const active = (node) => [...node.pods].filter((pod) => ["Running", "ContainerCreating"].includes(pod.state.status));
    const pods = nodes.flatMap(active);
    const workloads = this.#world.workloads.size <= 3 ? [...this.#world.workloads.values()] : [this.#focus()?.workload].filter(Boolean);
    const tallies = workloads.map((workload) => `${workload.name}: ${pods.filter((pod) => pod.workload === workload).length}`);
    if (this.#isDense) tallies.unshift(`${count(nodes.length, "node")}, ${count(pods.length, "pod")}`);
    const verb = needsRecovery ? "Recover" : "Fail";
    const canAct = this.canAct && target && present.length > 0;
    element.classList.toggle("down", isDown);
    const parts = [
      el("h2", {}, name),
      canAct && el("button", { class: needsRecovery ? "" : "danger", "data-act": verb.toLowerCase(), "aria-label": `${verb} ${isZone && !needsRecovery ? "zone " : ""}${name}` }, isZone && !needsRecovery ? "Fail zone" : verb),
      canAct && el("button.quiet", { "data-menu": "group", "aria-label": `Actions for ${name}` }, "⋯"),
      el("p.tallies", {}, ...tallies.map((text) => el("span", {}, text))),
    ].filter(Boolean);
    // Left alone when it is the same, so that a click that spans two frames still lands.
    const header = element.firstElementChild;
    parts.forEach((part, at) => {
      if (!header.children[at]) header.append(part);
      else if (!header.children[at].isEqualNode(part)) header.children[at].replaceWith(part);
    });
    while (header.children.length > parts.length) header.lastElementChild.remove();
  }

  #drawCaption() {
    const { frame, workloads } = this.#world;
    this.#part("caption-time").textContent = clock(frame.time);
    this.#part("headline").textContent = frame.headline;
    this.#part("caption-text").textContent = frame.text;
    let rows = [...workloads.values()].filter(({ desired }) => desired !== null);
    if (rows.length > 4) {
      const total = (field) => rows.reduce((sum, row) => sum + row[field], 0);
      rows = [{ name: count(rows.length, "workload"), serving: total("serving"), desired: total("desired") }];
    }
    const figures = rows.map(({ name, serving, desired }) => el("span", {}, ` ${name} `, el("b", { class: serving < desired ? "short" : "" }, `${serving}/${desired}`)));
    this.#part("serving").replaceChildren(rows.length ? "Serving:" : "", ...figures);
  }

  #drawSearch() {
    const [world, wanted] = [this.#world, this.#part("search").value.trim().toLowerCase()];
    const hit = (name) => wanted !== "" && name.toLowerCase().includes(wanted);
    const pods = wanted ? world.pods.filter((pod) => pod.state && hit(`${pod.namespace}/${pod.name}`)) : [];
    const hosts = new Set(pods.map((pod) => pod.state.node));
    for (const [node, picture] of this.#pictures) picture.classList.toggle("missed", wanted !== "" && !hit(node.name) && !hosts.has(node.name));
    const nodes = [...this.#pictures.keys()].filter((node) => hit(node.name)).length;
    this.#part("found").hidden = !wanted;
    this.#part("found").replaceChildren(el("span", {}, `${count(nodes, "node")} and ${count(pods.length, "pod")} match`), ...pods.slice(0, MOST_FOUND).map((pod) => podPicture(world, pod)));

    const node = this.selected?.pods ? this.selected : world.nodes.get(this.selected?.state?.node);
    const isDrilled = this.#isDense && Boolean(node?.lastKnown);
    this.#part("drilled").hidden = !isDrilled;
    this.#part("drilled").replaceChildren(...(isDrilled ? [nodeCard(world, node, this.canAct)] : []));
    for (const [each, picture] of this.#pictures) picture.classList.toggle("selected", each === node && (this.#isDense || node === this.selected));
  }

  #focus() {
    return this.selected?.workload ? this.selected : this.#world.frame.events.find((event) => event.pod)?.pod;
  }

  #mark() {
    const { events, verdicts = {}, topic } = this.#world.frame;
    const involved = new Set(["opening", "started"].includes(topic) ? [] : events.map((event) => event.pod));
    for (const picture of this.#part("stage").querySelectorAll("button.pod")) {
      picture.classList.toggle("involved", involved.has(picture.pod));
      picture.classList.toggle("selected", picture.pod === this.selected);
    }
    for (const [node, picture] of this.#isDense ? [] : this.#pictures) {
      const verdict = Object.hasOwn(verdicts, node.name) ? verdicts[node.name] : null;
      picture.dataset.verdict = !verdict ? "" : verdict.rejected ? "rejected" : verdict.chosen ? "chosen" : "scored";
      picture.lastElementChild.textContent = !verdict ? "" : verdict.rejected ? `✕ ${verdict.rejected}` : `${verdict.chosen ? "✓ " : ""}score ${verdict.score}`;
    }
  }

  #pictureOf(pod) {
    return [...this.#part("stage").querySelectorAll("#pending .pod, #groups .pod")].find((picture) => picture.pod === pod);
  }

  #startingPoints({ events }) {
    const placed = events.filter((event) => event.reason === "Scheduled").slice(0, 30);
    return placed.map(({ pod }) => [pod, (this.#pictureOf(pod) ?? this.#part("pending")).getBoundingClientRect()]);
  }

  // A decision in three parts: the rejected nodes dim, the others show their scores, the pod flies.
  #animate(moves, speed) {
    if (!speed || isCalm()) return;
    const play = (element, keyframes, start, length) => {
      const timing = { delay: start / speed, duration: length / speed, fill: "backwards", easing: "ease-in-out" };
      this.#flights.push(element.animate(keyframes, timing));
    };
    const verdicts = [...this.#part("groups").querySelectorAll('.node:not([data-verdict=""]) .verdict')];
    for (const verdict of verdicts) {
      play(verdict, { opacity: [0, 1] }, verdict.parentElement.dataset.verdict === "rejected" ? 0 : 220, 200);
    }
    for (const [pod, from] of moves) {
      const picture = this.#pictureOf(pod);
      if (!picture) continue;
      const to = picture.getBoundingClientRect();
      const start = `translate(${from.x - to.x}px, ${from.y - to.y}px)`;
      play(picture, { transform: [start, "none"], zIndex: [5, 5] }, verdicts.length ? 480 : 0, 520);
    }
    for (const picture of this.#part("stage").querySelectorAll(".pod.involved:is(.leaving, .dead)")) {
      play(picture, { transform: ["none", "scale(1.35) rotate(-8deg)", "none"] }, 0, 500);
    }
  }
}
