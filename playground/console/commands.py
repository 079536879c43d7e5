"""Answers a command. One that would change the cluster comes back as steps to add."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import NamedTuple

from playground.console import flctl
from playground.console.fleet_describing import describe_any
from playground.console.listing import get, top
from playground.console.moment import Moment
from playground.console.requests import Action, Request, parse
from playground.console.resources import resource_named
from playground.editor.forms.steps import label_changes
from scheduler_core.manifests.slimming import objects_in
from scheduler_core.manifests.tidy import tidy

HELP = """\
get pods|nodes|deploy|sts|ds|pdb|events [NAME] [-o wide|name|json|yaml|custom-columns=...]
    [-l SELECTOR] [-L KEY] [-n NAMESPACE] [-A] [--show-labels] [--sort-by=.path]
get hpa|vpa|nodepools|nodeclaims      top pods|nodes [--sort-by=cpu|memory]
describe pod|node [NAME]

These add a step at the current moment:
scale deploy/NAME --replicas=N        rollout restart deploy/NAME
cordon|uncordon|drain NODE            delete pod|node|deploy NAME
taint nodes NODE key=value:Effect     label nodes NODE key=value
create deployment NAME --image=IMAGE [--replicas=N]
apply -f -     with the manifest on the lines below (Shift+Enter, or paste)

In a fleet, these cover every Ship, or the one in --context=SHIP. See also: flctl help"""


class Reply(NamedTuple):
    output: str
    actions: Sequence[Action] = ()
    failed: bool = False


def _on_nodes(request: Request) -> list[Action]:
    return [{request.verb: target} for target in request.nodes(request.words)]


def _taint(request: Request) -> list[Action]:
    targets, changes = request.nodes_and_changes()
    actions = []
    for change in changes:
        pair, _, effect = change.removesuffix("-").partition(":")
        key, _, value = pair.partition("=")
        verb = "untaint" if change.endswith("-") else "taint"
        parts = {"key": key, "value": value if verb == "taint" else "", "effect": effect}
        actions += [{verb: target | {k: v for k, v in parts.items() if v}} for target in targets]
    return actions


def _label(request: Request) -> list[Action]:
    targets, changes = request.nodes_and_changes()
    return [{"label": {**target, "labels": label_changes(changes)}} for target in targets]


def _scale(request: Request) -> list[Action]:
    if request.options.replicas is None:
        raise ValueError("--replicas=N is required")
    return [
        {"scale": {"workload": ref, "replicas": request.options.replicas}}
        for ref in request.refs(request.words)
    ]


def _rollout(request: Request) -> list[Action]:
    if request.words[:1] != ["restart"]:
        raise ValueError("only rollout restart works here")
    return [{"restart": {"workload": ref}} for ref in request.refs(request.words[1:])]


def _delete(request: Request) -> list[Action]:
    return [{"delete": ref} for ref in request.refs(request.words)]


def _create(request: Request) -> list[Action]:
    words, options = request.words, request.options
    if options.filename:
        return _apply(request)
    if len(words) != 2 or resource_named(words[0]).kind != "Deployment" or not options.image:
        raise ValueError("use it like: create deployment NAME --image=IMAGE")
    labels, pod = {"app": words[1]}, {"containers": [{"name": "main", "image": options.image}]}
    spec = {
        "replicas": 1 if options.replicas is None else options.replicas,
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": pod},
    }
    metadata = {"name": words[1], "namespace": options.namespace, "labels": labels}
    return [
        {
            "apply": [
                {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}
            ]
        }
    ]


def _apply(request: Request) -> list[Action]:
    if not (objects := list(objects_in(tidy(request.body)[0]))):
        raise ValueError("there are no files here; put the manifest on the lines below apply -f -")
    return [{"apply": objects}]


_WRITERS: dict[str, Callable[[Request], list[Action]]] = {
    **dict.fromkeys(("cordon", "uncordon", "drain"), _on_nodes),
    "taint": _taint,
    "label": _label,
    "scale": _scale,
    "rollout": _rollout,
    "delete": _delete,
    "create": _create,
    "apply": _apply,
}


def _listing(reader: Callable[[Moment, list[str], Namespace], str]) -> Callable[[Request], str]:
    return lambda request: reader(request.moment(), request.words, request.options)


_READERS = {"get": _listing(get), "describe": describe_any, "top": _listing(top)}


def answer(text: str, moment: Callable[[], Moment]) -> Reply:
    try:
        request = parse(text, moment)
        readers, writers, manual = _READERS, _WRITERS, HELP
        if request.program == "flctl":
            readers, writers, manual = flctl.READERS, flctl.WRITERS, flctl.HELP
        if reader := readers.get(request.verb):
            return Reply(reader(request))
        if writer := writers.get(request.verb):
            actions = writer(request)
            return Reply(
                f"Added {'a step' if len(actions) == 1 else f'{len(actions)} steps'}.", actions
            )
    except ValueError as error:
        return Reply(f"error: {error}", failed=True)
    if request.verb == "help":
        return Reply(manual)
    return Reply(
        f'error: unknown command "{request.verb}"; these work here:\n\n{manual}', failed=True
    )
