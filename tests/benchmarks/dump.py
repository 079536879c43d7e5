"""Time the work that people bring: a dump and a question.

python -m tests.benchmarks.dump LARGE TENTH [SMALL]

LARGE is a dump of 200 nodes, TENTH one of 20, and SMALL a real one of about ten. The unit J is the
processor time of `json.loads` on LARGE. A shared machine's speed drifts, so J is the median of
samples from all through this run.
"""

import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import scheduler_core as sc


def seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def check(path, *options):
    """The processor time of all its processes, and the peak megabytes of the largest."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "playground", "check", path, *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), after.ru_maxrss // 1024


def unit_samples(text):
    return [seconds(lambda: json.loads(text)) for _ in range(3)]


def main(large, tenth, small=None):
    text = Path(large).read_text("utf-8")
    samples = unit_samples(text)
    (little, _), (whole, peak) = (check(each, "--seeds=0", "--fixes=0") for each in (tenth, large))
    samples += unit_samples(text)
    report = small and check(small, "--seeds=10")[0]
    samples += unit_samples(text)
    load = seconds(lambda: sc.load(text))  # last, as what it leaves in memory would slow the unit
    unit = statistics.median(samples)
    print(f"J is {unit:.2f} s, from {min(samples):.2f} to {max(samples):.2f}")
    print(f"load {load / unit:.1f} J")
    print(f"the matrix {whole / unit:.0f} J, {whole / little:.0f} times a tenth's, {peak} MB")
    if small:
        print(f"the whole report on SMALL {report / unit:.0f} J")


if __name__ == "__main__":
    main(*sys.argv[1:])
