// A run's frames, and the cluster as it stands at one of them. It only adds up what the server
// said: no placement rule is here. playground/runs/frames.py writes the format.

/** @import { App, ClusterNode, Frame, NodeState, Pod, PodState, RunEvent, Series, Ship, Subject, SubjectName, Use, WholeWorkload, Workload } from "./stage/types.js" */
import { badges, shortNodeNames, shortWorkloadNames } from "./stage/names.js";

const COLOURS = 8;
const HOLDS_ROOM = new Set(["ContainerCreating", "Running", "Terminating"]);
const JOB_ENDINGS = new Set(["Completed", "JobFailed"]);

/** @param {unknown} state A node's. */
function priceOf(state) {
  const known = /** @type {NodeState | null} */ (state);
  return Math.round((known?.machine?.price ?? 0) * 1e6);
}

/**
 * @template K
 * @template V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => V} make
 */
function kept(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return /** @type {V} */ (map.get(key));
}

/**
 * @param {Series} row
 * @param {number} index
 * @param {number} change
 */
function chart(row, index, change) {
  row.last += change;
  row.most = Math.max(row.most, row.last);
  if (row.series.at(-1)?.[0] === index) row.series.pop();
  row.series.push([index, row.last]);
}

export class World {
  /** The text that was run. */
  source = "";
  /** @type {Frame[]} */
  frames = [];
  index = -1;
  /** The time on the clock. While the player waits for the next frame, it is past this frame's. */
  now = 0;
  isComplete = false;
  /** @type {Pod[]} */
  pods = [];
  /** @type {Map<string, ClusterNode>} */
  nodes = new Map();
  /** @type {Map<string, Workload>} */
  workloads = new Map();
  /** @type {Map<string, Ship>} */
  ships = new Map();
  /** @type {Map<string, App>} */
  apps = new Map();
  /** @type {Set<App>} */
  waitingApps = new Set();
  /** @type {Series & {now: number}} In millionths of a dollar an hour, so that sums are exact. */
  cost = { now: 0, last: 0, most: 0, series: [] };
  hasUsage = false;
  /** The most that are there at one time. */
  mostNodes = 0;
  mostPods = 0;
  /** @type {Set<string>} */
  labelKeys = new Set();
  /** @type {Set<Pod>} */
  pending = new Set();
  /** @type {Set<ClusterNode>} */
  changedNodes = new Set();
  #nodesNow = 0;
  #podsNow = 0;
  /** @type {Map<object, unknown>} Each subject's state after the last frame received. */
  #latest = new Map();
  /** @type {Map<string, Pod>} The newest of each name. */
  #podsByName = new Map();
  /** @type {Map<Workload, WholeWorkload>} */
  #wholes = new Map();

  get frame() {
    return this.frames[this.index];
  }

  get isAtEnd() {
    return this.index === this.frames.length - 1;
  }

  /** There are more workloads than colours, so the picture names pods only when they matter. */
  get isCrowded() {
    return this.workloads.size > COLOURS && this.apps.size + this.ships.size === 0;
  }

  get hasFixedCost() {
    return this.cost.series.length <= 1;
  }

  /**
   * Each event learns the state before it, so that it can be undone.
   * @param {Frame[]} frames
   */
  append(frames) {
    const known = this.nodes.size + this.workloads.size;
    for (const frame of frames) {
      frame.index = this.frames.length;
      this.frames.push(frame);
      frame.events.forEach((event, offset) => {
        this.#receive(Object.assign(event, { frame, number: frame.first + offset }));
      });
      for (const [number, time] of frame.evictions ?? []) {
        this.pods[number].evictions.push({ index: frame.index, time });
      }
    }
    if (this.nodes.size + this.workloads.size > known) this.#nameAndColour();
  }

  /**
   * Starts with so many frames of an earlier run, whose world is of no use afterwards. False, with
   * nothing done, if the frames after them have changed that world.
   * @param {World} earlier
   * @param {number} count
   */
  takeOver(earlier, count) {
    if (earlier.frames.slice(count).some(({ events }) => events.length)) return false;
    earlier.seek(Math.min(earlier.index, count - 1));
    const own = { source: this.source, frames: earlier.frames.slice(0, count), isComplete: false };
    Object.assign(this, earlier, own);
    [this.#nodesNow, this.#podsNow] = [earlier.#nodesNow, earlier.#podsNow];
    [this.#latest, this.#podsByName] = [earlier.#latest, earlier.#podsByName];
    return true;
  }

  #nameAndColour() {
    const [nodes, workloads] = [[...this.nodes.values()], [...this.workloads.values()]];
    const nodeNames = shortNodeNames(nodes.map(({ name }) => name));
    const letters = badges(workloads.map(({ name }) => name));
    /** @type {Map<string, Workload[]>} */
    const byNamespace = new Map();
    for (const each of workloads) kept(byNamespace, each.namespace, () => []).push(each);
    const namespaces = [...byNamespace.values()];
    for (const [at, node] of nodes.entries()) node.shortName = nodeNames[at];
    for (const [at, workload] of workloads.entries()) {
      Object.assign(workload, { badge: letters[at], colour: at % COLOURS });
    }
    for (const [number, members] of namespaces.entries()) {
      const names = shortWorkloadNames(members.map(({ name }) => name));
      for (const [at, workload] of members.entries()) {
        workload.shortName = names[at];
        if (this.isCrowded && namespaces.length > 1) workload.colour = number % COLOURS;
      }
    }
  }

  /** @param {string} key */
  #workload(key) {
    return kept(this.workloads, key, () => {
      const [kind, namespace, name] = key.split("/");
      const looks = { shortName: name, badge: "", colour: 0 };
      const counts = { serving: 0, desired: null, mostDesired: 0, last: 0, most: 0, series: [] };
      const parts = { servingOn: new Map(), usage: new Map(), pods: new Set() };
      const ending = { state: null };
      return { key, kind, namespace, name, ending, ...looks, ...counts, ...parts };
    });
  }

