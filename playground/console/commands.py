"""Reads a kubectl command. One that would change the cluster comes back as steps to add."""

import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from playground.console.describing import describe
from playground.console.listing import get, named_in, resource_named, select
from playground.console.moment import Moment
from playground.editor.forms.steps import label_changes
from scheduler_core.manifests.slimming import objects_in
from scheduler_core.manifests.tidy import tidy

Action = dict[str, Any]

HELP = """\
get pods|nodes|deploy|sts|ds|pdb|events [NAME] [-o wide|name|json|yaml|custom-columns=...]
    [-l SELECTOR] [-L KEY] [-n NAMESPACE] [-A] [--show-labels] [--sort-by=.path]
describe pod|node [NAME]

These add a step at the current moment:
scale deploy/NAME --replicas=N        rollout restart deploy/NAME
cordon|uncordon|drain NODE            delete pod|node|deploy NAME
taint nodes NODE key=value:Effect     label nodes NODE key=value
create deployment NAME --image=IMAGE [--replicas=N]
apply -f -     with the manifest on the lines below (Shift+Enter, or paste)"""

# Accepted, and without effect: a drain here always behaves as if its three were given.
_HARMLESS_FLAGS = ("--ignore-daemonsets", "--force", "--delete-emptydir-data", "--overwrite")


class Reply(NamedTuple):
    output: str
    actions: Sequence[Action] = ()
    failed: bool = False


class _Parser(ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        self.add_argument("words", nargs="*")
        self.add_argument("-n", "--namespace", default="default")
        for flags in (
            ("-o", "--output"),
            ("-l", "--selector"),
            ("-L", "--label-columns"),
            ("-f", "--filename"),
        ):
            self.add_argument(*flags, default="")
        for flag in ("--sort-by", "--image"):
            self.add_argument(flag, default="")
        self.add_argument("--replicas", type=int)
        self.add_argument("-A", "--all-namespaces", action="store_true")
        for flag in ("--show-labels", "--all", *_HARMLESS_FLAGS):
            self.add_argument(flag, action="store_true")

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


class _Request(NamedTuple):
    verb: str
    words: list[str]
    options: Namespace
    body: str
    moment: Callable[[], Moment]

    def refs(self, words: Sequence[str]) -> list[str]:
        """The objects that the words or the selector name, as steps write them."""
        resource, names = named_in(words)
        if not (names or self.options.selector or self.options.all):
            raise ValueError(f"name the {resource.kind.lower()}, or use -l")
        found = [item["metadata"] for item in select(self.moment(), resource, names, self.options)]
        if not found:
            raise ValueError("no resources found")
        parts = [(resource.kind, each.get("namespace", "default"), each["name"]) for each in found]
        return [
            "/".join((kind, name) if space == "default" else (kind, space, name))
            for kind, space, name in parts
        ]

    def nodes(self, names: Sequence[str]) -> list[dict[str, str]]:
        refs = self.refs(["node", *(name.rpartition("/")[2] for name in names)])
        return [{"node": ref.partition("/")[2]} for ref in refs]

    def nodes_and_changes(self) -> tuple[list[dict[str, str]], list[str]]:
        changes = [word for word in self.words if re.search(r"[=:]|-$", word)]
        resource, names = named_in([word for word in self.words if word not in changes])
        if resource is not resource_named("node") or not changes:
            effect = ":NoSchedule" if self.verb == "taint" else ""
            raise ValueError(f"use it like: {self.verb} nodes NODE key=value{effect}")
        return self.nodes(names), changes


def _on_nodes(request: _Request) -> list[Action]:
    return [{request.verb: target} for target in request.nodes(request.words)]


def _taint(request: _Request) -> list[Action]:
    targets, changes = request.nodes_and_changes()
    actions = []
    for change in changes:
        pair, _, effect = change.removesuffix("-").partition(":")
        key, _, value = pair.partition("=")
        verb = "untaint" if change.endswith("-") else "taint"
        parts = {"key": key, "value": value if verb == "taint" else "", "effect": effect}
        actions += [{verb: target | {k: v for k, v in parts.items() if v}} for target in targets]
    return actions


def _label(request: _Request) -> list[Action]:
    targets, changes = request.nodes_and_changes()
    return [{"label": {**target, "labels": label_changes(changes)}} for target in targets]


def _scale(request: _Request) -> list[Action]:
    if request.options.replicas is None:
        raise ValueError("--replicas=N is required")
    return [
        {"scale": {"workload": ref, "replicas": request.options.replicas}}
        for ref in request.refs(request.words)
    ]


def _rollout(request: _Request) -> list[Action]:
    if request.words[:1] != ["restart"]:
        raise ValueError("only rollout restart works here")
    return [{"restart": {"workload": ref}} for ref in request.refs(request.words[1:])]


def _delete(request: _Request) -> list[Action]:
    return [{"delete": ref} for ref in request.refs(request.words)]


def _create(request: _Request) -> list[Action]:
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


def _apply(request: _Request) -> list[Action]:
    if not (objects := list(objects_in(tidy(request.body)[0]))):
        raise ValueError("there are no files here; put the manifest on the lines below apply -f -")
    return [{"apply": objects}]


_READERS = {"get": get, "describe": describe}
_WRITERS: dict[str, Callable[[_Request], list[Action]]] = {
    **dict.fromkeys(("cordon", "uncordon", "drain"), _on_nodes),
    "taint": _taint,
    "label": _label,
    "scale": _scale,
    "rollout": _rollout,
    "delete": _delete,
    "create": _create,
    "apply": _apply,
}


def _parse(text: str, moment: Callable[[], Moment]) -> _Request:
    line, _, body = text.replace("\\\n", " ").strip().partition("\n")
    if heredoc := re.search(r"<<-? ?['\"]?(\w+)['\"]?", line):
        line = re.sub(r"^cat +\| *", "", line.replace(heredoc[0], "").removeprefix("$ "))
        body = re.sub(rf"(?m)^{heredoc[1]}\s*\Z", "", body)
    lexer = shlex.shlex(line.removeprefix("$ "), posix=True)
    lexer.whitespace_split, lexer.escape = True, ""  # a backslash belongs to a column's path
    words = list(lexer)
    if any(word in ("|", "&&", "||", ";", ">") for word in words):
        raise ValueError("this is not a shell: give one kubectl command, without pipes")
    options = _Parser().parse_intermixed_args(
        words[1:] if words[:1] in (["kubectl"], ["k"]) else words
    )
    verb, *rest = options.words or ["help"]
    return _Request(verb, rest, options, body, moment)


def answer(text: str, moment: Callable[[], Moment]) -> Reply:
    try:
        request = _parse(text, moment)
        if reader := _READERS.get(request.verb):
            return Reply(reader(moment(), request.words, request.options))
        if writer := _WRITERS.get(request.verb):
            actions = writer(request)
            return Reply(
                f"Added {'a step' if len(actions) == 1 else f'{len(actions)} steps'}.", actions
            )
    except ValueError as error:
        return Reply(f"error: {error}", failed=True)
    if request.verb == "help":
        return Reply(HELP)
    return Reply(
        f'error: unknown command "{request.verb}"; these work here:\n\n{HELP}', failed=True
    )
