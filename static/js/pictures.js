// How a pod and a node look. Every state has a shape or a sign besides its colour.

import { count, el, figure } from "./dom.js";

const MOST_PODS = 120;
const RESOURCES = ["cpu", "memory"];
const ENDINGS = {
  TaintManagerEviction: ["evicted", "evicted"],
  Evicted: ["evicted", "evicted"],
  Descheduled: ["descheduled", "descheduled"],
  Preempted: ["preempted", "preempted"],
};
const HEALTH_WORDS = {
  removed: "Deleted; its pods linger",
  unnoticed: "Down, but still Ready: its pods get traffic",
  down: "NotReady",
  booting: "Booting",
};

// The look, and the words for it.
export function podCondition(world, pod) {
  const { status, serving, reason } = pod.state ?? { status: "Gone" };
  if (status === "Terminating") {
    const deletion = pod.events.find((event) => event.state?.status === status);
    const [look, word] = ENDINGS[deletion.reason] ?? ["deleted"];
    return [`leaving ${look}`, word ? `Terminating, ${word}` : status];
  }
  if (reason === "OOMKilled") return ["crashed", status === "Failed" ? "OOMKilled" : "OOMKilled, waiting to restart"];
  if (status === "Failed" && reason === "Evicted") return ["finished evicted", "Failed: evicted by its kubelet"];
  if (status === "Running" && !serving) {
    const health = nodeHealth(world.nodes.get(pod.state.node));
    if (health === "unnoticed") return ["dead unnoticed", "Down, but still sent traffic"];
    return health === "up" ? ["unready", "Running, not Ready"] : ["dead", "Down with its node"];
  }
  return [{ Running: "serving", Pending: "pending", ContainerCreating: "starting" }[status] ?? "finished", status];
}

export function podPicture(world, pod) {
  const [look, words] = podCondition(world, pod);
  const label = `${pod.name}: ${words}`;
  const used = pod.state?.serving && world.usageOf(pod);
  const title = used ? `${label}\n${usageWords(pod, used)}` : label;
  const picture = el("button", { class: `pod ${look}`, title, "aria-label": label, "data-colour": pod.workload.colour }, pod.workload.badge);
  if (used) {
    const load = Math.max(...RESOURCES.map((resource) => (pod[resource] ? used[resource] / pod[resource] : used[resource] && Infinity)));
    picture.classList.add(load > 1 ? "hot" : "measured");
    picture.style.setProperty("--load", Math.min(load, 1));
  }
  return Object.assign(picture, { pod });
}

export function podPictures(world, pods, most = MOST_PODS) {
  const shown = [...pods].sort((a, b) => a.events[0].number - b.events[0].number).slice(0, most);
  const more = pods.size > most && el("span.muted", {}, `+${figure(pods.size - most)}`);
  return [...shown.map((pod) => podPicture(world, pod)), ...(more ? [more] : [])];
}

export function nodeHealth(node) {
  if (!node?.state) return "removed";
  if (node.state.booting) return "booting";
  if (!node.state.ready) return "down";
  return node.state.reporting ? "up" : "unnoticed";
}

const share = (node, resource) => (node.lastKnown.filled ? 1 : Math.min(node[resource] / (node.lastKnown[resource] || 1), 1));
const AMOUNTS = {
  cpu: (milli) => (milli < 1000 ? `${milli}m` : `${+(milli / 1000).toFixed(2)}`),
  memory: (bytes) => (bytes < 2 ** 30 ? `${Math.round(bytes / 2 ** 20)}Mi` : `${+(bytes / 2 ** 30).toFixed(1)}Gi`),
};

export const perHour = (dollars) => `$${dollars.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: dollars < 1 ? 4 : 2 })}/h`;

export function usageWords(pod, used) {
  return RESOURCES.map((resource) => `${resource}: uses ${AMOUNTS[resource](used[resource])}, requests ${pod[resource] ? AMOUNTS[resource](pod[resource]) : "none"}`).join("\n");
}

// Null if no pod there has had its usage set. The others count as using what they request.
function usedOn(world, nodes) {
  const total = { cpu: 0, memory: 0 };
  let isMeasured = false;
  for (const node of world.hasUsage ? nodes : []) {
    for (const pod of node.pods) {
      const used = world.usageOf(pod);
      isMeasured ||= Boolean(used);
      if (used || pod.state.serving) for (const resource of RESOURCES) total[resource] += (used ?? pod)[resource];
    }
  }
  return isMeasured ? total : null;
}

