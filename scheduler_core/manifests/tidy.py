"""Undoes what blogs, chats, terminals and Windows do to a manifest. Every line keeps its number."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable

from bs4.dammit import UnicodeDammit

from scheduler_core.manifests import characters, node_listings
from scheduler_core.manifests.documents import split
from scheduler_core.manifests.problems import Problem
from scheduler_core.manifests.spans import json_root
from scheduler_core.objects.kinds import BY_MANIFEST_KIND

_FENCE = re.compile(r"^[^\S\n]*(?:```|~~~)[\w-]*[^\S\n]*$", re.MULTILINE)
_OBJECT = re.compile(r"""^[^\S\n]*["']?(?:kind|apiVersion)["']?[ \t]*[:\uff1a]""", re.MULTILINE)
_INLINE_KIND = re.compile(r"""(?:^|[{,])[ \t]*["']?kind["']?[ \t]*:""", re.MULTILINE)
_NUMBERED = re.compile(r"^[ \xa0]*[0-9]+[.:|]?(?:[\t \xa0]|$)", re.MULTILINE)
_BLOCK_SCALAR = re.compile(r"^ *+[\w./-]++: [|>][+-]?$", re.MULTILINE)
_COMMAND = re.compile(r"(?:\$ )?(?:cat|kubectl|oc|k|tee) ")
_HEREDOC = re.compile(r"<<-? ?['\"]?(\w+)")
_PROMPT = re.compile(
    r"\n(?:(?:(?:[\w\[(][\w@.:~/()\[\] -]{0,80}(?<!: ))?\$|%|\u276f|PS [^\n>]*>)[ \xa0]\S"
    r"|(?:kubectl|helm|kustomize)[ \xa0]|\u279c).*"
)
# With no command after it. A line of YAML that ends like one has a ": " in it.
_BARE_PROMPT = re.compile(
    r"(?m)\n(?:(?:[\w\[(~](?:(?!: ).){0,120})?[$%\u276f]|\[?root@(?:(?!: ).){1,120}#|PS .*>) *$"
)
_KUBECTL_WARNING = re.compile(r"\n(?:Warning: |[IWE]\d{4} \d\d:\d\d:).*")
_HELM_NAME = re.compile(r"^NAME: \S+$", re.MULTILINE)
_HELM_HEADER_END = re.compile(r"^(?:HOOKS|MANIFEST):$", re.MULTILINE)
_HELM_REST = re.compile(r"^MANIFEST:$|^NOTES:$.*", re.MULTILINE | re.DOTALL)
_KIND = re.compile(r"""^["']?kind["']?: *["']?([A-Za-z]+)""", re.MULTILINE)
_BESIDE_JSON = re.compile(r"\n[^ {}\n]")
_OTHERS_READ = ("Scenario", "KubeSchedulerConfiguration", "DeschedulerPolicy", "ClusterConfig")


def decode(source: str | bytes) -> tuple[str, list[Problem]]:
    """By its byte order mark, or else as UTF-8 or Latin-1."""
    if isinstance(source, str):
        return source, []
    # The library logs a false alarm for an empty file.
    decoded = UnicodeDammit(source or b"\n", user_encodings=["utf-8", "latin-1"])
    warning = Problem(None, "this is not UTF-8, and was read as Latin-1; save it as UTF-8")
    return decoded.unicode_markup or "", [warning] * (decoded.original_encoding == "latin-1")


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _fences(text: str) -> str:
    blocks = _FENCE.split(text) if "```" in text or "~~~" in text else [text]
    if len(blocks) == 1 or _OBJECT.search(blocks[0]) or _BLOCK_SCALAR.search(blocks[0]):
        return text  # fences after the first object's start stand inside its values
    return "---".join(
        block if (_INLINE_KIND if index % 2 else _OBJECT).search(block) else _blank(block)
        for index, block in enumerate(blocks)
    )


def _line_numbers(text: str) -> str:
    if not _NUMBERED.match(text.lstrip("\n")):
        return text
    numbered = all(_NUMBERED.match(line) for line in text.split("\n") if line.strip())
    return _NUMBERED.sub("", text) if numbered else text


def _heredocs(text: str) -> str:
    lines = text.split("\n")
    places: dict[str, list[int]] = defaultdict(list)
    for index, line in enumerate(lines):
        places[line.rstrip(" \t")].append(index)
    end = -1
    for index, line in enumerate(lines):
        if index > end and _COMMAND.match(line) and (word := _HEREDOC.search(line)):
            ends = places[word[1]]
            if (following := bisect(ends, index)) < len(ends):
                end = ends[following]
                lines[index] = lines[end] = "---"
    return "\n".join(lines)


def _shell(text: str) -> str:
    if "<<" in text:
        text = _heredocs(text)
    return _BARE_PROMPT.sub("\n---", _PROMPT.sub("\n---", f"\n{text}"))[1:]


def _kubectl_warnings(text: str) -> str:
    rest, count = _KUBECTL_WARNING.subn("\n", f"\n{text}")
    return rest[1:] if count and not rest.isspace() else text  # alone, it gets advice of its own


def _helm_report(text: str) -> str:
    if "\nMANIFEST:\n" not in text:
        return text
    if (name := _HELM_NAME.search(text)) and (end := _HELM_HEADER_END.search(text, name.end())):
        text = _blank(text[: end.end()]) + text[end.end() :]
    return _HELM_REST.sub(lambda match: _blank(match[0]), text)


def _margin(text: str) -> str:
    if "\nkind:" in text or text.lstrip()[:1] in ("{", "["):
        return text
    first = re.search(r"^([^\S\n]*)[^\s#]", text, re.MULTILINE)
    return re.sub(rf"(?m)^{first[1]}", "", text) if first and first[1] else text


def _tabs(text: str) -> str:
    if "\n\t" not in text or "\n " in text or text.lstrip()[:1] in ("{", "["):
        return text  # beside spaces, nobody can tell how wide a tab was meant to be
    return re.sub(r"(?m)^\t+", lambda match: "  " * len(match[0]), text)


def _is_free_text(document: str) -> bool:
    """Nothing is known of the values of a kind that is not read, so they all count as data."""
    kind = _KIND.search(document)
    known = [each.lower() for each in (*BY_MANIFEST_KIND, *_OTHERS_READ)]
    return kind is not None and kind[1].lower().removesuffix("list") not in ("", *known)


def _look_alikes(text: str) -> tuple[str, list[Problem]]:
    parts, done, lines = list[str](), 0, dict[str, int]()
    for document in split(text) if characters.is_suspect(text) else ():
        if characters.is_suspect(old := document.text) and not json_root(old):
            new, repairs = characters.repaired(old, is_free_text=_is_free_text(old))
            parts += (text[done : document.offset], new)
            done = document.offset + len(old)
            for line, message in repairs:
                lines.setdefault(message, document.first_line + line)
    return "".join([*parts, text[done:]]), [Problem(n, message) for message, n in lines.items()]


_REPAIRS: tuple[tuple[Callable[[str], str], str], ...] = (
    (_fences, "only the manifests between the Markdown fences were read"),
    (_line_numbers, "the line numbers were ignored"),
    (_helm_report, "Helm's report around the manifests was ignored"),
    (_margin, "the margin to the left of the whole text was ignored"),
    (_shell, "the shell commands were ignored"),
    (_kubectl_warnings, "kubectl's warnings were ignored"),
    (
        node_listings.from_descriptions,
        "the nodes were read from kubectl describe; they start empty, without the pods it lists",
    ),
    (
        node_listings.from_table,
        "the nodes were read from kubectl's table, which shows no taints and no pods; "
        "the room of a node comes from its instance type, if that is known",
    ),
    (_tabs, "each indenting tab was read as two spaces"),
)


def _is_clean_dump(text: str) -> bool:
    """Printed JSON needs no repair, and each repair would read all of it. So try only the rest."""
    if not text.startswith("{"):
        return False
    beside = _BESIDE_JSON.search(text)
    rest = "{}" + text[beside.start() :] if beside else "{}"
    return 2 * len(rest) < len(text) and all(repair(rest) == rest for repair, _ in _REPAIRS)


def tidy(text: str) -> tuple[str, list[Problem]]:
    text, warnings = text.removeprefix("\ufeff"), []
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    for repair, message in () if _is_clean_dump(text) else _REPAIRS:
        if (repaired := repair(text)) != text:
            pairs = enumerate(zip(text.split("\n"), repaired.split("\n"), strict=True), start=1)
            warnings.append(Problem(next(n for n, (old, new) in pairs if old != new), message))
            text = repaired
    text, more = _look_alikes(text)
    return text, warnings + more
