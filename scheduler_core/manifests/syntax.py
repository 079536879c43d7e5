"""Parses one document, and says in plain words why one cannot be parsed."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

import msgspec
import numpy as np
import yaml

from scheduler_core.manifests import limits
from scheduler_core.manifests.problems import InputError, Problem
from scheduler_core.manifests.yaml_values import ComplexKeyError, read_yaml, too_deep

# What the lines around a fault may show, and the advice that goes with it.
_SYMPTOMS = (
    (r"\{\{", "this is a Helm template; render it first, with: helm template ."),
    (
        r"^(?:Error from server|error: )",
        "this is an error from kubectl, so objects may be missing; "
        "run the command again, or delete this line",
    ),
    (
        r"^[^#]*[\u3000\uff01-\uff5e]",
        "this line has a full-width character; type YAML's punctuation and spaces in ASCII",
    ),
    (r"^ *\t", "YAML is indented with spaces, and this has a tab"),
    (r"^[ -]*+[\w./-]++:(?:- )?[A-Za-z]+:", "lines were joined here; put their line breaks back"),
    (r"^[ -]*[A-Za-z]+:[^\s/:]", "a space is missing after the colon"),
)
# The parser's words for a fault, and what they mostly come down to.
_CAUSES = (
    ("mapping values are not allowed", 'check the indentation, and quote a value that holds ": "'),
    ("expected key", "the indentation does not line up with the lines above"),
    ("expected '-' indicator", "the indentation does not line up with the list above"),
    ("expected ':'", "a key needs a colon after it"),
    ("expected ',' or ']'", "a [ is not closed, or a comma is missing"),
    ("expected ',' or '}'", "a { is not closed, or a comma is missing"),
    ("unexpected end of stream", "a quote is not closed"),
    ("cannot start any token", "put quotes around a value that starts with this character"),
)


_UP_AND_DOWN = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NO_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))
_PIECE = 2**16
"""Characters. A copy of a whole dump costs more than the count."""


def _may_be_too_deep(text: str) -> bool:
    """It counts brackets in strings too; the slower YAML reader tells for sure, and where."""
    pieces = (text[at : at + _PIECE].encode(errors="replace") for at in range(0, len(text), _PIECE))
    steps = b"".join(each.translate(_UP_AND_DOWN, _NO_BRACKETS) for each in pieces)
    most = limits.current().nesting
    return steps.count(1) > most and bool(np.frombuffer(steps, np.int8).cumsum().max() > most)


class _List(msgspec.Struct):
    kind: Literal["List"]
    items: list[msgspec.Raw]


_decode_list = msgspec.json.Decoder(_List).decode
_decode_item = msgspec.json.Decoder(float_hook=float).decode


def _items(text: str, unread: list[msgspec.Raw]) -> Iterator[object]:
    for index, each in enumerate(unread):
        try:
            yield _decode_item(each)
        except msgspec.ValidationError:  # a number with thousands of digits; `parse` says where
            whole: Any = parse(text)[0]
            yield from whole["items"][index:]
            return


def parse_lazily(text: str) -> tuple[object, list[Problem]]:
    """As `parse`, but the items of a List in JSON are a generator, which may raise InputError.

    Reading a dump item by item takes half the time, and a small part of the memory.
    """
    if '"items"' in text:
        with suppress(ValueError, RecursionError):
            unread = _decode_list(text).items
            if not _may_be_too_deep(text):
                return {"kind": "List", "items": _items(text, unread)}, []
    return parse(text)


def _raise_if_cut_off(text: str) -> None:
    try:
        msgspec.json.decode(text := text.rstrip(), type=msgspec.Raw)
    except (ValueError, RecursionError) as error:
        if "truncated" in str(error):
            message = "this JSON ends too early: it is cut off, or a } or ] is missing"
            raise InputError.at(text.count("\n") + 1, message) from None


def parse(text: str) -> tuple[object, list[Problem]]:
    """A document's value and warnings. Lines count from the start of the document."""
    if text.lstrip()[:1] in ("{", "[") and not _may_be_too_deep(text):
        try:
            value = json.loads(text)
            if not text.isascii() or re.search(r"\\u[dD]", text):
                json.dumps(value, ensure_ascii=False).encode()  # half a character is no text
            return value, []
        except json.JSONDecodeError:  # it may still be YAML's flow style
            _raise_if_cut_off(text)
        except (ValueError, RecursionError):
            pass  # the YAML reader says where
    try:
        return read_yaml(text)
    except yaml.MarkedYAMLError as error:
        raise _explained(error, text) from None
    except (yaml.YAMLError, ValueError) as error:
        _raise_if_known(error, text)
        raise InputError.at(1, f"this is not valid YAML: {error}") from None


def _raise_if_known(error: Exception, text: str) -> None:
    if isinstance(error, InputError):
        if isinstance(error, ComplexKeyError) and "{{" in text:
            raise InputError.at(error.line, _SYMPTOMS[0][1]) from None
        raise error
    if control := re.search(
        "[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]", text
    ):
        line = text.count("\n", 0, control.start()) + 1
        # Text in another encoding comes out as these.
        is_garbled = control[0] == "\0" or "\x80" <= control[0] <= "\x9f"
        advice = "save the file as UTF-8" if is_garbled else "delete it"
        message = f"YAML does not allow the character U+{ord(control[0]):04X}; {advice}"
        raise InputError.at(line, message) from None


def _explained(error: yaml.MarkedYAMLError, text: str) -> InputError:
    lines, problem = text.split("\n"), error.problem or "it cannot be parsed"
    # Something left open is noticed far below the line that opens it.
    left_open = re.search("flow|quoted|simple key", error.context or "")
    mark = error.context_mark if left_open else error.problem_mark
    at = min(mark.line if mark else 0, len(lines) - 1)
    if "nesting depth" in problem:
        return InputError.at(at + 1, too_deep())
    for pattern, advice in _SYMPTOMS:
        for index in (at, max(at - 1, 0)):
            if re.search(pattern, lines[index]):
                return InputError.at(index + 1, advice)
    cause = next((cause for words, cause in _CAUSES if words in problem), None)
    message = f"{cause} ({problem})" if cause else problem
    return InputError.at(at + 1, f"this is not valid YAML: {message}")
