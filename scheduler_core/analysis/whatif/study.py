"""A scenario, settled once with one seed, on which any number of trials can be played."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from scheduler_core.analysis import replay
from scheduler_core.analysis.whatif.cells import Cell, Gauge
from scheduler_core.analysis.whatif.forks import Forks
from scheduler_core.analysis.whatif.subjects import Subject, is_service, subjects_of
from scheduler_core.analysis.whatif.trials import DRAINS, Kind, Trial, trials_of
from scheduler_core.cluster.events import Event, Reason
from scheduler_core.cluster.pods import PodState
from scheduler_core.controllers.base import Stuck
from scheduler_core.manifests.assumptions import applied
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.labels import ZONE
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.steps import Action, Apply, Deschedule, Entry, Expect, SetUsage, Step
from scheduler_core.provisioner.termination import Termination
from scheduler_core.simulation.endings import LONGEST_TAIL, Why
from scheduler_core.simulation.run import Run

_PAUSE = 10
"""At least so many seconds pass between rest and a trial."""
_LONGEST_OPERATION_HOURS = 200
_NO_ACTION = Apply(entries=())


def _is_usual_load(step: Step) -> bool:
    """It describes the start, as no Kubernetes object can, and does not change it."""
    return not step.at and isinstance(step.action, SetUsage)


class Study:
    """With a `moment`, it starts from that time of the scenario's own run."""

    def __init__(self, scenario: Scenario, seed: int, moment: float | None = None) -> None:
        self.scenario, self.seed, self.moment = scenario, seed, moment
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
        rest = max(run.time, run.cluster.clock.now)  # a timer may fire and leave no event
        self.at = math.ceil((rest + _PAUSE) / 30) * 30.0 if moment is None else moment
        """When each trial's step is taken."""
        run.until, run.ending = self.at, None
        run.advance()
        run.until = None
        self.events = run.take_events()
        self.gauge = Gauge()
        self.gauge.follow(self.events)
        self.subjects = {each.ref: each for each in subjects_of(run, self.written)}

    @cached_property
    def standing(self) -> dict[Ref, Cell]:
        """The matrix's workloads, each as it is before any trial."""
        wanted = [ref for ref, count in self.gauge.desired.items() if count]
        cells = {ref: self.gauge.cell(ref) for ref in (*wanted, *self.subjects) if is_service(ref)}
        for ref in cells.keys() & self.subjects.keys():
            cells[ref].floor = self.subjects[ref].floor
        return cells

    @cached_property
    def trials(self) -> list[Trial]:
        return trials_of(self.run, self.standing)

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

    @cached_property
    def forks(self) -> Forks:
        return Forks(self.run)

    def fork(self, action: Action | None = None) -> Run:
        run = self.forks.new()
        run.ending = None
        if action:
            run.add_step(Step(self.at, action))
        return run

    def play(self, trial: Trial) -> "Scene":
        if trial.kind is Kind.STEPS:
            return self._own_run(trial)
        if trial.kind is Kind.START and self.moment is None:
            return Scene(self, trial, self.run, self.events, self.standing)
        run = self.fork(trial.action if trial.step else None)
        events = _played_out(run, trial)
        gauge = Gauge(self.gauge)
        cells = gauge.follow(events, self.at)
        if trial.kind is Kind.START:
            return Scene(self, trial, run, self.events + events, self.standing | cells)
        scene = Scene(self, trial, run, events, self._with_floors(cells))
        for ref, cell in cells.items():  # an autoscaler may have added pods
            cell.desired = max(cell.desired, gauge.desired.get(ref, 1))
        for ref in scene.stalls.keys() & self.standing.keys():
            cells.setdefault(ref, replace(self.standing[ref])).is_stuck = True
        return scene

    def _own_run(self, trial: Trial) -> "Scene":
        run = replay.start(
            replace(self.scenario, steps=self.past_steps + self.own_steps), self.seed
        )
        run.advance()
        events, gauge, first = run.take_events(), Gauge(), self.own_steps[0].at
        gauge.follow(each for each in events if each.time < first)
        cells = gauge.follow((each for each in events if each.time >= first), first)
        cells = {ref: gauge.cell(ref) for ref in self.standing} | cells
        for ref, cell in cells.items():
            cell.desired = gauge.desired.get(ref, 1)
        return Scene(self, trial, run, events, self._with_floors(cells))

    def _with_floors(self, cells: dict[Ref, Cell]) -> dict[Ref, Cell]:
        for ref, cell in cells.items():
            cell.floor = self.standing[ref].floor if ref in self.standing else 0
        return cells


