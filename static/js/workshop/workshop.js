// Sets the page up for a lesson or a room, and starts rooms.

import { $, el } from "../dom.js";
import { saveDraft } from "../drafts.js";
import { holdsLesson, setUpAuthoring } from "./authoring.js";
import { showPoster } from "./invitation.js";
import { Lesson } from "./lesson.js";
import { button, fault, openDialog, scrubbedWords } from "./parts.js";
import { recall } from "./progress.js";
import { post, Refusal, RoomSocket } from "./server.js";

export function setUpWorkshop(page, boot) {
  const workshop = { page, lesson: new Lesson(page), changed: showPanelIfUsed };
  shareColumnWithInspector(page);
  $("start-room").addEventListener("click", () => offerRoom(workshop));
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

function reopen({ code, secret }, material) {
  return new Promise((resolve, reject) => {
    const socket = new RoomSocket(code, {
      async opened() {
        const opening = socket.ask("present", { secret }).then(() => socket.ask("open", material));
        await opening.then(({ scrubbed }) => resolve({ code, secret, scrubbed }), reject);
        socket.close();
      },
      lost() {
        socket.close();
        reject(new Refusal());
      },
    });
  });
}

function offerRoom(workshop) {
  const { page, lesson } = workshop;
  const [earlier, faults] = [recall("presenting"), el("div")];
  const isAuthor = holdsLesson(page.text());
  const material = isAuthor ? { lesson: page.text(), source: "" } : { lesson: lesson.sheet?.file ?? "", source: page.text(), title: $("title").textContent.replace(/ \(draft\)$/, "") };
  const begin = (request, isNew) => async () => {
    dialog.inert = true;
    try {
      const { Presenter } = await import("./presenter.js");
      const { code, secret, scrubbed } = await request();
      dialog.close();
      history.replaceState(null, "", `/r/${code}/`);
      new Presenter(workshop, code, secret, { keepsPage: !isAuthor, scrubbed });
      if (isNew) showPoster(code, scrubbedWords(scrubbed));
    } catch (refusal) {
      faults.replaceChildren(fault(refusal.message));
      dialog.inert = false;
    }
  };
  const dialog = openDialog(
    "asking",
    "Present this to a room",
    faults,
    el("p", {}, "People join with a code, and follow your text, playhead and selection. They can step out to try their own copy."),
    el("p.muted", {}, "Your text, and each edit to it, is stored until the room ends, and anyone with the code can read it. Secret data, env values and last-applied annotations are scrubbed first."),
    el(
      "footer",
      {},
      el("a.button", { href: "/r/" }, "Join one instead"),
      button("Cancel", () => dialog.close()),
      earlier.code && button(`Show it in ${earlier.code}`, begin(() => reopen(earlier, material), false)),
      button("Start a room", begin(() => post("/_/rooms/", material), true), "primary"),
    ),
  );
  dialog.querySelector(".primary").focus();
}
