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
from scheduler_core.scheduler.wording import plural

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
        met = {each.type for each in stated.conditions if each.status == "True"}
        self.outcome: str | None = min(met & {"Complete", "Failed"}, default=None)
        self.changes_before = cluster.changes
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
                doublings = min(self._failures_in_a_row, 10)
                backoff = min(FIRST_BACKOFF * 2**doublings, LONGEST_BACKOFF)
                self._failed += 1
                self._failures_in_a_row += 1
                self._resumes_at = self.cluster.clock.now + backoff
        super().pod_changed(pod)

    def _wanted(self) -> int:
        spec = self.object.spec
        if self.outcome or spec.suspend:
            return 0
        if spec.completions is None:
            return len(self.active) if self._succeeded else spec.parallelism
        return min(spec.parallelism, max(spec.completions - self._succeeded, 0))

    def _after(self, seconds: int, action: Callable[[], None]) -> None:
        clock = self.cluster.clock
        clock.cancel(self._limit)
        purpose = Purpose.ROUTINE if self.parent else Purpose.WAIT
        self._limit = clock.after(seconds, Phase.NODES, action, purpose=purpose)

    def sync(self) -> None:
        spec, now = self.object.spec, self.cluster.clock.now
        if spec.suspend:
            self._began = None  # its deadline starts afresh when it is resumed
        elif not self.outcome:
            self._judge(now)
        wanted = self._wanted()
        if not self.parent:
            self.desire(wanted)
        if (excess := len(self.active) - wanted) > 0:
            surplus = most_expendable(self.active, (), now)[:excess]
            self._counted.update(surplus)
            self.remove(surplus, f"{self.ref.short} needs it no more")
        leaving = sum(pod.is_terminating for pod in self.pods) if self._waits_for_exit else 0
        missing = wanted - len(self.active) - leaving
        if missing > 0 and now < self._resumes_at - 1e-6:
            self.sync_at(self._resumes_at, f"the back-off of {self.ref.short} ends")
            return
        for _ in range(missing):
            if not self.create(spec.template):
                break

    def _judge(self, now: float) -> None:
        spec, deadline = self.object.spec, self.object.spec.active_deadline_seconds
        if self._began is None:
            self._began = now
            if deadline:
                self._after(deadline, self.request_sync)
        needed = 1 if spec.completions is None else spec.completions
        if self._failed > spec.backoff_limit:
            lost = plural(self._failed, "pod")
            self._end("Failed", f"has lost {lost}, and its backoffLimit is {spec.backoff_limit}")
        elif (restarts := self._restarts()) >= max(spec.backoff_limit, 1):
            seen = plural(restarts, "restart")
            self._end("Failed", f"has had {seen}, and its backoffLimit is {spec.backoff_limit}")
        elif self._succeeded >= needed and not self.active:
            self._end("Complete", "is complete")
        elif deadline and now - self._began >= deadline - 1e-6:
            self._end("Failed", "was active for longer than its activeDeadlineSeconds")

    def _restarts(self) -> int:
        return sum(pod.restarts for pod in self.active) if self.cluster.restarts else 0

    def _end(self, outcome: str, words: str) -> None:
        self.outcome = outcome
        reason = Reason.JOB_COMPLETED if outcome == "Complete" else Reason.JOB_FAILED
        self.cluster.notice(reason, self.ref, f"{self.ref.short} {words}")
        self.cluster.clock.cancel(self._limit)
        if (seconds := self.object.spec.ttl_seconds_after_finished) is not None:
            self._after(seconds, self.delete)
        if self.parent:
            self.parent.request_sync()
