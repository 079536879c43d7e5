// While the editor's text holds a Lesson document, the panel previews it and the server tries it.

import { debounce, el } from "../dom.js";
import { post } from "./server.js";

export const holdsLesson = (text) => text.length <= 200_000 && /^(?![ \t]*#).*\bkind["']?: *["']?Lesson\b/m.test(text);

export function setUpAuthoring(page, lesson, changed) {
  const notes = (...children) => el("section.notes", {}, el("h3", {}, "You are writing a lesson"), ...children);
  const faults = (list) => el("ul.faults", {}, ...list.map(({ line, message }) => el("li", {}, line && el("button.link", { "data-line": line }, `line ${line}`), " ", message)));
  let previewed = null;

  async function preview() {
    const source = page.text();
    if (lesson.room || source === previewed) return;
    previewed = source;
    if (!holdsLesson(source)) {
      if (lesson.authorNotes) lesson.show(null);
      return changed();
    }
    const { lesson: sheet = null, doubts, errors } = await post("/_/lesson/preview/", { source }).catch((refusal) => refusal);
    if (lesson.room || source !== page.text()) return;
    const problems = errors ?? doubts;
    const fine = el("p.aside", {}, "Its start misses a goal, and its solution meets them all. Share gives the link for learners.");
    lesson.show(sheet, notes(problems.length ? faults(problems) : fine));
    changed();
  }

  page.addEventListener("started", debounce(preview, () => (previewed === null ? 0 : 400)));
}
