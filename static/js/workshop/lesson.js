// The Lesson panel. playground/workshops/lessons/tasks.py writes the sheet that it shows.

import { $, el } from "../dom.js";
import { showTab } from "../widgets.js";
import { bringStageUp, button, fault, fill, prose } from "./parts.js";
import { recall, remember } from "./progress.js";
import { drawQuestion } from "./question.js";
import { post } from "./server.js";

export class Lesson {
  sheet = null;
  // In a room, its side of the page runs the question and the check: {poll(), check(), …}.
  room = null;
  #parts;
  #isPredicting = false;

  constructor(page) {
    this.page = page;
    page.addEventListener("started", () => this.#markIfStale());
    page.addEventListener("shown", () => this.#watch());
  }

  get #progressKey() {
    return `lesson:${this.sheet.id}`;
  }

  // An author gets notes, in place of the buttons that would replace the text.
  show(sheet, authorNotes = null) {
    const isAnother = sheet?.id !== this.sheet?.id;
    Object.assign(this, { sheet, authorNotes, checked: null, prediction: {} });
    $("tab-lesson").hidden = !sheet && !authorNotes;
    if (!sheet) {
      this.#predicting(false);
      fill($("lesson"), authorNotes);
      return showTab(authorNotes ? "lesson" : "room");
    }
    if (!authorNotes) this.prediction = recall(this.#progressKey);
    const parts = (this.#parts = { question: el("section.question"), goals: el("ul.goals"), outcome: el("div", { role: "status" }) });
    parts.check = button("Check my answer", () => this.check(), "primary");
    parts.exercise = this.#exercise();
    const place = sheet.course.findIndex(({ id }) => id === sheet.id);
    const kicker = el("p.kicker", {}, place < 0 ? "A shared lesson" : `Lesson ${place + 1} of ${sheet.course.length}`);
    this.next = place < 0 ? null : sheet.course[place + 1];
    fill($("lesson"), authorNotes, el("header", {}, !authorNotes && kicker, el("h2", {}, sheet.title)), prose(sheet.text), sheet.question && parts.question, parts.exercise, !authorNotes && this.#footer());
    this.drawQuestion();
    this.#drawGoals();
    showTab("lesson");
    if (isAnother && !authorNotes) $("lesson").scrollTop = 0;
  }

  #exercise() {
    const { task, mayChange, hints, solution, source, question } = this.sheet;
    const help = (title, ...children) => el("details.help", {}, el("summary", {}, title), ...children);
    const load = (text, place) => () => {
      this.page.load(text, place);
      this.page.keep(text);
      this.page.dispatchEvent(new Event("edited"));
    };
    const isLearner = !this.authorNotes;
    return el(
      "details.exercise",
      { open: (!question || !isLearner) && "" },
      el("summary", {}, "Your turn"),
      prose(task),
      this.#parts.goals,
      mayChange.length > 0 && el("p.aside", {}, `You may change: ${mayChange.join("; ")}.`),
      el("div.buttons", {}, this.#parts.check, isLearner && button("Start over", load(source, { index: 0 }))),
      this.#parts.outcome,
      ...hints.map((hint, index) => help(`Hint ${index + 1}`, prose(hint))),
      help("A solution", prose(solution.text), isLearner && button("Load this solution", load(solution.source, { time: Infinity }))),
    );
  }

  #footer() {
    if (this.room) return null;
    const links = [el("a", { href: "/gallery/" }, "All lessons"), el("a", { href: "?edit" }, "Edit a copy"), this.next && el("a", { href: `/lessons/${this.next.id}/` }, "Next lesson")];
    return el("p.buttons.aside", {}, ...links.filter(Boolean).flatMap((link, index) => [index > 0 && "·", link]));
  }

  drawQuestion() {
    if (!this.sheet?.question) return;
    const poll = this.room?.poll() ?? this.#ownPoll();
    drawQuestion(this.#parts.question, this.sheet.question, poll);
    if (poll.answer) this.#parts.exercise.open = true;
    this.#predicting(!poll.answer && !this.authorNotes);
  }

  bringQuestionUp() {
    showTab("lesson");
    document.body.classList.remove("inspecting");
    this.#parts?.question.scrollIntoView({ block: "nearest" });
  }

  #ownPoll() {
    const { chosen, isRevealed } = this.prediction;
    if (isRevealed) return { chosen, answer: this.sheet.answer };
    const advice = chosen === undefined ? "Choose before you press Play." : "Now press Play, and watch to the end.";
    const footer = [el("span.muted", {}, advice), button("Show the answer", () => this.#predict({ isRevealed: true }), "link")];
    return { chosen, choose: (index) => this.#predict({ chosen: index }), footer };
  }

  #predict(fields) {
    Object.assign(this.prediction, fields);
    if (!this.authorNotes) remember(this.#progressKey, fields);
    this.drawQuestion();
  }

  #predicting(isPredicting) {
    this.#isPredicting = isPredicting;
    document.body.classList.toggle("predicting", isPredicting && !this.page.showing()?.view.step);
  }

  #watch() {
    this.#predicting(this.#isPredicting);
    if (this.#isPredicting && !this.room && this.page.showing()?.isAtEnd && this.prediction.chosen !== undefined) {
      this.#predict({ isRevealed: true });
      this.bringQuestionUp();
    }
  }

  async check(judge = this.room?.check.bind(this.room)) {
    const [sheet, { check, outcome, exercise }] = [this.sheet, this.#parts];
    if (check.ariaBusy === "true") return;
    check.ariaBusy = true;
    exercise.open = true;
    fill(outcome, el("p.aside", {}, "Running it with several seeds…"));
    try {
      await this.room?.beforeCheck?.();
      const source = this.page.text();
      const report = await (judge?.(source) ?? post("/_/lesson/check/", { lesson: sheet.file, source }));
      if (sheet === this.sheet) this.#showReport(source, report);
    } catch (refusal) {
      fill(outcome, fault(refusal.message));
    } finally {
      check.ariaBusy = false;
    }
  }

  #showReport(source, { passed, goals }) {
    const { outcome } = this.#parts;
    this.checked = { source, goals };
    if (passed && !this.authorNotes) remember(this.#progressKey, { passed });
    const onward = !this.room && this.next && el("div.buttons", {}, el("a.button", { href: `/lessons/${this.next.id}/` }, `Next: ${this.next.title}`));
    const met = goals.filter((goal) => goal.passed).length;
    fill(outcome, passed ? el("p.praise", {}, "Every goal is met, with every seed.") : el("p.aside", {}, `${met} of ${goals.length} goals met.`), passed && onward);
    this.#drawGoals();
    const miss = goals.find((goal) => goal.replay);
    if (miss && source === this.page.text()) this.#replay(miss);
    outcome.scrollIntoView({ block: "nearest" });
  }

  #replay({ title, replay: { source, event, pod } }) {
    const [namespace, name] = pod?.split("/") ?? [];
    this.page.visit(source, { holding: event, selected: pod && { kind: "pod", namespace, name } }, `This run misses “${title}”. It is your text, with that goal's steps and seed.`);
  }

  #drawGoals() {
    const rows = this.sheet.goals.map((title, index) => {
      const goal = this.checked?.goals[index];
      const [look, mark, words] = goal?.passed ? ["met", "✓", "Met"] : goal?.message ? ["unmet", "✕", "Missed"] : ["open", "○", "Not judged"];
      const showMe = ({ target }) => {
        this.#replay(goal);
        if (goal.replay.pod) this.page.dispatchEvent(new Event("selected"));
        showTab("why");
        target.scrollIntoView({ block: "nearest" });
        bringStageUp();
      };
      const way = goal?.replay ? button("Show me", showMe, "link") : goal?.line && el("button.link", { "data-line": goal.line }, `Go to line ${goal.line}`);
      return el("li", { class: look }, el("span.mark", { role: "img", "aria-label": words }, mark), el("div", {}, title, goal?.message && el("p", {}, goal.message, " ", way)));
    });
    fill(this.#parts.goals, ...rows);
    this.#markIfStale();
  }

  #markIfStale() {
    if (!this.sheet || !this.checked) return;
    const isStale = this.checked.source !== this.page.text();
    this.#parts.goals.classList.toggle("stale", isStale);
    for (const way of this.#parts.goals.querySelectorAll("button")) way.hidden = isStale;
    if (isStale) fill(this.#parts.outcome, el("p.aside", {}, "The text has changed since this check."));
  }
}
