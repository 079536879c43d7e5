"""Object metadata, and references between objects."""

from collections.abc import Iterator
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

    @property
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
    last_heartbeat_time: Timestamp | None = None
    last_transition_time: Timestamp | None = None


@model
class ApiObject(Model):
    """An object with a name. Its class is named after its kind."""

    namespaced: ClassVar[bool] = True

    metadata: Metadata

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if not self.metadata.name:
            raise FieldError("is missing", "metadata", "name")
        try:
            check_name(self.metadata.name)
        except ValueError as error:
            raise FieldError(str(error), "metadata", "name") from None
        return self

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def namespace(self) -> str:
        return self.metadata.namespace if self.namespaced else ""

    @property
    def ref(self) -> Ref:
        return Ref(type(self).__name__, self.namespace, self.metadata.name)

    def caveats(self) -> Iterator[tuple[Path, str]]:
        """Its fields that are read but not acted on, each with a warning."""
        return iter(())
