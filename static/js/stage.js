// The picture: groups hold nodes, and nodes hold pods. Only changed nodes are drawn again.
// In a fleet the groups are the Ships, until one of them is opened.

import { clock, count, el, figure, isCalm } from "./dom.js";
import { appChips, dnsTable, isDown, shipHeader } from "./fleet.js";
import { nodeCard, nodeHealth, nodeTile, perHour, podPicture, podPictures, verdictOn } from "./pictures.js";

const ZONE = "topology.kubernetes.io/zone";
const DENSE_NODES = 48;
const DENSE_PODS = 1500;
const DENSE_FLEET_NODES = 24;
const MOST_FOUND = 24;

// Parts that are the same are left alone, so that a click that spans two frames still lands.
function update(parent, parts) {
  parts.forEach((part, at) => {
    if (!parent.children[at]) parent.append(part);
    else if (!parent.children[at].isEqualNode(part)) parent.children[at].replaceWith(part);
  });
  while (parent.children.length > parts.length) parent.lastElementChild.remove();
}

export class Stage {
  selected = null;
  #world;
  #pictures = new Map();
  #groups = [];
  #layout = "";
  #flights = [];
  #openShip = null;
  #isDense = false;

  // Compare gives each of its two stages a shadow root.
  constructor({ canAct, select, root = document }) {
    Object.assign(this, { canAct, root });
    this.#part("stage").addEventListener("click", ({ target }) => {
      const subject = target.closest(".pod")?.pod ?? this.#world?.apps.get(target.closest(".app")?.dataset.app);
      if (subject) select(subject);
      else if ("open" in target.dataset) this.#open(target.dataset.open);
      else if (target.dataset.select) select(target.closest(".node, .tile").node);
    });
    this.#part("group-by").addEventListener("change", () => this.render(this.#world));
    this.#part("search").addEventListener("input", () => this.render(this.#world));
  }

  #part(id) {
    return this.root.getElementById(id);
  }

  #open(name) {
    const from = this.#openShip;
    this.#openShip = name;
    this.render(this.#world);
    (name ? this.#part("all-ships") : [...this.#part("groups").querySelectorAll("[data-open]")].find((button) => button.dataset.open === from))?.focus();
  }

  // The open Ship, while the playhead is within its life.
  get #ship() {
    const ship = this.#world.ships.get(this.#openShip);
    return ship?.state && ship.state.phase !== "Deleted" ? ship : null;
  }

  get #showsShips() {
    return this.#world.ships.size > 0 && !this.#ship;
  }

  get #wanted() {
    return this.#part("search").value.trim().toLowerCase();
  }

  // `speed` is given for a step forward, which is animated.
  render(world, speed) {
    if (!world?.frame) return;
    for (const flight of this.#flights.splice(0)) flight.cancel();
    const focused = document.activeElement.closest("#groups, #pending, #drilled, #found, #ship") && document.activeElement.ariaLabel;
    const moves = speed && !isCalm() ? this.#startingPoints(world.frame) : [];
    const isNew = world !== this.#world;
    this.#world = world;
    if (isNew || this.#part("group-by").length !== world.labelKeys.size + !world.labelKeys.has(ZONE)) this.#offerGroupings();
    this.#drawNodes(isNew);
    this.#drawCaption();
    this.#drawPending();
    this.#part("dns").replaceChildren(...(this.#showsShips ? dnsTable(world, this.#wanted) : []));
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

  #byShip(nodes) {
    const ships = [...this.#world.ships.values()].filter(({ state }) => state && state.phase !== "Deleted");
    const on = Map.groupBy(nodes, (node) => node.lastKnown.ship);
    return ships.map((ship) => ({ name: ship.name, nodes: on.get(ship.name) ?? [], target: { ship: ship.name }, ship }));
  }

  #byLabel(nodes, key) {
    const within = this.#ship && { ship: this.#ship.name };
    const groups = Map.groupBy(nodes, ({ lastKnown }) => (key === ZONE ? lastKnown.zone : lastKnown.labels[key]) ?? null);
    const sorted = [...groups].sort(([a], [b]) => (a === null) - (b === null) || String(a).localeCompare(b, "en", { numeric: true }));
    return sorted.map(([value, nodes]) => ({
      name: value === null ? `no ${key.split("/").at(-1)}` : value || "(empty)",
      nodes,
      target: value === null ? null : { ...within, ...(key === ZONE ? { zone: value } : { selector: { [key]: value } }) },
      isZone: key === ZONE,
    }));
  }

  #drawNodes(isNew) {
    const [world, key, ship, showsShips] = [this.#world, this.#part("group-by").value, this.#ship, this.#showsShips];
    const nodes = [...world.nodes.values()].filter((node) => (node.state || node.pods.size) && (!ship || node.lastKnown.ship === ship.name));
    // Nodes that come and go count by the most that are there at once, so the picture stays steady.
    const [mostNodes, mostPods] = ship ? [nodes.length, nodes.reduce((sum, node) => sum + node.pods.size, 0)] : [world.mostNodes, world.pods.length];
    this.#isDense = mostNodes > (showsShips ? DENSE_FLEET_NODES : DENSE_NODES) || mostPods > DENSE_PODS;
    const groups = showsShips ? this.#byShip(nodes) : this.#byLabel(nodes, key);
    const layout = JSON.stringify([key, ship?.name, this.#isDense, groups.map(({ name, nodes }) => [name, nodes.map((node) => node.name)])]);
    const draw = (node) => {
      this.#pictures.set(node, this.#isDense ? nodeTile(node) : nodeCard(world, node, this.canAct));
      return this.#pictures.get(node);
    };
    if (isNew || layout !== this.#layout) {
      this.#layout = layout;
      this.#pictures.clear();
      this.#groups = groups.map((group) => {
        const element = el(showsShips ? "section.group.ship" : "section.group", { "data-group": group.name }, el("header"), el("div.nodes", {}, ...group.nodes.map(draw)));
        return Object.assign(element, { group });
      });
      this.#part("groups").classList.toggle("dense", this.#isDense);
      this.#part("groups").classList.toggle("ships", showsShips);
      this.#part("groups").replaceChildren(...(groups.length ? this.#groups : [el("p.empty", {}, `There are no ${showsShips ? "Ships" : "nodes"} at this moment.`)]));
    } else {
      for (const node of world.changedNodes) this.#pictures.get(node)?.replaceWith(draw(node));
    }
    world.changedNodes.clear();
    for (const element of this.#groups) showsShips ? this.#drawShipHeader(element) : this.#drawGroupHeader(element);
    this.#part("group-by").parentElement.hidden = showsShips;
    this.#part("all-ships").hidden = this.#part("ship").hidden = !ship;
    this.#part("ship").className = ship ? "group ship" : "";
    if (ship) this.#drawShipHeader(Object.assign(this.#part("ship"), { group: { name: ship.name, nodes, target: { ship: ship.name }, ship } }));
  }

  #drawShipHeader(element) {
    const { ship, nodes } = element.group;
    element.classList.toggle("down", isDown(ship));
    element.classList.toggle("building", ship.state.phase === "Building");
    update(element.firstElementChild, shipHeader(this.#world, ship, nodes, { canAct: this.canAct, isOpen: ship === this.#ship, wanted: this.#wanted }));
  }

  #drawGroupHeader(element) {
    const { name, nodes, target, isZone } = element.group;
    const present = nodes.filter((node) => node.state && !node.state.booting);
    const isOut = nodes.every((node) => !["up", "booting"].includes(nodeHealth(node)));
    const needsRecovery = isOut || present.every((node) => node.state.filled);
    const active = (node) => [...node.pods].filter((pod) => ["Running", "ContainerCreating"].includes(pod.state.status));
    const pods = nodes.flatMap(active);
    const all = this.#ship ? [...this.#ship.apps].map((app) => app.workload) : [...this.#world.workloads.values()];
    const workloads = all.length <= 3 ? all : [this.#focus()?.workload].filter((workload) => all.includes(workload));
    const tallies = workloads.map((workload) => `${workload.name}: ${pods.filter((pod) => pod.workload === workload).length}`);
    if (this.#isDense) tallies.unshift(`${count(nodes.length, "node")}, ${count(pods.length, "pod")}`);
    const verb = needsRecovery ? "Recover" : "Fail";
    const canAct = this.canAct && target && present.length > 0;
    element.classList.toggle("down", isOut);
    const parts = [
      el("h2", {}, name),
      canAct && el("button", { class: needsRecovery ? "" : "danger", "data-act": verb.toLowerCase(), "aria-label": `${verb} ${isZone && !needsRecovery ? "zone " : ""}${name}` }, isZone && !needsRecovery ? "Fail zone" : verb),
      canAct && el("button.quiet", { "data-menu": "group", "aria-label": `Actions for ${name}` }, "⋯"),
      el("p.tallies", {}, ...tallies.map((text) => el("span", {}, text))),
    ];
    update(element.firstElementChild, parts.filter(Boolean));
  }

  #drawPending() {
    const [world, ship] = [this.#world, this.#ship];
    const pods = ship ? new Set([...world.pending].filter((pod) => pod.ship === ship.name)) : world.pending;
    this.#part("pending").replaceChildren(...appChips(world.waitingApps, null, this.#wanted), ...podPictures(world, pods, this.#isDense ? 10 : 40));
  }

  #drawCaption() {
    const { frame, workloads, apps, cost } = this.#world;
    this.#part("caption-time").textContent = clock(frame.time);
    this.#part("headline").textContent = frame.headline;
    this.#part("caption-text").textContent = frame.text;
    let rows = [...workloads.values()].filter(({ desired }) => desired !== null);
    if (rows.length > 4) {
      const total = (field) => rows.reduce((sum, row) => sum + row[field], 0);
      rows = [{ name: count(rows.length, apps.size === rows.length ? "App" : "workload"), serving: total("serving"), desired: total("desired") }];
    }
    const figures = rows.map(({ name, serving, desired }) => el("span", {}, ` ${name} `, el("b", { class: serving < desired ? "short" : "" }, `${figure(serving)}/${figure(desired)}`)));
    this.#part("serving").replaceChildren(rows.length ? "Serving:" : "", ...figures);
    this.#part("cost").hidden = !cost.most;
    this.#part("cost").replaceChildren("Cost: ", el("b", {}, perHour(cost.now / 1e6)));
  }

  #drawSearch() {
    const [world, wanted] = [this.#world, this.#wanted];
    const hit = (name) => wanted !== "" && name.toLowerCase().includes(wanted);
    const pods = wanted ? world.pods.filter((pod) => pod.state && hit(`${pod.namespace}/${pod.name}`)) : [];
    const hosts = new Set(pods.map((pod) => pod.state.node));
    for (const [node, picture] of this.#pictures) picture.classList.toggle("missed", wanted !== "" && !hit(node.name) && !hosts.has(node.name));
    const nodes = [...this.#pictures.keys()].filter((node) => hit(node.name)).length;
    this.#part("search").placeholder = world.apps.size ? "Find an App, pod or node" : "Find a pod or node";
    this.#part("found").hidden = !wanted;
    this.#part("found").replaceChildren(el("span", {}, `${count(nodes, "node")} and ${count(pods.length, "pod")} match`), ...pods.slice(0, MOST_FOUND).map((pod) => podPicture(world, pod)));

    const node = this.selected?.kind === "node" ? this.selected : world.nodes.get(this.selected?.state?.node);
    const isDrilled = this.#isDense && Boolean(node?.lastKnown);
    this.#part("drilled").hidden = !isDrilled;
    this.#part("drilled").replaceChildren(...(isDrilled ? [nodeCard(world, node, this.canAct)] : []));
    for (const [each, picture] of this.#pictures) picture.classList.toggle("selected", each === node && (this.#isDense || node === this.selected));
  }

  #focus() {
    return this.selected?.workload ? this.selected : this.#world.frame.events.find((event) => event.pod)?.pod;
  }

  #mark() {
    const { events, verdicts, topic } = this.#world.frame;
    const involved = new Set(["opening", "started"].includes(topic) ? [] : events.map((event) => event.pod));
    for (const picture of this.#part("stage").querySelectorAll("button.pod")) {
      picture.classList.toggle("involved", involved.has(picture.pod));
      picture.classList.toggle("selected", picture.pod === this.selected);
    }
    for (const chip of this.#part("stage").querySelectorAll("button.app")) {
      chip.classList.toggle("selected", this.#world.apps.get(chip.dataset.app) === this.selected);
    }
    for (const [node, picture] of this.#isDense ? [] : this.#pictures) {
      const { look, text } = verdictOn(node.name, verdicts);
      [picture.dataset.verdict, picture.lastElementChild.textContent] = [look, text];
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
