// The WebSocket. Only the latest request of each type is listened to.

export class Connection {
  #socket;
  #lastId = 0;
  #listeners = new Map();
  #delay = 250;

  constructor({ opened, lost }) {
    Object.assign(this, { opened, lost });
    this.#connect();
  }

  #connect() {
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    this.#socket = new WebSocket(`${scheme}://${location.host}/_/run/`);
    this.#socket.onopen = () => {
      this.#delay = 250;
      this.opened();
    };
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      for (const { id, listener } of [...this.#listeners.values()]) if (id === message.id) listener(message);
    };
    this.#socket.onclose = () => {
      this.lost();
      setTimeout(() => this.#connect(), this.#delay);
      this.#delay = Math.min(this.#delay * 2, 4000);
    };
  }

  // Returns false while there is no connection.
  ask(type, fields, listener) {
    if (this.#socket.readyState !== WebSocket.OPEN) return false;
    const id = ++this.#lastId;
    this.#listeners.set(type === "cancel" ? "run" : type, { id, listener });
    // A lone surrogate is not JSON to the server.
    const wellFormed = (_, value) => value?.toWellFormed?.() ?? value;
    this.#socket.send(JSON.stringify({ type, id, ...fields }, wellFormed));
    return true;
  }
}
