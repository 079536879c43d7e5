// Pieces that the lesson and the room both use.

import { $, el } from "../dom.js";

// The HTML is a lesson's Markdown, rendered by the server with raw HTML turned off.
export const prose = (html) => Object.assign(el("div.prose"), { innerHTML: html });

export const button = (text, onclick, look = "") => el("button", { type: "button", class: look, onclick }, text);

export const fault = (text) => el("p.faults", { role: "alert" }, text);

// A button that is drawn again keeps the keyboard's focus.
export function fill(holder, ...children) {
  const buttons = () => [...holder.querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  holder.replaceChildren(...children.filter(Boolean));
  buttons()[focused]?.focus({ preventScroll: true });
}

export function openDialog(look, title, ...children) {
  const dialog = el("dialog", { class: look, "aria-label": title, onclose: () => dialog.remove() }, el("h2", {}, title), ...children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// On a phone the lesson is above the stage, which may well be off the screen.
export function bringStageUp() {
  if ($("stage").getBoundingClientRect().top > innerHeight / 2) $("stage").scrollIntoView();
}

export const scrubPreview = (scrubbed) => [el("p", {}, "These are scrubbed first, which moves no pod:"), el("ul.bullets", {}, ...scrubbed.map((line) => el("li", {}, line)))];

export const scrubbedWords = (scrubbed) => (scrubbed?.length ? `Scrubbed first: ${scrubbed.join("; ")}.` : "");
