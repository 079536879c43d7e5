// The Why and Events panels.

import { $, clock, debounce, el } from "./dom.js";
import { machineWords, nodeHealth, podCondition, podPicture, usageWords } from "./pictures.js";

const DECISIONS = new Set(["Scheduled", "FailedScheduling"]);
const MOST_EVENTS = 200;
const APP_PHASES = { Waiting: "Waiting for a Ship", Evicted: "Evicted, and waiting for a Ship", Deleted: "Deleted" };

// Karpenter says FailedScheduling too, but in a notice about the pod.
const isDecision = (event) => (event.pod ? DECISIONS.has(event.reason) : event.isPick);

export class Inspector {
  #world;
  #selected;
  #wanted = null;
  #answers = new Map();

  constructor({ ask, jump, select, podActions }) {
    Object.assign(this, { ask, jump, select, podActions });
    $("event-filter").addEventListener("input", () => this.#drawEvents());
    document.addEventListener("tab-shown", () => this.#world && this.render(this.#world, this.#selected));
  }

  render(world, selected) {
    if (world !== this.#world) {
      this.#answers.clear();
      this.#wanted = undefined;
    }
    [this.#world, this.#selected] = [world, selected];
    if (!$("why").hidden) this.#drawWhy();
    if (!$("events").hidden) this.#drawEvents();
  }

  #row(event, withObject) {
    const name = withObject && `${event.object.split("/").at(-1)} `;
    return el(
      "li",
      {},
      el("button.link", { onclick: () => this.jump(event.frame.index), "aria-label": `Go to ${clock(event.frame.time)}, ${event.reason}` }, clock(event.frame.time)),
      el("div", {}, el("b", {}, event.reason), " ", name && el("span.muted", {}, name), el("p", {}, event.message), ...[event.cause, ...(event.details ?? [])].filter(Boolean).map((text) => el("p.muted", {}, text))),
    );
  }

  #drawEvents() {
    const words = $("event-filter").value.toLowerCase().split(/\s+/);
    const rows = [];
    for (let index = this.#world.index; index >= 0 && rows.length < MOST_EVENTS; index--) {
      for (const event of this.#world.frames[index].events.toReversed()) {
        event.text ??= `${event.reason} ${event.object} ${event.message} ${event.cause ?? ""}`.toLowerCase();
        if (rows.length < MOST_EVENTS && words.every((word) => event.text.includes(word))) rows.push(this.#row(event, true));
      }
    }
    $("event-list").replaceChildren(...(rows.length ? rows : [el("li.muted", {}, "No event so far matches.")]));
  }

  // With nothing selected, it follows the frame's own decision.
  #drawWhy() {
    const world = this.#world;
    const decision = world.frame.events.find(isDecision);
    const subject = this.#selected ?? decision?.pod ?? decision?.app;
    const history = subject ? world.history(subject) : world.frame.events;
    const rows = history.slice(-40).map((event) => this.#row(event, !subject));
    $("why-subject").replaceChildren(...(subject ? this.#heading(subject, history) : [el("p.muted", {}, `Click a pod to see each node's verdict and scores${world.apps.size ? ", or an App to see each Ship's" : ""}.`)]));
    $("why-history").replaceChildren(...(rows.length ? [el("h3", {}, subject ? "Its events" : "This step's events"), el("ol.history", {}, ...rows)] : []));
    this.#showDecision(subject ? (history.findLast(isDecision)?.number ?? null) : null);
  }

  #heading(subject, history) {
    const close = this.#selected && el("button.quiet", { onclick: () => this.select(null), "aria-label": "Clear the selection" }, "✕");
    const chips = (...texts) => el("div.chips", {}, ...texts.filter(Boolean).map((text) => el("span.chip", {}, text)));
    const menu = this.#selected && subject.state && subject.kind !== "node" && this.podActions?.(subject);
    if (subject.kind === "app") {
      const { phase = "Waiting", home, ships, host, priority } = subject.state ?? {};
      const words = APP_PHASES[phase] ?? (phase === "Moving" ? `Moving from ${home} to ${ships[1]}` : `On ${home}`);
      const icon = el("span.pod", { "data-colour": subject.workload.colour, "aria-hidden": "true" }, subject.workload.badge);
      return [el("header", {}, icon, el("h2", {}, `App ${subject.name}`, el("small", {}, words)), phase !== "Deleted" && menu, close), chips(host, host && `priority ${priority}`)];
    }
    if (subject.kind === "node") {
      const labels = Object.entries(subject.lastKnown?.labels ?? {}).map(([key, value]) => `${key}=${value}`);
      const machine = subject.lastKnown?.machine;
      const health = { up: "Ready", down: "NotReady", unnoticed: "Down, not noticed yet", removed: "Not in the cluster", booting: "Booting" }[nodeHealth(subject)];
      return [el("header", {}, el("h2", {}, subject.name, el("small", {}, machine ? `${health} · ${machineWords(machine)}` : health)), close), chips(...labels)];
    }
    const words = history.length ? podCondition(this.#world, subject)[1] : "Not created yet";
    const icon = podPicture(this.#world, subject);
    const untried = { PodFound: "It was on its node from the start, so no decision is known.", SuccessfulCreate: "It waits for its turn in the scheduler's queue." };
    const note = !history.some(isDecision) && (history.at(-1)?.reason === "NotAttempted" ? history.at(-1).message : untried[history[0]?.reason]);
    const used = subject.state?.serving && this.#world.usageOf(subject);
    const app = this.#world.apps.get(subject.workload.key);
    return [
      el("header", {}, el("span", { class: icon.classList.value.replace(/ (hot|measured)/, ""), "data-colour": subject.workload.colour, "aria-hidden": "true" }, icon.textContent), el("h2", {}, subject.name, el("small", {}, words)), menu, close),
      ...(used ? [chips(...usageWords(subject, used).split("\n"))] : []),
      ...(app ? [el("p.muted", {}, `On ${subject.ship}, for the App `, el("button.link", { onclick: () => this.select(app) }, app.name), ".")] : []),
      ...(note ? [el("p", {}, note)] : []),
    ];
  }

  #showDecision(number) {
    if (number === this.#wanted) return;
    this.#wanted = number;
    const known = number === null ? "" : this.#answers.get(number);
    $("why-decision").ariaBusy = known === undefined;
    if (known === undefined) this.#fetch();
    else $("why-decision").innerHTML = known; // rendered and escaped by the server
  }

  #fetch = debounce(() => {
    const [number, world] = [this.#wanted, this.#world];
    if (number === null || this.#answers.has(number)) return;
    const sent = this.ask("why", { event: number }, ({ html = "" }) => {
      if (world !== this.#world) return;
      this.#answers.set(number, html);
      if (number !== this.#wanted) return;
      this.#wanted = undefined;
      this.#showDecision(number);
    });
    if (!sent) this.#wanted = undefined;
  }, 40);
}
