// The top of the Why panel: how the selected pod, node, App or workload stands at the playhead.

/** @import { World } from "../world.js" */
/** @import { App, ClusterNode, Pod, PodState, RunEvent, Subject, Workload } from "./types.js" */
import { clock, count, el, figure } from "../dom.js";
import { machineWords, requestWords } from "./amounts.js";
import { failureOf, HEALTH_WORDS, nodeHealth, podCondition, standingOf } from "./conditions.js";
import { evictionOf } from "./countdowns.js";
import { deviceWords, holdersOf } from "./nodes.js";
import { podIcon } from "./pods.js";

/** @typedef {{icon?: Element, title: string, state: string, parts: (Element | false | null | undefined | "")[]}} Description */

const MOST_PODS = 30;
/** @type {Record<string, string>} */
const APP_PHASES = {
  Waiting: "Waiting for a Ship",
  Evicted: "Evicted, and waiting for a Ship",
  Deleted: "Deleted",
};
/** @type {Record<string, string>} By the pod's first event. */
const UNDECIDED = {
  PodFound: "This pod was on its node from the start, so no decision is known.",
  SuccessfulCreate: "This pod waits in the scheduler's queue.",
};
const PINNED = "Its nodeName chose the node, so the scheduler made no decision.";

/**
 * Karpenter says FailedScheduling too, but in a notice about the pod.
 * @param {RunEvent} event
 */
export const isDecision = ({ pod, reason, isPick }) =>
  pod ? reason === "Scheduled" || reason === "FailedScheduling" : Boolean(isPick);

/** @param {string[]} texts */
const chips = (texts) => el("div.chips", {}, ...texts.map((text) => el("span.chip", {}, text)));

/** @param {Pod} pod */
const podLink = (pod) => el("button.link", { "data-pod": pod.number }, pod.name);

/**
 * @param {World} world
 * @param {Workload} workload
 */
export const workloadIcon = (world, { colour, badge }) =>
  el("span.pod", { "data-colour": colour, "aria-hidden": "true" }, !world.isCrowded && badge);

/**
 * @param {World} world
 * @param {Pod} pod
 * @returns {Description}
 */
function describePod(world, pod) {
  const [history, node, { workload, replaces, replacedBy }] = [
    world.history(pod),
    world.nodeOf(pod),
    pod,
  ];
  const last = history.at(-1);
  const first = history[0];
  const isPinned =
    first?.reason === "SuccessfulCreate" && /** @type {PodState} */ (first.state).node;
  const undecided = isPinned ? PINNED : UNDECIDED[first?.reason];
  const note = last?.reason === "NotAttempted" ? last.message : undecided;
  const eviction = evictionOf(world, pod);
  // The scheduler's decision stands below. It does not say what happened to the pod after that.
  const latest = history.findLast((event) => event.pod === pod);
  const cause = node && !pod.state?.serving && latest && !isDecision(latest) && latest.cause;
  const app = world.apps.get(workload.key);
  const owner = app
    ? ["On ", pod.ship, ", for the App ", el("button.link", { "data-app": workload.key }, app.name)]
    : [
        "A pod of the ",
        workload.kind,
        " ",
        el("button.link", { "data-follow": workload.key }, workload.name),
      ];
  return {
    icon: podIcon(world, pod),
    title: pod.name,
    state: history.length
      ? `${podCondition(world, pod).words}${node ? ` · ${node.shortName}` : ""}`
      : "Not created yet",
    parts: [
      cause && el("p.outlook", {}, `The cause: ${cause}.`),
      chips([
        ...requestWords(pod, pod.state?.serving ? world.usageOf(pod) : null),
        ...(pod.state?.devices ?? []).map((device) => `holds ${device}`),
      ]),
      workload.kind !== "Pod" && el("p.muted", {}, ...owner, "."),
      replaces && el("p", {}, "It replaces ", podLink(replaces), "."),
      replacedBy &&
        world.history(replacedBy).length > 0 &&
        el("p", {}, "It is replaced by ", podLink(replacedBy), "."),
      eviction &&
        el("p", {}, `Its toleration of the node's NoExecute taint ends at ${clock(eviction.due)}.`),
      !history.some(isDecision) && note && el("p", {}, note),
    ],
  };
}

/**
 * @param {ClusterNode} node
 * @returns {Description}
 */
