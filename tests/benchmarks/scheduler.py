"""Time the engine on each of the scheduler's speed targets: reading the text, and the whole run."""

import argparse
import resource
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import NamedTuple

import scheduler_core as sc
from tests.benchmarks import workloads


class Case(NamedTuple):
    text: Callable[[], str]
    running: int
    """How many pods must be Running at the end, lest a broken run pass for a fast one."""
    preempted: int = 0
    runs: int = 3


class Figures(NamedTuple):
    seconds: float
    pods: int
    """All that the run created."""
    megabytes: float


CASES = {
    "outage": Case(workloads.outage, 30, runs=7),
    "race": Case(partial(workloads.plain, 500, 500), 5_000, runs=5),
    "tenth": Case(partial(workloads.plain, 150, 1_500), 15_000),
    "full": Case(partial(workloads.plain, 1_500, 15_000), 150_000, runs=1),
    "anti-affinity": Case(partial(workloads.anti_affinity, 1_500, 15_000), 150_000, runs=1),
    "unplaceable": Case(partial(workloads.unplaceable, 1_500, 5_000), 0),
    "no-preemptions": Case(partial(workloads.preemptions, 1_500, 0), 15_000),
    "preemptions": Case(partial(workloads.preemptions, 1_500, 1_000), 15_000, preempted=1_000),
}


def measure(case: Case, timer: Callable[[], float]) -> Figures:
    text = case.text()
    start = timer()
    result = sc.simulate(sc.load(text))
    seconds = timer() - start
    outcome = result.to_dict()
    reasons = Counter(event["reason"] for event in outcome["events"])
    running = sum(pod["status"] == "Running" for pod in outcome["pods"])
    if running != case.running or reasons["Preempted"] < case.preempted:
        raise RuntimeError(f"{running} pods are running, and {reasons['Preempted']} were preempted")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return Figures(seconds, reasons["SuccessfulCreate"], megabytes)


def median_of(case: Case, timer: Callable[[], float]) -> Figures:
    """Each run has a new process, so that it finds no cache warm and has its own peak of memory."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = [pool.submit(measure, case, timer).result() for _ in range(case.runs)]
    return statistics.median_low(runs)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tests.benchmarks.scheduler", description=__doc__
    )
    parser.add_argument("--only", action="append", choices=CASES, help="may be repeated")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    print(f"{'case':<16}{'pods':>9}{'seconds':>10}{'µs a pod':>10}{'peak MB':>9}")
    for name in options.only or CASES:
        timer = time.process_time if options.cpu else time.perf_counter
        seconds, pods, megabytes = median_of(CASES[name], timer)
        each = seconds / pods * 1e6
        print(f"{name:<16}{pods:>9,}{seconds:>10.3f}{each:>10.0f}{megabytes:>9.0f}", flush=True)


if __name__ == "__main__":
    main()
