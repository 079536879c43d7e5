"""A scenario, settled once with one seed, on which any number of trials can be played."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from scheduler_core.cluster.copying import Memo
from scheduler_core.cluster.events import Event, PodEvent, Reason
from scheduler_core.cluster.pods import PodState
from scheduler_core.controllers.daemon_set import DaemonSetController
from scheduler_core.controllers.waits import Operation, Stuck
from scheduler_core.manifests.assumptions import applied
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.narration import replay
from scheduler_core.objects.kinds import is_per_node
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.nodes import Node
from scheduler_core.objects.steps import (
    Action,
    Apply,
    Deschedule,
    Entry,
    Expect,
    Restart,
    SetUsage,
    Step,
)
from scheduler_core.objects.workloads import Workload
from scheduler_core.provisioner.termination import Termination
from scheduler_core.simulation.endings import LONGEST_TAIL, EndReason
from scheduler_core.simulation.run import Run
from scheduler_core.whatif.cells import Cell, ServingCounter
from scheduler_core.whatif.forks import Forks
from scheduler_core.whatif.objectives import Goal, goal_of
from scheduler_core.whatif.selection import EVERYTHING, Selection
from scheduler_core.whatif.trials import DRAINS, MID_RUN, Trial, TrialKind, trials_of
from scheduler_core.whatif.workload_views import WorkloadView, is_service, views_of

_PAUSE = 10
"""At least so many seconds pass between rest and a trial."""
_LONGEST_OPERATION_HOURS = 200
_LONGEST_TOLERATION = 25 * 3600
"""A trial waits for a pod that tolerates a dead node for up to a day."""
_NO_ACTION = Apply(entries=())


def _is_usual_load(step: Step) -> bool:
    """It describes the start, as no Kubernetes object can, and does not change it."""
    return not step.at and isinstance(step.action, SetUsage)


class Baseline:
    """With a `moment`, it starts from that time of the scenario's own run."""

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        moment: float | None = None,
        selection: Selection = EVERYTHING,
    ) -> None:
        self.scenario, self.seed, self.moment, self.selection = scenario, seed, moment, selection
        steps = self.past_steps = tuple(
            each
            for each in scenario.steps
            if (_is_usual_load(each) if moment is None else each.at <= moment)
        )
        self.written: dict[Ref, Entry] = {
            each.object.ref: each for each in (*scenario.entries, *applied(steps))
        }
        endless = replace(scenario.settings, until=None)
        run = self.run = replay.start(
            replace(scenario, steps=steps, settings=endless), seed, moment
        )
        run.advance()
        rest = max(run.time, run.clock.now)  # a timer may fire and leave no event
        self.at = math.ceil((rest + _PAUSE) / 30) * 30.0 if moment is None else moment
        """When each trial's step is taken."""
        run.until, run.ending = self.at, None
        run.advance()
        run.until = None
        self.events = run.take_events()
        self.counter = ServingCounter()
        self.has_served = {
            ref for ref, cell in self.counter.follow(self.events).items() if cell.history
        }
        if moment is not None:
            self._finish_starting()
        self.more_nodes = Memo()
        """The remedies that add nodes. Hundreds of findings may suggest the same."""
        self.views = {each.ref: each for each in views_of(run, self.written)}

    def _finish_starting(self) -> None:
        """No failure can harm a pod that has yet to start, so the trials wait for it."""
        counter, is_early = self.counter, all(map(_is_usual_load, self.past_steps))
        starting = [
            ref
            for ref, count in counter.desired.items()
            if is_service(ref) and counter.serving[ref] < count
            if is_early or ref not in self.has_served
        ]
        if not starting:
            return
        probe = Forks(self.run).new()
        probe.ending = None
        probe.advance()
        cells = ServingCounter(counter).follow(probe.take_events())
        rising = (cells[ref] for ref in starting if ref in cells and cells[ref].history)
        peaks = [max(each.history, key=lambda change: change[1])[0] for each in rising]
        if peaks:
            run, self.at = self.run, math.ceil(max(peaks)) + 1.0
            run.until, run.ending = self.at, None
            run.advance()
            run.until = None
            counter.follow(events := run.take_events())
            self.events += events

    def varied(self, scenario: Scenario, seed: int) -> "Baseline":
        """The same question, about another text or with another seed."""
        return Baseline(scenario, seed, self.moment, self.selection)

    @cached_property
    def written_nodes(self) -> dict[str, Node]:
        return {each.name: each for each, _ in self.written.values() if isinstance(each, Node)}

    @cached_property
    def goals(self) -> dict[Ref, Goal]:
        """Of every workload: also of Jobs, and of those that only a step creates."""
        later = {each.object.ref: each for each in applied(self.scenario.steps)}
        written = later | self.written
        idle = (ref for ref, each in written.items() if isinstance(each.object, Workload))
        owned = {ref for ref in written if written[ref].object.metadata.controller}
        refs = (*self.counter.desired, *self.views, *(ref for ref in idle if ref not in owned))
        goals = {}
        for ref in dict.fromkeys(each for each in refs if each.kind != "Node"):
            view, desired = self.views.get(ref), self.counter.desired.get(ref, 1)
            entry = view.entry if view else written.get(ref)
            goals[ref] = goal_of(self.scenario, ref, entry, view, desired)
        return goals

    @cached_property
    def standing(self) -> dict[Ref, Cell]:
        """The matrix's workloads, each as it is before any trial."""
        wanted = [ref for ref, count in self.counter.desired.items() if count]
        cells = {ref: self.counter.cell(ref) for ref in (*wanted, *self.views) if is_service(ref)}
        for ref, cell in cells.items():
            cell.goal = self.goals[ref]
            cell.floor = self.views[ref].floor if ref in self.views else 0
        _follow_nodes(self.run, cells, self.counter)
        return cells

    @cached_property
    def trials(self) -> list[Trial]:
        trials = trials_of(self.run, filter(self.selection.has, self.standing))
        return [each for each in trials if self.selection.asks(each.topic)]

    @property
    def mid_run_trials(self) -> list[Trial]:
        topics = {each.topic for each in self.trials}
        return [each for each in map(Trial, MID_RUN) if each.topic in topics]

    @cached_property
    def own_steps(self) -> tuple[Step, ...]:
        """A policy that nothing runs gets one pass, to show what it would do."""
        scenario = self.scenario
        if self.moment is not None:
            return ()
        steps = tuple(
            each
            for each in scenario.steps
            if not (isinstance(each.action, Expect) or _is_usual_load(each))
        )
        is_on_demand = scenario.policy_origin and scenario.settings.descheduler.mode == "Job"
        if is_on_demand and not steps:
            return (Step(self.at, Deschedule()),)
        return steps

    @property
    def has_own_run(self) -> bool:
        """The scenario goes on after it has settled: it has steps, or it says how long it runs."""
        until = self.scenario.settings.until
        return bool(self.own_steps) or (self.moment is None and (until or 0) > self.at)

    @cached_property
    def forks(self) -> Forks:
        return Forks(self.run)

    def fork(self) -> Run:
        run = self.forks.new()
        run.ending = None
        return run

    @cached_property
    def pods_of(self) -> dict[Ref, list[Ref]]:
        found: dict[Ref, list[Ref]] = {}
        for cluster in self.run.clusters:
            for pod in cluster.pods.values():
                found.setdefault(pod.workload or pod.ref, []).append(pod.ref)
        return found

    @contextmanager
    def trying(self, trial: Trial) -> Iterator["TrialResult"]:
        """As `play`, but quicker. The result holds only inside the block."""
        if trial.is_small or (trial.step and self.forks.has_spare):
            with self.forks.borrowed() as run:
                yield self._played_on(run, trial)
        else:
            yield self.play(trial)

    def play(self, trial: Trial) -> "TrialResult":
        if trial.kind is TrialKind.STEPS:
            return self._own_run(trial)
        if trial.kind in MID_RUN:  # its diagnosis plays each Job on a copy of its own
            return TrialResult(self, trial, self.run, [], {})
        if trial.kind is TrialKind.START and self.moment is None:
            return TrialResult(self, trial, self.run, self.events, self.standing)
        return self._played_on(self.forks.new(), trial)

    def _played_on(self, run: Run, trial: Trial) -> "TrialResult":
        run.ending = None
        if trial.step:
            run.add_step(Step(self.at, trial.action))
        events = _played_out(run, trial, self.at)
        counter = ServingCounter(self.counter)
        cells = counter.follow(events, self.at)
        if trial.kind is TrialKind.START:
            cells = self.standing | self._with_goals(cells)
            return TrialResult(self, trial, run, self.events + events, cells, self.at)
        result = TrialResult(self, trial, run, events, self._with_goals(cells), self.at)
        for ref, cell in cells.items():  # an autoscaler may have added pods
            cell.desired = max(cell.desired, counter.desired.get(ref, 1))
        if trial.kind is not TrialKind.RESTART:
            _follow_nodes(run, cells, counter)
        for ref in result.stalls:
            if ref in self.standing:
                cells.setdefault(ref, replace(self.standing[ref])).is_stuck = True
        return result

    def _own_run(self, trial: Trial) -> "TrialResult":
        run = replay.start(
            replace(self.scenario, steps=self.past_steps + self.own_steps), self.seed
        )
        run.advance()
        events, counter, first = run.take_events(), ServingCounter(), self.at
        first = self.own_steps[0].at if self.own_steps else first
        counter.follow(each for each in events if each.time < first)
        cells = counter.follow((each for each in events if each.time >= first), first)
        cells = {ref: counter.cell(ref) for ref in self.standing} | cells
        for ref, cell in cells.items():
            cell.desired = counter.desired.get(ref, 1)
        for cell in self._with_goals(cells).values():  # a step may scale it down on purpose
            cell.goal = cell.goal._replace(needs=min(cell.goal.needs, cell.desired))
        return TrialResult(self, trial, run, events, cells, first)

    def _with_goals(self, cells: dict[Ref, Cell]) -> dict[Ref, Cell]:
        for ref, cell in cells.items():
            cell.goal = self.goals.get(ref, cell.goal)
            cell.floor = self.standing[ref].floor if ref in self.standing else 0
        return cells