  /**
   * @param {number} number
   * @param {{name: string, namespace: string, workload: string, replaces?: string} & Use} described
   */
  #addPod(number, { replaces, ...described }) {
    const workload = this.#workload(described.workload);
    const owners = { workload, firstWorkload: workload };
    /** @type {Pod} */
    const pod = {
      kind: "pod",
      number,
      ...described,
      ...owners,
      state: null,
      events: [],
      evictions: [],
    };
    pod.replaces = this.#podsByName.get(`${pod.namespace}/${replaces}`);
    if (pod.replaces) pod.replaces.replacedBy = pod;
    this.#podsByName.set(`${pod.namespace}/${pod.name}`, pod);
    this.pods[number] = pod;
  }

  /**
   * Puts the subject in the place of its name, and returns it.
   * @param {any} event As the server wrote it.
   */
  #subjectOf(event) {
    if (event.new) this.#addPod(event.pod, event.new);
    if ("pod" in event) {
      event.pod = this.pods[event.pod];
      event.object = `Pod/${event.pod.namespace}/${event.pod.name}`;
      if (event.state) event.state.reason = event.reason;
      return event.pod;
    }
    if ("node" in event) {
      const { node: name, state: lastKnown } = event;
      for (const key in lastKnown?.labels) this.labelKeys.add(key);
      const empty = { state: null, pods: new Set(), cpu: 0, memory: 0, events: [] };
      event.node = kept(this.nodes, name, () => ({
        kind: /** @type {const} */ ("node"),
        name,
        shortName: name,
        lastKnown,
        ...empty,
      }));
      return event.node;
    }
    if ("desired" in event) {
      const workload = this.#workload(event.object);
      workload.mostDesired = Math.max(workload.mostDesired, event.desired);
      workload.most = Math.max(workload.most, event.desired);
      Object.assign(event, { workload, state: event.desired });
      return workload;
    }
    if (JOB_ENDINGS.has(event.reason) && this.workloads.has(event.object)) {
      event.state = { hasFailed: event.reason === "JobFailed", message: event.message };
      event.ending = this.#workload(event.object).ending;
      return event.ending;
    }
    if (event.usage) {
      [event.state, this.hasUsage] = [event.usage, true];
      event.usage = kept(this.#workload(event.object).usage, event.state.ship, () => ({
        state: null,
      }));
      return event.usage;
    }
    if (event.ship) {
      const name = event.ship;
      event.ship = kept(this.ships, name, () => ({
        kind: /** @type {const} */ ("ship"),
        name,
        state: null,
        apps: new Set(),
      }));
      return event.ship;
    }
    if (event.app) {
      const workload = this.#workload(event.app);
      const { name, namespace } = workload;
      event.app = kept(this.apps, event.app, () => ({
        kind: /** @type {const} */ ("app"),
        name,
        namespace,
        workload,
        state: null,
        events: [],
      }));
      return event.app;
    }
    this.pods[event.about]?.events.push(event);
  }

  /** @param {RunEvent} event */
  #receive(event) {
    const subject = this.#subjectOf(event);
    if (!subject) return;
    event.before = this.#latest.get(subject) ?? null;
    const { pod, node, state, before, frame } = event;
    const added = Number(Boolean(state)) - Number(Boolean(before));
    this.#latest.set(subject, state);
    subject.events?.push(event);
    if (pod) {
      const [was, is] = /** @type {(PodState | null)[]} */ ([before, state]);
      if (was?.serving) chart(this.#owner(pod, was), frame.index, -1);
      if (is?.serving) chart(this.#owner(pod, is), frame.index, 1);
      this.#podsNow += added;
      this.mostPods = Math.max(this.mostPods, this.#podsNow);
    } else if (node) {
      this.#nodesNow += added;
      this.mostNodes = Math.max(this.mostNodes, this.#nodesNow);
      const change = priceOf(state) - priceOf(before);
      if (change) chart(this.cost, frame.index, change);
    }
  }

  /**
   * @param {Pod} pod
   * @param {PodState} state
   */
  #owner(pod, state) {
    return state.adoptedBy ? this.#workload(state.adoptedBy) : pod.firstWorkload;
  }

  /** @param {number} wanted */
  seek(wanted) {
    const index = Math.max(0, Math.min(wanted, this.frames.length - 1));
    while (this.index < index && this.frames.length) this.#apply(this.frames[++this.index].events);
    while (this.index > index) this.#undo(this.frames[this.index--].events);
    this.now = this.frame?.time ?? 0;
  }

  /**
   * Runs `draw` on the cluster as the scheduler saw it, just before this frame's decision.
   * @param {() => void} draw
   */
  beforeDecision(draw) {
    const { events } = this.frame;
    const at = events.findIndex(({ reason }) => reason === "Scheduled");
    const result = at < 0 ? [] : events.slice(at);
    this.#undo(result);
    try {
      draw();
    } finally {
      this.#apply(result);
    }
  }

  /** @param {RunEvent[]} events */
  #apply(events) {
    for (const event of events) this.#set(event, event.state);
  }

  /** @param {RunEvent[]} events */
  #undo(events) {
    for (const event of events.toReversed()) this.#set(event, event.before);
  }

  /**
   * @param {RunEvent} event
   * @param {any} state Of the event's subject.
   */
  #set({ pod, node, workload, ending, usage, ship, app, state: after, before }, state) {
    if (pod) {
      this.#place(pod, -1);
      pod.state = state;
      if (state) pod.workload = this.#owner(pod, state);
      this.#place(pod, 1);
    } else if (node) {
      this.cost.now += priceOf(state) - priceOf(node.state);
      node.state = state;
      node.lastKnown = state ?? before ?? after;
      this.changedNodes.add(node);
    } else if (workload) workload.desired = state;
    else if (ending) ending.state = state;
    else if (ship) ship.state = state;
    else if (usage) {
      usage.state = state;
      for (const each of this.nodes.values()) this.changedNodes.add(each);
    } else if (app) {
      for (const name of app.state?.ships ?? []) this.ships.get(name)?.apps.delete(app);
      app.state = state;
      for (const name of state?.ships ?? []) this.ships.get(name)?.apps.add(app);
      this.waitingApps[["Waiting", "Evicted"].includes(state?.phase) ? "add" : "delete"](app);
    }
  }

  /**
   * @param {Pod} pod
   * @param {1 | -1} sign
   */
  #place(pod, sign) {
    if (!pod.state) return;
    const method = sign > 0 ? "add" : "delete";
    const { workload, ship } = pod;
    workload.pods[method](pod);
    if (pod.state.serving) workload.serving += sign;
    if (pod.state.serving && ship) {
      workload.servingOn.set(ship, (workload.servingOn.get(ship) ?? 0) + sign);
    }
    if (!pod.state.node) this.pending[method](pod);
    const node = this.nodeOf(pod);
    if (!node) return;
    node.pods[method](pod);
    this.changedNodes.add(node);
    if (HOLDS_ROOM.has(pod.state.status)) {
      node.cpu += sign * pod.cpu;
      node.memory += sign * pod.memory;
    }
  }

  /** @param {Pod} pod */
  nodeOf(pod) {
    return this.nodes.get(pod.state?.node ?? "");
  }

  /**
   * What a pod really uses; null unless a step has set its workload's usage.
   * @param {Pod} pod
   * @returns {Use | null}
   */
  usageOf(pod) {
    const set = pod.workload.usage.get(pod.ship)?.state;
    if (!set) return null;
    const usual = pod.state?.serving ? set.usual : [0, 0];
    const [cpu, memory] = Object.hasOwn(set.others, pod.name) ? set.others[pod.name] : usual;
    return { cpu, memory };
  }

  /**
   * The workload as something to select.
   * @param {Workload} workload
   */
  whole(workload) {
    const { name, namespace } = workload;
    return kept(this.#wholes, workload, () => ({
      kind: /** @type {const} */ ("workload"),
      name,
      namespace,
      workload,
    }));
  }

  /**
   * A StatefulSet uses a name again, so a pod is the latest of that name up to the playhead.
   * @param {SubjectName} named
   * @returns {Subject | null}
   */
  find({ kind, namespace, name }) {
    if (kind === "node") return this.nodes.get(name) ?? null;
    if (kind === "workload") {
      const workload = this.workloads.get(name);
      return workload ? this.whole(workload) : null;
    }
    const found = (kind === "app" ? [...this.apps.values()] : this.pods).filter(
      (each) => each.name === name && each.namespace === namespace,
    );
    return found.findLast((each) => this.history(each).length) ?? found.at(-1) ?? null;
  }

  /**
   * A subject's events up to the playhead.
   * @param {{events: RunEvent[]}} subject
   */
  history(subject) {
    return subject.events.filter((event) => event.frame.index <= this.index);
  }
}

/**
 * The name by which `World.find` finds a subject again.
 * @param {Subject} subject
 * @returns {SubjectName}
 */
export function nameOf(subject) {
  if (subject.kind === "node") return { kind: "node", name: subject.name };
  const { kind, namespace, name } = subject;
  return { kind, namespace, name: kind === "workload" ? subject.workload.key : name };
}
