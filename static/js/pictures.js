// How a pod and a node look. Every state has a shape or a sign besides its colour.

import { count, el } from "./dom.js";

const MOST_PODS = 120;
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
};

// The look, and the words for it.
export function podCondition(world, pod) {
  const { status, serving } = pod.state ?? { status: "Gone" };
  if (status === "Terminating") {
    const deletion = pod.events.find((event) => event.state?.status === status);
    const [look, word] = ENDINGS[deletion.reason] ?? ["deleted"];
    return [`leaving ${look}`, word ? `Terminating, ${word}` : status];
  }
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
  const picture = el("button", { class: `pod ${look}`, title: label, "aria-label": label, "data-colour": pod.workload.colour }, pod.workload.badge);
  return Object.assign(picture, { pod });
}

export function podPictures(world, pods, most = MOST_PODS) {
  const shown = [...pods].sort((a, b) => a.events[0].number - b.events[0].number).slice(0, most);
  const more = pods.size > most && el("span.muted", {}, `+${(pods.size - most).toLocaleString("en")}`);
  return [...shown.map((pod) => podPicture(world, pod)), ...(more ? [more] : [])];
}

export function nodeHealth(node) {
  if (!node?.state) return "removed";
  if (!node.state.ready) return "down";
  return node.state.reporting ? "up" : "unnoticed";
}

const share = (node, resource) => (node.lastKnown.filled ? 1 : Math.min(node[resource] / (node.lastKnown[resource] || 1), 1));
const AMOUNTS = { cpu: (milli) => `${milli / 1000}`, memory: (bytes) => `${+(bytes / 2 ** 30).toFixed(1)}Gi` };

function bar(node, resource, label) {
  const words = `${label}: ${AMOUNTS[resource](node[resource])} of ${AMOUNTS[resource](node.lastKnown[resource])} requested`;
  const fill = el("i");
  fill.style.width = `${share(node, resource) * 100}%`;
  return el("span.bar", { title: words, role: "img", "aria-label": words }, label, el("span", {}, fill));
}

export function nodeCard(world, node, canAct) {
  const [health, { taints, cordoned, filled }] = [nodeHealth(node), node.lastKnown];
  const notes = [HEALTH_WORDS[health], cordoned && "Cordoned", filled && "Full of other tenants' pods"].filter(Boolean);
  const card = el(
    "article",
    { class: `node ${health}`, "data-node": node.name },
    el(
      "header",
      {},
      el("button.name", { "data-select": "node" }, node.name),
      canAct && node.state && el("button.quiet", { "data-menu": "node", "aria-label": `Actions for ${node.name}` }, "⋯"),
    ),
    notes.length > 0 && el("p.health", {}, notes.join(" · ")),
    taints.length > 0 && el("p.taints", {}, ...taints.map((taint) => el("span", { title: `Taint ${taint}` }, taint.replace(/^node(-role)?\.kubernetes\.io\//, "")))),
    el("div.pods", {}, ...podPictures(world, node.pods)),
    el("div.bars", {}, bar(node, "cpu", "cpu"), bar(node, "memory", "mem")),
    el("p.verdict"),
  );
  return Object.assign(card, { node });
}

export function nodeTile(node) {
  const health = nodeHealth(node);
  const sign = { down: "✕", unnoticed: "!", removed: "−" }[health] ?? (node.lastKnown.cordoned ? "‖" : "");
  const label = `${node.name}: ${HEALTH_WORDS[health] ?? "Ready"}, ${count(node.pods.size, "pod")}`;
  const tile = el("button", { class: `tile ${health}`, title: label, "aria-label": label, "data-select": "node" }, sign || String(node.pods.size));
  tile.style.setProperty("--full", `${Math.max(share(node, "cpu"), share(node, "memory")) * 100}%`);
  return Object.assign(tile, { node });
}
