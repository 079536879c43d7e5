"""What the workers do to the text. An edit comes back as a patch, which the page can undo."""

from itertools import chain, count
from typing import Any, NamedTuple

from playground.editor.forms import FORMS
from playground.editor.forms.base import ObjectForm, Values
from playground.editor.forms.nodes import NodeGroupForm
from playground.editor.suggestions import suggestions
from playground.editor.target import Target
from playground.runs.worker import scenario_of
from scheduler_core.manifests.editing import Draft, Patch, patch_between
from scheduler_core.manifests.memory import collection_paused
from scheduler_core.manifests.problems import InputError, Problem
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.manifests.slimming import slim
from scheduler_core.manifests.tidy import decode, tidy

SLIMMED_FROM = 300_000
"""Smaller files are taken as they are, comments and all."""


class Opened(NamedTuple):
    values: Values
    suggestions: dict[str, list[str]]
    is_new: bool
    kind: str


def _unused(name: str, scenario: Scenario) -> str:
    taken = {each.object.name for each in scenario.entries}
    taken.update(group.name for group in scenario.settings.node_groups)
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(each for each in names if each not in taken)


def open_form(source: str, name: str, target: Target) -> Opened:
    scenario, form = scenario_of(source), FORMS[name](Draft(source), target)
    values = form.values()
    if isinstance(form, ObjectForm | NodeGroupForm) and form.is_new and values.get("name"):
        values["name"] = _unused(values["name"], scenario)
    return Opened(values, suggestions(scenario), form.is_new, str(form.object.get("kind", "")))


def _checked(source: str, draft: Draft) -> Patch:
    earlier = {each.message for each in scenario_of(source).warnings}
    try:
        warnings = scenario_of(draft.text).warnings
    except InputError as error:  # its lines are in a text that nobody will see
        raise InputError(Problem(None, each.message) for each in error.problems) from None
    for each in warnings:
        if "is given twice" in each.message and each.message not in earlier:
            raise InputError.at(None, f"{each.message.partition(' ')[0]} exists already")
    return patch_between(source, draft.text)


@collection_paused()
def save_form(source: str, name: str, target: Target, values: Values) -> Patch:
    draft = Draft(source)
    FORMS[name](draft, target).save(values)
    return _checked(source, draft)


def remove(source: str, name: str, target: Target) -> Patch:
    draft = Draft(source)
    FORMS[name](draft, target).remove()
    return _checked(source, draft)


@collection_paused()
def add_steps(source: str, at: float, actions: list[dict[str, Any]]) -> Patch:
    draft = Draft(source)
    for action in actions:
        draft.add_step(at, action)
    return _checked(source, draft)


def imported(files: list[tuple[str, bytes]]) -> str:
    texts = []
    for name, content in files:
        try:
            text = slim(content) if len(content) > SLIMMED_FROM else tidy(decode(content)[0])[0]
        except InputError as error:
            raise InputError(Problem(None, f"{name}, {each}") for each in error.problems) from None
        texts.append(text.rstrip("\n") + "\n")
    return "---\n".join(texts)
