"""Keeps one pod of each name, and never starts a second before the first is gone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from scheduler_core.cluster.pods import ClaimUse, PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.base import Controller
from scheduler_core.controllers.volumes import ClaimRefusedError, claim_volume, delete_claim
from scheduler_core.controllers.waits import Limit, Operation, Stuck, wait_for
from scheduler_core.objects.base import FrozenMap, Origin
from scheduler_core.objects.pods import PodTemplate
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.objects.storage import Volume
from scheduler_core.objects.workloads import StatefulSet


def ordinal_of(pod_name: str, set_name: str) -> int | None:
    prefix, _, digits = pod_name.rpartition("-")
    return int(digits) if prefix == set_name and digits.isdecimal() else None


class StatefulSetController(Controller[StatefulSet]):
    def __init__(self, cluster: Cluster, workload: StatefulSet, origin: Origin | None) -> None:
        super().__init__(cluster, workload, origin)
        self._settled = workload.spec.template
        """The template of the last finished rollout, which pods below the partition keep."""
        self._ordinals: dict[PodState, int] = {}
        self._waits_for: PodState | None = None

    @property
    def scale(self) -> int:
        return self.object.spec.replicas

    @property
    def selector(self) -> LabelSelector:
        return self.object.spec.selector

    def adopt(self, pod: PodState) -> None:
        super().adopt(pod)
        pod.revision = self._settled.digest
        if (ordinal := ordinal_of(pod.name, self.object.name)) is not None:
            self._ordinals[pod] = ordinal

    def one_more(self) -> PodState | None:
        taken = set(self._ordinals.values())
        free = (n for n in count(self.object.spec.ordinals.start) if n not in taken)
        return self._create(next(free), self.object.spec.template)

    def delete(self) -> None:
        super().delete()
        if self.object.spec.persistent_volume_claim_retention_policy.when_deleted == "Delete":
            for pod in self._ordinals:
                self._delete_claims(pod.name)

    def _claim_uses(self, pod_name: str) -> list[ClaimUse]:
        templates = self.object.spec.volume_claim_templates
        return [
            ClaimUse(self.ref.namespace, f"{each.metadata.name}-{pod_name}") for each in templates
        ]

    def _delete_claims(self, pod_name: str) -> None:
        for use in self._claim_uses(pod_name):
            delete_claim(self.cluster, use)

    def _claim_volumes(self, pod_name: str) -> list[Volume]:
        if not (templates := self.object.spec.volume_claim_templates):
            return []
        pairs = zip(templates, self._claim_uses(pod_name), strict=True)
        labels = self.object.spec.selector.match_labels
        return [
            claim_volume(self.cluster, each.metadata.name, use, each, labels) for each, use in pairs
        ]

    def _identity(self, name: str, ordinal: int) -> dict[str, str]:
        return {
            "statefulset.kubernetes.io/pod-name": name,
            "apps.kubernetes.io/pod-index": str(ordinal),
        }

    def _wanted(self) -> Sequence[int]:
        """The ordinals that it keeps a pod for."""
        spec = self.object.spec
        return range(spec.ordinals.start, spec.ordinals.start + spec.replicas)

    def _create(self, ordinal: int, template: PodTemplate) -> PodState | None:
        name = f"{self.object.name}-{ordinal}"
        identity = self._identity(name, ordinal)
        identity["controller-revision-hash"] = f"{self.object.name}-{template.digest[-10:]}"
        labels = FrozenMap(template.metadata.labels | identity)
        try:
            claimed = self._claim_volumes(name)
        except ClaimRefusedError as error:
            return self._refused(str(error), error.refusal)
        if claimed:
            volumes = {each.name: each for each in (*template.spec.volumes, *claimed)}
            spec = template.spec.but(volumes=tuple(volumes.values()))
            template = replace(template, spec=spec)
        if pod := self.create(template, name, labels=labels):
            self._ordinals[pod] = ordinal
        return pod

    def _is_up(self, pod: PodState | None) -> bool:
        return pod is not None and self.is_available(pod, self.object.spec.min_ready_seconds)

    def sync(self) -> None:
        spec = self.object.spec
        self.desire(spec.replicas)
        self._ordinals = {pod: ordinal for pod, ordinal in self._ordinals.items() if not pod.gone}
        pods = {ordinal: pod for pod, ordinal in self._ordinals.items()}
        wanted = self._wanted()
        self._waits_for = None
        if self._fill(pods, wanted) and self._trim(pods, wanted):
            self._update(pods, wanted)

    def _fill(self, pods: dict[int, PodState], wanted: Sequence[int]) -> bool:
        """Returns whether the next stage may go ahead."""
        spec = self.object.spec
        partition = spec.ordinals.start + spec.update_strategy.rolling_update.partition
        for ordinal in wanted:
            pod = pods.get(ordinal)
            if pod and pod.is_healthy and not spec.min_ready_seconds:
                continue  # the usual case: nothing to do, and nothing to wait for
            if pod is None:
                if pod := self._create(
                    ordinal, self._settled if ordinal < partition else spec.template
                ):
                    pods[ordinal] = pod
            elif pod.is_finished:
                self.remove([pod], "it has ended, and must make way for its replacement")
            elif pod.node is None:
                with suppress(ClaimRefusedError):
                    self._claim_volumes(pod.name)  # makes again any that was deleted
            if spec.pod_management_policy == "OrderedReady" and not self._is_up(pod):
                self._waits_for = pod
                return False
        return True

    def _trim(self, pods: dict[int, PodState], wanted: Sequence[int]) -> bool:
        spec = self.object.spec
        extra = [pods[ordinal] for ordinal in sorted(pods) if ordinal not in wanted]
        is_ordered = spec.pod_management_policy == "OrderedReady"
        if is_ordered and extra:
            first_down = next((pod for pod in extra if not self._is_up(pod)), None)
            self._waits_for = extra[-1]
            extra = extra[-1:] if self._is_up(extra[-1]) or extra[-1] is first_down else []
        for pod in extra:
            if not pod.is_terminating:
                self.remove([pod], f"{self.ref.short} is scaled to {spec.replicas}")
                if spec.persistent_volume_claim_retention_policy.when_scaled == "Delete":
                    self._delete_claims(pod.name)
        return self._waits_for is None

    def _update(self, pods: dict[int, PodState], wanted: Sequence[int]) -> None:
        spec = self.object.spec
        if spec.update_strategy.type == "OnDelete":
            self._settled = spec.template
            return
        partition = spec.update_strategy.rolling_update.partition
        for ordinal in reversed(wanted[partition:]):
            pod = pods.get(ordinal)
            if pod and pod.revision != spec.template.digest:
                self.remove([pod], "it is old, and the rollout replaces one pod at a time")
            if not self._is_up(pod):
                self._waits_for = pod
                return
        if not partition:
            self._settled = spec.template

    def stuck(self) -> Stuck | None:
        spec = self.object.spec
        pod = next((each for each in self.pods if each.is_terminating), self._waits_for)
        if pod is None:
            is_new = self._settled.digest != spec.template.digest
            wait = self.refusal_wait if is_new else None
            return Stuck(Operation.ROLLOUT, self.ref, wait) if wait else None
        strategy, limit = spec.update_strategy, None
        first = spec.ordinals.start + strategy.rolling_update.partition
        is_rolling = strategy.type == "RollingUpdate" and any(
            ordinal >= first and each.revision != spec.template.digest
            for each, ordinal in self._ordinals.items()
        )
        node = self.cluster.nodes.by_name.get(pod.node or "")
        can_go = pod.is_active and (pod.node is None or (node and node.reporting))
        if is_rolling and can_go and pod.revision != spec.template.digest:
            words = "OrderedReady waits for it though it is old; delete that pod"
            limit = Limit("podManagementPolicy", "OrderedReady", words)
        if is_rolling or pod.is_terminating or len(self.pods) != spec.replicas:
            operation = Operation.ROLLOUT if is_rolling else Operation.REPLACEMENT
            return Stuck(operation, self.ref, wait_for(pod, self.cluster), limit)
        return None
