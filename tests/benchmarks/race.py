"""Place one workload with the real kube-scheduler and with this engine, and print the ratio.

The real one starts with all pods already stored and no client rate limit; its clock runs from the
first binding to the last. The engine's clock covers reading the text and the whole simulation.
"""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.benchmarks import workloads
from tests.benchmarks.scheduler import Case, median_of
from tests.conformance.recorder.control_plane import ControlPlane
from tests.processes import cpu_seconds


def time_real(node_count: int, app_count: int) -> tuple[float, float]:
    """Wall seconds, and CPU seconds of the scheduler's process alone."""
    templates = {
        app["metadata"]["name"]: app["spec"]["template"] for app in workloads.apps(app_count)
    }
    pods = [
        {"metadata": {"name": f"{name}-{n}", **template["metadata"]}, "spec": template["spec"]}
        for name, template in templates.items()
        for n in range(workloads.REPLICAS)
    ]
    with ControlPlane() as plane, ThreadPoolExecutor(4) as pool:
        list(pool.map(partial(plane.call, "POST", "/api/v1/nodes"), workloads.nodes(node_count)))
        list(pool.map(partial(plane.call, "POST", "/api/v1/namespaces/default/pods"), pods))
        config = plane.folder / "scheduler.json"
        connection = {"kubeconfig": str(plane.kubeconfig), "qps": 100_000, "burst": 100_000}
        settings = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": connection,
            "leaderElection": {"leaderElect": False},
        }
        config.write_text(json.dumps(settings))
        scheduler = plane.start("kube-scheduler", f"--config={config}", "--secure-port=0", "-v=2")

        def wait_for(bound: int) -> tuple[float, float]:
            deadline = time.monotonic() + 3600
            while plane.log("kube-scheduler").read_bytes().count(b"Successfully bound") < bound:
                if time.monotonic() > deadline or scheduler.poll() is not None:
                    raise RuntimeError(f"kube-scheduler did not bind {bound} pods")
                time.sleep(0.1)
            return time.monotonic(), cpu_seconds(scheduler.pid)

        first, last = wait_for(1), wait_for(len(pods))
    return last[0] - first[0], last[1] - first[1]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.race", description=__doc__)
    parser.add_argument("--nodes", type=int, default=500)
    parser.add_argument("--apps", type=int, default=500)
    options = parser.parse_args()
    pods = options.apps * workloads.REPLICAS
    case = Case(partial(workloads.plain, options.nodes, options.apps), pods)
    ours = median_of(case, time.perf_counter).seconds
    print(f"scheduler_core: {pods / ours:,.0f} pods/s ({ours:.2f} s)", flush=True)
    wall, cpu = time_real(options.nodes, options.apps)
    print(f"kube-scheduler: {pods / wall:,.0f} pods/s ({wall:.2f} s; its own CPU {cpu:.2f} s)")
    print(f"ratio: {wall / ours:.1f} (against its own CPU time: {cpu / ours:.1f})")


if __name__ == "__main__":
    main()
