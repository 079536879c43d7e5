// Who has met which goal.

import { el } from "../dom.js";
import { fill } from "./parts.js";

export function drawBoard(holder, people, goals, { open, remove }) {
  const heading = el("h3", {}, "Board");
  if (!people.length) return fill(holder, heading, el("p.aside", {}, "Nobody has joined yet."));
  const total = (index) => people.filter((person) => person.goals[index]).length;
  const columns = goals.map((title, index) => el("th", { scope: "col", title }, String(index + 1)));
  const rows = people.map(({ id, nickname, isHere, goals: met, handedIn }) =>
    el(
      "tr",
      { class: isHere ? "" : "away" },
      el("th", { scope: "row" }, el("bdi", {}, nickname), !isHere && " (away)"),
      ...goals.map((_, index) => el("td", { class: met[index] ? "yes" : "no" }, met[index] ? "✓" : met.length ? "✕" : "·")),
      el("td", {}, handedIn && el("button.link", { onclick: () => open(id), "aria-label": `Open the attempt of ${nickname}` }, "Open")),
      el("td", {}, el("button.quiet", { onclick: () => remove(id), title: "Remove from the room", "aria-label": `Remove ${nickname}` }, "⊖")),
    ),
  );
  const head = el("tr", {}, el("th", { scope: "col" }, "Goal"), ...columns, el("td"), el("td"));
  const legend = goals.map((title, index) => el("li", {}, `${index + 1}. ${title}: `, el("b", {}, `${total(index)} of ${people.length}`)));
  fill(holder, heading, el("ol.aside", {}, ...legend), el("table.board", {}, goals.length > 0 && el("thead", {}, head), el("tbody", {}, ...rows)));
}
