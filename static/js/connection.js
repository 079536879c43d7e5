// A WebSocket that reconnects by itself. Only the latest request of each type is listened to.

const [TOO_BIG, TRY_AGAIN_LATER] = [1009, 1013];

export class Connection {
  #socket;
  #lastId = 0;
  #listeners = new Map();
  #delay = 250;
  #largestSent = 0;
  #refusedSize = Infinity;
  #isClosed = false;

  // `cancels` is the type of request that a "cancel" ends.
  constructor({ opened, lost, path = "/_/run/", cancels = "run" }) {
    Object.assign(this, { opened, lost, path, cancels });
    this.#connect();
  }

  #connect() {
    if (this.#isClosed) return;
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    this.#socket = new WebSocket(`${scheme}://${location.host}${this.path}`);
    this.#largestSent = 0;
    this.#socket.onopen = () => this.opened();
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.#delay = 250;
      for (const { id, listener } of [...this.#listeners.values()]) if (id === message.id) listener(message);
    };
    this.#socket.onclose = ({ code, reason }) => {
      if (this.#isClosed) return;
      if (code === TOO_BIG) this.#refusedSize = this.#largestSent;
      this.lost(code === TRY_AGAIN_LATER ? reason : undefined);
      setTimeout(() => this.#connect(), this.#delay);
      this.#delay = Math.min(this.#delay * 2, 4000);
    };
  }

  close() {
    this.#isClosed = true;
    this.#socket.close();
  }

  // Returns false while there is no connection.
  ask(type, fields, listener) {
    if (this.#socket.readyState !== WebSocket.OPEN) return false;
    const id = ++this.#lastId;
    this.#listeners.set(type === "cancel" ? this.cancels : type, { id, listener });
    // A lone surrogate is not JSON to the server.
    const text = JSON.stringify({ type, id, ...fields }, (_, value) => value?.toWellFormed?.() ?? value);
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
