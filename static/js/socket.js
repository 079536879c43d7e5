// A WebSocket of JSON messages that reconnects by itself.

const [FIRST_DELAY, LONGEST_DELAY] = [250, 3000];

// A lone surrogate is not JSON to the server.
export const json = (fields) => JSON.stringify(fields, (_, value) => value?.toWellFormed?.() ?? value);

export class Socket {
  #socket;
  #delay = FIRST_DELAY;
  #isClosed = false;

  constructor(path, { opened, received, lost }) {
    Object.assign(this, { path, opened, received, lost });
    this.#connect();
  }

  #connect() {
    if (this.#isClosed) return;
    this.#socket = new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${this.path}`);
    this.#socket.onopen = () => this.opened();
    this.#socket.onmessage = ({ data }) => {
      this.#delay = FIRST_DELAY;
      this.received(JSON.parse(data));
    };
    this.#socket.onclose = (event) => {
      if (this.#isClosed) return;
      this.lost(event);
      // At scattered times, or a whole class would knock at once.
      setTimeout(() => this.#connect(), this.#delay * (0.5 + Math.random()));
      this.#delay = Math.min(this.#delay * 2, LONGEST_DELAY);
    };
  }

  get isOpen() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  send(text) {
    this.#socket.send(text);
  }

  close() {
    this.#isClosed = true;
    this.#socket.close();
  }
}
