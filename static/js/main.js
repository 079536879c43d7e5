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
import { setUpWhatIf } from "./whatif/whatif.js";
import { setUpWidgets, showTab } from "./widgets.js";
import { World } from "./world.js";

const boot = JSON.parse($("boot").textContent);
const canAct = !document.body.classList.contains("embed");
const [drafts, workshops] = canAct ? await Promise.all([import("./drafts.js"), import("./workshop/workshop.js")]) : [];
const draftKey = boot.lesson ? `lesson:${boot.lesson.key}` : boot.restoresDraft && "latest";
const draft = canAct && draftKey ? await drafts.loadDraft(draftKey) : undefined;

let world = new World();
// Where the playhead is to go in the run that is coming: {index}, {event, plays}, {time} or
// {holding}, an event's number. It may also name what is {selected}, and a {groupBy}.
let landing = { index: (Number.parseInt(new URLSearchParams(location.search).get("step")) || 1) - 1 };
let cancel = null;
// A text that is on the stage for a while, in place of the editor's.
let detour = null;
// The texts of the run whose first frames are awaited, and of the Build panel's cards.
let awaited, cardsOf;
let editor, actions;

const getWorld = () => world;
const text = () => detour ?? editor?.text ?? boot.source;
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
  lost(why) {
    working(null);
    status(`The connection is lost${why ? `: ${why}` : ""}; trying again. Your text is safe in this browser.`);
  },
});
$("cancel").addEventListener("click", () => cancel());

// The page as lessons and rooms see it. It tells of "edited", "selected", "started" and "shown".
const page = Object.assign(new EventTarget(), {
  title: null,
  text: () => editor.text,
  keep(text) {
    drafts.saveDraft(text);
    if (location.pathname !== "/" || location.search) history.replaceState(null, "", "/");
  },
  // Nothing while the playhead is still on its way.
  showing() {
    if (landing || !world.frame) return null;
    const { kind, namespace, name } = stage.selected ?? {};
    const view = { step: world.index, selected: kind ? { kind, namespace, name } : null, groupBy: $("group-by").value };
    return { source: world.source, view, isAtEnd: world.isAtEnd && world.isComplete };
  },
  // Puts a text in the editor, as a step that can be undone but is no edit of the user's.
  load(written, place) {
    const source = written.replace(/\r\n?/g, "\n");
    if (source !== editor.text) editor.patch(patchBetween(editor.text, source));
    if (source !== editor.text) editor.replace(source); // patches are of whole lines
    page.visit(null, place);
  },
  visit(source, place, words) {
    player.pause();
    [detour, landing] = [source, place];
    $("detour").hidden = source === null;
    $("detour-words").textContent = words ?? "";
    if (text() === awaited) return;
    if (text() === world.source && !awaited && cardsOf === editor.text && $("status").hidden) land();
    else run();
  },
});
const tell = (type, more) => page.dispatchEvent(Object.assign(new Event(type), more));

if (canAct) {
  const typed = debounce(() => edited("text"), () => (editor.text.length > 200_000 ? 500 : 40));
  editor = new Editor(draft ?? boot.source, { changed: typed, pastedDump: (dump) => requests.importFiles([new Blob([dump])]) });
  const requests = new Requests({ editor, edited, working, frameNumber: () => (world.index > 0 ? world.index + 1 : "") });
  actions = new Actions(getWorld, requests, () => player.pause());
  setUpConsole({ getWorld, ask, addSteps: (...steps) => actions.add(...steps) });
  $("detour-end").addEventListener("click", () => page.visit(null, { time: Infinity }));
  $("group-by").addEventListener("change", () => tell("shown"));
  workshops.setUpWorkshop(page, boot);
  setUpWhatIf(page, { editor, edited, getWorld });
}

function show({ animate = false } = {}) {
  if (!world.frame) return;
  stage.render(world, animate && player.speed);
  timeline.render(world);
  inspector.render(world, stage.selected);
  player.render();
  tell("shown");
}

