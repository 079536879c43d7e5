"""A workload as it stands in a run: its pods, and where it is written."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from functools import cached_property

from scheduler_core.cluster.budgets import Budget
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.horizontal_autoscaler import HorizontalAutoscaler
from scheduler_core.fleet.run import FleetRun
from scheduler_core.objects.autoscalers import SCALABLE
from scheduler_core.objects.base import Origin
from scheduler_core.objects.fleet import App
from scheduler_core.objects.labels import POD_TEMPLATE_HASH
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.quantities import CPU
from scheduler_core.objects.steps import Entry
from scheduler_core.objects.workloads import Workload, template_of
from scheduler_core.simulation.control_plane import ControlPlane
from scheduler_core.simulation.run import Run

_NOT_SERVICES = ("Job", "CronJob", "Node")


def is_service(workload: Ref) -> bool:
    """It is meant to serve all the time. Static pods, which a Node owns, live and die with it."""
    return workload.kind not in _NOT_SERVICES


@dataclass(eq=False)
class Subject:
    ref: Ref
    plane: ControlPlane
    entry: Entry | None
    """None if it is only inferred from its pods. For an App's Deployment, the App."""
    pods: list[PodState] = field(default_factory=list)
    """Those that have not finished; never none."""
    autoscaler_origin: Origin | None = None

    @property
    def name(self) -> str:
        return self.ref.name

    @property
    def cluster(self) -> Cluster:
        return self.plane.cluster

    @property
    def origin(self) -> Origin | None:
        return self.entry.origin if self.entry else None

    @cached_property
    def template_origin(self) -> Origin | None:
        """Of the pod spec that its next pod will have, if that can be edited."""
        if not (self.entry and self.origin) or isinstance(self.entry.object, App):
            return None
        written = self.entry.object
        path = template_of(written)[1] if isinstance(written, Workload) else ()
        return self.origin.below(*path, "spec")

    def place(self, *path: str | int) -> Origin | None:
        """Of a field of its pod spec, to point at."""
        origin = self.template_origin or self.newest.origin
        return origin and origin.below(*path)

    @property
    def is_scalable(self) -> bool:
        return self.origin is not None and self.ref.kind in SCALABLE

    @property
    def autoscaler(self) -> HorizontalAutoscaler | None:
        return self.plane.autoscalers.scaling(self.ref)

    def peak_use(self, resource: str) -> int | None:
        """Of one pod so far. None unless a step has set it."""
        meter = self.plane.meter
        if self.ref not in meter.peaks or not meter.demands[self.ref].states(resource):
            return None
        return meter.peaks[self.ref].cpu if resource == CPU else meter.peaks[self.ref].memory

    @cached_property
    def newest(self) -> PodState:
        return max(reversed(self.pods), key=lambda pod: (pod.is_active, pod.created))

    @property
    def spec(self) -> PodSpec:
        return self.newest.shape.spec

    @property
    def own_labels(self) -> dict[str, str]:
        """Those that tell its pods from others'."""
        selector = self.newest.shape.owner_selector
        labels = (selector and selector.match_labels) or self.newest.shape.labels
        return {key: value for key, value in labels.items() if key != POD_TEMPLATE_HASH}

    @cached_property
    def pending(self) -> list[PodState]:
        return [pod for pod in self.pods if pod.node is None and pod.is_active]

    @cached_property
    def serving(self) -> list[PodState]:
        return [pod for pod in self.pods if pod.serving]

    @property
    def budgets(self) -> list[Budget]:
        return self.cluster.budgets.covering(self.newest.shape)

    @property
    def floor(self) -> int:
        """How many of its pods the budgets need, beside the other pods that they cover."""
        own = sum(pod.is_healthy for pod in self.pods)
        standings = map(self.cluster.budgets.standing, self.budgets)
        return max((each.needed - max(each.healthy - own, 0) for each in standings), default=0)

    def domains_of(self, key: str) -> int:
        """How many values of the label the nodes that it selects have."""
        selected = zip(self.cluster.nodes, self.cluster.masks.selected_by(self.spec), strict=True)
        return len({node.labels.get(key) for node, suits in selected if suits} - {None})

    def spread_over(self, key: str) -> Counter[str]:
        """Its serving pods, by their nodes' label."""
        nodes = (self.cluster.nodes.by_name[pod.node or ""] for pod in self.serving)
        return Counter(node.labels[key] for node in nodes if key in node.labels)


def subjects_of(
    run: Run, written: dict[Ref, Entry], only: Container[Ref] | None = None
) -> list[Subject]:
    subjects: list[Subject] = []
    apps = run.fleet.by_workload if isinstance(run, FleetRun) else {}
    for plane in run.planes:
        found: dict[Ref, Subject] = {}
        for pod in plane.cluster.pods.values():
            ref = pod.workload or pod.ref
            if (only is None or ref in only) and not pod.is_finished:
                app = apps.get(ref)
                if app and not (app.home and app.home.plane is plane):
                    continue  # of a copy that DNS does not lead to
                if ref not in found:
                    entry = Entry(app.object, app.origin) if app else written.get(ref)
                    found[ref] = Subject(ref, plane, entry)
                    if (scaler := found[ref].autoscaler) and scaler.object.ref in written:
                        found[ref].autoscaler_origin = written[scaler.object.ref].origin
                found[ref].pods.append(pod)
        subjects += found.values()
    return subjects
