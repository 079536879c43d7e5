// What a presenter and a participant have in common: the socket, the room's news, and the bar.

import { $, el } from "../dom.js";
import { fill } from "./parts.js";
import { RoomSocket } from "./server.js";

export class Member {
  isOnline = false;
  hasEnded = false;
  note = "";
  // The latest of the room's news.
  shown = null;
  current = null;

  constructor({ page, lesson, changed }, code) {
    Object.assign(this, { page, panel: lesson, changed, code, socket: new RoomSocket(code, this) });
    lesson.room = this;
    $("start-room").hidden = true;
    $("room-bar").hidden = false;
  }

  lost() {
    this.isOnline = false;
    this.drawBar();
  }

  lesson({ lesson }) {
    const { sheet, authorNotes } = this.panel;
    if (!this.shown || authorNotes || lesson?.key !== sheet?.key) this.panel.show(lesson);
    this.changed();
  }

  text(shown) {
    this.shown = shown;
    $("title").textContent = this.page.title = shown.title || "A room";
    document.title = `${this.page.title} · Placement Playground`;
  }

  state(current) {
    const earlier = this.current;
    [this.current, this.isOnline] = [current, true];
    const { stage, round } = current.poll;
    // Only opening another scenario starts a round with no question.
    this.moved({ isFresh: !earlier || (stage === "closed" && round !== earlier.poll.round) });
    if (stage !== earlier?.poll.stage || round !== earlier?.poll.round) {
      this.panel.drawQuestion();
      document.body.classList.toggle("polling", stage !== "closed");
      if (stage !== "closed") this.panel.bringQuestionUp();
    }
    this.drawBar();
  }

  // The lesson goes on without the room, if the server could still send all of it.
  ended({ lesson = null }) {
    this.hasEnded = true;
    this.socket.close();
    this.panel.room = null;
    this.panel.show(lesson);
    if (lesson?.course.some(({ id }) => id === lesson.id)) history.replaceState(null, "", `/lessons/${lesson.id}/`);
    document.body.classList.remove("polling");
    this.changed();
    this.drawBar();
  }

  say(note) {
    this.note = note;
    this.drawBar();
  }

  // A refusal is shown in the bar, and gives null.
  async tryTo(type, fields) {
    try {
      return await this.socket.ask(type, fields);
    } catch (refusal) {
      if (!this.hasEnded) this.say(refusal.message);
      return null;
    }
  }

  drawBar() {
    const [look, words, ...buttons] = this.hasEnded ? ["apart", "This room has ended. What is on your page stays yours.", el("a.button", { href: "/gallery/" }, "All lessons")] : this.bar();
    const isLost = this.current && !this.isOnline && !this.hasEnded;
    const parts = [el("b", {}, "Room ", el("span.code", {}, this.code)), el("span", { role: "status" }, isLost ? "The connection is lost; trying again." : words), ...buttons, this.note && el("span.note", { role: "status" }, this.note)];
    $("room-bar").className = `${look} ${isLost ? "offline" : ""}`;
    // Left alone when it is the same, so that a click that spans two moves still lands.
    const text = parts.map((part) => part?.textContent).join("|");
    if (text !== this.barText) fill($("room-bar"), ...parts);
    this.barText = text;
  }
}
