"""The rules by which a pod chooses its place: affinity and topology spread."""

from typing import Annotated, Literal, Self

from pydantic import Field, Strict, model_validator

from scheduler_core.objects.base import FieldError, Model, Positive, model
from scheduler_core.objects.labels import LabelKey
from scheduler_core.objects.selectors import LabelSelector, NodeSelector, NodeSelectorTerm

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"

Weight = Annotated[int, Strict(), Field(ge=1, le=100)]
WhenUnsatisfiable = Literal["DoNotSchedule", "ScheduleAnyway"]
InclusionPolicy = Literal["Honor", "Ignore"]


@model
class PreferredNodeTerm(Model):
    closed = True

    weight: Weight
    preference: NodeSelectorTerm = NodeSelectorTerm()


@model
class NodeAffinity(Model):
    closed = True

    required: Annotated[NodeSelector | None, Field(alias=REQUIRED)] = None
    preferred: Annotated[tuple[PreferredNodeTerm, ...], Field(alias=PREFERRED)] = ()


@model
class PodAffinityTerm(Model):
    closed = True

    topology_key: LabelKey
    label_selector: LabelSelector | None = None
    namespaces: tuple[str, ...] = ()
    namespace_selector: LabelSelector | None = None
    match_label_keys: tuple[LabelKey, ...] = ()
    mismatch_label_keys: tuple[LabelKey, ...] = ()

    @model_validator(mode="after")
    def _keys_have_a_selector(self) -> Self:
        if self.label_selector is None and (self.match_label_keys or self.mismatch_label_keys):
            raise FieldError(
                "is needed beside matchLabelKeys or mismatchLabelKeys", "labelSelector"
            )
        if both := set(self.match_label_keys) & set(self.mismatch_label_keys):
            raise FieldError(f"{min(both)} is in matchLabelKeys too", "mismatchLabelKeys")
        return self


@model
class WeightedPodTerm(Model):
    closed = True

    weight: Weight
    pod_affinity_term: PodAffinityTerm


@model
class PodAffinity(Model):
    """Serves for anti-affinity too, which has the same fields."""

    closed = True

    required: Annotated[tuple[PodAffinityTerm, ...], Field(alias=REQUIRED)] = ()
    preferred: Annotated[tuple[WeightedPodTerm, ...], Field(alias=PREFERRED)] = ()


@model
class Affinity(Model):
    closed = True
    repeats = True

    node_affinity: NodeAffinity = NodeAffinity()
    pod_affinity: PodAffinity = PodAffinity()
    pod_anti_affinity: PodAffinity = PodAffinity()


@model
class TopologySpreadConstraint(Model):
    closed = True
    repeats = True

    max_skew: Positive
    topology_key: LabelKey
    when_unsatisfiable: WhenUnsatisfiable
    label_selector: LabelSelector | None = None
    min_domains: Positive | None = None
    node_affinity_policy: InclusionPolicy = "Honor"
    node_taints_policy: InclusionPolicy = "Ignore"
    match_label_keys: tuple[LabelKey, ...] = ()

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.min_domains is not None and not self.is_hard:
            raise FieldError("works only with whenUnsatisfiable: DoNotSchedule", "minDomains")
        if self.match_label_keys and self.label_selector is None:
            raise FieldError("is needed beside matchLabelKeys", "labelSelector")
        return self

    @property
    def is_hard(self) -> bool:
        return self.when_unsatisfiable == "DoNotSchedule"
