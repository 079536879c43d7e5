// The server holds the text of the run on the stage, so a request can send only what differs from
// it. playground/guard/held.py is the other end.

import { LONG_TEXT, spliceBetween } from "./state/splices.js";

/** Python counts such a pair as one character. */
const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

/** @type {{ token: string, text: string } | null} */
let held = null;

/** @param {string} token @param {string} text */
export function noteHeld(token, text) {
  held = text.length > LONG_TEXT ? { token, text } : null;
}

/** What stands for the text in a request. Null if the text itself must go. @param {unknown} text */
export function asHeld(text) {
  if (!held || typeof text !== "string" || text.length <= LONG_TEXT) return null;
  const { token, text: old } = held;
  if (text === old) return { token, start: 0, end: 0, text: "" };
  const splice = spliceBetween(old, text);
  if (splice.text.length > LONG_TEXT) return null;
  const [start, end] = [splice.start, splice.end].map(
    (place) => place - (old.slice(0, place).match(SURROGATE_PAIR)?.length ?? 0),
  );
  return { token, start, end, text: splice.text };
}
