"""Joins a dump's pods, ReplicaSets and Jobs to their owners, and infers the owners that it lacks."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from scheduler_core.cluster.label_index import Scope, SelectorIndex
from scheduler_core.controllers.base import Controller
from scheduler_core.controllers.cron_job import CronJobController
from scheduler_core.controllers.deployment import DeploymentController
from scheduler_core.controllers.job import JobController
from scheduler_core.controllers.manager import Workloads
from scheduler_core.controllers.replica_set import ReplicaSetController
from scheduler_core.controllers.stand_in import StandIn
from scheduler_core.controllers.stateful_set import ordinal_of
from scheduler_core.manifests.problems import Note
from scheduler_core.objects.base import FrozenMap, Origin
from scheduler_core.objects.labels import POD_TEMPLATE_HASH
from scheduler_core.objects.meta import Metadata, OwnerReference, Ref
from scheduler_core.objects.pods import Pod, PodTemplate
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.objects.workloads import (
    DaemonSet,
    Deployment,
    DeploymentSpec,
    ReplicaSet,
    ReplicatedSpec,
    StatefulSet,
)
from scheduler_core.scheduler.wording import listed

WrittenPods = list[tuple[Pod, Origin | None]]


def _without_hash(labels: FrozenMap[str]) -> FrozenMap[str]:
    return FrozenMap((key, value) for key, value in labels.items() if key != POD_TEMPLATE_HASH)


def _is_active(pod: Pod) -> bool:
    return (
        pod.status.phase not in ("Succeeded", "Failed") and pod.metadata.deletion_timestamp is None
    )


class Adoption:
    """Made once all the workloads have controllers, and before any has synced."""

    def __init__(self, workloads: Workloads, pods: WrittenPods, *, takes_orphans: bool) -> None:
        self._workloads, self._controllers = workloads, workloads.controllers
        self._inferred: list[str] = []
        self._from_pods: set[Ref] = set()
        self._owners: dict[Ref, Ref] = {}
        self._index: SelectorIndex[Controller[Any]] | None = None
        by_owner: dict[Ref, WrittenPods] = defaultdict(list)
        for pod, origin in pods:
            if owner := pod.metadata.controller or (self._claimant(pod) if takes_orphans else None):
                self._owners[pod.ref] = owner
                by_owner[owner].append((pod, origin))
        for ref, owned in by_owner.items():
            if ref not in self._controllers:
                self._infer(ref, owned)
        self._link_parents()

    def owner_of(self, pod: Pod) -> Controller[Any] | None:
        ref = self._owners.get(pod.ref)
        return self._controllers[ref] if ref else None

    def notes(self) -> list[Note]:
        if not self._inferred:
            return []
        return [
            Note(
                None,
                f"these owners are not here, so are inferred from their pods: {listed(self._inferred, 6)}",
            )
        ]

    def _claimant(self, pod: Pod) -> Ref | None:
        """A controller takes any ownerless pod that its selector matches."""
        if self._index is None:
            self._index = SelectorIndex()
            for each in self._controllers.values():
                if isinstance(each.object, Deployment | ReplicaSet | StatefulSet | DaemonSet):
                    self._index.add(Scope(each.object.spec.selector, (each.ref.namespace,)), each)
        labels = pod.metadata.labels
        near = self._index.candidates(pod.namespace, labels)
        for each in sorted(near, key=lambda each: each.ref.kind == "Deployment"):
            ref = each.ref
            if ref.namespace != pod.namespace or not each.object.spec.selector.matches(labels):
                continue
            if ref.kind == "Deployment":
                if POD_TEMPLATE_HASH in labels:
                    return Ref(
                        "ReplicaSet", ref.namespace, f"{ref.name}-{labels[POD_TEMPLATE_HASH]}"
                    )
            elif ref.kind != "StatefulSet" or ordinal_of(pod.name, ref.name) is not None:
                return ref
        return None

    def _infer(self, ref: Ref, pods: WrittenPods) -> None:
        if ref.kind != "ReplicaSet":
            self._controllers[ref] = StandIn(self._workloads.cluster, ref)
            if ref.kind != "Node":
                self._inferred.append(ref.short)
            return
        pod, origin = next((each for each in pods if _is_active(each[0])), pods[0])
        labels = pod.metadata.labels
        shared = FrozenMap(
            item
            for item in labels.items()
            if all(item in p.metadata.labels.items() for p, _ in pods)
        )
        parent = ref.name.removesuffix(f"-{labels.get(POD_TEMPLATE_HASH, '/')}")
        if (
            parent == ref.name
            and Ref("Deployment", ref.namespace, ref.name.rpartition("-")[0]) in self._controllers
        ):
            parent = ref.name.rpartition("-")[0]
        template = PodTemplate(
            metadata=Metadata(labels=shared, annotations=pod.metadata.annotations),
            spec=replace(pod.spec, node_name=""),
            digest=ref.name,
        )
        replica_set = ReplicaSet(
            metadata=Metadata(
                name=ref.name,
                namespace=ref.namespace,
                owner_references=()
                if parent == ref.name
                else (OwnerReference(kind="Deployment", name=parent),),
                creation_timestamp=min(each.metadata.creation_timestamp or 0 for each, _ in pods),
            ),
            spec=ReplicatedSpec(
                selector=LabelSelector(match_labels=shared),
                template=template,
                replicas=sum(_is_active(each) for each, _ in pods),
            ),
        )
        self._workloads.apply(replica_set, None).origin = origin and origin.below("spec")
        self._from_pods.add(ref)
        if parent == ref.name:
            self._inferred.append(ref.short)

    def _link_parents(self) -> None:
        families: dict[Ref, list[ReplicaSetController]] = defaultdict(list)
        for each in self._controllers.values():
            parent_ref = each.object.metadata.controller
            if (
                isinstance(each, ReplicaSetController)
                and parent_ref
                and parent_ref.kind == "Deployment"
            ):
                families[parent_ref].append(each)
            elif isinstance(each, JobController) and parent_ref:
                if isinstance(parent := self._controllers.get(parent_ref), CronJobController):
                    each.parent = parent
                    parent.jobs.append(each)
        for ref, sets in families.items():
            sets.sort(key=lambda each: each.object.metadata.creation_timestamp or 0)
            newest = next((each for each in reversed(sets) if each.replicas), sets[-1])
            is_written = ref in self._controllers
            deployment = (
                self._controllers[ref] if is_written else self._infer_deployment(ref, newest, sets)
            )
            assert isinstance(deployment, DeploymentController)
            for each in sets:
                deployment.take(each)
                deployment.by_digest[each.object.spec.template.digest] = each
            self._mark_current(deployment, newest, is_written=is_written)

    def _infer_deployment(
        self, ref: Ref, newest: ReplicaSetController, sets: list[ReplicaSetController]
    ) -> Controller[Any]:
        spec = newest.object.spec
        selector = replace(spec.selector, match_labels=_without_hash(spec.selector.match_labels))
        inferred = Deployment(
            metadata=Metadata(name=ref.name, namespace=ref.namespace),
            spec=DeploymentSpec(
                selector=selector, template=spec.template, replicas=sum(s.replicas for s in sets)
            ),
        )
        controller = self._workloads.apply(inferred, None)
        controller.origin = newest.origin
        self._inferred.append(ref.short)
        return controller

    def _mark_current(
        self, deployment: DeploymentController, newest: ReplicaSetController, *, is_written: bool
    ) -> None:
        """Only a template that differs in what is modelled starts a rollout at time 0."""
        template, known = deployment.object.spec.template, newest.object.spec.template
        if deployment.new:
            return
        if newest.ref in self._from_pods and is_written:
            # Its pods tell nothing of the template that they came from, so it is taken as today's.
            stamp = {k: v for k, v in known.metadata.labels.items() if k == POD_TEMPLATE_HASH}
            metadata = replace(
                template.metadata, labels=FrozenMap(template.metadata.labels | stamp)
            )
            selector = deployment.object.spec.selector
            spec = replace(
                newest.object.spec,
                template=replace(template, metadata=metadata),
                selector=replace(selector, match_labels=FrozenMap(selector.match_labels | stamp)),
            )
            newest.object, newest.origin = replace(newest.object, spec=spec), deployment.origin
        elif (
            known.spec != template.spec
            or _without_hash(known.metadata.labels) != template.metadata.labels
        ):
            return
        deployment.by_digest[template.digest] = newest
