// How the library stores a draft's text. A short one is a string. A long one is a base and a splice,
// so that a small change of it is a small write.

/** @import { Splice } from "./splices.js" */
import { result } from "./database.js";
import { LONG_TEXT, spliceBetween, spliced } from "./splices.js";

/** @typedef {{ id: string, revision?: string }} Version Each stored one has a revision. */

/** @param {string} id */
const baseKey = (id) => [id, "base"];

export class StoredTexts {
  /** That of the long text last read or written. @type {{ revision?: string, text: string } | null} */
  #base = null;

  /** @param {IDBObjectStore} texts @param {Version} version @returns {Promise<string>} */
  async read(texts, { id, revision }) {
    /** @type {string | Splice} */
    const stored = await result(texts.get(id));
    if (typeof stored === "string") return stored;
    const text = await result(texts.get(baseKey(id)));
    this.#base = { revision, text };
    return spliced(text, stored);
  }

  /**
   * @param {IDBObjectStore} texts @param {Version} version @param {string} text
   * @param {Version} [replaced] What the store has under that id now.
   */
  write(texts, { id, revision }, text, replaced) {
    if (text.length <= LONG_TEXT) {
      texts.delete(baseKey(id));
      texts.put(text, id);
      return;
    }
    // After another tab's write, or one of ours that failed, the store has another revision.
    const base = replaced?.revision === this.#base?.revision ? this.#base : null;
    const splice = base && spliceBetween(base.text, text);
    if (splice && splice.text.length <= LONG_TEXT) {
      texts.put(splice, id);
      base.revision = revision;
    } else {
      texts.put(text, baseKey(id));
      texts.put({ start: 0, end: 0, text: "" }, id);
      this.#base = { revision, text };
    }
  }

  /** @param {IDBObjectStore} texts @param {string} id */
  delete(texts, id) {
    texts.delete(id);
    texts.delete(baseKey(id));
  }
}
