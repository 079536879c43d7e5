// Opens the What-if view, and joins it to the page: watching a trial, applying a fix, comparing.

import { $, clock, debounce } from "../dom.js";
import { setUpChoosing } from "./choosing.js";
import { Compare } from "./compare.js";
import { Report } from "./report.js";

function patched(source, { start, end, lines }) {
  const old = source.split("\n");
  return [...old.slice(0, start), ...lines, ...old.slice(end)].join("\n");
}

export function setUpWhatIf(page, { editor, edited, getWorld }) {
  const compare = new Compare();
  const isOpen = () => !$("whatif").hidden;
  let [report, moment, step] = [null, 0, 0];

  const actions = {
    async watch(replay) {
      const { sources, time } = await report.staged([report.question.source], replay);
      show(false);
      page.visit(sources[0], { time: time - 0.001, plays: true }, `Watching a what-if: ${replay.title}, with seed ${replay.seed}. “What if?” goes back to the report.`);
    },
    apply(fix) {
      if (editor.text !== report.question.source) return ask();
      editor.patch(fix.patch);
      edited("form");
      ask();
      $("whatif-title").focus();
    },
    async compare({ replay, workload }, fix) {
      const { source } = report.question;
      const { sources, time } = await report.staged([source, patched(source, fix.patch)], replay);
      const runs = [{ label: "As it is", source: sources[0] }, { label: `With the fix: ${fix.title}`, source: sources[1] }];
      compare.open(replay.title, runs, { time, workload });
    },
  };

  function ask() {
    report ??= new Report(actions);
    report.ask({ source: editor.text, moment: $("whatif-from").value === "moment" ? moment : null });
  }

  function show(opens) {
    $("whatif").hidden = !opens;
    $("what-if").ariaPressed = opens;
    document.body.classList.toggle("asking", opens);
    if (!opens) return void $("what-if").focus();
    // During a detour, the playhead is in another text's run.
    const { source, frame, index } = getWorld();
    if (source === editor.text) [moment, step] = [frame.time, index];
    page.visit(null, { index: step });
    $("whatif-from").lastElementChild.textContent = `this moment, ${clock(moment)}`;
    $("whatif-title").focus();
    ask();
  }

  $("what-if").addEventListener("click", () => show(!isOpen()));
  $("whatif-close").addEventListener("click", () => show(false));
  $("whatif-from").addEventListener("change", ask);
  const askSoon = debounce(() => isOpen() && ask(), 300);
  page.addEventListener("edited", () => (isOpen() ? askSoon() : report?.cancel()));
  setUpChoosing(page, compare);
}
