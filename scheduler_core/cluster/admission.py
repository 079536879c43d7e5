"""What the API server does to a pod before the scheduler sees it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from scheduler_core.cluster import requests
from scheduler_core.cluster.store import ObjectStore
from scheduler_core.objects.affinity import PodAffinity, PodAffinityTerm, TopologySpreadConstraint
from scheduler_core.objects.base import FrozenMap
from scheduler_core.objects.containers import Container, Resources
from scheduler_core.objects.platforms import Platform
from scheduler_core.objects.pods import DEFAULT_SCHEDULER, PodSpec
from scheduler_core.objects.policies import LimitRange, LimitRangeItem, PriorityClass, RuntimeClass
from scheduler_core.objects.quantities import (
    CPU,
    MEMORY,
    format_amount,
    in_scheduler_units,
    is_extended,
)
from scheduler_core.objects.selectors import Requirement
from scheduler_core.objects.taints import NOT_READY, UNREACHABLE, Toleration

Rule = TypeVar("Rule", PodAffinityTerm, TopologySpreadConstraint)

DEFAULT_TOLERATION_SECONDS = 300
_DEFAULT_TOLERATIONS = tuple(
    Toleration(
        key=key,
        operator="Exists",
        effect="NoExecute",
        toleration_seconds=DEFAULT_TOLERATION_SECONDS,
    )
    for key in (NOT_READY, UNREACHABLE)
)


class ForbiddenError(Exception):
    """The API server would refuse to create the pod."""


def admit(
    store: ObjectStore, namespace: str, labels: Mapping[str, str], spec: PodSpec, *, is_new: bool
) -> PodSpec:
    """The spec as stored, but for its node.

    A pod that is not new came before the cluster's defaults and limits.
    """
    ranges = [each for each in store.all(LimitRange) if is_new and each.namespace == namespace]
    limits = [item for each in ranges for item in each.spec.limits]
    spec = spec.but(
        node_name="",
        containers=tuple([_with_defaults(each, limits) for each in spec.containers]),
        init_containers=tuple([_with_defaults(each, limits) for each in spec.init_containers]),
        resources=_pod_level(spec),
        **_priority(store, spec, is_new=is_new),
        **_runtime(store, spec),
        **_with_label_keys(spec, labels),
    )
    for item in limits:
        _enforce(item, spec)
    return spec


def on_platform(platform: Platform, spec: PodSpec, *, is_new: bool) -> PodSpec:
    """What a managed cluster's own admission adds."""
    if is_new and spec.scheduler_name == DEFAULT_SCHEDULER != platform.assigned_scheduler:
        spec = replace(spec, scheduler_name=platform.assigned_scheduler)
    if not platform.tolerates_extended_resources:
        return spec
    names = sorted(filter(is_extended, requests.of_containers(spec)))
    wanted = (Toleration(key=name, operator="Exists", effect="NoSchedule") for name in names)
    added = [each for each in wanted if each not in spec.tolerations]
    return replace(spec, tolerations=(*spec.tolerations, *added)) if added else spec


def _with_defaults(container: Container, limits: list[LimitRangeItem]) -> Container:
    stated = container.resources
    if not limits and stated.limits.keys() <= stated.requests.keys():
        return container
    wanted, capped = stated.limits | stated.requests, dict(stated.limits)
    for item in limits:
        if item.type == "Container":
            capped = item.max | item.default | capped
            wanted = item.min | item.max | item.default | item.default_request | wanted
    resources = Resources(requests=FrozenMap(wanted), limits=FrozenMap(capped))
    return replace(container, resources=resources)


def _pod_level(spec: PodSpec) -> Resources | None:
    """With pod-level limits, a missing request is the containers' sum, or else the limit."""
    if not (spec.resources and spec.resources.limits):
        return spec.resources
    containers = tuple(_with_defaults(each, []) for each in spec.containers)
    init_containers = tuple(_with_defaults(each, []) for each in spec.init_containers)
    summed = requests.of_containers(
        replace(spec, containers=containers, init_containers=init_containers)
    )
    implied = {name: summed[name] for name in (CPU, MEMORY) if name in summed}
    wanted = spec.resources.limits | implied | spec.resources.requests
    return replace(spec.resources, requests=FrozenMap(wanted))


