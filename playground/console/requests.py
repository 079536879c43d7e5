"""Reads a command line. It is a parser, and never a shell."""

import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple, NoReturn

from playground.console.listing import named_in, select
from playground.console.moment import Moment
from playground.console.resources import resource_named

Action = dict[str, Any]

# Accepted, and without effect: a drain here always behaves as if its three were given.
_HARMLESS_FLAGS = ("--ignore-daemonsets", "--force", "--delete-emptydir-data", "--overwrite")
_TERMINAL_FLAGS = ("-i", "-t", "--stdin", "--tty", "--follow")


class _Parser(ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        self.add_argument("words", nargs="*")
        self.add_argument("-n", "--namespace", default="")
        for flags in (
            ("-o", "--output"),
            ("-l", "--selector"),
            ("-L", "--label-columns"),
            ("-f", "--filename"),
            ("-c", "--container"),
        ):
            self.add_argument(*flags, default="")
        for flag in ("--sort-by", "--image", "--context", "--to"):
            self.add_argument(flag, default="")
        for flag in ("--replicas", "--tail"):
            self.add_argument(flag, type=int)
        self.add_argument("-A", "--all-namespaces", action="store_true")
        for flag in ("--show-labels", "--all", *_HARMLESS_FLAGS, *_TERMINAL_FLAGS):
            self.add_argument(flag, action="store_true")

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


class Request(NamedTuple):
    program: str
    verb: str
    words: list[str]
    options: Namespace
    body: str
    moment: Callable[[], Moment]
    names_namespace: bool

    def refs(self, words: Sequence[str]) -> list[str]:
        """The objects that the words or the selector name, as steps write them."""
        resource, names = named_in(words)
        if not (names or self.options.selector or self.options.all):
            raise ValueError(f"name the {resource.kind.lower()}, or use -l")
        found = [item["metadata"] for item in select(self.moment(), resource, names, self.options)]
        if not found:
            raise ValueError("no resources found")
        parts = dict.fromkeys(
            (resource.kind, each.get("namespace", "default"), each["name"]) for each in found
        )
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


def parse(text: str, moment: Callable[[], Moment]) -> Request:
    line, _, body = text.replace("\\\n", " ").strip().partition("\n")
    if heredoc := re.search(r"<<-? ?['\"]?(\w+)['\"]?", line):
        line = re.sub(r"^cat +\| *", "", line.replace(heredoc[0], "").removeprefix("$ "))
        body = re.sub(rf"(?m)^{heredoc[1]}\s*\Z", "", body)
    lexer = shlex.shlex(line.removeprefix("$ "), posix=True)
    lexer.whitespace_split, lexer.escape = True, ""  # a backslash belongs to a column's path
    words = list(takewhile(lambda word: word != "--", lexer))  # the rest is a container's
    if any(word in ("|", "&&", "||", ";", ">") for word in words):
        raise ValueError("this is not a shell: give one command, without pipes")
    program = words.pop(0) if words[:1] in (["kubectl"], ["k"], ["flctl"]) else ""
    if "logs" in words:  # where -f is --follow, and takes no file
        words = [word for word in words if word != "-f"]
    options = _Parser().parse_intermixed_args(words)
    names_namespace, options.namespace = bool(options.namespace), options.namespace or "default"
    verb, *rest = options.words or ["help"]
    return Request(program, verb, rest, options, body, cache(moment), names_namespace)
