"""Runs a Job's pods until enough have succeeded, or too many have been lost."""

from collections.abc import Callable
from typing import Any

from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.base import Controller
from scheduler_core.controllers.replica_set import most_expendable
from scheduler_core.objects.base import Origin
from scheduler_core.objects.workloads import Job

FIRST_BACKOFF, LONGEST_BACKOFF = 10, 600


class JobController(Controller[Job]):
    def __init__(
        self,
        cluster: Cluster,
        workload: Job,
        origin: Origin | None,
        parent: Controller[Any] | None = None,
    ) -> None:
        super().__init__(cluster, workload, origin, parent)
        stated = workload.status
        endings = (
            c.type
            for c in stated.conditions
            if c.status == "True" and c.type in ("Complete", "Failed")
        )
        self.outcome: str | None = next(endings, None)
        self._succeeded, self._failed = stated.succeeded, stated.failed
        self._pasted_successes = 0
        self._failures_in_a_row = 0
        self._resumes_at = 0.0
        self._counted: set[PodState] = set()
        self._began: float | None = None
        self._limit: Timer | None = None

    def adopt(self, pod: PodState) -> None:
        super().adopt(pod)
        if not pod.is_active:
            self._counted.add(pod)
            self._pasted_successes += pod.phase == "Succeeded"
            self._succeeded = max(self._succeeded, self._pasted_successes)

    def one_more(self) -> PodState | None:
        return self.create(self.object.spec.template)

    def delete(self) -> None:
        self.cluster.clock.cancel(self._limit)
        super().delete()

    @property
    def _waits_for_exit(self) -> bool:
        spec = self.object.spec
        policy = spec.pod_replacement_policy or ("Failed" if spec.pod_failure_policy else None)
        return policy == "Failed"

    def pod_changed(self, pod: PodState) -> None:
        """A pod that is deleted before it succeeds counts as failed, whoever deleted it."""
        has_ended = pod.gone or pod.is_finished or (pod.is_terminating and not self._waits_for_exit)
        if has_ended and pod not in self._counted:
            self._counted.add(pod)
            if pod.phase == "Succeeded":
                self._succeeded, self._failures_in_a_row = self._succeeded + 1, 0
            else:
                backoff = min(
                    FIRST_BACKOFF * 2 ** min(self._failures_in_a_row, 10), LONGEST_BACKOFF
                )
                self._failed, self._failures_in_a_row = (
                    self._failed + 1,
                    self._failures_in_a_row + 1,
                )
                self._resumes_at = self.cluster.clock.now + backoff
        super().pod_changed(pod)

    def _wanted(self, active: int) -> int:
        spec = self.object.spec
        if self.outcome or spec.suspend:
            return 0
        if spec.completions is None:
            return active if self._succeeded else spec.parallelism
        return min(spec.parallelism, max(spec.completions - self._succeeded, 0))

    def _after(self, seconds: int, action: Callable[[], None]) -> None:
        clock = self.cluster.clock
        clock.cancel(self._limit)
        purpose = Purpose.ROUTINE if self.parent else Purpose.WAIT
        self._limit = clock.after(seconds, Phase.NODES, action, purpose=purpose)

    def sync(self) -> None:
        spec, now = self.object.spec, self.cluster.clock.now
        active = [pod for pod in self.pods if pod.is_active]
        if not self.outcome and not spec.suspend:
            self._judge(len(active), now)
        wanted = self._wanted(len(active))
        if not self.parent:
            self.desire(wanted)
        if surplus := most_expendable(active, (), now)[: max(len(active) - wanted, 0)]:
            self._counted.update(surplus)
            self.remove(surplus, f"{self.ref.short} needs it no more")
        leaving = sum(pod.is_terminating for pod in self.pods) if self._waits_for_exit else 0
        missing = wanted - len(active) - leaving
        if missing > 0 and now < self._resumes_at - 1e-6:
            self.sync_at(self._resumes_at)
            return
        for _ in range(missing):
            if not self.create(spec.template):
                break

    def _judge(self, active: int, now: float) -> None:
        spec = self.object.spec
        if self._began is None:
            self._began = now
            if spec.active_deadline_seconds:
                self._after(spec.active_deadline_seconds, self.request_sync)
        if self._failed > spec.backoff_limit:
            self._end(
                "Failed",
                f"has lost {self._failed} pods, and its backoffLimit is {spec.backoff_limit}",
            )
        elif (
            self._succeeded >= (1 if spec.completions is None else spec.completions) and not active
        ):
            self._end("Complete", "is complete")
        elif (
            spec.active_deadline_seconds
            and now - self._began >= spec.active_deadline_seconds - 1e-6
        ):
            self._end("Failed", "was active for longer than its activeDeadlineSeconds")

    def _end(self, outcome: str, words: str) -> None:
        self.outcome = outcome
        reason = Reason.JOB_COMPLETED if outcome == "Complete" else Reason.JOB_FAILED
        self.cluster.notice(reason, self.ref, f"{self.ref.short} {words}")
        self.cluster.clock.cancel(self._limit)
        if (seconds := self.object.spec.ttl_seconds_after_finished) is not None:
            self._after(seconds, self.delete)
        if self.parent:
            self.parent.request_sync()
