// A finding, with its proven fixes.

import { el } from "../dom.js";

const MOST_DIFF_LINES = 200;

function diff(text) {
  const lines = text.split("\n").slice(1, MOST_DIFF_LINES);
  const line = (each) => el({ "+": "span.added", "-": "span.removed" }[each[0]] ?? "span", {}, each.startsWith("@@") ? "⋯" : each.slice(0, 400));
  return el("pre.diff", { tabindex: 0, role: "group", "aria-label": "The change" }, ...lines.map(line));
}

function fixCard(finding, fix, { apply, compare }) {
  const harms = fix.makesWorse.map((harm) => el("li.harm", {}, el("b", {}, "But: "), harm));
  return el(
    "div.fix",
    {},
    el("header", {}, el("h4", {}, fix.title), el("button", { onclick: () => compare(finding, fix) }, "Compare"), el("button.primary", { onclick: () => apply(fix) }, "Apply")),
    el("p", {}, fix.effect, !harms.length && " It makes nothing else worse."),
    harms.length > 0 && el("ul", {}, ...harms),
    diff(fix.diff),
  );
}

export function findingCard(finding, isWorking, actions) {
  const { severity, message, line, seenIn, fixes, fixesSought, replay } = finding;
  const seek = ({ target }) => {
    target.replaceWith("Trying fixes…");
    actions.seek();
  };
  let state = null;
  if (!fixesSought) state = isWorking ? el("span", {}, "Trying fixes…") : el("button.link", { onclick: seek }, "Look for a fix");
  else if (!fixes.length) state = el("span", {}, "No edit was found that cures it.");
  return el(
    "li.finding",
    { "data-severity": severity },
    el("p", {}, el("b", {}, `${severity}. `), message),
    el(
      "p.links",
      {},
      el("button.link", { onclick: () => actions.watch(replay) }, "Watch it"),
      line && el("button.link", { "data-line": line }, `line ${line}`),
      seenIn.length > 1 && el("span", { title: seenIn.slice(0, 30).join("\n") }, `Seen in ${seenIn.length} failures`),
      state,
    ),
    ...fixes.map((fix) => fixCard(finding, fix, actions)),
  );
}
