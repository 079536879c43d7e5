"""Names and labels, with the syntax that the API server demands of them."""

import re
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, PlainValidator

from scheduler_core.objects.base import FieldError, FrozenMap

HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
BETA_ZONE = "failure-domain.beta.kubernetes.io/zone"
BETA_REGION = "failure-domain.beta.kubernetes.io/region"
POD_TEMPLATE_HASH = "pod-template-hash"
OS, ARCH = "kubernetes.io/os", "kubernetes.io/arch"
BETA_OS, BETA_ARCH = "beta.kubernetes.io/os", "beta.kubernetes.io/arch"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"
CAPACITY_TYPE = "karpenter.sh/capacity-type"
NODE_POOL, PROVISIONER_NAME = "karpenter.sh/nodepool", "karpenter.sh/provisioner-name"
AWS_INSTANCE = "karpenter.k8s.aws/instance-"

_DNS_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = re.compile(rf"{_DNS_LABEL}(?:\.{_DNS_LABEL})*")
_WORD = re.compile(r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_WORD_RULE = "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"


@lru_cache(maxsize=4096)
def check_name(name: str) -> str:
    if len(name) > 253 or not _SUBDOMAIN.fullmatch(name):
        raise ValueError(
            f'"{name}" is not a valid name: use lower-case letters, digits, "-" and ".", '
            "with a letter or digit at each end"
        )
    return name


@lru_cache(maxsize=4096)
def check_label_key(key: str) -> str:
    prefix, slash, word = key.rpartition("/")
    if not _WORD.fullmatch(word) or (slash and not _SUBDOMAIN.fullmatch(prefix)):
        raise ValueError(f'"{key}" is not a valid key: after an optional prefix/, use {_WORD_RULE}')
    return key


def check_label_value(value: object) -> str:
    if not isinstance(value, str):
        kind = "true or false" if isinstance(value, bool) else "something else"
        kind = "a number" if type(value) in (int, float) else kind
        raise ValueError(f"must be text, but YAML reads it as {kind}; put it in quotes")
    if value and not _WORD.fullmatch(value):
        raise ValueError(f'"{value}" is not a valid label value: use {_WORD_RULE}')
    return value


def _labels(raw: object) -> FrozenMap[str]:
    if not isinstance(raw, dict):
        raise ValueError("must be a mapping, such as {app: web}")
    pairs = tuple(raw.items())
    try:
        return _known_labels(pairs)
    except TypeError:  # a list or a mapping as a value, which cannot be looked up
        return _checked_labels(pairs)


def _checked_labels(pairs: tuple[tuple[str, object], ...]) -> FrozenMap[str]:
    labels = FrozenMap[str]()
    for key, value in pairs:
        try:
            labels[check_label_key(key)] = "" if value is None else check_label_value(value)
        except ValueError as error:
            raise FieldError(str(error), key) from None
    return labels


_known_labels = lru_cache(maxsize=4096)(_checked_labels)


def _annotations(raw: object) -> FrozenMap[str]:
    if not isinstance(raw, dict):
        raise ValueError("must be a mapping")
    return FrozenMap((key, "" if value is None else str(value)) for key, value in raw.items())


Name = Annotated[str, AfterValidator(check_name)]
LabelKey = Annotated[str, AfterValidator(check_label_key)]
LabelValue = Annotated[str, PlainValidator(check_label_value)]
Labels = Annotated[FrozenMap[str], PlainValidator(_labels)]
Annotations = Annotated[FrozenMap[str], PlainValidator(_annotations)]

NO_LABELS = FrozenMap[str]()
