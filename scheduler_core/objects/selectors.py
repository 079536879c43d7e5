"""Label selectors and node selectors."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from scheduler_core.objects.base import FieldError, Key, Model, model
from scheduler_core.objects.labels import NO_LABELS, LabelKey, Labels

Operator = Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]

_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


@model
class Requirement(Model):
    closed = True

    key: LabelKey
    operator: Operator
    values: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _values_suit_operator(self) -> Self:
        if self.operator in ("In", "NotIn") and not self.values:
            raise FieldError(f"must list at least one value for {self.operator}", "values")
        if self.operator in ("Exists", "DoesNotExist") and self.values:
            raise FieldError(f"must be left out for {self.operator}", "values")
        if self.operator in ("Gt", "Lt") and len(self.values) != 1:
            raise FieldError(f"must hold exactly one value for {self.operator}", "values")
        return self

    def accepts(self, value: str | None) -> bool:
        """Whether a label's value, or its absence, meets the requirement."""
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
        if value is None or not (_INTEGER.fullmatch(value) and _INTEGER.fullmatch(self.values[0])):
            return False
        difference = int(value) - int(self.values[0])
        return difference > 0 if self.operator == "Gt" else difference < 0

    def __str__(self) -> str:
        values = f" [{', '.join(self.values)}]" if self.values else ""
        return f"{self.key} {self.operator}{values}"


def _without_comparison(requirement: Requirement) -> Requirement:
    if requirement.operator in ("Gt", "Lt"):
        raise FieldError("Gt and Lt work only in node affinity", "operator")
    return requirement


def _on_node_name(requirement: Requirement) -> Requirement:
    if requirement.key != "metadata.name":
        raise FieldError("only metadata.name can be matched as a field", "key")
    if requirement.operator not in ("In", "NotIn") or len(requirement.values) != 1:
        raise FieldError("a field is matched with In or NotIn and exactly one value", "operator")
    return requirement


@model
class LabelSelector(Key):
    """An empty selector matches everything; an absent one (None) matches nothing."""

    closed = True

    match_labels: Labels = NO_LABELS
    match_expressions: tuple[Annotated[Requirement, AfterValidator(_without_comparison)], ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.match_labels or self.match_expressions)

    @property
    def label_keys(self) -> set[str]:
        return {*self.match_labels, *(each.key for each in self.match_expressions)}

    def matches(self, labels: Mapping[str, str]) -> bool:
        if not self.match_labels.items() <= labels.items():
            return False
        return not self.match_expressions or all(
            each.accepts(labels.get(each.key)) for each in self.match_expressions
        )

    def requiring(self, *requirements: Requirement) -> "LabelSelector":
        added = tuple(each for each in requirements if each not in self.match_expressions)
        return LabelSelector(
            match_labels=self.match_labels, match_expressions=self.match_expressions + added
        )

    def __str__(self) -> str:
        pairs = [f"{key}={value}" for key, value in self.match_labels.items()]
        return ", ".join([*pairs, *map(str, self.match_expressions)]) or "any labels"


@model
class NodeSelectorTerm(Model):
    """All its requirements must hold; a term with none matches no node."""

    closed = True

    match_expressions: tuple[Requirement, ...] = ()
    match_fields: tuple[Annotated[Requirement, AfterValidator(_on_node_name)], ...] = ()


@model
class NodeSelector(Model):
    """One of its terms must match."""

    closed = True

    node_selector_terms: tuple[NodeSelectorTerm, ...]

    @model_validator(mode="after")
    def _has_terms(self) -> Self:
        if not self.node_selector_terms:
            raise FieldError("must hold at least one term", "nodeSelectorTerms")
        return self

    @classmethod
    def named(cls, node: str) -> "NodeSelector":
        requirement = Requirement(key="metadata.name", operator="In", values=(node,))
        return cls(node_selector_terms=(NodeSelectorTerm(match_fields=(requirement,)),))

    @classmethod
    def on_label(cls, key: str, *values: str) -> "NodeSelector":
        requirement = Requirement(key=key, operator="In", values=values)
        return cls(node_selector_terms=(NodeSelectorTerm(match_expressions=(requirement,)),))


_CLAUSE = re.compile(
    r"\s*(?P<absent>!)?\s*(?P<key>[\w./-]+)"
    r"(?:\s*(?P<sign>==?|!=|>|<)\s*(?P<value>[\w.-]*)|\s+(?P<set>in|notin)\s*\((?P<values>[^()]*)\))?"
    r"\s*(?:,|$)"
)
_SIGNS: dict[str, Operator] = {"=": "In", "==": "In", "!=": "NotIn", ">": "Gt", "<": "Lt"}


def parse_selector(text: object) -> LabelSelector:
    """A selector written as for `kubectl get -l`, such as `tier=web,zone notin (a,b)`."""
    fault = ValueError(f'"{text}" is not a selector like "pool=web,zone in (a,b)"')
    if not isinstance(text, str):
        raise fault
    requirements, position = [], 0
    while position < len(text.rstrip()):
        if not (clause := _CLAUSE.match(text, position)):
            raise fault
        position = clause.end()
        operator: Operator = "DoesNotExist" if clause["absent"] else "Exists"
        values: tuple[str, ...] = ()
        if clause["sign"]:
            operator, values = _SIGNS[clause["sign"]], (clause["value"],)
        elif clause["set"]:
            operator = "In" if clause["set"] == "in" else "NotIn"
            values = tuple(value.strip() for value in clause["values"].split(","))
        requirements.append(Requirement(key=clause["key"], operator=operator, values=values))
    return LabelSelector(match_expressions=tuple(requirements))
