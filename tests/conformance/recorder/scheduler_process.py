"""Runs kube-scheduler, and reads each of its decisions from its log."""

import ast
import json
import re
import time

from tests.conformance.recorder.api import address, create, delete, reference
from tests.conformance.recorder.cases.draft import manifest
from tests.conformance.recorder.control_plane import ControlPlane, Json

LOG_LINE = re.compile(r'[IWE]\d{4} [^\]]+\] "([^"]+)"(.*)')
LOG_FIELD = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|\S+)')
BOUND = "Successfully bound pod to node"
BINDING_VOLUMES = "BindPodVolumes"
UNSCHEDULABLE = "Unable to schedule pod; no fit; waiting"
BROKEN = "Error scheduling pod; retrying"


def own_pod(name: str, **spec: object) -> Json:
    pod = manifest("v1", "Pod", name, spec={"containers": [{"name": "c", "image": "c"}], **spec})
    pod["metadata"]["namespace"] = "kube-system"
    return pod


# Bound to no real node, so no plugin sees it. The scheduler handles events of bound pods in order:
# once it logs a change to this pod, it has finished with everything before.
FENCE = own_pod("fence", nodeName="nowhere")
# Fits nowhere. Once it has been refused, the scheduler's caches are filled and its loop runs.
WARM_UP = own_pod("warm-up", nodeSelector={"nowhere": "true"})


class Scheduler:
    """A kube-scheduler process, observed through its log."""

    def __init__(self, plane: ControlPlane, configuration: Json) -> None:
        self.plane = plane
        self.entries: list[tuple[str, dict[str, str]]] = []
        local = {
            "clientConnection": {"kubeconfig": str(plane.kubeconfig)},
            "leaderElection": {"leaderElect": False},
        }
        path = plane.folder / "scheduler.json"
        path.write_text(json.dumps(configuration | local))
        plane.log("kube-scheduler").write_text("")
        self._log, self._partial = plane.log("kube-scheduler").open(), ""
        flags = ("--secure-port=0", "-v=2", "--vmodule=schedule_one=10,eventhandlers=4,binder=4")
        self._process = plane.start("kube-scheduler", f"--config={path}", *flags)
        self.stopped = False
        self.attempt(WARM_UP)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._log.close()
        self.stopped = True

    def attempt(self, pod: Json) -> Json:
        """The first decision on a pod. If that disturbs the state, the scheduler is stopped."""
        name = reference(pod)
        self.entries.clear()
        create(self.plane, pod)
        verdict, fields = self._wait(name, BOUND, BINDING_VOLUMES, UNSCHEDULABLE, BROKEN)
        if verdict == BROKEN:
            raise RuntimeError(f"{name}: {fields['err']}")
        scores: dict[str, dict[str, int]] = {}
        for entry in self._logged(name, "Plugin scored node for pod"):
            scores.setdefault(entry["node"], {})[entry["plugin"]] = int(entry["score"])
        finals = self._logged(name, "Calculated node's final score for pod")
        totals = {entry["node"]: int(entry["score"]) for entry in finals}
        if verdict == BOUND and int(fields["feasibleNodes"]) != (len(totals) or 1):
            raise RuntimeError(f"{name}: the log lacks the score of a feasible node")
        refused = verdict == UNSCHEDULABLE
        decision = {
            "pod": name,
            "feasible": [] if refused else sorted(totals or [fields["node"]]),
            "scores": dict(sorted(scores.items())),
            "totals": dict(sorted(totals.items())),
            "message": fields["err"] if refused else None,
            "preemption": self._preemption(name),
        }
        if decision["preemption"] or verdict == BINDING_VOLUMES:
            self.close()
            delete(self.plane, pod)
        elif refused:
            self._wait(name, "Update event for unscheduled pod")
            delete(self.plane, pod)
            self._wait(name, "Delete event for unscheduled pod")
        else:
            delete(self.plane, pod)
            self._wait(name, "Delete event for scheduled pod")
            mark = {"metadata": {"annotations": {"at": str(time.monotonic_ns())}}}
            self.plane.call("PATCH", address(FENCE), mark)
            self._wait(reference(FENCE), "Update event for scheduled pod")
        return decision

    def _preemption(self, name: str) -> Json | None:
        targets = self._logged(name, "the target node for the preemption is determined")
        if not targets:
            return None
        self._wait(name, "Async Preemption finished completely")
        victims = self._logged(name, "Preemptor Pod preempted victim Pod")
        return {"node": targets[0]["node"], "victims": sorted(e["victim"] for e in victims)}

    def _logged(self, name: str, message: str) -> list[dict[str, str]]:
        return [
            fields
            for text, fields in self.entries
            if text == message and name == fields.get("preemptor", fields.get("pod"))
        ]

    def _wait(self, name: str, *messages: str) -> tuple[str, dict[str, str]]:
        """Read the log up to the first of `messages` about a pod, and no further."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and self._process.poll() is None:
            for message in messages:
                if found := self._logged(name, message):
                    return message, found[0]
            self._partial += self._log.readline()
            if not self._partial.endswith("\n"):
                time.sleep(0.004)
                continue
            if line := LOG_LINE.match(self._partial):
                fields = {
                    key: ast.literal_eval(value) if value.startswith('"') else value
                    for key, value in LOG_FIELD.findall(line[2])
                }
                self.entries.append((line[1], fields))
            self._partial = ""
        tail = self.plane.log("kube-scheduler").read_text()[-2000:]
        raise TimeoutError(f"none of {messages} for {name}; the log ends:\n{tail}")
