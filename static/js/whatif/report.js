// The report on the page. The server writes its HTML; this asks for it, and keeps it up to date.

import { Connection } from "../connection.js";
import { $, el } from "../dom.js";

/** @typedef {{ source: string, moment: number | null }} Question */
/** @typedef {{ question: string | null, trial: number | null, namespace: string, search: string,
 *   matrix: boolean }} View */

/** @type {Record<string, string>} */
const DOING = {
  matrix: "Trying the failures",
  luck: "Trying other seeds",
  lines: "Finding the lines",
  fixes: "Proving fixes",
  headroom: "Measuring spare capacity",
};

/** By id. A row stays open even if a half-made report lacks it. @type {Map<string, boolean>} */
const wasOpen = new Map();

/** Keeps what the reader has opened, and the keyboard's focus.
 * @param {HTMLElement} holder @param {string} html */
function redraw(holder, html) {
  for (const { id, open } of holder.querySelectorAll("details")) wasOpen.set(id, open);
  const focused =
    holder.contains(document.activeElement) && document.activeElement?.closest("[id]");
  holder.innerHTML = html;
  for (const each of holder.querySelectorAll("details")) {
    each.open = wasOpen.get(each.id) ?? each.open;
  }
  const again = focused && $(focused.id);
  if (again) (again.querySelector("summary") ?? again).focus({ preventScroll: true });
}

export class Report {
  /** What the report on the screen was made from, and its request's id.
   * @type {(Question & { id: number }) | null} */
  shown = null;
  /** @type {View} */
  view = { question: null, trial: null, namespace: "", search: "", matrix: false };
  /** @type {Question | null} */
  #asked = null;
  /** @type {"working" | "whole" | "stopped"} */
  #state = "stopped";
  /** @type {Record<string, string>} */
  #drawn = {};
  #connection = new Connection({
    path: "/_/whatif/",
    cancels: "check",
    // The server keeps a report only as long as its connection.
    opened: () => ($("whatif").hidden ? this.#finish("stopped", "") : this.again()),
    lost: (why) => this.#progress(why ?? "The connection is lost; trying again…"),
  });

  /** @param {Question} question */
  ask(question) {
    const asked = this.#asked;
    const isSame = question.source === asked?.source && question.moment === asked.moment;
    this.#asked = question;
    if (!isSame) this.view.trial = null;
    if (!isSame || this.#state === "stopped") this.again();
    else this.#setUsable(this.shown?.source === question.source);
  }

  again() {
    const question = this.#asked;
    if (!question) return;
    this.#state = "working";
    this.outdate();
    this.#showProblems([]);
    this.#progress("Settling the cluster…");
    const id = this.#connection.ask("check", { ...question, view: this.view }, (reply) => {
      const { type, stage, done, of, errors, missing } = /** @type {any} */ (reply);
      if (type === "progress") {
        this.#progress(`${DOING[stage]}…${done ? ` ${Math.round((100 * done) / of)}%` : ""}`);
      } else if (type === "report") {
        this.shown = { ...question, id };
        this.#setUsable(true);
        this.#draw(reply);
      } else if (type === "done") this.#finish("whole", missing);
      else this.#fail(errors, id);
    });
  }

  /** Greys the report, which is about another text now. */
  outdate() {
    this.#setUsable(false);
  }

  /** The reader gives up. A verdict about an earlier text is no answer, so it goes. */
  abandon() {
    this.cancel();
    if ($("whatif-report").inert) $("whatif-report").hidden = true;
  }

  cancel() {
    const wasWorking = this.#state === "working";
    this.#finish("stopped", wasWorking ? "Stopped before the end." : "");
    if (!wasWorking) return;
    this.#connection.ask("cancel", {}, () => {});
    if (!$("whatif-report").inert) this.look({});
  }

  /** @param {Partial<View>} change */
  async look(change) {
    Object.assign(this.view, change);
    this.#draw(await this.request("view", { view: this.view }));
  }

  /** @param {number} finding */
  async seekFixes(finding) {
    this.#drawn = {};
    this.#draw(await this.request("seek", { finding }));
  }

  /** About the report that is shown. A refusal is put on the page, and never resolves.
   * @param {string} type @param {object} fields @returns {Promise<any>} */
  request(type, fields) {
    return new Promise((resolve) => {
      const isSent = this.#connection.ask(type, { report: this.shown?.id, ...fields }, (reply) => {
        const { errors } = /** @type {any} */ (reply);
        if (errors) this.#showProblems(errors);
        else resolve(reply);
      });
      if (!isSent) this.#showProblems([{ message: "The connection is lost. Try again soon." }]);
    });
  }

  /** @param {boolean} isUsable */
  #setUsable(isUsable) {
    $("whatif-report").inert = !isUsable;
    for (const each of $("whatif").querySelectorAll("[data-exports]")) each.disabled = !isUsable;
  }

  /** @param {any} reply */
  #draw({ parts, namespaces }) {
    $("whatif-report").hidden = false;
    for (const [name, html] of Object.entries(parts)) {
      if (this.#drawn[name] !== html) redraw($(`whatif-${name}`), html);
    }
    const choice = $("whatif-namespace");
    if (choice.dataset.names !== namespaces.join()) {
      const options = namespaces.map((/** @type {string} */ name) => new Option(name));
      choice.replaceChildren(new Option("All namespaces", ""), ...options);
      choice.dataset.names = namespaces.join();
      choice.hidden = namespaces.length < 2;
      const wanted = this.view.namespace;
      choice.value = namespaces.includes(wanted) ? wanted : "";
      if (choice.value !== wanted) this.look({ namespace: "" });
    }
    this.#drawn = parts;
  }

  /** No verdict about an earlier text may stand beside an error.
   * @param {any[]} errors @param {number} id */
  #fail(errors, id) {
    this.#showProblems(errors);
    this.#finish("stopped", "");
    if (this.shown?.id === id) this.look({});
    else $("whatif-report").hidden = true;
  }

  /** @param {"whole" | "stopped"} state @param {string} text */
  #finish(state, text) {
    this.#state = state;
    this.#progress(text);
  }

  /** @param {string} text */
  #progress(text) {
    $("whatif-progress").textContent = text;
    $("whatif").ariaBusy = this.#state === "working";
    $("whatif-cancel").hidden = this.#state !== "working";
    $("whatif-again").hidden = this.#state !== "stopped";
  }

  /** @param {{ line?: number, message: string }[]} problems */
  #showProblems(problems) {
    const link = (/** @type {number} */ line) =>
      el("button.link", { "data-line": line }, `line ${line}`);
    const items = problems.map(({ line, message }) =>
      el("li", {}, line && link(line), " ", message),
    );
    $("whatif-problems").hidden = !problems.length;
    $("whatif-problems").replaceChildren(...items);
  }
}
