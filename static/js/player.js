// The playhead. All frames are in the browser, so no control waits for the network.

import { $, clock } from "./dom.js";
import { togglePresenting } from "./widgets.js";

const SECONDS_SHOWN = { placed: 1.3, started: 1.2, created: 1.2, gone: 1.2 };
const USUAL_SECONDS = 2.6;

export class Player {
  isPlaying = false;
  #timer;

  constructor(getWorld, show) {
    Object.assign(this, { getWorld, show });
    const actions = {
      restart: () => this.jump(0),
      back: () => this.step(-1),
      play: () => (this.isPlaying ? this.pause() : this.play()),
      forward: () => this.step(1),
      finish: () => this.jump(Infinity),
    };
    for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
    // A presenter's remote sends PageUp and PageDown.
    const keys = {
      " ": actions.play,
      ArrowLeft: actions.back,
      PageUp: actions.back,
      ArrowRight: actions.forward,
      PageDown: actions.forward,
      Home: actions.restart,
      End: actions.finish,
      p: togglePresenting,
    };
    let usedPointer = false;
    document.addEventListener("pointerdown", () => (usedPointer = true));
    document.addEventListener("keydown", (event) => {
      if (event.key === "Tab") usedPointer = false;
      const { target, key } = event;
      if (!keys[key] || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      if (target.closest("input, textarea, select, dialog, #editor")) return;
      // Space belongs to a button that was reached by keyboard, not to one that was clicked.
      if (key === " " && !usedPointer && target.closest("button, summary")) return;
      event.preventDefault();
      if (key === " ") target.closest("button, summary")?.blur();
      keys[key]();
    });
  }

  get speed() {
    return Number($("speed").value);
  }

  jump(index) {
    this.pause();
    this.getWorld().seek(index);
    this.show();
  }

  step(by) {
    this.pause();
    this.#move(by);
  }

  #move(by) {
    const world = this.getWorld();
    const before = world.index;
    world.seek(before + by);
    this.show({ animate: world.index > before });
  }

  play({ restarts = true } = {}) {
    const world = this.getWorld();
    clearTimeout(this.#timer);
    this.isPlaying = true;
    if (world.isAtEnd && world.isComplete && restarts) {
      world.seek(0);
      this.show();
      this.#timer = setTimeout(() => this.#tick(), 600);
    } else this.#tick();
  }

  #tick() {
    const world = this.getWorld();
    if (!world.isAtEnd) this.#move(1);
    if (world.isAtEnd && world.isComplete) return this.pause();
    const seconds = world.isAtEnd ? 0.1 : (SECONDS_SHOWN[world.frame.topic] ?? USUAL_SECONDS) / this.speed;
    this.#timer = setTimeout(() => this.#tick(), seconds * 1000);
  }

  pause() {
    clearTimeout(this.#timer);
    this.isPlaying = false;
    this.render();
  }

  render() {
    const { frames, frame, index } = this.getWorld();
    $("play").textContent = this.isPlaying ? "Pause" : "Play";
    if (!frame) return;
    $("clock").textContent = `${clock(frame.time)} / ${clock(frames.at(-1).time)}`;
    $("position").textContent = `step ${index + 1} of ${frames.length}`;
  }
}
