// The YAML editor. It holds the one text; forms and buttons reach it as patches, so undo covers all.

import { $, el } from "./dom.js";
import { showTab } from "./widgets.js";

const PLAIN_FROM = 500_000;

// The Content-Security-Policy forbids the style elements that Ace would add, so the page links its sheets.
window.ace?.config.set("useStrictCSP", true);

export class Editor {
  #ace = ace.edit("editor", { useWorker: false, tabSize: 2, showPrintMargin: false, newLineMode: "unix", enableKeyboardAccessibility: true, textInputAriaLabel: "Scenario YAML", fontSize: "0.8125rem", highlightActiveLine: false });
  #markers = [];
  #isPatching = false;

  constructor(text, { changed, pastedDump }) {
    const { session } = this.#ace;
    session.setValue(text);
    this.#chooseMode();
    session.on("change", () => {
      queueMicrotask(() => this.#showHistory());
      if (!this.#isPatching) changed();
    });
    this.#ace.on("paste", (paste) => {
      if (paste.text.length > 300_000) pastedDump(paste.text);
      if (paste.text.length > 300_000) paste.text = "";
    });
    $("undo").addEventListener("click", () => this.#ace.undo());
    $("redo").addEventListener("click", () => this.#ace.redo());
    document.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.target.closest("input, textarea, dialog")) return;
      const key = event.key.toLowerCase();
      if (key === "z" || key === "y") this.#ace[key === "y" || event.shiftKey ? "redo" : "undo"]();
    });
    document.addEventListener("click", ({ target }) => target.dataset.line && this.#reveal(Number(target.dataset.line)));
    new ResizeObserver(() => this.#ace.resize()).observe($("editor"));
  }

  get text() {
    return this.#ace.getValue();
  }

  #chooseMode() {
    this.#ace.session.setMode(this.text.length > PLAIN_FROM ? "ace/mode/text" : "ace/mode/yaml");
  }

  #showHistory() {
    const history = this.#ace.session.getUndoManager();
    $("undo").disabled = !history.canUndo();
    $("redo").disabled = !history.canRedo();
  }

  // One step for undo, and no `changed`: the caller decides what follows.
  #atOnce(change) {
    const { session } = this.#ace;
    this.#isPatching = true;
    session.markUndoGroup();
    session.mergeUndoDeltas = false;
    change(session.doc);
    session.markUndoGroup();
    this.#isPatching = false;
  }

  patch({ start, end, lines }) {
    this.#atOnce((doc) => {
      if (lines.length) doc.insertFullLines(end, lines);
      if (end > start) doc.removeFullLines(start, end - 1);
    });
  }

  replace(text) {
    this.#atOnce((doc) => doc.setValue(text));
    this.#chooseMode();
    this.#ace.gotoLine(1);
  }

  #reveal(line) {
    showTab("yaml");
    this.#ace.resize(true);
    this.#ace.gotoLine(line);
    this.#ace.selection.selectLineEnd();
    this.#ace.scrollToLine(line - 1, true);
    this.#ace.focus();
  }

  showProblems(problems) {
    const { session } = this.#ace;
    const placed = problems.filter(({ line }) => line);
    session.setAnnotations(placed.map(({ line, message, type }) => ({ row: line - 1, text: message, type })));
    for (const marker of this.#markers) session.removeMarker(marker);
    this.#markers = placed.map(({ line, type }) => session.addMarker(new ace.Range(line - 1, 0, line - 1, 1), `${type}-line`, "fullLine"));
    const rows = problems.map(({ line, message, type }) =>
      el("li", { class: type }, el("b", {}, type === "error" ? "Error " : "Note "), line && el("button.link", { "data-line": line }, `line ${line}`), " ", message),
    );
    $("problems").replaceChildren(...rows);
    $("problems").tabIndex = rows.length ? 0 : -1;
  }
}
