// Acting on the picture. Each act becomes a step at the current moment.

import { $, el } from "./dom.js";

const SETTLING_SECONDS = 30;

// At the very start and the very end, a step is put a little later, where the cluster is calm.
export function stepTime({ frame }) {
  if (frame.time > 0 && frame.topic !== "ending") return frame.time;
  return Math.ceil((frame.time + 10) / SETTLING_SECONDS) * SETTLING_SECONDS;
}

export class Actions {
  #menu = $("actions");

  constructor(getWorld, requests, pause) {
    Object.assign(this, { getWorld, requests, pause });
    $("deschedule").addEventListener("click", () => this.add({ deschedule: {} }));
    $("stage").addEventListener("click", ({ target: button }) => {
      const { act, menu } = button.dataset;
      const group = button.closest(".group")?.group;
      if (act) this.add({ [act]: group.target });
      if (menu === "group") this.#open(button, this.#onNodes(group.target, group.nodes));
      if (menu === "node") {
        const { node } = button.closest(".node");
        this.#open(button, this.#onNodes({ node: node.name }, [node]));
      }
    });
  }

  add(...actions) {
    this.pause();
    this.requests.addSteps(stepTime(this.getWorld()), actions);
  }

  #ask(fields) {
    this.requests.openStepForm(stepTime(this.getWorld()), fields);
  }

  #onNodes(target, nodes) {
    const any = (test) => nodes.some(({ state }) => state && test(state));
    const [[scope, value]] = Object.entries(target);
    const place = scope === "selector" ? Object.entries(value)[0].join("=") : value;
    const step = (action) => () => this.add({ [action]: target });
    const form = (action) => () => this.#ask({ action, scope, place });
    return [
      any((state) => state.reporting) && ["Fail: stop reporting", step("fail")],
      any((state) => !state.reporting || state.filled) && ["Recover", step("recover")],
      ["Remove: delete the Node", step("remove")],
      any((state) => !state.filled) && ["Fill with other tenants", step("fill")],
      any((state) => !state.cordoned) && ["Cordon", step("cordon")],
      any((state) => state.cordoned) && ["Uncordon", step("uncordon")],
      ["Drain", step("drain")],
      ["Taint…", form("taint")],
      any((state) => state.taints.length) && ["Lift a taint…", form("untaint")],
      ["Label…", form("label")],
    ];
  }

  // The button for a pod's menu, in the Why panel.
  podButton(pod) {
    const { kind, name, key, desired } = pod.workload;
    const short = (ref) => ref.replace(/^(\w+)\/default\//, "$1/");
    const workload = short(key);
    const items = [
      ["Delete this pod", () => this.add({ delete: short(`Pod/${pod.namespace}/${pod.name}`) })],
      ["Deployment", "StatefulSet", "ReplicaSet"].includes(kind) && [`Scale ${name}…`, () => this.#ask({ action: "scale", object: workload, count: desired })],
      ["Deployment", "StatefulSet", "DaemonSet"].includes(kind) && [`Restart ${name}`, () => this.add({ restart: { workload } })],
      kind !== "Pod" && [`Delete ${name}`, () => this.add({ delete: workload })],
    ];
    return el("button.quiet", { "aria-label": `Actions for ${pod.name}`, onclick: ({ target }) => this.#open(target, items) }, "⋯");
  }

  #open(button, items) {
    this.pause();
    const choose = (action) => () => {
      this.#menu.hidePopover();
      action();
    };
    this.#menu.replaceChildren(...items.filter(Boolean).map(([text, action]) => el("button", { onclick: choose(action) }, text)));
    this.#menu.showPopover();
    const { right, bottom } = button.getBoundingClientRect();
    const { offsetWidth, offsetHeight } = this.#menu;
    this.#menu.style.left = `${Math.max(right - offsetWidth, 8)}px`;
    this.#menu.style.top = `${Math.min(bottom + 4, innerHeight - offsetHeight - 8)}px`;
    this.#menu.firstElementChild.focus();
  }
}