function select(subject) {
  stage.selected = subject === stage.selected ? null : subject;
  showTab("why");
  if (stage.selected) tell("selected");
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
function edited(how, place) {
  const { frame } = world;
  player.pause();
  if (place) landing = place;
  else if (how === "step" && frame) landing = { event: frame.first + frame.events.length, plays: true };
  else landing = { time: frame?.time && frame.topic !== "ending" ? frame.time : Infinity };
  detour = null;
  $("detour").hidden = true;
  page.keep(editor.text);
  tell("edited", { how });
  run();
}

function run() {
  const next = Object.assign(new World(), { source: (awaited = text()) });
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
  if (ask("run", { source: next.source }, (message) => replies[message.type](message))) working("Simulating", stop);
}

function adopt(next, { title, seed, build }) {
  const earlier = stage.selected;
  stage.selected = (earlier && next.counterpart(earlier)) ?? null;
  landing ??= { index: world.index };
  [world, awaited] = [next, null];
  status(null);
  $("seed").textContent = seed;
  if (!canAct) return;
  const isAsOpened = next.source === boot.source.replace(/\r\n?/g, "\n");
  $("title").textContent = page.title ?? (isAsOpened ? boot.title : `${title || "Untitled"} (draft)`);
  // During a detour the cards stay those of the editor's text, so that they can still edit it.
  if (detour === null) showCards(build, next.source);
  $("build").inert = cardsOf !== editor.text;
  tell("started");
}

function showCards(build, source) {
  cardsOf = source;
  const focused = document.activeElement.closest("#build") && document.activeElement.ariaLabel;
  $("build").inert = false;
  $("build").innerHTML = build; // rendered and escaped by the server
  for (const icon of $("build").querySelectorAll("[data-workload]")) {
    const { colour = 0, badge = icon.textContent } = world.workloads.get(icon.dataset.workload) ?? {};
    [icon.dataset.colour, icon.textContent] = [colour, badge];
  }
  if (focused) [...$("build").querySelectorAll("button")].find((button) => button.ariaLabel === focused)?.focus();
  htmx.process($("build"));
}

function end(next) {
  next.isComplete = true;
  working(null);
  if (next === world) return land();
  [landing, awaited] = [null, null]; // the stage keeps the last run that worked
}

// A long run is followed as it comes in, until the wanted frame is there.
function land() {
  if (landing) {
    const { index, event, time, holding, plays, selected, groupBy } = landing;
    const isPast = (frame) => frame.index > index || frame.first + frame.events.length > event || frame.time > time || frame.first > holding;
    const before = world.index;
    const beyond = world.frames.findIndex(isPast);
    world.seek(beyond < 0 ? Infinity : beyond - 1);
    if (beyond >= 0 || world.isComplete) {
      if ("selected" in landing) stage.selected = selected ? subjectNamed(selected) : null;
      if (groupBy && groupBy !== $("group-by").value) groupNodesBy(groupBy);
      landing = null;
      show({ animate: before >= 0 && world.index === before + 1 });
      if (plays) player.play({ restarts: false });
      return;
    }
  }
  show();
}

// A StatefulSet uses a name again, so it is the latest pod of that name up to the playhead.
function subjectNamed({ kind, namespace, name }) {
  if (kind === "node") return world.nodes.get(name) ?? null;
  const named = (kind === "app" ? [...world.apps.values()] : world.pods).filter((each) => each.name === name && each.namespace === namespace);
  return named.findLast((each) => world.history(each).length) ?? named[0] ?? null;
}

function groupNodesBy(key) {
  stage.render(world); // which offers this run's labels
  if (world.labelKeys.has(key)) $("group-by").value = key;
}

// Only the lines that differ, so that the editor stays scrolled where it is.
function patchBetween(before, after) {
  const [old, lines] = [before.split("\n"), after.split(/\r\n?|\n/)];
  let [start, end] = [0, old.length];
  while (start < Math.min(end, lines.length) && old[start] === lines[start]) start++;
  let last = lines.length;
  while (end > start && last > start && old[end - 1] === lines[last - 1]) [end, last] = [end - 1, last - 1];
  return { start, end, lines: lines.slice(start, last) };
}
