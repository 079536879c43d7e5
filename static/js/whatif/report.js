// The report's view. It asks for a report on a text, and fills in as the answers come.

import { Connection } from "../connection.js";
import { $, count, el } from "../dom.js";
import { findingCard } from "./findings.js";
import { Matrix, nameOf } from "./matrix.js";

const DOING = { matrix: "Trying the failures", luck: "Trying other seeds", fixes: "Proving fixes", headroom: "Measuring headroom" };

const waiting = () => el("li.muted", {}, "…");

export class Report {
  // {source, moment}, as last asked.
  question = null;
  #connection;
  #matrix;
  #findings = [];
  #isWorking = false;
  #isWhole = false;

  constructor(actions) {
    this.actions = actions;
    this.#matrix = new Matrix(actions.watch);
    this.#connection = new Connection({
      path: "/_/whatif/",
      cancels: "check",
      opened: () => this.question && !this.#isWhole && this.#send(),
      lost: (why) => this.#isWorking && this.#progress(why ?? "The connection is lost; trying again…"),
    });
    $("whatif-cancel").addEventListener("click", () => this.cancel());
  }

  ask(question) {
    const isSame = question.source === this.question?.source && question.moment === this.question.moment;
    if (isSame && (this.#isWhole || this.#isWorking)) return;
    this.question = question;
    this.#send();
  }

  cancel() {
    if (!this.#isWorking) return;
    this.#connection.ask("cancel", {}, () => {});
    this.#finish("Stopped.");
  }

  // The texts with a trial written into them, and the time of its step.
  staged(sources, { kind, target, seed }) {
    return new Promise((resolve) => this.#request("stage", { sources, kind, target, seed, moment: this.question.moment }, resolve));
  }

  #request(type, fields, answered) {
    const isSent = this.#connection.ask(type, fields, (reply) => (reply.type === "errors" ? this.#showProblems(reply.errors) : answered(reply)));
    if (!isSent) this.#showProblems([{ message: "The connection is lost. Try again in a moment." }]);
  }

  #send() {
    [this.#isWorking, this.#isWhole] = [true, false];
    $("whatif").ariaBusy = true;
    this.#progress("Settling the cluster…");
    const replies = {
      plan: (plan) => this.#begin(plan),
      progress: ({ stage, done, of }) => this.#progress(`${DOING[stage]}…${done ? ` ${Math.round((100 * done) / of)}%` : ""}`),
      rows: (rows) => {
        this.#matrix.add(rows);
        this.#showVerdict();
      },
      findings: (found) => this.#showFindings(found),
      finding: (found) => this.#showFinding(found),
      luck: (luck) => this.#showLuck(luck),
      headroom: (headroom) => this.#showHeadroom(headroom),
      done: () => {
        this.#isWhole = true;
        this.#finish("");
      },
      errors: ({ errors }) => {
        this.#showProblems(errors);
        this.#finish("");
      },
    };
    this.#connection.ask("check", this.question, (reply) => replies[reply.type](reply));
  }

  #progress(text) {
    $("whatif-progress").textContent = text;
    $("whatif-cancel").hidden = !this.#isWorking;
  }

  #finish(text) {
    this.#isWorking = false;
    this.#progress(text);
    this.#findings.forEach((finding, index) => finding.fixesSought || this.#showFinding({ index, finding }));
  }

  #showProblems(problems) {
    $("whatif-problems").hidden = !problems.length;
    const items = problems.map(({ line, message }) => el("li", {}, line && el("button.link", { "data-line": line }, `line ${line}`), " ", message));
    $("whatif-problems").replaceChildren(...items);
  }

  #begin(plan) {
    $("whatif").ariaBusy = false;
    this.#findings = [];
    this.#showProblems([]);
    this.#matrix.begin(plan);
    this.#showVerdict();
    for (const id of ["findings", "luck", "headroom"]) $(id).replaceChildren(waiting());
    $("assumed").parentElement.hidden = !plan.warnings.length;
    $("assumed").replaceChildren(...plan.warnings.map(({ message }) => el("li", {}, message)));
  }

  #showVerdict() {
    const { verdict = "", text } = this.#matrix.verdict;
    [$("whatif-verdict").dataset.verdict, $("whatif-verdict").textContent] = [verdict, text];
  }

  #card(finding, index) {
    const seek = () => this.#request("seek", { finding: index }, (reply) => this.#showFinding(reply));
    return findingCard(finding, this.#isWorking, { ...this.actions, seek });
  }

  #showFindings({ findings, total }) {
    this.#findings = findings;
    const more = total > findings.length ? [el("li.muted", {}, `And ${total - findings.length} more, which the check command lists.`)] : [];
    $("findings").replaceChildren(...findings.map((each, index) => this.#card(each, index)), ...more);
    if (!total) $("findings").append(el("li", {}, "None."));
  }

  #showFinding({ index, finding }) {
    if (!this.#findings[index]) return;
    this.#findings[index] = finding;
    $("findings").children[index].replaceWith(this.#card(finding, index));
  }

  #showLuck({ runs, odds }) {
    const items = odds.map(({ message, replay }) => el("li", {}, message, " ", el("button.link", { onclick: () => this.actions.watch(replay) }, "Watch the worst")));
    const same = runs ? `Kubernetes breaks ties at random, and all ${count(runs, "seed")} tell the same story.` : "This cluster is too large for other seeds here; the check command takes --seeds.";
    $("luck").replaceChildren(...(items.length ? items : [el("li", {}, same)]));
  }

  #showHeadroom({ message, replicas }) {
    if (!message) return;
    const chips = replicas.map(({ workload, more, atLeast }) => el("span.chip", {}, `${nameOf(workload)} `, el("b", {}, `+${more.toLocaleString("en")}${atLeast ? " or more" : ""}`)));
    $("headroom").replaceChildren(el("li", {}, message));
    if (chips.length) $("headroom").append(el("li.chips", {}, "More replicas that fit on today's nodes, one workload at a time: ", ...chips));
  }
}
