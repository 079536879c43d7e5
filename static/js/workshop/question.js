// The prediction question, as a lone learner, a participant or a presenter sees it.

import { el } from "../dom.js";
import { fill, prose } from "./parts.js";

// `answer` and `votes` are shown if they are given. Without `choose`, nothing can be chosen.
export function drawQuestion(holder, question, { chosen, choose, answer, votes, footer = [] }) {
  const total = Object.values(votes ?? {}).reduce((sum, each) => sum + each, 0);
  const choices = question.choices.map((text, index) => {
    const look = index === answer?.choice ? "right" : answer && index === chosen ? "wrong" : "";
    const mark = { right: "✓", wrong: "✕" }[look] ?? "ABCDEFGH"[index];
    const attributes = { class: `choice ${look}`, "aria-pressed": String(index === chosen), disabled: !choose && "", onclick: () => choose(index) };
    const choice = el("button", attributes, el("b", {}, mark), el("span", {}, text), votes && el("b.votes", {}, String(votes[index] ?? 0)));
    choice.style.setProperty("--share", `${total ? (100 * (votes[index] ?? 0)) / total : look === "right" ? 100 : 0}%`);
    return choice;
  });
  fill(holder, el("h3", {}, "Predict"), prose(question.text), ...choices, answer && prose(answer.explanation), footer.some(Boolean) && el("div.buttons", {}, ...footer));
}
