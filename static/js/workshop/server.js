// Requests for lessons and rooms. Each gives a promise, which fails with a Refusal.

const OFFLINE = [{ message: "the server did not answer; try again" }];

export class Refusal extends Error {
  constructor(errors = OFFLINE) {
    super(errors.map(({ line, message }) => (line ? `Line ${line}: ${message}.` : `${message[0].toUpperCase()}${message.slice(1)}.`)).join(" "));
    Object.assign(this, { errors, isOffline: errors === OFFLINE });
  }
}

// A lone surrogate is not JSON to the server.
const json = (fields) => JSON.stringify(fields, (_, value) => value?.toWellFormed?.() ?? value);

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
  #delay = 250;
  #isClosed = false;

  constructor(code, listener) {
    Object.assign(this, { code, listener });
    this.#connect();
  }

  #connect() {
    if (this.#isClosed) return;
    this.#socket = new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}/_/room/${this.code}/`);
    this.#socket.onopen = () => this.listener.opened();
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      const { resolve, reject } = this.#waiting.get(message.id) ?? {};
      this.#waiting.delete(message.id);
      if (message.type === "state") this.#delay = 250;
      if (message.type === "done") resolve?.(message);
      else if (message.type === "refused") reject?.(new Refusal(message.errors));
      else this.listener[message.type]?.(message);
    };
    this.#socket.onclose = () => {
      for (const { reject } of this.#waiting.values()) reject(new Refusal());
      this.#waiting.clear();
      if (this.#isClosed) return;
      this.listener.lost();
      // At scattered times, or a whole class would knock at once.
      setTimeout(() => this.#connect(), this.#delay * (0.5 + Math.random()));
      this.#delay = Math.min(this.#delay * 2, 3000);
    };
  }

  ask(type, fields = {}) {
    return new Promise((resolve, reject) => {
      if (this.#socket.readyState !== WebSocket.OPEN) return reject(new Refusal());
      this.#waiting.set(++this.#lastId, { resolve, reject });
      this.#socket.send(json({ type, id: this.#lastId, ...fields }));
    });
  }

  close() {
    this.#isClosed = true;
    this.#socket.close();
  }
}
