// The picture: groups hold nodes, and nodes hold pods. Only changed nodes are drawn again.
// In a fleet the groups are the Ships, until one of them is opened.

/** @import { ClusterNode, Group, Phase, Pod, Subject, Workload } from "./stage/types.js" */
import { count, el, isCalm } from "./dom.js";
import { perHour, RESOURCES } from "./stage/amounts.js";
import { Caption } from "./stage/caption.js";
import { all, around, byId, styled, update } from "./stage/elements.js";
import { appChips, dnsTable, isDown, shipHeader } from "./stage/fleet.js";
import { byLabel, byShip, groupHeader, isOut, ZONE } from "./stage/groups.js";
import { drawArrows, Motion, pictureOf } from "./stage/motion.js";
import { nodeCard, nodeTile, verdictOn } from "./stage/nodes.js";
import { chosenPods, morePods, podPicture } from "./stage/pods.js";
import { servingFigure } from "./stage/workload_list.js";
import { World } from "./world.js";

const DENSE_NODES = 48;
const DENSE_PODS = 1500;
const DENSE_FLEET_NODES = 24;
/** In nodes. If no Ship has more, the tiles are drawn larger. */
const SMALL_GROUP = 24;
const MOST_FOUND = 24;
/** In a crowded cluster, so many pods of one frame are named. */
const MOST_NAMED = 12;
/** With up to so many pods for each node, there is room to name them all. */
const ROOMY = 4;

export class Stage {
  /** @type {Subject | null} */
  selected = null;
  showsDaemonSets = false;
  #world = new World();
  /** @type {Phase | null} */
  #phase = null;
  /** @type {Map<ClusterNode, HTMLElement>} */
  #pictures = new Map();
  /** @type {Map<HTMLElement, Group>} */
  #groups = new Map();
  #layout = "";
  /** @type {string | null} */
  #openShip = null;
  #isDense = false;
  /** @type {Set<Pod>} The pods that this frame is about. */
  #involved = new Set();
  #canAct;
  #root;
  #caption;
  #motion;

  /**
   * Compare gives each of its two stages a shadow root.
   * @param {{canAct: boolean, select: (subject: Subject | null) => void, root?: Document | ShadowRoot}} options
   */
  constructor({ canAct, select, root = document }) {
    this.#canAct = canAct;
    this.#root = root;
    this.#caption = new Caption(root);
    this.#motion = new Motion(this.#part("stage"));
    this.#part("stage").addEventListener("click", (event) => {
      const { open, phase } = around(event, "button")?.dataset ?? {};
      const subject = clickedSubject(this.#world, event);
      if (subject !== undefined) select(subject);
      else if (open !== undefined) this.#open(open);
      else if (phase !== undefined)
        this.render(this.#world, 0, /** @type {Phase} */ (phase) || null);
    });
    this.#groupBy.addEventListener("change", () => this.render(this.#world));
    this.#search.addEventListener("input", () => this.render(this.#world));
    new ResizeObserver(() => this.drawArrows()).observe(this.#part("groups"));
  }

  /** @param {string} id */
  #part(id) {
    return byId(id, this.#root);
  }

  get #groupBy() {
    return /** @type {HTMLSelectElement} */ (this.#part("group-by"));
  }

  get #search() {
    return /** @type {HTMLInputElement} */ (this.#part("search"));
  }

  get #wanted() {
    return this.#search.value.trim().toLowerCase();
  }

