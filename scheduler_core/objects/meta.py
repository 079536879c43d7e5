"""Object metadata, and references between objects."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Annotated, ClassVar, NamedTuple, Self

from pydantic import BeforeValidator, model_validator

from scheduler_core.objects.base import FieldError, Flag, Model, Path, model, words
from scheduler_core.objects.labels import NO_LABELS, Annotations, Labels, Name, check_name
from scheduler_core.objects.times import Timestamp

DEFAULT_NAMESPACE = "default"


class Ref(NamedTuple):
    """Names one object. The namespace is empty for kinds that have none."""

    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return "/".join(filter(None, self))

    @property
    def short(self) -> str:
        return f"{self.kind}/{self.name}"


@model
class OwnerReference(Model):
    repeats = True

    api_version: str = ""
    kind: str
    name: str
    controller: Flag = False


@model
class Metadata(Model):
    passed_over = words(
        "generateName uid generation resourceVersion selfLink finalizers managedFields"
    )

    name: str = ""
    namespace: Annotated[Name, BeforeValidator(lambda raw: raw or DEFAULT_NAMESPACE)] = (
        DEFAULT_NAMESPACE
    )
    labels: Labels = NO_LABELS
    annotations: Annotations = NO_LABELS
    owner_references: tuple[OwnerReference, ...] = ()
    creation_timestamp: Timestamp | None = None
    deletion_timestamp: Timestamp | None = None

    @cached_property
    def controller(self) -> Ref | None:
        """The owner that manages the object."""
        if not self.owner_references:
            return None
        owner = max(self.owner_references, key=lambda each: each.controller)
        return Ref(owner.kind, self.namespace, owner.name)


@model
class Condition(Model):
    type: str = ""
    # Hand-written YAML leaves the quotes off "True".
    status: Annotated[str, BeforeValidator(str)] = ""
    reason: str = ""
    last_heartbeat_time: Timestamp | None = None
    last_transition_time: Timestamp | None = None


@model
class ApiObject(Model):
    """An object with a name. Its class is named after its kind, and declares what the kind is."""

    group: ClassVar[str] = ""
    """Its API group. Kinds that Kubernetes itself defines may leave it out."""
    manifest_kind: ClassVar[str] = ""
    """What manifests call it, if a kind of another group already has that class name."""
    namespaced: ClassVar[bool] = True
    has_dns_name: ClassVar[bool] = True
    """Otherwise its name may have capitals and other signs too."""
    is_custom: ClassVar[bool] = False
    """An operator acts on it. One that cannot be read is reported as unchecked, not refused."""

    metadata: Metadata

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if not self.metadata.name:
            raise FieldError("is missing", "metadata", "name")
        try:
            if self.has_dns_name or not re.fullmatch(r"[\w.:@+-]{1,253}", self.name, re.ASCII):
                check_name(self.name)
        except ValueError as error:
            raise FieldError(str(error), "metadata", "name") from None
        return self

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def namespace(self) -> str:
        return self.metadata.namespace if self.namespaced else ""

    @cached_property
    def ref(self) -> Ref:
        return Ref(type(self).__name__, self.namespace, self.metadata.name)

    def assumed(self) -> "Sequence[ApiObject]":
        """For a custom kind: the objects that it needs, to be used if the text lacks them."""
        return ()

    def linked(self, objects: "Mapping[Ref, ApiObject]") -> "Sequence[ApiObject]":
        """For a custom kind: itself and what it changes, once the objects that it names are known.

        Raises LookupError if it cannot run without one that is not among them.
        """
        return (self,)

    def caveats(self) -> Iterator[tuple[Path, str]]:
        """Its fields that are read but not acted on, each with a warning."""
        return iter(())
