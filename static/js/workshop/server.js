// Requests for lessons and rooms. Each gives a promise, which fails with a Refusal.

import { json, Socket } from "../socket.js";

const OFFLINE = [{ message: "the server did not answer; try again" }];

export class Refusal extends Error {
  constructor(errors = OFFLINE) {
    super(errors.map(({ line, message }) => (line ? `Line ${line}: ${message}.` : `${message[0].toUpperCase()}${message.slice(1)}.`)).join(" "));
    Object.assign(this, { errors, isOffline: errors === OFFLINE });
  }
}

export async function post(path, fields) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": document.body.dataset.csrf };
  const reply = await fetch(path, { method: "POST", headers, body: json(fields) }).catch(() => null);
  const body = await reply?.json().catch(() => null);
  if (!reply?.ok || !body) throw new Refusal(body?.errors);
  return body;
}

// playground/workshops/rooms/messages.py lists the requests. The listener gets `opened`, `lost`,
// and the room's news by their type.
export class RoomSocket {
  #socket;
  #waiting = new Map();
  #lastId = 0;

  constructor(code, listener) {
    this.#socket = new Socket(`/_/room/${code}/`, {
      opened: () => listener.opened(),
      received: (message) => {
        const { resolve, reject } = this.#waiting.get(message.id) ?? {};
        this.#waiting.delete(message.id);
        if (message.type === "done") resolve?.(message);
        else if (message.type === "refused") reject?.(new Refusal(message.errors));
        else listener[message.type]?.(message);
      },
      lost: () => {
        this.#giveUp();
        listener.lost();
      },
    });
  }

  #giveUp() {
    for (const { reject } of this.#waiting.values()) reject(new Refusal());
    this.#waiting.clear();
  }

  ask(type, fields = {}) {
    return new Promise((resolve, reject) => {
      if (!this.#socket.isOpen) return reject(new Refusal());
      this.#waiting.set(++this.#lastId, { resolve, reject });
      this.#socket.send(json({ type, id: this.#lastId, ...fields }));
    });
  }

  close() {
    this.#socket.close();
    this.#giveUp();
  }
}