def _follow_nodes(run: Run, cells: dict[Ref, Cell], counter: ServingCounter) -> None:
    """A DaemonSet is whole when each working node that suits it has its pod."""
    for ref in filter(is_per_node, cells):
        working = down = 0
        for plane in run.control_planes:
            controller, nodes = plane.workloads.get(ref), plane.cluster.nodes.by_name
            targets = controller.targets() if isinstance(controller, DaemonSetController) else ()
            working += sum(name in nodes and nodes[name].reporting for name in targets)
            down += sum(not node.reporting for node in nodes.values())
        cells[ref].desired = max(working, counter.desired.get(ref, 0) - down)
        cells[ref].follows_nodes = True


def _is_progressing(run: Run, trial: Trial, latest: list[Event], since: float) -> bool:
    """Only the trial's own operation counts: other controllers may evict or scale for ever."""
    if trial.kind is TrialKind.RESTART:
        reasons = {each.reason for each in latest}
        return Reason.SCALED_AWAY in reasons and Reason.ROLLOUT_COMPLETE not in reasons
    if trial.kind in (TrialKind.ZONE_FAILS, TrialKind.NODE_FAILS):
        return any(
            pod.created < since and timer.time < since + _LONGEST_TOLERATION
            for plane in run.control_planes
            for pod, timer in plane.taint_eviction.countdowns.items()
            if not pod.is_terminating
        )
    drains = (each for plane in run.control_planes for each in plane.drains)
    return trial.kind in DRAINS and any(
        each.progressed > run.time - LONGEST_TAIL
        for each in drains
        if not isinstance(each, Termination)
    )


