// Requests whose answers come in parts. Only the latest request of each type is listened to.

import { json, Socket } from "./socket.js";

const [TOO_BIG, TRY_AGAIN_LATER] = [1009, 1013];

export class Connection {
  #socket;
  #lastId = 0;
  #listeners = new Map();
  #largestSent = 0;
  #refusedSize = Infinity;

  // `cancels` is the type of request that a "cancel" ends.
  constructor({ opened, lost, path = "/_/run/", cancels = "run" }) {
    this.cancels = cancels;
    this.#socket = new Socket(path, {
      opened,
      received: (message) => {
        for (const { id, listener } of [...this.#listeners.values()]) if (id === message.id) listener(message);
      },
      lost: ({ code, reason }) => {
        if (code === TOO_BIG) this.#refusedSize = this.#largestSent;
        this.#largestSent = 0;
        lost(code === TRY_AGAIN_LATER ? reason : undefined);
      },
    });
  }

  close() {
    this.#socket.close();
  }

  // Returns false while there is no connection.
  ask(type, fields, listener) {
    if (!this.#socket.isOpen) return false;
    const id = ++this.#lastId;
    this.#listeners.set(type === "cancel" ? this.cancels : type, { id, listener });
    const text = json({ type, id, ...fields });
    if (text.length >= this.#refusedSize) {
      const message = "the text is over the server's size limit (PLAYGROUND_TEXT_MB)";
      queueMicrotask(() => listener({ id, type: "errors", errors: [{ line: null, message }] }));
    } else {
      this.#largestSent = Math.max(this.#largestSent, text.length);
      this.#socket.send(text);
    }
    return true;
  }
}
