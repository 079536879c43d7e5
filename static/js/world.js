// A run's frames, and the cluster as it stands at one of them. It only adds up what the server
// said: no placement rule is here. playground/runs/frames.py writes the format.

const COLOURS = 8;
const HOLDS_ROOM = new Set(["ContainerCreating", "Running", "Terminating"]);

export class World {
  frames = [];
  index = -1;
  isComplete = false;
  pods = [];
  nodes = new Map();
  workloads = new Map();
  labelKeys = new Set();
  pending = new Set();
  changedNodes = new Set();
  // The pods' and nodes' states after the last frame received, whatever the playhead shows.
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
      this.workloads.set(key, { key, kind, name, badge, colour, serving: 0, desired: null, last: 0, most: 0, series: [] });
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

  #receive(event) {
    let subject;
    if (event.new) {
      this.pods[event.pod] = { ...event.new, workload: this.#workload(event.new.workload), state: null, events: [] };
    }
    if ("pod" in event) {
      subject = event.pod = this.pods[event.pod];
      event.object = `Pod/${subject.namespace}/${subject.name}`;
    } else if ("node" in event) {
      if (!this.nodes.has(event.node)) {
        this.nodes.set(event.node, { name: event.node, state: null, pods: new Set(), cpu: 0, memory: 0, events: [] });
      }
      subject = event.node = this.nodes.get(event.node);
      for (const key in event.state?.labels) this.labelKeys.add(key);
    } else if ("desired" in event) {
      subject = event.workload = this.#workload(event.object);
      subject.most = Math.max(subject.most, event.desired);
    } else return;
    event.before = this.#latest.get(subject) ?? null;
    this.#latest.set(subject, event.workload ? event.desired : event.state);
    subject.events?.push(event);
    const change = event.pod ? Boolean(event.state?.serving) - Boolean(event.before?.serving) : 0;
    if (change) this.#chart(subject.workload, event.frame.index, change);
  }

  #chart(workload, index, change) {
    workload.last += change;
    workload.most = Math.max(workload.most, workload.last);
    if (workload.series.at(-1)?.[0] === index) workload.series.pop();
    workload.series.push([index, workload.last]);
  }

  seek(index) {
    index = Math.max(0, Math.min(index, this.frames.length - 1));
    while (this.index < index && this.frames.length) {
      for (const event of this.frames[++this.index].events) this.#set(event, event.workload ? event.desired : event.state);
    }
    while (this.index > index) {
      const { events } = this.frames[this.index--];
      for (let at = events.length; at--; ) this.#set(events[at], events[at].before);
    }
  }

  #set({ pod, node, workload, state: after, before }, state) {
    if (workload) workload.desired = state;
    if (node) {
      node.state = state;
      node.lastKnown = state ?? before ?? after;
      this.changedNodes.add(node);
    }
    if (pod) {
      this.#place(pod, -1);
      pod.state = state;
      this.#place(pod, 1);
    }
  }

  #place(pod, sign) {
    if (!pod.state) return;
    const method = sign > 0 ? "add" : "delete";
    if (pod.state.serving) pod.workload.serving += sign;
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

  // A pod's or node's events up to the playhead.
  history(subject) {
    return subject.events.filter((event) => event.frame.index <= this.index);
  }
}
