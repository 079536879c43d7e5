// Everything that sends the text to the server over HTTP: forms, steps, sharing and files.

import { $, el } from "./dom.js";
import { showTab } from "./widgets.js";

const OFFLINE = "The server did not answer. Your text is safe in this browser; try again.";

export class Requests {
  #dialog = $("dialog");
  #sent = null;

  constructor({ editor, edited, frameNumber, working }) {
    Object.assign(this, { editor, edited, working });
    document.body.addEventListener("htmx:configRequest", ({ detail }) => {
      const data = (name) => detail.elt.closest(`[data-${name}]`)?.dataset[name];
      const { parameters } = detail;
      detail.headers["X-CSRFToken"] = document.body.dataset.csrf;
      parameters.source = this.#sent = editor.text;
      if (detail.path.endsWith("/share/")) Object.assign(parameters, { step: frameNumber(), choice: data("choice") ?? "" });
      if (data("target")) Object.assign(parameters, { target: data("target"), intent: data("intent") ?? "open" });
      if (data("field")) parameters[`field-${data("field")}`] = data("value");
    });
    document.body.addEventListener("htmx:afterSwap", ({ detail }) => this.#received(detail.pathInfo.requestPath));
    for (const failure of ["htmx:sendError", "htmx:responseError"]) document.body.addEventListener(failure, ({ detail }) => this.#say(refusalIn(detail.xhr.responseText)));
    this.#dialog.addEventListener("click", ({ target }) => "close" in target.dataset && this.#dialog.close());
    this.#dialog.addEventListener("change", () => this.#showRelevantFields());
    this.#setUpFiles();
  }

  #received(path) {
    const patch = $("patch") && JSON.parse($("patch").textContent);
    if (!patch) {
      this.#showRelevantFields();
      if (!this.#dialog.open) this.#dialog.showModal();
      return this.#dialog.querySelector("[aria-invalid], input, select, button.primary")?.focus();
    }
    this.#dialog.close();
    this.#dialog.replaceChildren();
    if (this.editor.text !== this.#sent) return this.#say("The text changed meanwhile, so nothing was done. Try again.");
    this.editor.patch(patch);
    this.edited(path.includes("/step/") ? "step" : "form");
  }

  #showRelevantFields() {
    const choice = this.#dialog.querySelector("select")?.value;
    for (const input of choice ? this.#dialog.querySelectorAll("[data-shown-for]") : []) {
      input.closest(".field").hidden = !input.dataset.shownFor.split("|").includes(choice);
    }
  }

  // An open form keeps what was typed into it.
  #say(text) {
    const fault = el("ul.faults", { role: "alert" }, el("li", {}, text));
    if (this.#dialog.open) return $("dialog-title").after(fault);
    this.#dialog.replaceChildren(el("h2", { id: "dialog-title" }, "That did not work"), fault, el("footer", {}, el("button.primary", { "data-close": "" }, "Close")));
    this.#dialog.showModal();
  }

  #post(path, values) {
    htmx.ajax("POST", path, { target: "#dialog", values }).catch(() => {}); // htmx:sendError has told
  }

  addSteps(at, actions) {
    this.#post("/_/step/", { at, actions: JSON.stringify(actions) });
  }

  openStepForm(at, fields, form = "step") {
    const prefilled = Object.entries({ at: `${at}s`, ...fields }).map(([name, value]) => [`field-${name}`, value]);
    this.#post(`/_/form/${form}/`, { target: $("steps").dataset.newStep, intent: "open", ...Object.fromEntries(prefilled) });
  }

  // The reply's text, or null once the refusal is shown.
  async #fetchText(path, body, doing) {
    const controller = new AbortController();
    this.working(doing, () => controller.abort());
    try {
      const reply = await fetch(path, { method: "POST", body, signal: controller.signal, headers: { "X-CSRFToken": document.body.dataset.csrf } });
      if (reply.ok) return await reply.text();
      if (reply.status === 422) {
        this.#dialog.innerHTML = await reply.text(); // rendered and escaped by the server
        this.#dialog.showModal();
      } else this.#say(refusalIn(await reply.text()));
    } catch {
      if (!controller.signal.aborted) this.#say(OFFLINE);
    } finally {
      this.working(null);
    }
    return null;
  }

  async importFiles(files) {
    const body = new FormData();
    for (const file of files) body.append("files", file, file.name ?? "the pasted text");
    const text = await this.#fetchText("/_/import/", body, "Importing");
    if (text === null) return;
    this.editor.replace(text);
    showTab("yaml");
    this.edited("text");
  }

  #setUpFiles() {
    $("upload").addEventListener("click", () => $("files").click());
    $("files").addEventListener("change", ({ target }) => {
      if (target.files.length) this.importFiles([...target.files]);
      target.value = "";
    });
    for (const type of ["dragover", "drop"]) {
      const take = (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        if (type === "drop") this.importFiles([...event.dataTransfer.files]);
      };
      document.addEventListener(type, take, { capture: true });
    }
    $("download-scenario").addEventListener("click", () => download("scenario.yaml", this.editor.text));
    $("download-manifests").addEventListener("click", async () => {
      const text = await this.#fetchText("/_/manifests/", new URLSearchParams({ source: this.editor.text }), "Preparing");
      if (text !== null) download("manifests.yaml", text);
    });
  }
}

// What the server's gate said, if that is who answered.
function refusalIn(body) {
  try {
    const { message } = JSON.parse(body).errors[0];
    return `${message[0].toUpperCase()}${message.slice(1)}. Your text is safe in this browser.`;
  } catch {
    return OFFLINE;
  }
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
