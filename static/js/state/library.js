// The person's scenarios and shared links, kept in this browser for all its tabs.

import { Database, result } from "./database.js";
import { StoredTexts } from "./stored-texts.js";

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {string} text
 * @property {string} title What the page calls it.
 * @property {string} [name] What the person calls it.
 * @property {string} [slot] The lesson or room that it is a copy of.
 * @property {string} [address] The page that opens it, if that is not `/`.
 * @property {string} [revision] Of the stored text that this one was made from.
 */
/** @typedef {Draft & { changed?: number }} Saved */
/** @typedef {Omit<Draft, "text"> & { changed: number, lines: number }} Entry */
/** @typedef {{ id: string, token: string, title: string, created: number }} Link */

export const newId = () =>
  [...crypto.getRandomValues(new Uint32Array(4))]
    .map((part) => part.toString(16).padStart(8, "0"))
    .join("");

/** Most recent first. @param {IDBObjectStore} entries @returns {Promise<Entry[]>} */
const listed = async (entries) =>
  (await result(entries.getAll())).sort((one, other) => other.changed - one.changed);

export class Library {
  #database;
  #texts = new StoredTexts();

  /** @param {IDBFactory} factory */
  constructor(factory) {
    const stores = ["entries", "texts", "links", "keys"];
    this.#database = new Database(factory, "placement-playground-library", stores);
  }

  list() {
    return this.#database.transact("readonly", ({ entries }) => listed(entries));
  }

  /** @param {string} id */
  get(id) {
    return this.#find((entry) => entry.id === id);
  }

  /** Without a slot, the latest that is no copy of a lesson or room. @param {string} [slot] */
  latest(slot) {
    return this.#find((entry) => entry.slot === slot);
  }

  /** @param {(entry: Entry) => boolean} test @returns {Promise<Saved | undefined>} */
  #find(test) {
    return this.#database.transact("readonly", async ({ entries, texts }) => {
      const entry = (await listed(entries)).find(test);
      return entry && { ...entry, text: await this.#texts.read(texts, entry) };
    });
  }

  /**
   * If another tab has changed the scenario since `revision`, both stay: this one gets a new id.
   * @param {Draft} draft
   */
  save(draft) {
    return this.#database.transact("readwrite", async (stores) => {
      /** @type {Entry | undefined} */
      const stored = await result(stores.entries.get(draft.id));
      const name = stored ? stored.name : draft.name;
      if (!stored || stored.revision === draft.revision) {
        return this.#put(stores, { ...draft, name }, stored);
      }
      if ((await this.#texts.read(stores.texts, stored)) === draft.text) return stored;
      return this.#put(stores, { ...draft, id: newId(), name: `${name ?? draft.title} (copy)` });
    });
  }

  /** @param {Record<string, IDBObjectStore>} stores @param {Draft} draft @param {Entry} [replaced] */
  async #put({ entries, texts }, { text, ...fields }, replaced) {
    // Two changes in one millisecond still have an order.
    const changed = Math.max(Date.now(), ((await listed(entries))[0]?.changed ?? 0) + 1);
    const lines = text.trimEnd().split("\n").length;
    /** @type {Entry} */
    const entry = { ...fields, revision: newId(), changed, lines };
    this.#texts.write(texts, entry, text, replaced);
    entries.put(entry, entry.id);
    return entry;
  }

  /** Unless its slot has that text already. @param {Omit<Draft, "id">} draft */
  addOnce(draft) {
    return this.#database.transact("readwrite", async (stores) => {
      for (const entry of await listed(stores.entries)) {
        if (entry.slot !== draft.slot) continue;
        if ((await this.#texts.read(stores.texts, entry)) === draft.text) return;
      }
      await this.#put(stores, { ...draft, id: newId() });
    });
  }

  /** @param {string} id @param {string} name */
  rename(id, name) {
    return this.#database.transact("readwrite", async ({ entries }) => {
      const entry = await result(entries.get(id));
      if (entry) entries.put({ ...entry, name }, id);
    });
  }

  /** The copy is a plain scenario, which needs no lesson or room. @param {string} id */
  async duplicate(id) {
    const found = await this.get(id);
    if (!found) return;
    const { text, title, name } = found;
    await this.save({ id: newId(), text, title, name: `${name ?? title} (copy)` });
  }

  /** @param {string} id */
  delete(id) {
    return this.#database.transact("readwrite", async ({ entries, texts }) => {
      entries.delete(id);
      this.#texts.delete(texts, id);
    });
  }

  /** Most recent first. @returns {Promise<Link[]>} */
  async links() {
    const all = await this.#database.transact("readonly", ({ links }) => result(links.getAll()));
    return all.sort((one, other) => other.created - one.created);
  }

  /** @param {Omit<Link, "created">} link */
  addLink(link) {
    return this.#database.transact("readwrite", async ({ links }) => {
      links.put({ ...link, created: Date.now() }, link.token);
    });
  }

  /** @param {string} token */
  forgetLink(token) {
    return this.#database.transact("readwrite", async ({ links }) => void links.delete(token));
  }

  /** The server makes this browser's delete tokens from it. @returns {Promise<string>} */
  sharingKey() {
    return this.#database.transact("readwrite", async ({ keys }) => {
      const key = (await result(keys.get("sharing"))) ?? newId();
      keys.put(key, "sharing");
      return key;
    });
  }
}
