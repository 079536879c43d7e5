// The frames that playground/runs/frames.py writes, as world.js holds them.

export type Resource = "cpu" | "memory";
export type Use = Record<Resource, number>;
/** The parts of a scheduling decision that come before its result. */
export type Phase = "filter" | "score";

export interface Verdict {
  rejected?: string;
  chosen?: boolean;
  score?: number;
  words?: string;
}

export interface Frame {
  index: number;
  time: number;
  topic: string | null;
  headline: string;
  text: string;
  /** The number of its first event. */
  first: number;
  events: RunEvent[];
  /** The title of the scenario's step that it starts with. */
  step?: string;
  /** What that step's author says, and whether the playback stops here. */
  note?: string;
  pause?: boolean;
  verdicts?: Record<string, Verdict>;
  shipVerdicts?: Record<string, Verdict>;
  /** A headline and a text for each. */
  phases?: Partial<Record<Phase, [string, string]>>;
  /** Pods by number, and when a taint will evict each. Null ends a countdown. */
  evictions?: [number, number | null][];
}

/** On arrival it names its subject. The world puts the subject itself in that place. */
export interface RunEvent {
  frame: Frame;
  number: number;
  reason: string;
  message: string;
  object: string;
  cause?: string;
  details?: string[];
  pod?: Pod;
  node?: ClusterNode;
  workload?: Workload;
  ending?: JobEnding;
  ship?: Ship;
  app?: App;
  usage?: UsageSetting;
  isPick?: boolean;
  notReadyAt?: number;
  state: unknown;
  before: unknown;
}

export interface PodState {
  node: string | null;
  status: string;
  serving: boolean;
  reason: string;
  devices?: string[];
  adoptedBy?: string;
}

export interface Pod extends Use {
  kind: "pod";
  number: number;
  name: string;
  namespace: string;
  ship?: string;
  workload: Workload;
  firstWorkload: Workload;
  state: PodState | null;
  events: RunEvent[];
  evictions: { index: number; time: number | null }[];
  replaces?: Pod;
  replacedBy?: Pod;
}

export interface Machine {
  type: string;
  isSpot: boolean;
  price: number | null;
}

export interface NodeState extends Use {
  devices?: string[];
  /** A device, and a pod or claim that holds it, where no pod's state says so. */
  held?: [string, string][];
  zone: string | null;
  labels: Record<string, string>;
  ready: boolean;
  reporting: boolean;
  cordoned: boolean;
  filled: boolean;
  taints: string[];
  booting?: boolean;
  leaving?: string;
  machine?: Machine;
  ship?: string;
}

/** Its `cpu` and `memory` are what its pods request. */
export interface ClusterNode extends Use {
  kind: "node";
  name: string;
  shortName: string;
  state: NodeState | null;
  lastKnown: NodeState;
  pods: Set<Pod>;
  events: RunEvent[];
}

/** A row of the timeline: pairs of a frame's index and the value from then on. */
export interface Series {
  series: [number, number][];
  last: number;
  most: number;
}

export interface UsageSetting {
  state: { usual: [number, number]; others: Record<string, [number, number]> } | null;
}

export interface JobEnding {
  state: { hasFailed: boolean; message: string } | null;
}

export interface Workload extends Series {
  key: string;
  kind: string;
  namespace: string;
  name: string;
  shortName: string;
  badge: string;
  colour: number;
  serving: number;
  servingOn: Map<string, number>;
  usage: Map<string | undefined, UsageSetting>;
  desired: number | null;
  mostDesired: number;
  ending: JobEnding;
  pods: Set<Pod>;
}

export interface WholeWorkload {
  kind: "workload";
  name: string;
  namespace: string;
  workload: Workload;
}

export interface Ship {
  kind: "ship";
  name: string;
  state: { phase: string; address: string } | null;
  apps: Set<App>;
}

export interface App {
  kind: "app";
  name: string;
  namespace: string;
  workload: Workload;
  state: {
    phase: string;
    home: string | null;
    ships: string[];
    host: string;
    priority: number;
  } | null;
  events: RunEvent[];
}

/** What can be selected. */
export type Subject = Pod | ClusterNode | App | WholeWorkload;

/** A subject as it is named to another browser, or to another run. */
export interface SubjectName {
  kind: string;
  namespace?: string | null;
  name: string;
}

/** A zone, a Ship, or the nodes that share a label. `target` is what a step would name. */
export interface Group {
  name: string;
  nodes: ClusterNode[];
  target: object | null;
  isZone?: boolean;
  ship?: Ship;
}

/** Where the playhead is to go: the last frame that is not past the one field that is given. */
export interface Landing {
  index?: number;
  event?: number;
  time?: number;
  /** An event's number. */
  holding?: number;
  plays?: boolean;
  selected?: SubjectName | null;
  groupBy?: string | null;
}

export type Ask = (
  type: string,
  fields: object,
  hear: (reply: { type: string; html?: string }) => void,
) => unknown;
