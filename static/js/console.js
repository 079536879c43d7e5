// The panel for kubectl and flctl. The server parses each line; nothing is run.

import { $, clock, el } from "./dom.js";

export function setUpConsole({ getWorld, ask, addSteps }) {
  const [input, log] = [$("console-line"), $("console-log")];
  const history = [];
  let recalled = 0;
  const fit = () => (input.rows = Math.min(input.value.split("\n").length, 10));

  function submit() {
    const [line, { frame }] = [input.value, getWorld()];
    if (!line.trim() || !frame) return;
    recalled = history.push(line);
    input.value = "";
    if (line.trim() === "clear") return log.replaceChildren();
    const output = el("pre.muted", {}, "…");
    log.append(el("pre.command", {}, el("time", {}, clock(frame.time)), ` $ ${line.split("\n")[0]}`), output);
    const show = (text, failed) => {
      Object.assign(output, { textContent: text, className: failed ? "failed" : "" });
      log.scrollTo(0, log.scrollHeight);
    };
    const moment = { line, event: frame.first + frame.events.length, time: frame.time };
    const sent = ask("console", moment, ({ output, failed, actions = [], errors }) => {
      show(output ?? errors[0].message, failed || errors);
      if (actions.length) addSteps(...actions);
    });
    if (!sent) show("There is no connection to the server.", true);
  }

  document.addEventListener("tab-shown", () => {
    input.placeholder = getWorld().ships.size ? "flctl get apps, or: flctl help" : "kubectl get pods -o wide";
  });
  input.addEventListener("input", fit);
  input.addEventListener("keydown", (event) => {
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === "Enter" && !event.shiftKey) submit();
    else if (move && !input.value.includes("\n")) {
      recalled = Math.max(0, Math.min(recalled + move, history.length));
      input.value = history[recalled] ?? "";
    } else return;
    event.preventDefault();
    fit();
  });
}
