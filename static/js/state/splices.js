// The one stretch of characters in which two long texts differ. It is sent or saved in their place.

/** The characters from `start` up to `end` give way to `text`.
 * @typedef {{ start: number, end: number, text: string }} Splice */

/** In characters. A shorter text is cheap enough to send and to save whole. */
export const LONG_TEXT = 200_000;
/** Texts are compared in pieces of these sizes, which is far quicker than one by one. */
const PIECES = [65_536, 256, 1];

/** @param {string} old @param {Splice} splice */
export const spliced = (old, { start, end, text }) => old.slice(0, start) + text + old.slice(end);

/** It never cuts a surrogate pair, such as an emoji, in two.
 * @param {string} old @param {string} text @returns {Splice} */
export function spliceBetween(old, text) {
  let [start, end, last] = [0, old.length, text.length];
  /** @type {(size: number, inOld: number, inNew: number) => boolean} */
  const isSame = (size, inOld, inNew) =>
    start + size <= Math.min(end, last) &&
    old.slice(inOld, inOld + size) === text.slice(inNew, inNew + size);
  for (const size of PIECES) while (isSame(size, start, start)) start += size;
  for (const size of PIECES) {
    while (isSame(size, end - size, last - size)) [end, last] = [end - size, last - size];
  }
  if (/[\ud800-\udbff]/.test(old.charAt(start - 1))) start--;
  if (/[\udc00-\udfff]/.test(old.charAt(end))) [end, last] = [end + 1, last + 1];
  return { start, end, text: text.slice(start, last) };
}
