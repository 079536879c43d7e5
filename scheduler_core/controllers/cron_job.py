"""Starts a Job on a schedule, and clears old ones away."""

from scheduler_core.cluster.clock import Phase
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.recurrence import Recurrence
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.base import Controller
from scheduler_core.controllers.job import JobController
from scheduler_core.objects.base import Origin
from scheduler_core.objects.meta import Metadata
from scheduler_core.objects.workloads import CronJob, Job


class CronJobController(Controller[CronJob]):
    template_path = ("spec", "jobTemplate", "spec", "template")

    def __init__(self, cluster: Cluster, workload: CronJob, origin: Origin | None) -> None:
        super().__init__(cluster, workload, origin)
        self.jobs: list[JobController] = []
        self._missed: float | None = None
        self._recurrence = self._schedule()

    def _schedule(self) -> Recurrence:
        spec = self.object.spec
        return Recurrence(
            self.cluster, spec.schedule, Phase.CONTROLLERS, self._fire, time_zone=spec.time_zone
        )

    def update(self, workload: CronJob, origin: Origin | None = None) -> None:
        super().update(workload, origin)
        self._recurrence.stop()
        self._recurrence = self._schedule()

    def children(self) -> list[JobController]:
        return self.jobs

    def delete(self) -> None:
        self._recurrence.stop()
        for job in self.jobs:
            job.delete()
        super().delete()

    def _fire(self) -> None:
        self._missed = self.cluster.clock.now
        self.sync()

    def sync(self) -> None:
        spec = self.object.spec
        self.jobs = [job for job in self.jobs if not job.is_deleted]
        limits = {
            "Complete": spec.successful_jobs_history_limit,
            "Failed": spec.failed_jobs_history_limit,
        }
        for outcome, kept in limits.items():
            ended = [job for job in self.jobs if job.outcome == outcome]
            for job in ended[: max(len(ended) - kept, 0)]:
                job.delete()
        running = [job for job in self.jobs if not job.outcome]
        # A start that was forbidden is made up for when the way is clear, if not too late.
        if (
            self._missed is None
            or spec.suspend
            or (running and spec.concurrency_policy == "Forbid")
        ):
            return
        due, self._missed = self._missed, None
        deadline = spec.starting_deadline_seconds
        if deadline is None or self.cluster.clock.now - due <= deadline:
            for job in running if spec.concurrency_policy == "Replace" else ():
                job.delete()
            self._start(due)

    def _start(self, due: float) -> None:
        name = f"{self.ref.name}-{int(self.cluster.epoch + due) // 60}"
        metadata = Metadata(name=name, namespace=self.ref.namespace)
        job = JobController(
            self.cluster,
            Job(metadata=metadata, spec=self.object.spec.job_template.spec),
            None,
            self,
        )
        job.origin = self.origin
        self.jobs.append(job)
        self.cluster.notice(Reason.JOB_CREATED, self.ref, f"{self.ref.short} starts the Job {name}")