def _is_getting_on(run: Run, trial: Trial, latest: list[Event]) -> bool:
    """Others may evict or scale without end, and must not pass for the operation's progress."""
    if trial.kind is Kind.RESTART:
        reasons = {each.reason for each in latest}
        return Reason.SCALED_AWAY in reasons and Reason.ROLLOUT_COMPLETE not in reasons
    drains = (each for plane in run.planes for each in plane.drains)
    return trial.kind in DRAINS and any(
        each.progressed > run.time - LONGEST_TAIL
        for each in drains
        if not isinstance(each, Termination)
    )


def _played_out(run: Run, trial: Trial) -> list[Event]:
    """A run is cut off an hour after its last step, but a slow operation is given its time."""
    events: list[Event] = []
    for _ in range(_LONGEST_OPERATION_HOURS):
        run.advance()
        events += (latest := run.take_events())
        is_cut_off = run.ending and run.ending.why is Why.LIMIT
        if not (is_cut_off and _is_getting_on(run, trial, latest)):
            break
        run.add_step(Step(run.time, _NO_ACTION))
    return events


@dataclass(eq=False)
class Scene:
    """The end of a trial. Its run is to be read, and never changed."""

    study: Study
    trial: Trial
    run: Run
    events: list[Event]
    cells: dict[Ref, Cell]
    """Of the workloads that it touched."""

    @property
    def is_failure(self) -> bool:
        """It is a row of the matrix."""
        return self.trial.kind not in (Kind.START, Kind.STEPS)

    @cached_property
    def written(self) -> dict[Ref, Entry]:
        later = applied(self.study.own_steps) if self.trial.kind is Kind.STEPS else []
        return (
            self.study.written | {e.object.ref: e for e in later} if later else self.study.written
        )

    @cached_property
    def subjects(self) -> list[Subject]:
        touched = {*self.cells, *self.stalls} if self.is_failure else None
        return subjects_of(self.run, self.written, touched)

    def cell(self, workload: Ref) -> Cell:
        known = self.cells.get(workload) or self.study.standing.get(workload)
        return known or Cell(0, 0, 0, 0)

    @cached_property
    def stalls(self) -> dict[Ref, tuple[Stuck, PodState | None]]:
        """By workload, a rollout or drain that cannot finish, and the pod that holds the drain."""
        kind, found = self.trial.kind, dict[Ref, tuple[Stuck, PodState | None]]()
        if self.is_failure and kind not in (*DRAINS, Kind.RESTART):
            return found
        for stuck in self.run.stuck():
            if stuck.subject.kind == "Node" and kind is not Kind.RESTART:
                for pod in self._left_on(stuck.subject.name):
                    found.setdefault(pod.workload or pod.ref, (stuck, pod))
            elif stuck.message.startswith("The rollout") and (
                not self.is_failure or str(stuck.subject) == self.trial.target
            ):
                found[stuck.subject] = stuck, None
        return found

    def _left_on(self, node: str) -> Iterator[PodState]:
        for plane in self.run.planes:
            for pod in plane.cluster.pods_on.get(node, ()):
                if not (pod.workload and pod.workload.kind in ("DaemonSet", "Node")):
                    yield pod

    def state_of(self, workload: Ref) -> str:
        """In a few words, to put before and after a fix."""
        cell = self.cell(workload)
        words = f"{cell.final} of {cell.desired} serving"
        subject = next((each for each in self.subjects if each.ref == workload), None)
        if subject and (counts := subject.spread_over(ZONE)):
            zones = sorted({node.zone for node in subject.cluster.nodes if node.zone})
            if 1 < len(zones) <= 6:
                words += f" ({'/'.join(str(counts[zone]) for zone in zones)} by zone)"
        if cell.lowest < min(cell.start, cell.final):
            words += f", after a dip to {cell.lowest}"
        return f"stuck, with {words}" if workload in self.stalls else words
