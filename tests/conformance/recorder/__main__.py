"""Record the real kube-scheduler's decisions on seeded states, for the tests to hold us to."""

import argparse
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.conformance import recordings
from tests.conformance.recorder.api import reference
from tests.conformance.recorder.cases.families import FAMILIES, generate
from tests.conformance.recorder.control_plane import ControlPlane, Json
from tests.conformance.recorder.state import State, control_plane

PROBES = 8
QUOTAS = {"scored": 5, "single": 2, "unschedulable": 3, "preempts": 4}  # per state, at most


def outcome(decision: Json) -> str:
    if decision["preemption"]:
        return "preempts"
    return ("unschedulable", "single", "scored")[min(2, len(decision["feasible"]))]


def record_state(plane: ControlPlane, objects: list[Json], candidates: list[Json]) -> Json:
    """Try candidates until there are enough, keeping a mix of outcomes."""
    pods, probes, seen = [], [], Counter[str]()
    with closing(State(plane, objects)) as state:
        for pod in candidates:
            decision = state.probe(pod)
            seen[outcome(decision)] += 1
            if seen[outcome(decision)] <= QUOTAS[outcome(decision)]:
                pods.append(pod)
                probes.append(decision)
            if len(probes) == PROBES:
                break
    return {"objects": objects + pods, "probes": probes}


def record(plane: ControlPlane, path: Path, family: str, seed: str, states: int) -> None:
    cases = []
    for index in range(states):
        case = record_state(plane, *generate(family, f"{seed}/{index}"))
        cases.append({"name": f"{family}-{index:03}", **case})
    recordings.write(path, cases)
    seen = Counter(outcome(probe) for case in cases for probe in case["probes"])
    print(f"{family}: {seen.total()} decisions, {dict(sorted(seen.items()))}", flush=True)


def verify(plane: ControlPlane, path: Path) -> bool:
    """Record stored states again, probes in reverse order, so that any leak shows."""
    same = total = 0
    for case in recordings.read(path):
        probed = {probe["pod"] for probe in case["probes"]}
        pods = [item for item in case["objects"] if item["kind"] == "Pod"]
        pending = {reference(pod): pod for pod in pods if reference(pod) in probed}
        objects = [item for item in case["objects"] if item not in pending.values()]
        with closing(State(plane, objects)) as state:
            for before in reversed(case["probes"]):
                after = state.probe(pending[before["pod"]])
                total += 1
                same += after == before
                if after != before:
                    print(f"{case['name']}:\n  was {before}\n  now {after}")
    print(f"{path.name}: {same} of {total} decisions repeat", flush=True)
    return same == total


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tests.conformance.recorder", description=__doc__
    )
    parser.add_argument("--seed", required=True, help="also names the folder of recordings")
    parser.add_argument("--states", type=int, default=20, help="states for each family")
    parser.add_argument("--only", action="append", choices=FAMILIES, help="may be repeated")
    parser.add_argument("--verify", action="store_true", help="compare instead of writing")
    options = parser.parse_args()
    folder = recordings.DATA / "scheduler" / f"seed-{options.seed}"
    paths = {family: folder / f"{family}.jsonl.xz" for family in options.only or FAMILIES}
    if options.verify and (missing := [path for path in paths.values() if not path.exists()]):
        parser.error(f"there is no recording {missing[0]}")
    with control_plane() as plane:
        if options.verify:
            repeats = [verify(plane, path) for path in paths.values()]
            return 0 if all(repeats) else 1
        for family, path in paths.items():
            record(plane, path, family, options.seed, options.states)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
