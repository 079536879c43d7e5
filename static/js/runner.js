// Has the server play a text, and hands the frames to the viewer. A run names its text, and only
// the latest run is listened to.

/** @import { Listener, Problem, Reply } from "./socket.js" */
/** @import { Viewer } from "./viewer.js" */
import { Connection } from "./connection.js";
import { $, clock, el } from "./dom.js";
import { noteHeld } from "./held.js";
import { showStatus, showWork } from "./status.js";
import { World } from "./world.js";

/** Past this, one moment can take so long that the clock alone shows no progress. */
const MANY_EVENTS = 10_000;

/**
 * @typedef {object} Run
 * @property {string} source
 * @property {World} world
 * @property {number} id Of its request; 0 if there was no connection.
 * @property {Reply} [start]
 * @property {string} [build] Its cards, as HTML. After a new step they follow the first frames.
 * @property {{ json: string, count: number }[]} slices Its frames as they came, for a later run that
 *   begins with the same ones.
 * @property {Problem[]} warnings
 * @property {Problem[]} errors
 */

/** The server sends no slice again that the run on the stage has. @param {Run} shown @param {Run} run */
function keepSlices(shown, run) {
  run.slices = shown.slices.slice(0, run.start?.keeps);
  const count = run.slices.reduce((sum, each) => sum + each.count, 0);
  if (count && run.world.takeOver(shown.world, count)) return;
  for (const { json } of run.slices) run.world.append(JSON.parse(json));
}

// Events, each with the {run}: "started" (it is on the stage), "cards" (it is, and has its cards),
// "problems" and "failed". And "lost".
export class Runner extends EventTarget {
  /** @type {Run | null} */
  latest = null;
  /** @type {Run | null} */
  #shown = null;
  #viewer;
  #connection;
  #endWork = () => {};

  /** `wanted` gives the text to play after connecting.
   * @param {Viewer} viewer @param {() => string} wanted */
  constructor(viewer, wanted) {
    super();
    this.#viewer = viewer;
    this.#connection = new Connection({
      opened: () => {
        viewer.landing ??= { index: viewer.world.index };
        this.run(wanted());
      },
      lost: (why) => {
        this.#endWork();
        if (this.latest) this.latest.id = 0;
        showStatus(`The connection is lost${why ? `: ${why}` : ""}; trying again.`);
        this.#tell("lost");
      },
    });
  }

  /** Whether that text is on the stage or on its way, with no fault. @param {string} source */
  has(source) {
    const run = this.latest;
    return run?.source === source && run.id > 0 && !run.errors.length;
  }

  /** A request about the run on the stage. False if the server has another run, or none.
   * @param {string} type @param {object} fields @param {Listener} listener */
  ask(type, fields, listener) {
    const run = this.#shown;
    return Boolean(run?.id && this.#connection.ask(type, { ...fields, run: run.id }, listener));
  }

  /** @param {string} source */
  run(source) {
    const world = Object.assign(new World(), { source });
    /** @type {Run} */
    const run = { source, world, id: 0, slices: [], warnings: [], errors: [] };
    this.latest = run;
    const fields = { source, after: this.#shown?.id, slices: this.#shown?.slices.length };
    run.id = this.#connection.ask("run", fields, (reply) => this.#receive(run, reply));
    if (run.id) this.#work(run, "Simulating");
  }

  /** @param {Run} run @param {Reply} reply */
  #receive(run, reply) {
    if (reply.retry) return this.#offerRetry(run, reply.errors ?? []);
    if (reply.type === "errors") return this.#fail(run, reply.errors ?? []);
    if (reply.type === "start") {
      run.start = reply;
      noteHeld(reply.held, run.source);
    }
    if (reply.build) run.build = reply.build;
    if (reply.type === "cards" && run === this.#shown) this.#tell("cards", run);
    if (reply.warnings) {
      run.warnings.push(...reply.warnings);
      this.#tell("problems", run);
    }
    if (reply.type === "end") this.#end(run);
    if (reply.type !== "frames") return;
    if (this.#shown && !run.slices.length) keepSlices(this.#shown, run);
    run.slices.push({ json: JSON.stringify(reply.frames), count: reply.frames.length });
    run.world.append(reply.frames);
    const { time, first, events: latest, topic } = reply.frames.at(-1);
    // The stage must not go back in time while the run catches up with a new step.
    const isBehind =
      first + latest.length < (this.#viewer.landing?.event ?? 0) && topic !== "ending";
    if (run !== this.#shown && !isBehind) {
      this.#shown = run;
      this.#viewer.adopt(run.world);
      showStatus(null);
      $("seed").textContent = run.start?.seed;
      $("release").value = run.start?.release;
      if (run.build) this.#tell("cards", run);
      this.#tell("started", run);
    }
    const events = first > MANY_EVENTS ? ` (${first.toLocaleString("en")} events)` : "";
    this.#work(run, `Simulated to ${clock(time)}${events}`);
    if (run === this.#shown) this.#viewer.land();
  }

  /** @param {Run} run @param {string} doing */
  #work(run, doing) {
    this.#endWork = showWork(doing, () => {
      this.#connection.ask("cancel", {}, () => {});
      const message = "The run was cancelled. Edit the text to run it again.";
      this.#fail(run, [{ message }], { isInText: false });
    });
  }

  /** @param {Run} run @param {Problem[]} errors */
  #offerRetry(run, errors) {
    const { landing } = this.#viewer;
    this.#fail(run, errors, { isInText: false });
    const onclick = () => {
      if (run !== this.latest) return;
      showStatus(null);
      this.#viewer.landing = landing;
      this.run(run.source);
    };
    $("status").append(el("button", { onclick }, "Try again"));
  }

  /** @param {Run} run @param {Problem[]} errors */
  #fail(run, errors, { isInText = true } = {}) {
    run.errors = errors;
    this.#end(run);
    const isStale = this.#shown && run !== this.#shown;
    const picture = isStale ? " The picture shows the last text that worked." : "";
    showStatus(`${errors[0].message.replace(/\.?$/, ".")}${picture}`, errors[0].line);
    if (!this.#shown) $("headline").textContent = "There is nothing to show yet.";
    if (isInText) this.#tell("problems", run);
    this.#tell("failed", run);
  }

  /** @param {Run} run */
  #end(run) {
    run.world.isComplete = true;
    this.#endWork();
    if (run === this.#shown) this.#viewer.land();
    else this.#viewer.landing = null; // the stage keeps the last run that worked
  }

  /** @param {string} type @param {Run} [run] */
  #tell(type, run) {
    this.dispatchEvent(Object.assign(new Event(type), { run }));
  }
}
