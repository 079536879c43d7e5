"""Undoes what blogs, chats, terminals and Windows do to a manifest. Every line keeps its number."""

import codecs
import re
from collections.abc import Callable

from scheduler_core.manifests.problems import InputError, Problem

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[\w-]*[ \t]*$", re.MULTILINE)
_OBJECT = re.compile(r"""^[ \t]*["']?(?:kind|apiVersion)["']?[ \t]*:""", re.MULTILINE)
_INLINE_KIND = re.compile(r"""(?:^|[{,])[ \t]*["']?kind["']?[ \t]*:""", re.MULTILINE)
_NUMBERED = re.compile(r"^ *[0-9]+(?:[.:|]?\t|[.:|]? |[.:|]?$)", re.MULTILINE)
_HEREDOC = re.compile(
    r"^(?:\$ )?(?:cat|kubectl|oc|k|tee) [^\n]*<<-? ?['\"]?(\w+)['\"]?[^\n]*\n(.*?)^\1[ \t]*$",
    re.MULTILINE | re.DOTALL,
)
_PROMPT = re.compile(
    r"\n(?:(?:(?:[\w\[(][\w@.:~/()\[\] -]{0,80}(?<!: ))?\$|%|\u276f|PS [^\n>]*>) \S"
    r"|(?:kubectl|helm|kustomize) ).*"
)
_HELM_HEADER = re.compile(r"\A.*?^NAME: \S+\n.*?^(?:HOOKS|MANIFEST):$", re.MULTILINE | re.DOTALL)
_HELM_REST = re.compile(r"^MANIFEST:$|^NOTES:$.*", re.MULTILINE | re.DOTALL)
_CURLY_VALUE = re.compile(
    r"(?<=[\s\[{,])(?:[“”]([^“”\"\n]*)[“”]|[‘’]([^‘’\"\n]*)[‘’])(?=[\s\]},:])"
)


def decode(source: str | bytes) -> tuple[str, list[Problem]]:
    if isinstance(source, str):
        return source, []
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if source.startswith(mark)), "utf-8")
    try:
        return source.decode(encoding), []
    except UnicodeDecodeError as error:
        line = source.count(b"\n", 0, error.start) + 1
        if encoding != "utf-8" or b"\0" in source:
            raise InputError.at(line, "the file's encoding is broken; save it as UTF-8") from None
        return source.decode("latin-1"), [Problem(line, "this is not UTF-8; read as Latin-1")]


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _spaces(text: str) -> str:
    return text if text.isascii() else re.sub("[\u200b\ufeff]", "", text.replace("\xa0", " "))


def _fences(text: str) -> str:
    blocks = _FENCE.split(text) if "```" in text or "~~~" in text else [text]
    if len(blocks) == 1 or _OBJECT.search(blocks[0]):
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


def _shell(text: str) -> str:
    if "<<" in text:
        text = _HEREDOC.sub(r"---\n\2---", text)
    return _PROMPT.sub("\n---", f"\n{text}")[1:]


def _helm_report(text: str) -> str:
    if "\nMANIFEST:\n" not in text:
        return text
    text = _HELM_HEADER.sub(lambda match: _blank(match[0]), text)
    return _HELM_REST.sub(lambda match: _blank(match[0]), text)


def _margin(text: str) -> str:
    if "\nkind:" in text or text.lstrip()[:1] in ("{", "["):
        return text
    first = re.search(r"^([ \t]*)[^\s#]", text, re.MULTILINE)
    return re.sub(rf"(?m)^{first[1]}", "", text) if first and first[1] else text


def _tabs(text: str) -> str:
    if "\n\t" not in text or "\n " in text or text.lstrip()[:1] in ("{", "["):
        return text  # beside spaces, nobody can tell how wide a tab was meant to be
    return re.sub(r"(?m)^\t+", lambda match: "  " * len(match[0]), text)


def _quotes(text: str) -> str:
    if text.isascii():
        return text
    lines = text.split("\n")
    return "\n".join(
        line
        if '"' in line or "'" in line or line.lstrip().startswith("#")
        else _CURLY_VALUE.sub(lambda match: f'"{match[1] or match[2] or ""}"', line + "\n")[:-1]
        for line in lines
    )


_REPAIRS: tuple[tuple[Callable[[str], str], str], ...] = (
    (_spaces, "no-break and invisible spaces were read as plain ones"),
    (_fences, "only the manifests between the Markdown fences were read"),
    (_line_numbers, "the line numbers were passed over"),
    (_helm_report, "Helm's report around the manifests was passed over"),
    (_margin, "the margin to the left of the whole text was passed over"),
    (_shell, "the shell commands were passed over"),
    (_tabs, "each indenting tab was read as two spaces"),
    (_quotes, "curly quotes were read as straight ones"),
)


def tidy(text: str) -> tuple[str, list[Problem]]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    warnings = []
    for repair, message in _REPAIRS:
        if (repaired := repair(text)) != text:
            pairs = enumerate(zip(text.split("\n"), repaired.split("\n"), strict=True), start=1)
            warnings.append(Problem(next(n for n, (old, new) in pairs if old != new), message))
            text = repaired
    return text, warnings
