// The presenter: whatever is on this page's stage goes to the room.

import { $, count, el } from "../dom.js";
import { saveDraft } from "../drafts.js";
import { showTab } from "../widgets.js";
import { drawBoard } from "./board.js";
import { invitation, showPoster } from "./invitation.js";
import { Member } from "./member.js";
import { button, fill, openDialog, scrubbedWords } from "./parts.js";
import { remember } from "./progress.js";

const MOVE_PAUSE = 40;
const TEXT_PAUSE = 500;

export class Presenter extends Member {
  #sent = null;
  #isSending = false;
  #board = { people: [], votes: {} };
  #table = el("section");
  #picker = el("select", { "aria-label": "Open a lesson in the room", onchange: ({ target }) => this.#teach(target.value) });
  #before = null;

  // With `keepsPage`, the room has just been given what is on this page.
  constructor(workshop, code, secret, { keepsPage = false, scrubbed } = {}) {
    super(workshop, code);
    Object.assign(this, { secret, keepsPage, note: scrubbedWords(scrubbed), given: this.page.text() });
    this.page.keep = (text) => saveDraft(text);
    this.page.addEventListener("shown", () => this.#publish());
    this.#drawPanel();
    this.drawBar();
  }

  async opened() {
    try {
      await this.socket.ask("present", { secret: this.secret });
      remember("presenting", { code: this.code, secret: this.secret });
      remember(`room:${this.code}`, { secret: this.secret });
    } catch (refusal) {
      if (!refusal.isOffline && !this.hasEnded) this.say(refusal.message);
    }
  }

  lesson(news) {
    super.lesson(news);
    this.#picker.value = this.#picker.namedItem(`pick-${news.lesson?.id}`)?.value ?? "";
    this.board(this.#board);
  }

  moved({ isFresh }) {
    if (isFresh && this.keepsPage) this.#sent = { source: this.given };
    else if (isFresh) {
      const { step = 0, selected, groupBy } = this.current.view;
      this.#before = null;
      this.page.load(this.shown.source, { index: step, selected, groupBy });
      this.#sent = { source: this.page.text() };
    }
    this.keepsPage = false;
    this.#publish();
  }

  // One request at a time, and then whatever is the latest.
  async #publish() {
    const now = this.page.showing();
    if (this.#isSending || !this.isOnline || this.hasEnded || !this.#sent || !now) return;
    const [sent, view] = [this.#sent, JSON.stringify(now.view)];
    const isNewText = now.source !== sent.source;
    if (isNewText ? now.source === sent.refused : view === sent.view) return;
    this.#isSending = true;
    try {
      const reply = await this.socket.ask(isNewText ? "show" : "move", { view: now.view, source: isNewText ? now.source : undefined });
      Object.assign(sent, { source: now.source, view });
      if (isNewText) this.say(scrubbedWords(reply.scrubbed));
    } catch (refusal) {
      if (!refusal.isOffline) {
        Object.assign(sent, isNewText ? { refused: now.source } : { view });
        this.say(`The room does not see this. ${refusal.message}`);
      }
    }
    await new Promise((resolve) => setTimeout(resolve, isNewText ? TEXT_PAUSE : MOVE_PAUSE));
    this.#isSending = false;
    this.#publish();
  }

  board(board) {
    const hasNewVotes = JSON.stringify(board.votes) !== JSON.stringify(this.#board.votes);
    const hasNewPeople = board.people.length !== this.#board.people.length;
    this.#board = board;
    drawBoard(this.#table, board.people, this.panel.sheet?.goals ?? [], { open: (id) => this.#openAttempt(id), remove: (id) => this.tryTo("remove", { participant: id }) });
    if (hasNewVotes || hasNewPeople) this.panel.drawQuestion();
    this.drawBar();
  }

  async #openAttempt(participant) {
    const attempt = await this.tryTo("attempt", { participant });
    if (!attempt) return;
    this.#before = { source: this.#before?.source ?? this.page.text(), nickname: attempt.nickname };
    this.page.load(attempt.source, { time: Infinity, selected: null });
    this.drawBar();
  }

  #closeAttempt() {
    this.page.load(this.#before.source, { time: Infinity, selected: null });
    this.#before = null;
    this.drawBar();
  }

  async #teach(id) {
    const reply = id && (await fetch(`/lessons/${id}/raw.yaml`).catch(() => null));
    if (reply?.ok && (await this.tryTo("open", { lesson: await reply.text() }))) this.say("");
    else if (id && !reply?.ok) this.say("The server did not answer; try again.");
  }

  async #drawPanel() {
    const link = el("input", { id: "presenter-link", readonly: "", value: `${location.origin}/r/${this.code}/#presenter=${this.secret}` });
    fill(
      $("room"),
      invitation(this.code),
      el("section", {}, el("h3", {}, "Lesson"), this.#picker),
      this.#table,
      el("section", {}, el("details", {}, el("summary", {}, "Present from another device"), el("p.aside", {}, "Whoever has this link steers the room. Keep it off the big screen."), el("div.copyable", {}, el("label", { for: link.id }, "Secret link"), link, el("button", { "data-copy": link.id }, "Copy")))),
      el("div.buttons", {}, button("End the room", () => this.#confirmEnd(), "danger")),
    );
    $("tab-room").hidden = false;
    if (!this.panel.sheet) showTab("room");
    this.changed();
    const course = await fetch("/api/v1/lessons/").then((reply) => (reply.ok ? reply.json() : []), () => []);
    const options = course.map(({ id, title }, index) => el("option", { id: `pick-${id}`, value: id, selected: id === this.panel.sheet?.id && "" }, `${index + 1}. ${title}`));
    this.#picker.replaceChildren(el("option", { value: "" }, "Choose a lesson of the course…"), ...options);
  }

  #confirmEnd() {
    const end = () => this.tryTo("end").then(() => dialog.close());
    const footer = el("footer", {}, button("Cancel", () => dialog.close()), button("End it", end, "primary"));
    const dialog = openDialog("asking", "End the room?", el("p", {}, "Its text, its board and all that was handed in are deleted. Everybody keeps their own copy."), footer);
  }

  ended(news) {
    $("tab-room").hidden = true;
    remember("presenting", { code: null, secret: null });
    super.ended(news);
  }

  async check(source) {
    return (await this.socket.ask("check", { source })).report;
  }

  // The run goes back to its start, or the stage would give the answer away.
  #askButton(words, look) {
    const ask = () => {
      this.page.visit(null, { index: 0, selected: null });
      this.tryTo("ask");
    };
    return button(words, ask, look);
  }

  poll() {
    const { stage, votes, answer } = this.current?.poll ?? {};
    if (stage === "revealed") return { votes, answer, footer: [this.#askButton("Ask again", "link")] };
    if (stage !== "asked") return { footer: [this.#askButton("Ask the room", "primary")] };
    const answered = Object.values(this.#board.votes).reduce((sum, each) => sum + each, 0);
    return { votes: this.#board.votes, footer: [button("Reveal", () => this.tryTo("reveal"), "primary"), el("span.muted", {}, `${answered} of ${this.#board.people.length} have answered`)] };
  }

  bar() {
    const here = `You are presenting to ${count(this.#board.people.filter((person) => person.isHere).length, "participant")}.`;
    if (this.#before) return ["apart", `${here} This is the attempt of ${this.#before.nickname}.`, button("Back to mine", () => this.#closeAttempt())];
    const { next, sheet } = this.panel;
    const ask = sheet?.question && this.current?.poll.stage === "closed" && this.#askButton("Ask the room", "when-presenting");
    return ["", here, button("Show the code", () => showPoster(this.code)), ask, sheet && next && button("Next lesson", () => this.#teach(this.panel.next.id))];
  }
}