  /** The open Ship, while the playhead is within its life. */
  get #ship() {
    const ship = this.#world.ships.get(this.#openShip ?? "");
    return ship?.state && ship.state.phase !== "Deleted" ? ship : null;
  }

  get #showsShips() {
    return this.#world.ships.size > 0 && !this.#ship;
  }

  /** The workload whose pods stand out. In a crowded cluster, selecting a pod follows its workload. */
  get followed() {
    const { selected } = this;
    const follows =
      selected?.kind === "workload" || (selected?.kind === "pod" && this.#world.isCrowded);
    return follows ? selected.workload : null;
  }

  get #cardOptions() {
    const [folds, { followed }] = [this.#world.isCrowded && !this.showsDaemonSets, this];
    const isFolded = (/** @type {Pod} */ { workload }) =>
      folds && workload.kind === "DaemonSet" && workload !== followed;
    return { canAct: this.#canAct, isFolded };
  }

  /** @param {string} name */
  #open(name) {
    const from = this.#openShip;
    this.#openShip = name;
    this.render(this.#world);
    const opener = all(this.#part("groups"), "[data-open]").find(
      ({ dataset }) => dataset.open === from,
    );
    (name ? this.#part("all-ships") : opener)?.focus();
  }

  /**
   * @param {World} world
   * @param {number | false} [speed] Given for a move forward, which is animated.
   * @param {Phase | null} [phase] Shows the frame's decision only this far.
   */
  render(world, speed = 0, phase = null) {
    if (!world.frame) return;
    this.#motion.stop();
    const moves = speed && !isCalm();
    const flights = moves && !phase ? this.#startingPoints(world) : [];
    // A run that takes over from the last one keeps its nodes, so their pictures stay too.
    const [isNew, isWhole] = [world.nodes !== this.#world.nodes, !this.#phase && !phase];
    [this.#world, this.#phase] = [world, phase];
    const { topic, events } = world.frame;
    const isAboutAll = topic === "opening" || (topic === "started" && events.length > 3);
    this.#involved = new Set(isAboutAll ? [] : events.flatMap(({ pod }) => pod ?? []));
    if (phase) world.beforeDecision(() => this.#draw(isNew));
    else this.#draw(isNew);
    this.drawArrows();
    if (moves) this.#motion.start({ speed, flights, isWhole, isPhase: phase !== null });
  }

  /** Call it when only the clock has moved. */
  tick() {
    this.#caption.tick(this.#world);
  }

  drawArrows() {
    const { selected, followed } = this;
    const chosen = selected?.kind === "pod" ? [selected, selected.replacedBy] : [];
    const pods = [...new Set([...chosen, ...(followed ? followed.pods : this.#involved)])];
    drawArrows(
      this.#part("stage"),
      pods.flatMap((pod) => (pod?.state && pod.replaces?.state ? pod : [])),
    );
  }

  /** @param {boolean} isNew */
  #draw(isNew) {
    const world = this.#world;
    const { classList } = this.#part("stage");
    classList.toggle("crowded", world.isCrowded);
    classList.toggle("roomy", world.isCrowded && world.mostPods <= ROOMY * world.mostNodes);
    classList.toggle("fixed-cost", world.hasFixedCost);
    classList.toggle("following", this.followed !== null);
    this.#offerGroupings();
    this.#drawNodes(isNew);
    this.#caption.render(world, this.#phase);
    this.#drawPending();
    this.#drawTotals();
    this.#part("dns").replaceChildren(...(this.#showsShips ? dnsTable(world, this.#wanted) : []));
    this.#drawSearch();
    this.#drawOpenNode();
    this.#mark();
    this.tick();
  }

  #offerGroupings() {
    const [select, keys] = [this.#groupBy, [...new Set([ZONE, ...this.#world.labelKeys])]];
    const chosen = keys.includes(select.value) ? select.value : ZONE;
    update(
      select,
      keys.map((key) => el("option", { value: key }, key === ZONE ? "zone" : key)),
    );
    if (select.value !== chosen) select.value = chosen;
  }

  /** @param {boolean} isNew */
  #drawNodes(isNew) {
    const [world, key, ship, showsShips] = [
      this.#world,
      this.#groupBy.value,
      this.#ship,
      this.#showsShips,
    ];
    const nodes = [...world.nodes.values()].filter(
      (node) => (node.state || node.pods.size) && (!ship || node.lastKnown.ship === ship.name),
    );
    // Nodes that come and go count by the most that are there at once, so the picture stays steady.
    const mostNodes = ship ? nodes.length : world.mostNodes;
    const mostPods = ship ? nodes.reduce((sum, node) => sum + node.pods.size, 0) : world.mostPods;
    this.#isDense =
      mostNodes > (showsShips ? DENSE_FLEET_NODES : DENSE_NODES) || mostPods > DENSE_PODS;
    const groups = showsShips ? byShip(world, nodes) : byLabel(nodes, key, ship);
    const [{ followed }, options] = [this, this.#cardOptions];
    const layout = JSON.stringify([
      [key, ship?.name, this.#isDense, followed?.key, this.showsDaemonSets, world.workloads.size],
      groups.map((group) => [group.name, group.nodes.map((node) => node.shortName)]),
    ]);
    const draw = (/** @type {ClusterNode} */ node) => {
      const picture = this.#isDense
        ? nodeTile(node, followed ? [...node.pods].filter((pod) => pod.workload === followed) : [])
        : nodeCard(world, node, options);
      this.#pictures.set(node, picture);
      return picture;
    };
    if (isNew || layout !== this.#layout) {
      this.#layout = layout;
      this.#pictures.clear();
      this.#groups.clear();
      for (const group of groups) {
        const parts = [el("header"), el("div.nodes", {}, ...group.nodes.map(draw))];
        const element = el(
          showsShips ? "section.group.ship" : "section.group",
          { "data-group": group.name },
          ...parts,
        );
        this.#groups.set(Object.assign(element, { group }), group);
      }
      const holder = styled(this.#part("groups"), { groups: groups.length || 1 });
      const none = el(
        "p.empty",
        {},
        `There are no ${showsShips ? "Ships" : "nodes"} at this moment.`,
      );
      holder.classList.toggle("dense", this.#isDense);
      holder.classList.toggle("ships", showsShips);
      // With `:has` in its place, every change of the page would style all the tiles again.
      const areSmall = groups.every((group) => group.nodes.length <= SMALL_GROUP);
      holder.classList.toggle("small-groups", areSmall);
      holder.replaceChildren(...(groups.length ? this.#groups.keys() : [none]));
    } else {
      for (const node of world.changedNodes) this.#pictures.get(node)?.replaceWith(draw(node));
    }
    world.changedNodes.clear();
    for (const [element, group] of this.#groups) this.#drawHeader(element, group);
    this.#part("grouping").hidden = showsShips;
    this.#part("all-ships").hidden = !ship;
    Object.assign(this.#part("ship"), { hidden: !ship, className: ship ? "group ship" : "" });
    if (ship) {
      const group = { name: ship.name, nodes, target: { ship: ship.name }, ship };
      this.#drawHeader(Object.assign(this.#part("ship"), { group }), group);
    }
  }

  /**
   * @param {HTMLElement} element
   * @param {Group} group
   */
  #drawHeader(element, group) {
    const [{ ship, nodes }, canAct] = [group, this.#canAct];
    element.classList.toggle("down", ship ? isDown(ship) : isOut(group));
    element.classList.toggle("building", ship?.state?.phase === "Building");
    update(
      element.children[0],
      ship
        ? shipHeader(this.#world, ship, nodes, {
            canAct,
            isOpen: ship === this.#ship,
            wanted: this.#wanted,
          })
        : groupHeader(this.#world, group, {
            canAct,
            isDense: this.#isDense,
            counted: this.#counted(),
            phase: this.#phase,
          }),
    );
  }

  /** The workloads whose pods each group counts: all if they are few, else the one that matters now. */
  #counted() {
    if (this.followed) return [this.followed];
    const ship = this.#ship;
    const present = ship
      ? [...ship.apps].map((app) => app.workload)
      : [...this.#world.workloads.values()];
    if (present.length <= 3) return present;
    const pod = this.selected?.kind === "pod" ? this.selected : [...this.#involved][0];
    const isAlone =
      pod === this.selected || [...this.#involved].every((each) => each.workload === pod.workload);
    return present.filter((workload) => isAlone && workload === pod?.workload);
  }

  #drawPending() {
    const [world, ship, { followed }] = [this.#world, this.#ship, this];
    const pods = [...world.pending].filter((pod) => !ship || pod.ship === ship.name);
    const most = this.#isDense || world.isCrowded ? 4 : 24;
    const shown = chosenPods(
      pods,
      most,
      (pod) => this.#involved.has(pod) || pod.workload === followed,
    );
    const rooms = [...world.nodes.values()].map((node) => node.lastKnown);
    const [cpu, memory] = RESOURCES.map(
      (each) => rooms.reduce((most, room) => Math.max(most, room[each]), 0) || Infinity,
    );
    const sized = (/** @type {Pod} */ pod) =>
      styled(podPicture(world, pod), {
        share: Math.min(Math.max(pod.cpu / cpu, pod.memory / memory), 1),
      });
    const apps = appChips(world.waitingApps, null, this.#wanted);
    const more = morePods(pods.length - shown.length);
    this.#part("pending").replaceChildren(...apps, ...shown.map(sized), ...(more ? [more] : []));
  }

  #drawTotals() {
    const { workloads, cost } = this.#world;
    const rows = [...workloads.values()].filter(({ desired }) => desired !== null);
    const parts =
      rows.length > 4
        ? [el("span", {}, servingFigure(rows), " pods")]
        : rows.map((row) =>
            el(
              "button.quiet",
              { "data-follow": row.key, title: `Follow ${row.name}` },
              `${row.shortName} `,
              servingFigure([row]),
            ),
          );
    update(this.#part("serving"), rows.length ? [el("span", {}, "Serving: "), ...parts] : []);
    this.#part("cost").hidden = !cost.most;
    this.#part("cost").replaceChildren("Cost: ", el("b", {}, perHour(cost.now / 1e6)));
    const { followed } = this;
    this.#part("following").hidden = !followed;
    this.#part("following").textContent =
      followed && `Following ${followed.namespace} / ${followed.shortName} ✕`;
  }

  #drawSearch() {
    const [world, wanted] = [this.#world, this.#wanted];
    const hit = (/** @type {string} */ name) =>
      wanted !== "" && name.toLowerCase().includes(wanted);
    const pods = wanted
      ? world.pods.filter((pod) => pod.state && hit(`${pod.namespace}/${pod.name}`))
      : [];
    const hosts = new Set(pods.map((pod) => pod.state?.node));
    for (const [{ name }, picture] of this.#pictures) {
      picture.classList.toggle("missed", wanted !== "" && !hit(name) && !hosts.has(name));
    }
    const nodes = [...this.#pictures.keys()].filter((node) => hit(node.name)).length;
    this.#search.placeholder = world.apps.size ? "Find an App, pod or node" : "Find a pod or node";
    this.#part("found").hidden = !wanted;
    update(this.#part("found"), [
      el("span", {}, `${count(nodes, "node")} and ${count(pods.length, "pod")} match`),
      ...pods.slice(0, MOST_FOUND).map((pod) => podPicture(world, pod)),
      morePods(pods.length - MOST_FOUND),
    ]);
  }

  /** Among tiles, the selected node, or the selected pod's, is also drawn as a card. */
  #drawOpenNode() {
    const [world, { selected }] = [this.#world, this];
    const node =
      selected?.kind === "pod"
        ? world.nodeOf(selected)
        : selected?.kind === "node"
          ? selected
          : undefined;
    const cards = this.#isDense && node ? [nodeCard(world, node, this.#cardOptions)] : [];
    this.#part("drilled").hidden = !cards.length;
    this.#part("drilled").replaceChildren(...cards);
    for (const [each, picture] of this.#pictures) {
      picture.classList.toggle("selected", each === node && (this.#isDense || node === selected));
    }
  }

  #mark() {
    const [world, involved, { selected, followed }] = [this.#world, this.#involved, this];
    const isFew = involved.size <= MOST_NAMED;
    for (const picture of all(this.#part("stage"), "[data-pod]")) {
      const pod = world.pods[Number(picture.dataset.pod)];
      const isReplaced = pod.replacedBy !== undefined && involved.has(pod.replacedBy);
      const matters = followed
        ? pod.workload === followed
        : isFew && (involved.has(pod) || isReplaced);
      picture.classList.toggle("involved", involved.has(pod) && (matters || !world.isCrowded));
      picture.classList.toggle("selected", pod === selected);
      picture.classList.toggle("followed", pod.workload === followed);
      picture.classList.toggle("named", world.isCrowded && matters);
    }
    for (const chip of all(this.#part("stage"), "[data-app]")) {
      chip.classList.toggle("selected", world.apps.get(chip.dataset.app ?? "") === selected);
    }
    // The verdicts on another workload's pod would hide the followed one.
    const isShown = !followed || [...involved].some((pod) => pod.workload === followed);
    for (const [node, picture] of this.#isDense ? [] : this.#pictures) {
      const { look, text } = verdictOn(node.name, isShown ? world.frame.verdicts : {}, this.#phase);
      picture.dataset.verdict = look;
      Object.assign(all(picture, ".verdict")[0], { textContent: text, title: text });
    }
  }

  /**
   * @param {World} world
   * @returns {[Pod, DOMRect][]}
   */
  #startingPoints({ frame }) {
    const placed = frame.events.flatMap(({ reason, pod }) => (reason === "Scheduled" && pod) || []);
    const from = (/** @type {Pod} */ pod) =>
      pictureOf(this.#part("stage"), pod) ?? this.#part("pending");
    return placed.slice(0, 30).map((pod) => [pod, from(pod).getBoundingClientRect()]);
  }
}

/**
 * What a click selects: null to clear the selection, undefined if the click was on something else.
 * @param {World} world
 * @param {Event} event
 * @returns {Subject | null | undefined}
 */
export function clickedSubject(world, event) {
  const { pod, app, select, follow } = around(event, "button")?.dataset ?? {};
  if (pod) return world.pods[Number(pod)];
  if (app) return world.apps.get(app);
  if (select) return world.nodes.get(select);
  if (follow !== undefined) return world.find({ kind: "workload", name: follow });
}
