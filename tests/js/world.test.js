import assert from "node:assert/strict";
import { test } from "node:test";
import { World } from "../../static/js/world.js";

const WEB = "Deployment/default/web";
const NEW = { name: "web-1", namespace: "default", workload: WEB, cpu: 500, memory: 64 };

function worldOfOnePod() {
  const states = [
    { node: null, status: "Pending", serving: false },
    { node: "n1", status: "Running", serving: true },
    null,
  ];
  const events = [
    { node: "n1", state: { labels: {} } },
    ...states.map((state, index) => ({ pod: 0, state, ...(index ? {} : { new: NEW }) })),
  ];
  const world = new World();
  world.append(events.map((event, first) => ({ time: first, first, events: [event] })));
  return world;
}

function countsAt(world, index) {
  world.seek(index);
  const { serving } = world.workloads.get(WEB);
  return { pending: world.pending.size, cpu: world.nodes.get("n1").cpu, serving };
}

const COUNTS = [
  { pending: 0, cpu: 0, serving: 0 },
  { pending: 1, cpu: 0, serving: 0 },
  { pending: 0, cpu: 500, serving: 1 },
  { pending: 0, cpu: 0, serving: 0 },
];

test("a frame shows the same cluster, from whichever frame it is reached", () => {
  const world = worldOfOnePod();
  for (const from of COUNTS.keys()) {
    for (const to of COUNTS.keys()) {
      world.seek(from);
      assert.deepEqual(countsAt(world, to), COUNTS[to]);
    }
  }
});

test("a pod's history ends at the playhead", () => {
  const world = worldOfOnePod();
  world.seek(2);
  const statuses = world.history(world.pods[0]).map((event) => event.state.status);
  assert.deepEqual(statuses, ["Pending", "Running"]);
});

test("the moment before a decision can be drawn, and leaves the frame as it was", () => {
  const world = worldOfOnePod();
  world.frames[2].events[0].reason = "Scheduled";
  world.seek(2);
  let pending;
  world.beforeDecision(() => {
    pending = world.pending.size;
  });
  assert.deepEqual([pending, countsAt(world, 2)], [1, COUNTS[2]]);
});

test("a run takes over the frames of another only if those after them change nothing", () => {
  const earlier = worldOfOnePod();
  earlier.append([{ time: 9, first: 4, events: [] }]);
  earlier.seek(4);
  const world = new World();
  assert.equal(world.takeOver(earlier, 3), false);
  assert.deepEqual([world.frames.length, earlier.index], [0, 4]);

  assert.equal(world.takeOver(earlier, 4), true);
  const state = { node: null, status: "Pending", serving: false };
  world.append([{ time: 30, first: 4, events: [{ pod: 1, state, new: NEW }] }]);
  const expected = [...COUNTS, COUNTS[1]];
  for (const at of [4, 0, 2, 3, 1]) assert.deepEqual(countsAt(world, at), expected[at]);
  assert.equal(world.mostPods, 1);
});

test("a fleet is not crowded, even before its first App arrives", () => {
  const wishes = Array.from({ length: 9 }, (_, n) => ({ object: `${WEB}-${n}`, desired: 1 }));
  const isCrowded = (events) => {
    const world = new World();
    world.append([{ time: 0, first: 0, events: structuredClone(events) }]);
    return world.isCrowded;
  };
  assert.equal(isCrowded(wishes), true);
  assert.equal(isCrowded([...wishes, { ship: "one", state: { phase: "Ready" } }]), false);
});