function track(fraction, look) {
  const fill = el("i");
  fill.style.width = `${Math.min(fraction, 1) * 100}%`;
  return el("span", { class: look }, fill);
}

// What is requested of the nodes together and, under it, what is used.
export function bars(world, nodes) {
  const used = usedOn(world, nodes);
  const sum = (amount) => nodes.reduce((total, node) => total + amount(node), 0);
  const bar = (resource, label) => {
    const [room, written] = [sum((node) => node.lastKnown[resource]), AMOUNTS[resource]];
    const requested = sum((node) => (node.lastKnown.filled ? node.lastKnown[resource] : node[resource]));
    const words = `${label}: ${written(requested)} of ${written(room)} requested${used ? `, ${written(used[resource])} used` : ""}`;
    const tracks = [track(requested / (room || 1), "track"), used && track(used[resource] / (room || 1), `track used${used[resource] > requested ? " over" : ""}`)];
    return el("span.bar", { title: words, role: "img", "aria-label": words }, label, el("span", {}, ...tracks));
  };
  const key = used && el("span.bar.key", { "aria-hidden": "true" }, el("span", {}, "requested"), el("span.used", {}, "used"));
  return el("div.bars", {}, bar("cpu", "cpu"), bar("memory", "mem"), key);
}

// What a decision made of a node or a Ship. Both parts are empty if it was not judged.
export function verdictOn(name, verdicts = {}) {
  if (!Object.hasOwn(verdicts, name)) return { look: "", text: "" };
  const { rejected, chosen, score, words = `score ${score}` } = verdicts[name];
  if (rejected) return { look: "rejected", text: `✕ ${rejected}` };
  return chosen ? { look: "chosen", text: `✓ ${words}` } : { look: "scored", text: words };
}

export function machineWords({ type, isSpot, price }) {
  return [type, isSpot && "spot", price !== null && perHour(price)].filter(Boolean).join(" · ");
}

export function nodeCard(world, node, canAct) {
  const [health, { taints, cordoned, filled, machine, leaving, ship }] = [nodeHealth(node), node.lastKnown];
  const notes = [HEALTH_WORDS[health], leaving && `Leaving: ${leaving}`, cordoned && "Cordoned", filled && "Full of other tenants' pods"].filter(Boolean);
  const name = ship && node.name.startsWith(`${ship}-`) ? node.name.slice(ship.length + 1) : node.name;
  const card = el(
    "article",
    { class: `node ${health}`, "data-node": node.name },
    el(
      "header",
      {},
      el("button.name", { "data-select": "node", title: node.name }, name),
      canAct && node.state && health !== "booting" && el("button.quiet", { "data-menu": "node", "aria-label": `Actions for ${node.name}` }, "⋯"),
    ),
    machine && el("p.machine", {}, machineWords(machine)),
    notes.length > 0 && el("p.health", {}, notes.join(" · ")),
    taints.length > 0 && el("p.taints", {}, ...taints.map((taint) => el("span", { title: `Taint ${taint}` }, taint.replace(/^node(-role)?\.kubernetes\.io\//, "")))),
    el("div.pods", {}, ...podPictures(world, node.pods)),
    bars(world, [node]),
    el("p.verdict"),
  );
  return Object.assign(card, { node });
}

export function nodeTile(node) {
  const [health, { cordoned, leaving, machine }] = [nodeHealth(node), node.lastKnown];
  const sign = { down: "✕", unnoticed: "!", removed: "−", booting: "…" }[health] ?? (cordoned || leaving ? "‖" : "");
  const label = `${node.name}: ${HEALTH_WORDS[health] ?? "Ready"}, ${count(node.pods.size, "pod")}${machine ? `, ${machineWords(machine)}` : ""}`;
  const tile = el("button", { class: `tile ${health}`, title: label, "aria-label": label, "data-select": "node" }, sign || String(node.pods.size));
  tile.style.setProperty("--full", `${Math.max(share(node, "cpu"), share(node, "memory")) * 100}%`);
  return Object.assign(tile, { node });
}
