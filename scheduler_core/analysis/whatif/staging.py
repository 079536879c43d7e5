"""Writes a trial into the text, so that it can be watched like any run."""

from collections.abc import Sequence

from scheduler_core.analysis.whatif.study import Study
from scheduler_core.analysis.whatif.trials import Kind, Trial
from scheduler_core.manifests.editing import Draft, drop, get, put
from scheduler_core.manifests.loader import load


def staged(
    sources: Sequence[str], trial: Trial, seed: int, moment: float | None
) -> tuple[list[str], float]:
    """The texts, and the time of the step in all of them."""
    studies = [Study(load(each), seed, moment) for each in sources]
    at = max(each.at for each in studies)
    if trial.kind is Kind.STEPS:
        at = min((step.at for each in studies for step in each.own_steps), default=0)
    return [_text(each, trial, at) for each in studies], at


def _text(study: Study, trial: Trial, at: float) -> str:
    scenario, draft = study.scenario, Draft(study.scenario.text)
    keeps_steps = trial.kind is Kind.STEPS
    if study.seed != scenario.settings.seed or (scenario.settings_origin and not keeps_steps):
        with draft.editing(draft.settings()) as settings:
            if study.seed != scenario.settings.seed:
                put(settings, ("spec", "seed"), study.seed)
            steps = [] if keeps_steps else get(settings, ("spec", "steps")) or []
            past = {each.origin.path[-1] for each in study.past_steps if each.origin}
            for index in reversed(range(len(steps))):
                if index not in past:
                    drop(settings, ("spec", "steps", index), keep=1)
            if not keeps_steps:
                drop(settings, ("spec", "until"), keep=1)
    if trial.step:
        draft.add_step(at, trial.step)
    elif keeps_steps and study.own_steps and not study.own_steps[0].origin:
        draft.add_step(study.at, {"deschedule": {}})
    return draft.text
