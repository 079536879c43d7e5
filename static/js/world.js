// A run's frames, and the cluster as it stands at one of them. It only adds up what the server
// said: no placement rule is here. playground/runs/frames.py writes the format.

const COLOURS = 8;
const HOLDS_ROOM = new Set(["ContainerCreating", "Running", "Terminating"]);

const priceOf = (state) => Math.round((state?.machine?.price ?? 0) * 1e6);

function kept(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

export class World {
  frames = [];
  index = -1;
  isComplete = false;
  pods = [];
  nodes = new Map();
  workloads = new Map();
  ships = new Map();
  apps = new Map();
  waitingApps = new Set();
  // In millionths of a dollar an hour, so that the sums are exact.
  cost = { now: 0, last: 0, most: 0, series: [] };
  hasUsage = false;
  mostNodes = 0;
  #nodesNow = 0;
  labelKeys = new Set();
  pending = new Set();
  changedNodes = new Set();
  // Each subject's state after the last frame received, whatever the playhead shows.
  #latest = new Map();
  #initials = new Set();

  get frame() {
    return this.frames[this.index];
  }

  get isAtEnd() {
    return this.index === this.frames.length - 1;
  }

  #workload(key) {
    if (!this.workloads.has(key)) {
      const [kind, , name] = key.split("/");
      const colour = this.workloads.size % COLOURS;
      // One letter if that is free; else the last word's too, or the second letter.
      const second = name.includes("-") ? name.split("-").at(-1)[0] : (name[1] ?? "");
      const badge = name[0].toUpperCase() + (this.#initials.has(name[0]) ? second : "");
      this.#initials.add(name[0]);
      this.workloads.set(key, { key, kind, name, badge, colour, serving: 0, servingOn: new Map(), usage: new Map(), desired: null, mostDesired: 0, last: 0, most: 0, series: [] });
    }
    return this.workloads.get(key);
  }

  // Each event learns the state before it, so that it can be undone.
  append(frames) {
    for (const frame of frames) {
      frame.index = this.frames.length;
      this.frames.push(frame);
      frame.events.forEach((event, offset) => this.#receive(Object.assign(event, { frame, number: frame.first + offset })));
    }
  }

  #subjectOf(event) {
    if (event.new) {
      const workload = this.#workload(event.new.workload);
      this.pods[event.pod] = { kind: "pod", ...event.new, workload, firstWorkload: workload, state: null, events: [] };
    }
    if ("pod" in event) {
      event.pod = this.pods[event.pod];
      event.object = `Pod/${event.pod.namespace}/${event.pod.name}`;
      if (event.state) event.state.reason = event.reason;
      return event.pod;
    }
    if ("node" in event) {
      for (const key in event.state?.labels) this.labelKeys.add(key);
      return (event.node = kept(this.nodes, event.node, () => ({ kind: "node", name: event.node, state: null, pods: new Set(), cpu: 0, memory: 0, events: [] })));
    }
    if ("desired" in event) {
      const workload = (event.workload = this.#workload(event.object));
      workload.mostDesired = Math.max(workload.mostDesired, event.desired);
      workload.most = Math.max(workload.most, event.desired);
      event.state = event.desired;
      return workload;
    }
    if (event.usage) {
      [event.state, this.hasUsage] = [event.usage, true];
      return (event.usage = kept(this.#workload(event.object).usage, event.state.ship, () => ({ state: null })));
    }
    if (event.ship) return (event.ship = kept(this.ships, event.ship, () => ({ kind: "ship", name: event.ship, state: null, apps: new Set() })));
    if (event.app) {
      const [, namespace, name] = event.app.split("/");
      return (event.app = kept(this.apps, event.app, () => ({ kind: "app", name, namespace, workload: this.#workload(event.app), state: null, events: [] })));
    }
    this.pods[event.about]?.events.push(event);
  }

  #receive(event) {
    const subject = this.#subjectOf(event);
    if (!subject) return;
    const { pod, node, state, frame } = event;
    const before = (event.before = this.#latest.get(subject) ?? null);
    this.#latest.set(subject, state);
    subject.events?.push(event);
    if (pod && before?.serving) this.#chart(this.#owner(pod, before), frame.index, -1);
    if (pod && state?.serving) this.#chart(this.#owner(pod, state), frame.index, 1);
    if (node) this.mostNodes = Math.max(this.mostNodes, (this.#nodesNow += Boolean(state) - Boolean(before)));
    if (node && priceOf(state) !== priceOf(before)) this.#chart(this.cost, frame.index, priceOf(state) - priceOf(before));
  }

  #owner(pod, state) {
    return state.adoptedBy ? this.#workload(state.adoptedBy) : pod.firstWorkload;
  }

  #chart(row, index, change) {
    row.last += change;
    row.most = Math.max(row.most, row.last);
    if (row.series.at(-1)?.[0] === index) row.series.pop();
    row.series.push([index, row.last]);
  }

  seek(index) {
    index = Math.max(0, Math.min(index, this.frames.length - 1));
    while (this.index < index && this.frames.length) {
      for (const event of this.frames[++this.index].events) this.#set(event, event.state);
    }
    while (this.index > index) {
      const { events } = this.frames[this.index--];
      for (let at = events.length; at--; ) this.#set(events[at], events[at].before);
    }
  }

  #set({ pod, node, workload, usage, ship, app, state: after, before }, state) {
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
    else if (ship) ship.state = state;
    else if (usage) {
      usage.state = state;
      for (const each of this.nodes.values()) this.changedNodes.add(each);
    } else if (app) {
      for (const name of app.state?.ships ?? []) this.ships.get(name).apps.delete(app);
      app.state = state;
      for (const name of state?.ships ?? []) this.ships.get(name).apps.add(app);
      this.waitingApps[["Waiting", "Evicted"].includes(state?.phase) ? "add" : "delete"](app);
    }
  }

  #place(pod, sign) {
    if (!pod.state) return;
    const method = sign > 0 ? "add" : "delete";
    const { workload, ship } = pod;
    if (pod.state.serving) workload.serving += sign;
    if (pod.state.serving && ship) workload.servingOn.set(ship, (workload.servingOn.get(ship) ?? 0) + sign);
    if (!pod.state.node) return void this.pending[method](pod);
    const node = this.nodes.get(pod.state.node);
    if (!node) return;
    node.pods[method](pod);
    this.changedNodes.add(node);
    if (HOLDS_ROOM.has(pod.state.status)) {
      node.cpu += sign * pod.cpu;
      node.memory += sign * pod.memory;
    }
  }

  // What a pod really uses; null unless a step has set its workload's usage.
  usageOf(pod) {
    const set = pod.workload.usage.get(pod.ship)?.state;
    if (!set) return null;
    const [cpu, memory] = Object.hasOwn(set.others, pod.name) ? set.others[pod.name] : pod.state?.serving ? set.usual : [0, 0];
    return { cpu, memory };
  }

  // The same pod, node or App, from the world of an earlier run.
  counterpart({ kind, name, namespace, workload }) {
    if (kind === "pod") return this.pods.findLast((pod) => pod.name === name && pod.namespace === namespace);
    return kind === "app" ? this.apps.get(workload.key) : this.nodes.get(name);
  }

  // A subject's events up to the playhead.
  history(subject) {
    return subject.events.filter((event) => event.frame.index <= this.index);
  }
}
