// Keeps the stage in step with the workspace. It is the page as lessons, rooms and reports see it.

/** @import { Landing } from "./stage/types.js" */
/** @import { Patch } from "./state/patches.js" */
/** @import { How, Opening, Workspace } from "./state/workspace.js" */
import { debounce } from "./dom.js";
import { Runner } from "./runner.js";
import { StepClock } from "./state/step-clock.js";
import { Viewer } from "./viewer.js";

const THE_END = { time: Infinity };
const LARGE_TEXT = 200_000;

// Events: "changed" {how} for any change of the open text, "edited" {how} for the person's own,
// "started" (a new run is on the stage), "shown", "selected" and "left-room".
export class Page extends EventTarget {
  stepClock = new StepClock();
  /** The code of the room that this page is in. @type {string | null} */
  room = null;
  /** Another text has been opened, and its run has yet to reach the stage. */
  showsEarlierText = false;
  /** The button for the menu of a pod or an App. @type {(subject: any) => Element | undefined} */
  menuButton = () => undefined;
  /** @type {Landing | null} */
  #nextLanding = null;

  /** @param {Workspace} workspace @param {{ canAct: boolean }} options */
  constructor(workspace, { canAct }) {
    super();
    this.workspace = workspace;
    this.viewer = new Viewer({
      canAct,
      ask: (type, fields, listener) => this.runner.ask(type, fields, /** @type {any} */ (listener)),
      menuButton: (/** @type {any} */ subject) => this.menuButton(subject),
    });
    const step = Number.parseInt(new URLSearchParams(location.search).get("step") ?? "", 10);
    this.viewer.landing = { index: (step || 1) - 1 };
    /** @type {Runner} */
    this.runner = new Runner(this.viewer, () => workspace.staged);
    this.runner.addEventListener("started", () => {
      this.showsEarlierText = false;
      this.tell("started");
    });
    this.viewer.addEventListener("selected", () => this.tell("selected"));
    this.viewer.addEventListener("shown", () => this.#shown());
    workspace.addEventListener("changed", (/** @type {any} */ { how }) => this.#changed(how));
  }

  text() {
    return this.workspace.text;
  }

  world() {
    return this.viewer.world;
  }

  /** Counted from 1, as in `?step=`. 0 at the start, or while the open text is not on the stage. */
  get frameNumber() {
    const { index, source } = this.world();
    return index > 0 && source === this.text() ? index + 1 : 0;
  }

  /** Null until the right text is on the stage, and the playhead has arrived. */
  showing() {
    const { view, world } = this.viewer;
    if (!view || world.source !== this.workspace.staged) return null;
    return { source: world.source, view, isAtEnd: world.isAtEnd && world.isComplete };
  }

  /** Resolves once the stage shows every edit so far; with false if it cannot. */
  async caughtUp() {
    for (;;) {
      await this.workspace.settled();
      const run = this.runner.latest;
      if (run && !run.id) return false;
      if (this.showing()) return true;
      if (run?.source === this.workspace.staged && run.errors.length) return false;
      const waiting = new AbortController();
      await new Promise((resolve) => {
        this.addEventListener("shown", resolve, waiting);
        for (const type of ["failed", "lost"]) this.runner.addEventListener(type, resolve, waiting);
      });
      waiting.abort();
    }
  }

  /** @param {Opening} opening @param {Landing} landing */
  open(opening, landing) {
    this.#nextLanding = landing;
    this.workspace.show(opening);
  }

  /** Goes on with that text in a new draft. @param {string} text @param {Landing} landing */
  async branch(text, landing) {
    if (await this.workspace.branch(text)) this.stopWatching(landing);
  }

  /** False, with nothing changed, if the open text is no longer `madeFrom`.
   * @param {string} madeFrom @param {Patch} patch */
  propose(madeFrom, patch) {
    return this.workspace.propose(madeFrom, patch);
  }

  /** A private replay is not sent to a room.
   * @param {string} source @param {Landing} landing @param {string} words */
  watch(source, landing, words, { isPrivate = false } = {}) {
    this.workspace.watch({ source, words, isPrivate });
    this.goTo(landing);
  }

  /** Puts the playhead in the open text's own run. @param {Landing} landing */
  stopWatching(landing = THE_END) {
    if (this.workspace.replay) this.workspace.watch(null);
    this.goTo(landing);
  }

  /** @param {string} type @param {object} [detail] */
  tell(type, detail) {
    this.dispatchEvent(Object.assign(new Event(type), detail));
  }

  /** Stops the playhead, so that a step or a command is for the time that the clock shows. */
  pause() {
    this.viewer.pause();
    this.#noteMoment();
  }

  #noteMoment() {
    if (this.workspace.replay || !this.showing()) return;
    const { frame, now } = this.world();
    const time = Math.max(frame.time, Math.floor(now));
    this.stepClock.rested({ ...frame, time }, !this.workspace.isAsking);
  }

  #shown() {
    this.#noteMoment();
    this.tell("shown");
  }

  /** @param {How} how */
  #changed(how) {
    const landing = this.#nextLanding ?? this.#landingAfter(how);
    this.#nextLanding = null;
    if (how === "open") this.showsEarlierText = this.world().source !== this.text();
    this.stepClock.changed(how);
    this.goTo(landing, { isTyping: how === "text" });
    this.tell("changed", { how });
    if (how !== "open") this.tell("edited", { how });
  }

  /** After a step the run carries on from where it was. After another edit, the result comes first.
   * @param {How} how */
  #landingAfter(how) {
    const { frame } = this.stepClock;
    if (!frame || how === "open") return THE_END;
    if (how === "step") return { event: frame.first + frame.events.length, plays: true };
    return frame.time && frame.topic !== "ending" ? { time: frame.time } : THE_END;
  }

  /** Puts the playhead there, in whatever belongs on the stage. @param {Landing} landing */
  goTo(landing, { isTyping = false } = {}) {
    this.viewer.pause();
    this.viewer.landing = landing;
    if (isTyping) this.#playSoon();
    else this.#play();
  }

  #play() {
    const { staged } = this.workspace;
    if (!this.runner.has(staged)) this.runner.run(staged);
    else if (this.runner.latest?.world === this.world()) this.viewer.land();
  }

  #playSoon = debounce(
    () => this.#play(),
    () => (this.text().length > LARGE_TEXT ? 500 : 40),
  );
}
