// A participant: follows the presenter, or steps out to a copy that is kept in this browser.

import { el } from "../dom.js";
import { loadDraft, saveDraft } from "../drafts.js";
import { Member } from "./member.js";
import { bringStageUp, button, fault, openDialog, scrubbedWords, scrubPreview } from "./parts.js";
import { recall, remember } from "./progress.js";
import { post } from "./server.js";

export class Participant extends Member {
  #seat = null;
  #isFollowing = true;
  #followed = null;
  #form = null;

  constructor(workshop, code) {
    super(workshop, code);
    this.page.keep = (text) => saveDraft(text, this.#copyKey);
    this.page.addEventListener("edited", () => this.#stepOut());
    this.page.addEventListener("shown", () => {
      const step = this.page.showing()?.view.step;
      if (step === undefined) return;
      this.#followed ??= step;
      if (step !== this.#followed) this.#stepOut();
    });
    this.drawBar();
  }

  get #copyKey() {
    return this.panel.sheet ? `lesson:${this.panel.sheet.key}` : `room:${this.code}:${this.shown?.title}`;
  }

  async opened() {
    try {
      await this.#join("");
    } catch (refusal) {
      if (refusal.isOffline || this.hasEnded) return;
      this.#seat = null;
      this.#askForNickname();
      this.drawBar();
    }
  }

  async #join(nickname) {
    const token = this.#seat?.token ?? recall(`room:${this.code}`).token;
    ({ seat: this.#seat } = await this.socket.ask("join", { nickname, token }));
    remember(`room:${this.code}`, { token: this.#seat.token });
    this.panel.drawQuestion();
    this.drawBar();
  }

  #askForNickname() {
    if (this.#form?.open) return;
    const input = el("input", { id: "nickname", required: "", maxlength: 24, autocomplete: "nickname", value: recall("person").nickname });
    const faults = el("div");
    const onsubmit = async (event) => {
      event.preventDefault();
      try {
        await this.#join(input.value);
        remember("person", { nickname: input.value });
        this.#form.close();
      } catch (refusal) {
        faults.replaceChildren(fault(refusal.message));
      }
    };
    const field = el("div.field", {}, el("label", { for: "nickname" }, "Your nickname"), input, el("small", {}, "It may be shown on the presenter's screen, with the goals that you have met."));
    this.#form = openDialog("asking", `Join room ${this.code}`, el("form", { onsubmit }, faults, field, el("footer", {}, el("button.primary", {}, "Join"))));
  }

  moved({ isFresh }) {
    if (isFresh) this.note = "";
    if (isFresh || this.#isFollowing) this.#follow();
  }

  #follow() {
    const { step = 0, selected, groupBy } = this.current.view;
    if (this.#followed === 0 && step > 0) bringStageUp();
    [this.#isFollowing, this.#followed] = [true, null];
    this.page.load(this.shown.source, { index: step, selected, groupBy });
    if (selected) this.page.dispatchEvent(new Event("selected"));
    this.drawBar();
  }

  #stepOut() {
    if (!this.current) return;
    this.#isFollowing = false;
    this.drawBar();
  }

  async #openOwnCopy() {
    if (!this.#isFollowing) return;
    this.#stepOut();
    const copy = await loadDraft(this.#copyKey);
    if (copy !== undefined && !this.#isFollowing) this.page.load(copy, { time: Infinity });
  }

  beforeCheck() {
    return this.#openOwnCopy();
  }

  async check(source, handIn = false) {
    const { report, scrubbed } = await this.socket.ask("check", { source, handIn });
    if (handIn) this.say(`Handed in. ${scrubbedWords(scrubbed)}`);
    return report;
  }

  // A text that may hold secrets is stored only once its owner has seen what goes.
  async #offerToHandIn() {
    try {
      const { scrubbed } = await post("/_/rooms/scrub-preview/", { source: this.page.text() });
      if (!scrubbed.length) return this.#handIn();
      const agree = () => {
        dialog.close();
        this.#handIn();
      };
      const footer = el("footer", {}, button("Cancel", () => dialog.close()), button("Scrub and hand in", agree, "primary"));
      const dialog = openDialog("asking", "Before this is stored", el("p", {}, "The presenter may show your text to everybody."), ...scrubPreview(scrubbed), footer);
    } catch (refusal) {
      this.say(refusal.message);
    }
  }

  #handIn() {
    if (this.panel.sheet) return this.panel.check((source) => this.check(source, true));
    return this.check(this.page.text(), true).catch((refusal) => this.say(refusal.message));
  }

  poll() {
    const { stage, round, votes, answer } = this.current?.poll ?? {};
    const chosen = this.#seat?.round === round ? this.#seat?.choice : undefined;
    const choose = async (choice) => {
      if (await this.tryTo("answer", { choice })) Object.assign(this.#seat, { choice, round });
      this.panel.drawQuestion();
    };
    if (stage === "revealed") return { chosen, votes, answer };
    const advice = stage !== "asked" ? "The presenter will put this to the room." : chosen === undefined ? "The room is voting: choose one." : "Sent. You can change it until the reveal.";
    return { chosen, choose: stage === "asked" && choose, footer: [el("span.muted", {}, advice)] };
  }

  bar() {
    if (!this.#seat || !this.current) return ["apart", "You have not joined yet.", button("Choose a nickname", () => this.#askForNickname())];
    if (this.#isFollowing) return ["following", `Following the presenter, as ${this.#seat.nickname}.`, button("Try my own copy", () => this.#openOwnCopy())];
    const handIn = button("Hand in", () => this.#offerToHandIn());
    handIn.title = "Stores your text in the room, with secrets scrubbed. The presenter may show it to everybody.";
    return ["apart", "You are on your own copy.", button("Follow the presenter", () => this.#follow()), handIn];
  }
}