function describeNode(node) {
  const { machine, taints, devices } = node.lastKnown;
  const health = node.state ? HEALTH_WORDS[nodeHealth(node)] : "Not in the cluster";
  return {
    title: node.name,
    state: machine ? `${health} · ${machineWords(machine)}` : health,
    parts: [
      taints.length > 0 && chips(taints.map((taint) => `taint ${taint}`)),
      devices && chips(devices.map((device) => deviceWords(device, holdersOf(node, device)))),
    ],
  };
}

/**
 * @param {World} world
 * @param {App} app
 * @returns {Description}
 */
function describeApp(world, { name, state, workload }) {
  const { phase = "Waiting", home, ships } = state ?? {};
  return {
    icon: workloadIcon(world, workload),
    title: `App ${name}`,
    state:
      APP_PHASES[phase] ??
      (phase === "Moving" ? `Moving from ${home} to ${ships?.[1]}` : `On ${home}`),
    parts: [state && chips([state.host, `priority ${state.priority}`])],
  };
}

/** @param {Workload} workload Its pods, those that do not serve first. */
const podsOf = ({ pods }) =>
  [...pods].sort(
    (a, b) => Number(a.state?.serving) - Number(b.state?.serving) || a.number - b.number,
  );

/**
 * @param {World} world
 * @param {Workload} workload
 * @returns {Description}
 */
function describeWorkload(world, workload) {
  const [{ kind, namespace, name }, { serving, wanted, look }] = [workload, standingOf([workload])];
  const others = podsOf(workload).filter((pod) => !pod.state?.serving);
  const troubles = [...Map.groupBy(others, (pod) => podCondition(world, pod).words)];
  const evictions = others
    .flatMap((pod) => evictionOf(world, pod)?.due ?? [])
    .sort((a, b) => a - b);
  const some = `${figure(serving)} of ${count(wanted, "pod")} ${serving === 1 ? "serves" : "serve"}.`;
  const failure = failureOf(workload);
  const none = failure ? `Failed: ${failure}.` : `No pod serves. It wants ${figure(wanted)}.`;
  return {
    icon: workloadIcon(world, workload),
    title: `${namespace} / ${name}`,
    state: `${kind}, at ${clock(world.frame.time)}`,
    parts: [
      el(
        "p.standing",
        {},
        el("b", { class: look }, serving ? some : none),
        ...troubles.map(([words, pods]) =>
          el("span", {}, `${count(pods.length, "pod")}: ${words}`),
        ),
        evictions.length > 0 && el("span", {}, `The next eviction is at ${clock(evictions[0])}.`),
      ),
    ],
  };
}

/**
 * @param {World} world
 * @param {Subject} subject
 */
export function describe(world, subject) {
  if (subject.kind === "pod") return describePod(world, subject);
  if (subject.kind === "node") return describeNode(subject);
  return subject.kind === "app"
    ? describeApp(world, subject)
    : describeWorkload(world, subject.workload);
}

/**
 * @param {World} world
 * @param {Pod[]} pods
 * @param {(pod: Pod) => string | undefined} note
 */
function podRows(world, pods, note) {
  const rows = pods.slice(0, MOST_PODS).map((pod) => {
    const words = [note(pod), podCondition(world, pod).words].filter(Boolean).join(" · ");
    return el("li", {}, podIcon(world, pod), el("div", {}, podLink(pod), el("small", {}, words)));
  });
  const more = pods.length - rows.length;
  if (!pods.length) return [];
  return [
    el("h3", {}, "Its pods"),
    el("ul.pod-list", {}, ...rows, more > 0 && el("li.muted", {}, `And ${figure(more)} more.`)),
  ];
}

/**
 * @param {World} world
 * @param {Subject} subject
 */
export function podList(world, subject) {
  if (subject.kind === "node")
    return podRows(
      world,
      [...subject.pods].sort((a, b) => a.number - b.number),
      (pod) => pod.namespace,
    );
  if (subject.kind !== "workload") return [];
  return podRows(world, podsOf(subject.workload), (pod) => {
    const node = world.nodeOf(pod);
    return node && [node.shortName, node.lastKnown.zone].filter(Boolean).join(", ");
  });
}

/**
 * They come last, as a cloud's node has dozens.
 * @param {Subject} subject
 */
export function labelList(subject) {
  if (subject.kind !== "node") return [];
  const labels = Object.entries(subject.lastKnown.labels).map(([key, value]) => `${key}=${value}`);
  return [el("h3", {}, "Its labels"), chips(labels)];
}
