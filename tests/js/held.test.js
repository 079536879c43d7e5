import assert from "node:assert/strict";
import { test } from "node:test";
import { asHeld, noteHeld } from "../../static/js/held.js";
import { json } from "../../static/js/socket.js";

const LONG = "kind: Pod\n".repeat(30_000);

/** As the server does it, by code points. */
function rebuilt(old, { start, end, text }) {
  const characters = [...old];
  return characters.slice(0, start).join("") + text + characters.slice(end).join("");
}

test("a small change of a long text is sent as a small one", () => {
  noteHeld("token", LONG);
  const middle = `${LONG.slice(0, 1234)}# 🚀\n${LONG.slice(1300)}`;
  for (const text of [LONG, `a${LONG}`, `${LONG}z`, `${LONG}kind: Pod\n`, LONG.slice(10), middle]) {
    const held = asHeld(text);
    assert.equal(rebuilt(LONG, held), text);
    assert.ok(held.text.length < 600);
  }
});

test("any other text is sent whole", () => {
  noteHeld("token", LONG);
  for (const text of ["kind: Pod\n", LONG.toUpperCase(), undefined])
    assert.equal(asHeld(text), null);
});

test("a change of a text with emoji is small too, and cuts none in two", () => {
  const around = (middle) => `# 🚀🚀\n${LONG}${middle}${LONG}# 🚀\n`;
  // 🚀 shares its first half with 🚁, and its second with U+1F280.
  const middles = ["", "a", "🚀", "🚁", "\u{1f280}", "🚀🚀", "a🚀b", "\ud83d", "\ude80"];
  for (const old of middles.map(around)) {
    noteHeld("token", old);
    for (const text of middles.map(around)) {
      const held = JSON.parse(json(asHeld(text)));
      assert.ok(rebuilt(old.toWellFormed(), held) === text.toWellFormed());
      assert.ok(held.text.length < 10);
    }
  }
});