def _priority(store: ObjectStore, spec: PodSpec, *, is_new: bool) -> dict[str, Any]:
    chosen = store.get(PriorityClass, spec.priority_class_name)
    if is_new and not spec.priority_class_name:
        defaults = [each for each in store.all(PriorityClass) if each.global_default]
        chosen = min(defaults, key=lambda each: each.value, default=None)
    if is_new and spec.priority_class_name and not chosen:
        raise ForbiddenError(f"no PriorityClass with name {spec.priority_class_name} was found")
    return {
        "priority_class_name": chosen.name if chosen else spec.priority_class_name,
        "priority": spec.priority if spec.priority is not None else chosen.value if chosen else 0,
        "preemption_policy": spec.preemption_policy or (chosen and chosen.preemption_policy),
    }


def _runtime(store: ObjectStore, spec: PodSpec) -> dict[str, Any]:
    covered = {each.key for each in spec.tolerations if each.effect in ("", "NoExecute")}
    added = [each for each in _DEFAULT_TOLERATIONS if not covered & {"", each.key}]
    if not (runtime := store.get(RuntimeClass, spec.runtime_class_name)):
        return {"tolerations": (*spec.tolerations, *added)}
    for key, value in runtime.scheduling.node_selector.items():
        if spec.node_selector.get(key, value) != value:
            raise ForbiddenError(f"its nodeSelector and its RuntimeClass disagree on {key}")
    return {
        "tolerations": (*spec.tolerations, *added, *runtime.scheduling.tolerations),
        "node_selector": FrozenMap(spec.node_selector | runtime.scheduling.node_selector),
        "overhead": runtime.overhead.pod_fixed or spec.overhead,
    }


def _with_label_keys(spec: PodSpec, labels: Mapping[str, str]) -> dict[str, Any]:
    """matchLabelKeys and mismatchLabelKeys become part of the selector."""

    def keyed(rule: Rule) -> Rule:
        unlike: tuple[str, ...] = (
            rule.mismatch_label_keys if isinstance(rule, PodAffinityTerm) else ()
        )
        if rule.label_selector is None or not (rule.match_label_keys or unlike):
            return rule
        added = [
            Requirement(key=key, operator="NotIn" if key in unlike else "In", values=(labels[key],))
            for key in (*rule.match_label_keys, *unlike)
            if key in labels
        ]
        return replace(rule, label_selector=rule.label_selector.requiring(*added))

    def all_keyed(rules: PodAffinity) -> PodAffinity:
        if not (rules.required or rules.preferred):
            return rules
        return PodAffinity(
            required=tuple(map(keyed, rules.required)),
            preferred=tuple(
                replace(each, pod_affinity_term=keyed(each.pod_affinity_term))
                for each in rules.preferred
            ),
        )

    affinity = spec.affinity
    towards, away = all_keyed(affinity.pod_affinity), all_keyed(affinity.pod_anti_affinity)
    if towards is not affinity.pod_affinity or away is not affinity.pod_anti_affinity:
        affinity = replace(affinity, pod_affinity=towards, pod_anti_affinity=away)
    return {
        "affinity": affinity,
        "topology_spread_constraints": tuple(map(keyed, spec.topology_spread_constraints)),
    }


def _enforce(item: LimitRangeItem, spec: PodSpec) -> None:
    held: list[tuple[Mapping[str, int], Mapping[str, int]]] = []
    if item.type == "Container":
        containers = (*spec.containers, *spec.init_containers)
        held = [(each.resources.requests, each.resources.limits) for each in containers]
    elif item.type == "Pod":
        capped = requests.of_containers(spec, side="limits")
        whole = spec.resources or Resources()
        held = [(requests.of_containers(spec) | whole.requests, capped | whole.limits)]

    def shown(name: str, milli: int) -> str:
        return format_amount(name, in_scheduler_units({name: milli})[name])

    for wanted, limit in held:
        for name, amount in wanted.items() if item.type == "Container" else ():
            if amount > limit.get(name, amount):
                raise ForbiddenError(
                    f"its {name} request of {shown(name, amount)} is above the LimitRange's "
                    f"default limit of {shown(name, limit[name])}"
                )
        for name, least in item.min.items():
            if min(wanted.get(name, 0), limit.get(name, least)) < least:
                raise ForbiddenError(
                    f"minimum {name} usage per {item.type} is {shown(name, least)}"
                )
        for name, most in item.max.items():
            if max(limit.get(name, most + 1), wanted.get(name, 0)) > most:
                raise ForbiddenError(f"maximum {name} usage per {item.type} is {shown(name, most)}")
        for name, ratio in item.max_limit_request_ratio.items():
            if not limit.get(name) or limit[name] * 1000 > ratio * wanted.get(name, 0):
                raise ForbiddenError(
                    f"{name} max limit to request ratio per {item.type} is {ratio / 1000:g}"
                )
