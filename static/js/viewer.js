// All that shows a run: the stage, the player, the timeline and the panels beside them. The rest
// of the page hands it runs, and says where the playhead is to go.

/** @import { Ask, Frame, Landing, Phase, Subject } from "./stage/types.js" */
import { clock, isCalm } from "./dom.js";
import { colourCards, markSteps } from "./stage/cards.js";
import { around, byId } from "./stage/elements.js";
import { keepFocus } from "./stage/focus.js";
import { Guide } from "./stage/guide.js";
import { Inspector } from "./stage/inspector.js";
import { setUpKeys } from "./stage/keys.js";
import { savePicture } from "./stage/picture_file.js";
import { Player } from "./stage/player.js";
import { fitStage, isPresenting, setUpPresenting, togglePresenting } from "./stage/present.js";
import { Timeline } from "./stage/timeline.js";
import { WorkloadList } from "./stage/workload_list.js";
import { clickedSubject, Stage } from "./stage.js";
import { showTab } from "./widgets.js";
import { nameOf, World } from "./world.js";

/** It tells of "shown" (a frame was drawn) and "selected" (the person clicked something). */
export class Viewer extends EventTarget {
  world = new World();
  /** @type {Landing | null} Where the playhead is to go in the run that is coming. */
  landing = null;
  #groupBy = /** @type {HTMLSelectElement} */ (byId("group-by"));
  #player;
  #timeline;
  #stage;
  #inspector;
  #workloads;
  #guide;
  /** @type {string | null} An example's text, which plays by itself if it is the first to be shown. */
  #example;

