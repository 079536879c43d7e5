// Joins the parts: the text goes to the server, frames come back, and the playhead shows one.

import { Actions } from "./actions.js";
import { Connection } from "./connection.js";
import { setUpConsole } from "./console.js";
import { $, clock, debounce, el } from "./dom.js";
import { Editor } from "./editor.js";
import { Inspector } from "./inspector.js";
import { Player } from "./player.js";
import { Requests } from "./requests.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { setUpWidgets, showTab } from "./widgets.js";
import { World } from "./world.js";

const boot = JSON.parse($("boot").textContent);
const canAct = !document.body.classList.contains("embed");
const drafts = canAct ? await import("./drafts.js") : null;
const draft = boot.restoresDraft ? await drafts.loadDraft() : undefined;

let world = new World();
// Where the playhead is to go in the run that is coming: {index}, {event, plays} or {time}.
let landing = { index: (Number.parseInt(new URLSearchParams(location.search).get("step")) || 1) - 1 };
let cancel = null;
let editor, actions;

const getWorld = () => world;
const text = () => editor?.text ?? boot.source;
const ask = (...request) => connection.ask(...request);
const jump = (index) => {
  landing = null;
  player.jump(index);
};

setUpWidgets();
const player = new Player(getWorld, show);
const timeline = new Timeline(jump);
const stage = new Stage({ canAct, select });
const inspector = new Inspector({ ask, jump, select, podActions: (pod) => actions?.podButton(pod) });
const connection = new Connection({
  opened() {
    landing ??= { index: world.index };
    run();
  },
  lost() {
    working(null);
    status("The connection is lost; trying again. Your text is safe in this browser.");
  },
});
$("cancel").addEventListener("click", () => cancel());

if (canAct) {
  const typed = debounce(() => edited("text"), () => (editor.text.length > 200_000 ? 500 : 40));
  editor = new Editor(draft ?? boot.source, { changed: typed, pastedDump: (dump) => requests.importFiles([new Blob([dump])]) });
  const requests = new Requests({ editor, edited, working, frameNumber: () => (world.index > 0 ? world.index + 1 : "") });
  actions = new Actions(getWorld, requests, () => player.pause());
  setUpConsole({ getWorld, ask, addSteps: (...steps) => actions.add(...steps) });
}

function show({ animate = false } = {}) {
  if (!world.frame) return;
  stage.render(world, animate && player.speed);
  timeline.render(world);
  inspector.render(world, stage.selected);
  player.render();
}

function select(subject) {
  stage.selected = subject === stage.selected ? null : subject;
  showTab("why");
  show();
}

function status(message, line) {
  $("status").hidden = !message;
  $("status").replaceChildren(message ?? "", ...(line && canAct ? [" ", el("button.link", { "data-line": line }, `Go to line ${line}`)] : []));
}

function working(doing, stop) {
  cancel = stop;
  $("working").hidden = !doing;
  $("progress").textContent = doing ?? "";
}

// After a step the run carries on from where it was. After another edit, the answer comes first.
function edited(how) {
  const { frame } = world;
  player.pause();
  if (how === "step" && frame) landing = { event: frame.first + frame.events.length, plays: true };
  else landing = { time: frame?.time && frame.topic !== "ending" ? frame.time : Infinity };
  drafts.saveDraft(editor.text);
  if (location.pathname !== "/" || location.search) history.replaceState(null, "", "/");
  run();
}

function run() {
  const next = new World();
  let start;
  const problems = (type, list) => list.map((problem) => ({ ...problem, type }));
  const stop = () => {
    ask("cancel", {}, () => {});
    end(next);
    status("The run was cancelled. Edit the text to run it again.");
  };
  const replies = {
    start: (message) => (start = message),
    frames({ frames }) {
      next.append(frames);
      if (next !== world) adopt(next, start);
      editor?.showProblems(problems("warning", start.warnings));
      working(`Simulated to ${clock(frames.at(-1).time)}`, stop);
      land();
    },
    end({ warnings }) {
      editor?.showProblems(problems("warning", [...start.warnings, ...warnings]));
      end(next);
    },
    errors({ errors }) {
      editor?.showProblems(problems("error", errors));
      end(next);
      const isStale = next !== world && world.frame;
      if (canAct) $("build").inert = next !== world;
      status(`${errors[0].message.replace(/\.?$/, ".")}${isStale ? " The picture shows the last text that worked." : ""}`, errors[0].line);
    },
  };
  if (ask("run", { source: text() }, (message) => replies[message.type](message))) working("Simulating", stop);
}

function adopt(next, { title, seed, build }) {
  const earlier = stage.selected;
  const isSame = (each) => each.name === earlier.name && each.namespace === earlier.namespace;
  stage.selected = (earlier && (earlier.pods ? next.nodes.get(earlier.name) : next.pods.findLast(isSame))) ?? null;
  world = next;
  status(null);
  $("seed").textContent = seed;
  if (!canAct) return;
  $("title").textContent = text() === boot.source.replace(/\r\n?/g, "\n") ? boot.title : `${title || "Untitled"} (draft)`;
  const focused = document.activeElement.closest("#build") && document.activeElement.ariaLabel;
  $("build").inert = false;
  $("build").innerHTML = build; // rendered and escaped by the server
  for (const icon of $("build").querySelectorAll("[data-workload]")) {
    const { colour = 0, badge = icon.textContent } = next.workloads.get(icon.dataset.workload) ?? {};
    [icon.dataset.colour, icon.textContent] = [colour, badge];
  }
  if (focused) [...$("build").querySelectorAll("button")].find((button) => button.ariaLabel === focused)?.focus();
  htmx.process($("build"));
}

function end(next) {
  next.isComplete = true;
  working(null);
  if (next === world) land();
}

// A long run is followed as it comes in, until the wanted frame is there.
function land() {
  if (landing) {
    const { index, event, time, plays } = landing;
    const isPast = (frame) => frame.index > index || frame.first + frame.events.length > event || frame.time > time;
    const beyond = world.frames.findIndex(isPast);
    world.seek(beyond < 0 ? Infinity : beyond - 1);
    if (beyond >= 0 || world.isComplete) {
      landing = null;
      show();
      if (plays) player.play({ restarts: false });
      return;
    }
  }
  show();
}
