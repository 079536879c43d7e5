import assert from "node:assert/strict";
import { test } from "node:test";
import { IDBFactory, IDBObjectStore } from "fake-indexeddb";
import { Database, result } from "../../static/js/state/database.js";
import { Library } from "../../static/js/state/library.js";
import { lessonSlot, migrate } from "../../static/js/state/migration.js";
import { leaveBehind, rescue } from "../../static/js/state/rescue.js";

const RELEASED = {
  latest: "built",
  "lesson:0b215a153fce28b3": "an answer",
  "lesson:0123456789abcdef": "an answer to a shared lesson",
  "room:BCDFGH:Talk: part 2": "a copy",
};

async function releasedBrowser() {
  const factory = new IDBFactory();
  const old = new Database(factory, "placement-playground", ["drafts"]);
  const save = (key, text) =>
    old.transact("readwrite", async ({ drafts }) => drafts.put(text, key));
  for (const [key, text] of Object.entries(RELEASED)) await save(key, text);
  const left = () => old.transact("readonly", ({ drafts }) => result(drafts.count()));
  return { factory, save, left, library: new Library(factory) };
}

test("two tabs that migrate at once move each of the first release's drafts once", async () => {
  const { factory, library, left } = await releasedBrowser();
  await Promise.all([migrate(factory, library), migrate(factory, new Library(factory))]);
  assert.equal((await library.list()).length, 4);
  assert.equal((await library.latest()).text, "built");
  const answer = await library.latest(lessonSlot("zone-failure"));
  assert.deepEqual([answer.text, answer.address], ["an answer", "/lessons/zone-failure/"]);
  const shared = await library.latest(lessonSlot("0123456789abcdef"));
  assert.equal(shared.text, "an answer to a shared lesson");
  assert.equal((await library.latest("room:BCDFGH:Talk: part 2")).title, "Talk: part 2");
  assert.equal(await left(), 0);
});

test("what a tab of the first release saves later is added, and overwrites nothing", async () => {
  const { factory, library, save } = await releasedBrowser();
  await migrate(factory, library);
  await save("latest", "built further");
  await migrate(factory, library);
  assert.equal((await library.list()).length, 5);
  assert.equal((await library.latest()).text, "built further");
});

test("the old drafts stay if the library cannot take them", async () => {
  const { factory, left } = await releasedBrowser();
  await assert.rejects(migrate(factory, { addOnce: () => Promise.reject(new Error("full")) }));
  assert.equal(await left(), 4);
});

test("a name given in one tab outlasts a save in another", async () => {
  const library = new Library(new IDBFactory());
  const { revision } = await library.save({ id: "a", text: "1", title: "Untitled" });
  await library.rename("a", "Mine");
  await library.save({ id: "a", text: "2", title: "Untitled", revision });
  await library.duplicate("a");
  assert.deepEqual(
    (await library.list()).map(({ name }) => name),
    ["Mine (copy)", "Mine"],
  );
  await library.delete("a");
  assert.equal(await library.get("a"), undefined);
  assert.equal((await library.latest()).text, "2");
});

test("all tabs share with one key", async () => {
  const factory = new IDBFactory();
  const [one, other] = await Promise.all([1, 2].map(() => new Library(factory).sharingKey()));
  assert.match(one, /^[0-9a-f]{32}$/);
  assert.equal(one, other);
});

test("what a closing page left behind is saved, whether or not its own write got through", async () => {
  const library = new Library(new IDBFactory());
  const storage = Object.create({
    setItem: (key, value) => (storage[key] = value),
    getItem: (key) => storage[key],
    removeItem: (key) => delete storage[key],
  });
  const draft = (id, text) => ({ id, text, title: id });
  await library.save(draft("written", "1"));
  await library.save(draft("overtaken", "older"));
  leaveBehind(storage, [draft("written", "1"), draft("lost", "2"), draft("overtaken", "3")]);
  const ids = await rescue(storage, library);
  const texts = await Promise.all(
    [...ids.values()].map(async (id) => (await library.get(id)).text),
  );
  assert.deepEqual(texts, ["1", "2", "3"]);
  assert.deepEqual([(await library.list()).length, Object.keys(storage)], [4, []]);
});

const LONG = "kind: Pod\n".repeat(30_000);
const STORES = ["entries", "texts", "links", "keys"];
const opened = (factory) => new Database(factory, "placement-playground-library", STORES);
const storedText = async (factory, id) => (await new Library(factory).get(id)).text;

/** Saves the text as the draft's next one. */
async function saveAs(library, draft, text) {
  return { ...(await library.save({ ...draft, text })), text };
}

test("a small change of a long text is a small write, also after a reload", async ({ mock }) => {
  const factory = new IDBFactory();
  const library = new Library(factory);
  let draft = await saveAs(library, { id: "a", title: "Dump" }, LONG);
  const { mock: puts } = mock.method(IDBObjectStore.prototype, "put");
  draft = await saveAs(library, draft, `${LONG}# one\n`);
  const reloaded = new Library(factory);
  draft = await reloaded.get("a");
  assert.ok(draft.text === `${LONG}# one\n`);
  await saveAs(reloaded, draft, `${LONG}# one\n# 🚀\n`);
  assert.ok((await storedText(factory, "a")) === `${LONG}# one\n# 🚀\n`);
  assert.ok(JSON.stringify(puts.calls.map((call) => call.arguments)).length < 1000);
});

test("a text may grow, change all over and shrink, and leaves nothing behind", async () => {
  const factory = new IDBFactory();
  const library = new Library(factory);
  const keys = () => opened(factory).transact("readonly", ({ texts }) => result(texts.count()));
  let draft = { id: "a", title: "Dump" };
  for (const text of ["short", LONG, `a${LONG}z`, `a${LONG}`, "short", `a${LONG}`]) {
    draft = await saveAs(library, draft, text);
    assert.ok((await storedText(factory, "a")) === text);
    assert.equal(await keys(), text === "short" ? 1 : 2);
  }
  await library.delete("a");
  assert.equal(await keys(), 0);
  await saveAs(library, draft, `ab${LONG}`); // a tab still had it open
  assert.ok((await storedText(factory, "a")) === `ab${LONG}`);
});

test("two tabs that change one long text keep both, whichever wrote its base", async () => {
  const factory = new IDBFactory();
  const [one, other] = [new Library(factory), new Library(factory)];
  const first = await saveAs(one, { id: "a", title: "Dump" }, LONG);
  const rewritten = await saveAs(other, await other.get("a"), LONG.toUpperCase());
  const copy = await saveAs(one, first, `${LONG}# mine\n`);
  assert.ok((await storedText(factory, "a")) === rewritten.text);
  assert.ok((await storedText(factory, copy.id)) === copy.text);
  await saveAs(one, rewritten, `${LONG}# again\n`);
  assert.ok((await storedText(factory, "a")) === `${LONG}# again\n`);
});

test("a long text that an earlier release stored whole is read, and can be changed", async () => {
  const factory = new IDBFactory();
  await opened(factory).transact("readwrite", async ({ entries, texts }) => {
    entries.put({ id: "a", title: "Dump", revision: "1", changed: 1, lines: 30_000 }, "a");
    texts.put(LONG, "a");
  });
  const library = new Library(factory);
  const draft = await library.latest();
  await saveAs(library, draft, `${draft.text}# more\n`);
  assert.ok((await storedText(factory, "a")) === `${LONG}# more\n`);
});