def _played_out(run: Run, trial: Trial, since: float) -> list[Event]:
    """A run is cut off an hour after its last step, but a slow operation is given its time."""
    events: list[Event] = []
    for _ in range(_LONGEST_OPERATION_HOURS):
        run.advance()
        events += (latest := run.take_events())
        is_cut_off = run.ending and run.ending.reason is EndReason.LIMIT
        if not (is_cut_off and _is_progressing(run, trial, latest, since)):
            break
        run.add_step(Step(run.time, _NO_ACTION))
    return events


@dataclass(eq=False)
class TrialResult:
    """The end of a trial. Its run is to be read, and never changed."""

    baseline: Baseline
    trial: Trial
    run: Run
    events: list[Event]
    cells: dict[Ref, Cell]
    """Of the workloads that it touched."""
    since: float = 0
    """The time of its first step, from which the cells count."""

    @property
    def is_failure(self) -> bool:
        """It is a row of the matrix."""
        return self.trial.kind not in (TrialKind.START, TrialKind.STEPS, *MID_RUN)

    @cached_property
    def written(self) -> dict[Ref, Entry]:
        later = applied(self.baseline.own_steps) if self.trial.kind is TrialKind.STEPS else []
        written = self.baseline.written
        return written | {each.object.ref: each for each in later} if later else written

    @cached_property
    def views(self) -> list[WorkloadView]:
        if not self.is_failure:
            return views_of(self.run, self.written)
        touched = {*self.cells, *self.stalls}
        pods = {pod for ref in touched for pod in self.baseline.pods_of.get(ref, ())}
        pods.update(each.subject for events in self.pod_events.values() for each in events)
        return [each for each in views_of(self.run, self.written, pods) if each.ref in touched]

    @cached_property
    def view_of(self) -> dict[Ref, WorkloadView]:
        return {each.ref: each for each in self.views}

    @cached_property
    def pod_events(self) -> dict[Ref, list[PodEvent]]:
        """By workload."""
        found: dict[Ref, list[PodEvent]] = {}
        for each in self.events:
            if isinstance(each, PodEvent):
                found.setdefault(each.workload or each.subject, []).append(each)
        return found

    @cached_property
    def events_by_reason(self) -> dict[Reason, list[Event]]:
        found = defaultdict[Reason, list[Event]](list)
        for each in self.events:
            found[each.reason].append(each)
        return found

    def cell(self, workload: Ref) -> Cell:
        known = self.cells.get(workload) or self.baseline.standing.get(workload)
        return known or self.baseline.counter.cell(workload)

    @cached_property
    def stalls(self) -> dict[Ref, tuple[Stuck, PodState | None]]:
        """By workload, a rollout or drain that cannot finish, and the pod that holds the drain."""
        kind, found = self.trial.kind, dict[Ref, tuple[Stuck, PodState | None]]()
        if self.is_failure and kind not in (*DRAINS, TrialKind.RESTART):
            return found
        rolled = [action.workload] if isinstance(action := self._action, Restart) else []
        for stuck in self.run.stuck(rolled if self.is_failure else None):
            if stuck.operation is Operation.DRAIN and kind is not TrialKind.RESTART:
                for pod in self._holding(stuck):
                    found.setdefault(pod.workload or pod.ref, (stuck, pod))
            elif stuck.operation is Operation.ROLLOUT and self._is_rolled(stuck.subject):
                found[stuck.subject] = stuck, None
        return found

    @property
    def _action(self) -> Action | None:
        return self.trial.action if self.trial.step else None

    def _is_rolled(self, workload: Ref) -> bool:
        """A workload that cannot start has its own finding, and no rollout to speak of."""
        is_target = str(workload) == self.trial.target
        return not self.is_failure or (is_target and self.baseline.counter.serving[workload] > 0)

    def _holding(self, drain: Stuck) -> list[PodState]:
        """After a platform has given up, the pod that held it may go, and others may come."""
        left = list(self._left_on(drain.subject.name))
        if not (drain.limit and drain.wait.pod):
            return left
        budgets = [each.budgets for each in self.run.clusters if drain.subject.name in each.pods_on]
        return [drain.wait.pod, *(pod for pod in left if budgets[0].objection(pod))]

    def _left_on(self, node: str) -> Iterator[PodState]:
        for plane in self.run.control_planes:
            for pod in plane.cluster.pods_on.get(node, ()):
                if not is_per_node(pod.workload):
                    yield pod