  /**
   * `ask` sends a request about the shown run. `menuButton` gives the button for a subject's actions.
   * @param {{canAct: boolean, ask: Ask, menuButton: (subject: Subject) => Element | undefined}} page
   */
  constructor({ canAct, ask, menuButton }) {
    super();
    /** @type {{source: string, isExample?: boolean, isGuided?: boolean}} */
    const boot = JSON.parse(byId("boot").textContent ?? "");
    this.#example =
      boot.isExample && !isCalm() && !location.search.includes("step=") ? boot.source : null;
    this.#guide = boot.isGuided ? new Guide(boot.source) : null;
    this.#player = new Player({
      world: () => this.world,
      show: (animate) => this.#show(animate),
      tick: () => this.#tick(),
    });
    this.#timeline = new Timeline((index) => this.#jump(index));
    this.#stage = new Stage({ canAct, select: (subject) => this.#select(subject) });
    this.#inspector = new Inspector({ ask, menuButton });
    const showDaemonSets = (/** @type {boolean} */ isShown) => {
      this.#stage.showsDaemonSets = isShown;
      this.#show();
    };
    this.#workloads = canAct ? new WorkloadList(showDaemonSets) : null;
    document.addEventListener("click", (event) => this.#clicked(event));
    // kubectl answers for whole frames, so the stage must not stand in the middle of one.
    document.getElementById("console-line")?.addEventListener("focus", () => this.pause());
    this.#groupBy.addEventListener("change", () => this.#show());
    setUpKeys(this.#player, () => {
      if (this.#stage.selected) this.#select(null);
      else if (isPresenting()) togglePresenting();
    });
    setUpPresenting();
    keepFocus();
  }

  /** Stops on a whole frame. */
  pause() {
    if (this.#player.phase) this.#player.showPhase(null);
    else this.#player.pause();
  }

  get isPlaying() {
    return this.#player.isPlaying;
  }

  /** Unless the run is over. */
  play() {
    if (!this.isPlaying && !this.world.isAtEnd) this.#player.play({ lingers: true });
  }

  /** Within the wait after the frame that is shown. @param {number} time */
  runClockTo(time) {
    this.world.now = Math.max(time, this.world.now);
    this.#tick();
  }

  /** What a room's followers need to see the same. Null while the playhead is still on its way. */
  get view() {
    if (this.landing || !this.world.frame) return null;
    const { selected } = this.#stage;
    return {
      step: this.world.index,
      selected: selected && nameOf(selected),
      groupBy: this.#groupBy.value,
    };
  }

  /**
   * Takes a run that has its first frames. Call `land` next.
   * @param {World} world
   */
  adopt(world) {
    const [earlier, { selected }] = [this.world, this.#stage];
    this.#stage.selected = selected && world.find(nameOf(selected));
    this.#player.phase = null;
    this.landing ??= { index: earlier.index };
    this.world = world;
    if (world.source === this.#example && this.landing.index === 0) this.landing.plays = true;
    this.#example = null;
    if (!this.#workloads) return;
    const tab = byId("tab-workloads");
    if (!world.isCrowded && tab.ariaSelected === "true") showTab("build");
    tab.hidden = !world.isCrowded;
    // A whole cluster has arrived. One more workload, typed or added, must not change the tab.
    if (world.isCrowded && world.workloads.size > 2 * earlier.workloads.size) showTab("workloads");
  }

  /** @param {Element} cards The Build panel, newly filled. */
  colourCards(cards) {
    colourCards(this.world, cards);
    markSteps(this.world);
  }

  /** Call it whenever frames have come. A long run is followed until the wanted frame is there. */
  land() {
    const { world, landing } = this;
    if (!landing) return this.#show();
    const { index = Infinity, event = Infinity, time = Infinity, holding = Infinity } = landing;
    const isPast = (/** @type {Frame} */ frame) =>
      frame.index > index ||
      frame.first + frame.events.length > event ||
      frame.time > time ||
      frame.first > holding;
    const [before, beyond] = [world.index, world.frames.findIndex(isPast)];
    this.#player.phase = null;
    world.seek(beyond < 0 ? Infinity : beyond - 1);
    if (beyond < 0 && !world.isComplete) return this.#show();
    const { selected, groupBy, plays } = landing;
    if (selected !== undefined) this.#stage.selected = selected && world.find(selected);
    if (groupBy && groupBy !== this.#groupBy.value && world.labelKeys.has(groupBy)) {
      this.#stage.render(world); // which offers this run's labels
      this.#groupBy.value = groupBy;
    }
    this.landing = null;
    // Whoever has just added a step does not want to watch the clock run up to it.
    const next = world.frames[world.index + 1];
    const skipsToStep = event < Infinity && next?.step;
    if (!(skipsToStep && plays)) this.#show(before >= 0 && world.index === before + 1);
    fitStage({ afresh: before < 0 });
    if (skipsToStep) world.now = next.time;
    if (plays) this.#player.play({ lingers: landing.index === 0 });
  }

  /** @param {number} index */
  #jump(index) {
    this.landing = null;
    this.#player.jump(index);
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const button = around(event, "button");
    const { frame, phase, saves } = button?.dataset ?? {};
    const isIn = (/** @type {string} */ id) =>
      event.composedPath().some((each) => each === document.getElementById(id));
    const subject =
      isIn("inspector") || isIn("workloads") ? clickedSubject(this.world, event) : undefined;
    if (subject !== undefined) this.#select(subject);
    else if (frame && isIn("inspector")) this.#jump(Number(frame));
    else if (phase !== undefined && isIn("stage"))
      this.#player.showPhase(/** @type {Phase} */ (phase) || null);
    else if (button?.id === "why-fix") byId("what-if").click();
    else if (saves) {
      const name = `cluster-at-${clock(this.world.now).replaceAll(":", "-")}`;
      savePicture(saves, name, () => this.#stage.drawArrows());
    }
  }

  #show(animate = false) {
    const [{ world }, { phase, speed }, { selected, followed }] = [this, this.#player, this.#stage];
    if (!world.frame) return;
    document.body.classList.toggle("has-selection", selected !== null);
    this.#timeline.render(world, followed);
    this.#stage.render(world, animate && speed, phase);
    this.#inspector.render(world, selected, phase);
    this.#workloads?.render(world, followed);
    this.#guide?.render(world);
    this.#player.render();
    markSteps(world);
    fitStage();
    this.dispatchEvent(new Event("shown"));
  }

  #tick() {
    this.#stage.tick();
    this.#timeline.draw();
    this.#player.render();
  }

  /** @param {Subject | null} subject */
  #select(subject) {
    if (!subject && !this.#stage.selected) return;
    this.#stage.selected = subject === this.#stage.selected ? null : subject;
    if (this.#stage.selected) {
      showTab("why");
      this.dispatchEvent(new Event("selected"));
    }
    this.#show();
    fitStage({ afresh: true });
  }
}
