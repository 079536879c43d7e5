// The chart of serving pods and of cost, which is also the scrubber. Idle time is squeezed to its logarithm.

import { $, clock, count } from "./dom.js";
import { perHour } from "./pictures.js";

const MOST_ROWS = 4;
const WANTED_HEIGHT = 0.75;
const MARKED = { "not-ready": "NotReady", evicted: "evictions", preempted: "preemption", launched: "launch", leaving: "node leaves", "oom-killed": "OOM kill", pressure: "memory pressure" };
const MARKED_REASONS = {
  SuccessfulRescale: "HPA",
  ShipOrdered: "new Ship",
  ShipLost: "failover",
  Squeezed: "squeeze",
  DNSSwitched: "DNS",
};

function markOf(frame) {
  return (frame.mark ??= MARKED[frame.topic] ?? frame.events.slice(0, 4).map(({ reason }) => MARKED_REASONS[reason]).find(Boolean) ?? "");
}

export class Timeline {
  #element = $("timeline");
  #canvas = this.#element.firstElementChild;
  #world;
  #laidOut = 0;
  #positions = [];
  #rows = [];

  constructor(jump) {
    const scrub = (event) => {
      const { left, width } = this.#canvas.getBoundingClientRect();
      const wanted = ((event.clientX - left - this.#margin) / (width - this.#margin - 8)) * this.#positions.at(-1);
      jump(this.#positions.findLastIndex((position) => position <= wanted + 0.5));
    };
    this.#element.addEventListener("pointerdown", (event) => {
      this.#element.setPointerCapture(event.pointerId);
      scrub(event);
    });
    this.#element.addEventListener("pointermove", (event) => {
      if (this.#element.hasPointerCapture(event.pointerId)) scrub(event);
    });
    new ResizeObserver(() => this.#draw()).observe(this.#element);
    document.addEventListener("theme-changed", () => this.#draw());
  }

  get #unit() {
    return parseFloat(getComputedStyle(this.#element).fontSize);
  }

  get #margin() {
    return this.#unit * (this.#element.clientWidth < 600 ? 4 : 8);
  }

  render(world) {
    if (world !== this.#world || world.frames.length !== this.#laidOut) this.#layOut(world);
    this.#element.setAttribute("aria-valuemax", world.frames.length);
    this.#element.setAttribute("aria-valuenow", world.index + 1);
    this.#element.setAttribute("aria-valuetext", `${clock(world.frame.time)} ${world.frame.headline}`);
    this.#draw();
  }

  #layOut(world) {
    [this.#world, this.#laidOut] = [world, world.frames.length];
    let position = 0;
    this.#positions = world.frames.map((frame, index) => {
      if (index) position += 1 + Math.log1p(frame.time - world.frames[index - 1].time);
      return position;
    });
    this.#rows = [...world.workloads.values()];
    if (this.#rows.length > MOST_ROWS) {
      const dips = new Map(this.#rows.map((row) => [row, worstDip(row)]));
      const ranked = this.#rows.sort((a, b) => dips.get(b) - dips.get(a) || b.most - a.most);
      this.#rows = [...ranked.slice(0, MOST_ROWS - 1), summed(ranked.slice(MOST_ROWS - 1))];
    }
    if (world.cost.most) this.#rows.push(world.cost);
    this.#element.style.setProperty("--rows", Math.max(this.#rows.length, 1));
  }

  #draw() {
    const world = this.#world;
    if (!world?.frame) return;
    const { clientWidth: width, clientHeight: height } = this.#element;
    const [unit, margin, style] = [this.#unit, this.#margin, getComputedStyle(this.#element)];
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = this.#canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `${unit}px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    const ink = (name) => (pen.fillStyle = style.getPropertyValue(`--${name}`));
    const x = (index) => margin + (this.#positions[index] / (this.#positions.at(-1) || 1)) * (width - margin - 8);
    const top = unit * 1.9;
    const pitch = (height - top) / (this.#rows.length || 1);

    this.#rows.forEach((row, number) => {
      const [y, tall] = [top + number * pitch, pitch - unit / 3];
      ink("text");
      pen.fillText(shortened(pen, row === world.cost ? perHour(row.now / 1e6) : row.name, margin - unit), 0, y + tall / 2);
      ink("sunken");
      pen.fillRect(margin, y, width - margin - 8, tall);
      ink(row === world.cost ? "warn" : row.colour === undefined ? "muted" : `colour-${row.colour}`);
      pen.globalAlpha = row === world.cost ? 0.55 : 1;
      pen.beginPath();
      row.series.forEach(([index, value], at) => {
        const end = at + 1 < row.series.length ? x(row.series[at + 1][0]) : width - 8;
        pen.rect(x(index), y + tall, end - x(index), -tall * heightOf(value, row));
      });
      pen.fill();
      pen.globalAlpha = 1;
    });

    // Steps claim their room first; the consequences are named where some is left.
    const taken = [];
    const named = new Set();
    const consequences = world.frames.filter((frame) => {
      if (frame.step) named.clear();
      return markOf(frame) && !named.has(frame.mark) && named.add(frame.mark);
    });
    const steps = world.frames.filter((frame) => frame.step);
    for (const [at, frame] of [...steps, ...consequences].entries()) {
      const gap = steps[at + 1] ? x(steps[at + 1].index) - x(frame.index) - 1.5 * unit : Infinity;
      const label = shortened(pen, frame.step ?? frame.mark, Math.min(gap > 5 * unit ? gap : Infinity, 14 * unit));
      const wide = pen.measureText(label).width + unit;
      const start = Math.min(x(frame.index), width - wide);
      const isFree = taken.every(([from, to]) => start + wide < from || start > to);
      ink(frame.step ? "text" : "muted");
      if (frame.step || isFree) pen.fillRect(x(frame.index), start < x(frame.index) ? top : unit / 3, 1, height);
      if (!isFree) continue;
      taken.push([start, start + wide]);
      pen.fillText(label, start + unit / 2, unit);
    }

    ink("focus");
    pen.fillRect(x(world.index) - 1.5, top - unit / 2, 3, height);
    pen.beginPath();
    pen.arc(x(world.index), top - unit / 3, unit / 2, 0, 2 * Math.PI);
    pen.fill();
  }
}

// The extra pods of a move get little height, lest the usual number look like half an outage.
function heightOf(value, { most, mostDesired: wanted }) {
  if (!wanted || wanted >= most * WANTED_HEIGHT) return value / (most || 1);
  if (value <= wanted) return (WANTED_HEIGHT * value) / wanted;
  return WANTED_HEIGHT + ((1 - WANTED_HEIGHT) * (value - wanted)) / (most - wanted);
}

// The extra pods of a rollout or a move are no height to fall from.
function worstDip({ series, mostDesired }) {
  let [peak, dip] = [0, 0];
  for (const [, serving] of series) {
    peak = Math.max(peak, Math.min(serving, mostDesired || serving));
    dip = Math.max(dip, 1 - serving / (peak || 1));
  }
  return dip;
}

function summed(workloads) {
  const changes = new Map();
  for (const { series } of workloads) {
    series.forEach(([index, serving], at) => changes.set(index, (changes.get(index) ?? 0) + serving - (series[at - 1]?.[1] ?? 0)));
  }
  let [total, most] = [0, 0];
  const series = [...changes].sort((a, b) => a[0] - b[0]).map(([index, change]) => {
    most = Math.max(most, (total += change));
    return [index, total];
  });
  return { name: count(workloads.length, "other"), series, most };
}

function shortened(pen, text, room) {
  let kept = text.length;
  while (kept > 1 && pen.measureText(text.slice(0, kept)).width > room) kept--;
  return kept < text.length ? `${text.slice(0, kept - 1)}…` : text;
}
