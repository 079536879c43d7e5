"""The questions that look at the objects as given, with no run."""

from scheduler_core.cluster.pods import PodState
from scheduler_core.descheduler.descheduler import run_pass
from scheduler_core.descheduler.report import PassReport
from scheduler_core.manifests.fields import closest
from scheduler_core.manifests.memory import collection_paused
from scheduler_core.manifests.problems import InputError
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.meta import DEFAULT_NAMESPACE, Ref
from scheduler_core.objects.workloads import Deployment, Job, ReplicaSet, StatefulSet
from scheduler_core.scheduler.explanation import Explanation, with_lines
from scheduler_core.simulation.control_plane import ControlPlane


def _as_given(scenario: Scenario) -> ControlPlane:
    with collection_paused():
        return ControlPlane(scenario, scenario.settings.seed, as_given=True)


def deschedule(scenario: Scenario) -> PassReport:
    """One descheduler pass over the objects as given."""
    return run_pass(_as_given(scenario).cluster, scenario.policy)


def explain(scenario: Scenario, pod: str) -> Explanation:
    """One scheduling attempt for the pending Pod `namespace/name`, among the objects as given.

    The name of a workload stands for one more of its pods.
    """
    plane = _as_given(scenario)
    namespace, _, name = pod.rpartition("/")
    ref = Ref("Pod", namespace or DEFAULT_NAMESPACE, name)
    found = plane.cluster.pods.get(ref) or _next_replica(plane, ref)
    if found is None:
        known = [*plane.cluster.pods, *plane.workloads.controllers]
        meant = closest(
            f"{ref.namespace}/{name}", [f"{each.namespace}/{each.name}" for each in known]
        )
        refusals = [
            event.message for event in plane.cluster.log.events if event.subject[1:] == ref[1:]
        ]
        advice = f"; did you mean {meant}?" if meant else ""
        raise InputError.at(None, refusals[-1] if refusals else f"there is no pod {pod}{advice}")
    if found.node or found.is_finished:
        line = scenario.lines_of([found.origin])[found.origin] if found.origin else None
        raise InputError.at(line, f"the pod {found.key} is not pending: it is {found.status}")
    return with_lines(plane.scheduler.explain(found), scenario)


def _next_replica(plane: ControlPlane, ref: Ref) -> PodState | None:
    for kind in (Deployment, StatefulSet, ReplicaSet, Job):
        if (controller := plane.workloads.controllers.get(ref._replace(kind=kind.__name__))) and (
            isinstance(controller.object, kind)
        ):
            return controller.one_more()
    return None
