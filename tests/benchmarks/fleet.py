"""Times `placement-playground run` on the large fleet: python -m tests.benchmarks.fleet

The time is that of the whole process, from its imports to its tables. Its progress bar is shown.
"""

import resource
import subprocess
import sys
import time

from tests.servers import ROOT

EXAMPLE = ROOT / "playground/editor/examples/large-fleet.yaml"
OUTCOME = "Apps with all their pods serving: 15,000 of 15,000."


def main():
    start = time.perf_counter()
    command = [sys.executable, "-m", "playground", "run", EXAMPLE]
    tables = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if OUTCOME not in tables or tables.count("10,000/10,000") != 15:
        raise RuntimeError(f"the fleet was not placed:\n{tables}")
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu = used.ru_utime + used.ru_stime
    print(f"{OUTCOME} {seconds:.1f} s, {cpu:.1f} s of CPU, {megabytes:,.0f} MB at the peak")


if __name__ == "__main__":
    main()
