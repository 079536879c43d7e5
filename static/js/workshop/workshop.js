// Sets the page up for a lesson or a room.

import { $ } from "../dom.js";
import { saveDraft } from "../drafts.js";
import { setUpAuthoring } from "./authoring.js";
import { Lesson } from "./lesson.js";
import { bringStageUp } from "./parts.js";
import { recall } from "./progress.js";

export function setUpWorkshop(page, boot) {
  const workshop = { page, lesson: new Lesson(page), changed: showPanelIfUsed };
  shareColumnWithInspector(page);
  $("start-room").addEventListener("click", async () => (await import("./offer.js")).offerRoom(workshop));
  // First, since a step that ends the run brings the question back.
  for (const id of ["back", "play", "forward"]) $(id).addEventListener("click", bringStageUp, { capture: true });
  if (boot.room) return enter(workshop, boot.room);
  if (!boot.lesson) return setUpAuthoring(page, workshop.lesson, showPanelIfUsed);
  page.title = boot.lesson.title;
  page.keep = (text) => saveDraft(text, `lesson:${boot.lesson.key}`);
  workshop.lesson.show(boot.lesson);
  showPanelIfUsed();
}

function showPanelIfUsed() {
  $("workshop").hidden = !document.body.classList.toggle("has-workshop", !$("tab-lesson").hidden || !$("tab-room").hidden);
}

function shareColumnWithInspector(page) {
  const inspect = (isInspecting) => document.body.classList.toggle("inspecting", isInspecting);
  page.addEventListener("selected", () => inspect(true));
  $("inspector").addEventListener("click", ({ target }) => target.closest("[role=tab]") && inspect(true));
  $("workshop").querySelector(".tabs").addEventListener("click", () => inspect(false));
}

async function enter(workshop, code) {
  // The secret is in the fragment, which no server or log sees.
  const secret = new URLSearchParams(location.hash.slice(1)).get("presenter") ?? recall(`room:${code}`).secret;
  history.replaceState(null, "", location.pathname);
  if (secret) new (await import("./presenter.js")).Presenter(workshop, code, secret);
  else new (await import("./participant.js")).Participant(workshop, code);
}
