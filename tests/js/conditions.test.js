import assert from "node:assert/strict";
import { test } from "node:test";
import { inTrouble, standingOf } from "../../static/js/stage/conditions.js";
import { World } from "../../static/js/world.js";

const JOB = "Job/default/work";
const workload = (serving, desired) => ({ serving, desired, ending: { state: null } });

function worldOf(...events) {
  const world = new World();
  const named = events.map((event) => ({ object: JOB, message: "it lost a pod", ...event }));
  world.append(named.map((event, first) => ({ time: first, first, events: [event] })));
  return world;
}

function jobAt(world, index) {
  world.seek(index);
  const job = world.workloads.get(JOB);
  const { failed, look } = standingOf([job]);
  return [failed, look, inTrouble([job]).length];
}

test("one workload's extra pods do not hide another's missing ones", () => {
  const { serving, wanted, look } = standingOf([workload(5, 4), workload(1, 2)]);
  assert.deepEqual([serving, wanted, look], [5, 6, "short"]);
  assert.equal(standingOf([workload(5, 4)]).serving, 5);
});

test("a Job is in trouble from its failure until it ends well", () => {
  const run = (reason) => [{ desired: 1 }, { reason }, { desired: 0 }];
  const world = worldOf(...run("JobFailed"), ...run("Completed"));
  assert.deepEqual(jobAt(world, 5), [0, "muted", 0]);
  assert.deepEqual(jobAt(world, 3), [0, "none", 1]);
  assert.deepEqual(jobAt(world, 2), [1, "none", 1]);
  assert.equal(standingOf([world.workloads.get(JOB), workload(2, 2)]).look, "short");
});
