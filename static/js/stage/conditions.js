// How pods, nodes and workloads stand at the playhead, in words and as looks.

/** @import { World } from "../world.js" */
/** @import { ClusterNode, Pod, PodState, Workload } from "./types.js" */

/** @typedef {{look: string, words: string, sign?: string}} Condition */

/** @type {Record<string, Condition>} By the reason of the event that deleted the pod. */
const DELETIONS = {
  TaintManagerEviction: { look: "leaving evicted", words: "Terminating, evicted", sign: "↑" },
  Evicted: { look: "leaving evicted", words: "Terminating, evicted", sign: "↑" },
  Descheduled: { look: "leaving descheduled", words: "Terminating, descheduled", sign: "↻" },
  Preempted: { look: "leaving preempted", words: "Terminating, preempted", sign: "↓" },
};
/** @type {Record<string, Condition>} */
const BY_STATUS = {
  Running: { look: "serving", words: "Serving" },
  Pending: { look: "pending", words: "Pending" },
  ContainerCreating: { look: "starting", words: "Starting" },
};

export const HEALTH_WORDS = {
  up: "Ready",
  unnoticed: "Down, but still Ready",
  down: "NotReady",
  returning: "Running again, still NotReady",
  removed: "Deleted",
  booting: "Booting",
};

/**
 * @param {ClusterNode | undefined} node
 * @returns {keyof typeof HEALTH_WORDS}
 */
export function nodeHealth(node) {
  if (!node?.state) return "removed";
  const { booting, ready, reporting } = node.state;
  if (booting) return "booting";
  if (ready) return reporting ? "up" : "unnoticed";
  const wasStarted = node.events.some(
    ({ reason, state }) => state === node.state && reason === "KubeletStarted",
  );
  return wasStarted ? "returning" : "down";
}

/**
 * @param {World} world
 * @param {Pod} pod
 * @returns {Condition}
 */
export function podCondition(world, pod) {
  if (!pod.state) return { look: "finished", words: "Gone" };
  const { status, serving, reason } = pod.state;
  if (status === "Terminating") {
    const deletion = pod.events.find(
      ({ state }) => /** @type {PodState | null} */ (state)?.status === status,
    );
    return (
      DELETIONS[deletion?.reason ?? ""] ?? { look: "leaving deleted", words: status, sign: "−" }
    );
  }
  if (reason === "OOMKilled") {
    const words = status === "Failed" ? "OOMKilled" : "OOMKilled, waiting to restart";
    return { look: "crashed", words, sign: "✕" };
  }
  if (status === "Failed" && reason === "Evicted") {
    return { look: "finished evicted", words: "Failed: evicted by its kubelet", sign: "↑" };
  }
  if (status === "Failed" && reason !== "PodFound") {
    return { look: "crashed", words: `Failed: ${reason}`, sign: "✕" };
  }
  if (reason === "FailedAttachVolume") {
    return { look: "unready", words: "Waits for its disk: Multi-Attach error", sign: "…" };
  }
  if (status === "Running" && !serving) {
    const health = nodeHealth(world.nodeOf(pod));
    if (health === "unnoticed") {
      return { look: "dead unnoticed", words: "Down, but still gets traffic", sign: "!" };
    }
    if (health === "up" || health === "returning") {
      return { look: "unready", words: "Running, not Ready", sign: "?" };
    }
    return { look: "dead", words: "Down with its node" };
  }
  return BY_STATUS[status] ?? { look: "finished", words: status };
}

/** @param {PodState | null} state It is on a node, and neither deleted nor finished. */
export const isActive = (state) =>
  state?.status === "Running" || state?.status === "ContainerCreating";

/**
 * How many pods should serve. A workload with no replicas of its own wants the pods that it has.
 * @param {Workload} workload
 */
export function wantedOf({ desired, pods }) {
  return desired ?? [...pods].filter(({ state }) => isActive(state) || !state?.node).length;
}

/**
 * Why a Job has failed, unless it has been started again.
 * @param {Workload} workload
 */
export const failureOf = ({ desired, ending }) =>
  !desired && ending.state?.hasFailed ? ending.state.message : null;

/**
 * The pods of these workloads together. The look is green only if some serve and none is missing.
 * @param {Workload[]} workloads
 */
export function standingOf(workloads) {
  let [serving, wanted, failed] = [0, 0, 0];
  for (const each of workloads) {
    const wants = wantedOf(each);
    // One workload's extra pods must not hide another's missing ones.
    serving += workloads.length > 1 ? Math.min(each.serving, wants) : each.serving;
    wanted += wants;
    failed += failureOf(each) ? 1 : 0;
  }
  const [ifSome, ifNone] = failed || serving < wanted ? ["short", "none"] : ["whole", "muted"];
  return { serving, wanted, failed, look: serving ? ifSome : ifNone };
}

/**
 * The failed Jobs and the workloads that are short of pods, the worst first.
 * @param {Iterable<Workload>} workloads
 */
export function inTrouble(workloads) {
  return [...workloads]
    .map((workload) => ({ workload, wanted: wantedOf(workload) }))
    .filter(({ workload, wanted }) => workload.serving < wanted || failureOf(workload))
    .map((each) => ({ ...each, share: each.wanted && each.workload.serving / each.wanted }))
    .sort((a, b) => a.share - b.share || b.wanted - a.wanted)
    .map(({ workload }) => workload);
}
