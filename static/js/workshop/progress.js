// What this browser remembers of lessons and rooms.

import { remembered } from "../widgets.js";

export function recall(key) {
  try {
    return JSON.parse(remembered(key)) ?? {};
  } catch {
    return {};
  }
}

export const remember = (key, fields) => remembered(key, JSON.stringify({ ...recall(key), ...fields }));
