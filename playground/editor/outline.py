"""A scenario as the Build panel's cards. Each part of a card opens the form that edits it."""

from collections.abc import Iterator
from dataclasses import dataclass

from playground.editor.capacity_outline import (
    autoscaler_links,
    instance_type_links,
    pool_card,
    settings_summary,
)
from playground.editor.cards import MOST_CARDS, Card, Link, amounts
from playground.editor.fleet_outline import FleetOutline, fleet_outline, form_of
from playground.editor.forms.base import pod_path
from playground.editor.target import NEW, Target
from scheduler_core.cluster import requests
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.affinity import PREFERRED, REQUIRED
from scheduler_core.objects.autoscalers import Autoscaler
from scheduler_core.objects.base import Origin
from scheduler_core.objects.node_pools import DO_NOT_DISRUPT, Pool
from scheduler_core.objects.nodes import DEFAULT_ALLOCATABLE, Node
from scheduler_core.objects.pods import Pod, PodSpec, PodTemplate
from scheduler_core.objects.policies import PodDisruptionBudget, PriorityClass
from scheduler_core.objects.selectors import Requirement
from scheduler_core.objects.taints import Taint
from scheduler_core.objects.times import format_duration
from scheduler_core.objects.workloads import (
    Deployment,
    ReplicaSet,
    StatefulSet,
    Workload,
    template_of,
)
from scheduler_core.scheduler.wording import domain_word, listed, plural
from scheduler_core.simulation.actions import title_of

MOST_NODE_CARDS = 12


@dataclass(eq=False)
class Outline:
    nodes: list[Card]
    workloads: list[Card]
    priorities: list[Link]
    descheduler: str
    settings: str
    instance_types: list[Link]
    steps: list[tuple[str, Link]]
    fleet: FleetOutline | None
    unlisted: int
    new_group: Target
    new_step: Target
    new_object: Target


def outline_of(scenario: Scenario) -> Outline:
    written = [(each, origin) for each, origin in scenario.entries if origin]
    settings = Target(scenario.settings_origin, ("spec",))
    nodes = [
        (each, at) for each, at in written if isinstance(each, Node) and "nodeGroups" not in at.path
    ]
    workloads = [
        (each, at)
        for each, at in written
        if isinstance(each, Workload | Pod) and not each.metadata.controller
    ]
    budgets = [(each, at) for each, at in written if isinstance(each, PodDisruptionBudget)]
    pools = [(each, at) for each, at in written if isinstance(each, Pool)]
    autoscalers = [(each, at) for each, at in written if isinstance(each, Autoscaler)]
    return Outline(
        nodes=[
            *_group_cards(scenario, settings),
            *(pool_card(*each) for each in pools[:MOST_CARDS]),
            *(_node_card(*each) for each in nodes[:MOST_NODE_CARDS]),
        ],
        workloads=[_workload_card(*each, budgets, autoscalers) for each in workloads[:MOST_CARDS]],
        priorities=[
            Link(f"{each.name} {each.value:,}", "priority-class", Target(origin))
            for each, origin in written
            if isinstance(each, PriorityClass)
        ][:MOST_CARDS],
        descheduler=_descheduler(scenario),
        settings=settings_summary(scenario.settings),
        instance_types=instance_type_links(scenario),
        steps=[
            (
                format_duration(step.at),
                Link(title_of(step.action), form_of(step.action), _step_target(step.origin)),
            )
            for step in scenario.steps[: MOST_CARDS * 5]
            if step.origin
        ],
        fleet=fleet_outline(scenario),
        unlisted=len(nodes[MOST_NODE_CARDS:]) + len(workloads[MOST_CARDS:]),
        new_group=settings.below("nodeGroups", NEW),
        new_object=Target(),
        new_step=settings.below("steps", NEW),
    )


def _step_target(origin: Origin) -> Target:
    return Target(Origin(origin.document, origin.path[:-3]), origin.path[-3:])


def _descheduler(scenario: Scenario) -> str:
    mode = scenario.settings.descheduler
    when = {
        "Job": "on demand",
        "Deployment": f"every {format_duration(mode.interval)}",
        "CronJob": mode.schedule,
    }
    names = [
        name.removeprefix("RemovePodsViolating").removesuffix("Constraint")
        for profile in scenario.policy.profiles
        for name in (*profile.plugins.deschedule.enabled, *profile.plugins.balance.enabled)
    ]
    return f"{listed(names) or 'No strategy'} · {when[mode.mode]}"


def _with_taints(card: Card, facts: list[str], taints: tuple[Taint, ...], home: Target) -> Card:
    card.chips = [Link(text, card.form, card.target) for text in facts]
    card.chips += [Link(f"taint {each}", "taint", home.below(n)) for n, each in enumerate(taints)]
    card.additions = [Link("Taint", "taint", home.below(NEW))]
    return card


def _group_cards(scenario: Scenario, settings: Target) -> Iterator[Card]:
    for index, group in enumerate(scenario.settings.node_groups):
        target = settings.below("nodeGroups", index)
        card = Card(
            group.name, "per zone", "node-group", target, ("nodesPerZone", group.nodes_per_zone)
        )
        facts = [
            plural(len(group.zones), "zone"),
            *filter(None, [group.instance_type, "spot" * (group.capacity_type == "spot")]),
            *amounts(DEFAULT_ALLOCATABLE | scenario.settings.built(group).allocatable),
        ]
        facts += ["{}–{} nodes".format(*group.bounds)] if group.is_managed else []
        facts += [f"{key}={value}" for key, value in group.labels.items()]
        yield _with_taints(card, facts, group.taints, target.below("taints"))


def _node_card(node: Node, origin: Origin) -> Card:
    card = Card(node.name, "Node", "node", Target(origin))
    facts = [*amounts(node.allocatable), *(["cordoned"] if node.spec.unschedulable else [])]
    return _with_taints(card, facts, node.spec.taints, Target(origin, ("spec", "taints")))


def _workload_card(
    workload: Workload | Pod,
    origin: Origin,
    budgets: list[tuple[PodDisruptionBudget, Origin]],
    autoscalers: list[tuple[Autoscaler, Origin]],
) -> Card:
    pod: Pod | PodTemplate = workload if isinstance(workload, Pod) else template_of(workload)[0]
    kind, whole = workload.ref.kind, Target(origin)
    card = Card(workload.name, kind, "workload", whole, workload=str(workload.ref))
    spec = whole.below(*pod_path(kind), "spec")
    facts = amounts(requests.of_containers(pod.spec))
    facts += [f"limit {each}" for each in amounts(requests.of_containers(pod.spec, side="limits"))]
    facts += ["do not disrupt"] if pod.metadata.annotations.get(DO_NOT_DISRUPT) == "true" else []
    facts += [f"on {key}={value}" for key, value in pod.spec.node_selector.items()]
    facts += [f"priority {pod.spec.priority_class_name}"] if pod.spec.priority_class_name else []
    links = [*(Link(text, "workload", whole) for text in facts), *_rules(pod.spec, spec)]
    if isinstance(workload, Deployment | StatefulSet | ReplicaSet):
        card.count = "replicas", workload.spec.replicas
    if isinstance(workload, StatefulSet):
        home = whole.below("spec", "volumeClaimTemplates")
        for index, claim in enumerate(workload.spec.volume_claim_templates):
            links.append(Link(f"volume {claim.metadata.name}", "claim-template", home.below(index)))
        links.append(Link("Volume for each pod", "claim-template", home.below(NEW)))
    else:
        links.append(Link("Volume", "new-volume", spec.below("volumes", NEW)))
    for budget, at in budgets:
        bounds = budget.spec
        if (
            budget.namespace == workload.namespace
            and bounds.selector
            and bounds.selector.matches(pod.metadata.labels)
        ):
            text = (
                f"≥ {bounds.min_available}"
                if bounds.max_unavailable is None
                else f"≤ {bounds.max_unavailable} down"
            )
            links.append(Link(f"budget {text}", "budget", Target(at)))
    links.append(Link("Disruption budget", "budget", whole.below(NEW)))
    links += autoscaler_links(workload.ref, whole, autoscalers)
    card.chips = [link for link in links if not link.target.is_new]
    card.additions = [link for link in links if link.target.is_new]
    if isinstance(workload, Deployment):
        strategy, target = workload.spec.strategy, whole.below("spec", "strategy")
        if rolling := strategy.rolling_update:
            card.chips.append(
                Link(f"rollout +{rolling.max_surge} −{rolling.max_unavailable}", "strategy", target)
            )
        elif strategy.type == "Recreate":
            card.chips.append(Link("rollout Recreate", "strategy", target))
        else:
            card.additions.append(Link("Rollout strategy", "strategy", target))
    return card


def _brief(rule: Requirement) -> str:
    return str(rule).rpartition("/")[2]


def _rules(spec: PodSpec, at: Target) -> Iterator[Link]:
    """A link for each rule, and after each kind of rule one that adds another."""

    def each(texts: list[str], title: str, form: str, home: Target) -> Iterator[Link]:
        yield from (Link(text, form, home.below(index)) for index, text in enumerate(texts) if text)
        if title:
            yield Link(title, form, home.below(NEW))

    spread = [
        f"{domain_word(c.topology_key)} spread ≤ {c.max_skew}, {'hard' if c.is_hard else 'soft'}"
        for c in spec.topology_spread_constraints
    ]
    yield from each(spread, "Spread constraint", "spread", at.below("topologySpreadConstraints"))
    tolerated = [f"tolerates {t.key.rpartition('/')[2] or 'all'}" for t in spec.tolerations]
    yield from each(tolerated, "Toleration", "toleration", at.below("tolerations"))

    nodes, home = spec.affinity.node_affinity, at.below("affinity", "nodeAffinity")
    terms = (
        [term.match_expressions for term in nodes.required.node_selector_terms]
        if nodes.required
        else [()]
    )
    for index, term in enumerate(terms):
        texts = [f"{'or ' * bool(index)}needs {_brief(rule)}" for rule in term]
        where = home.below(REQUIRED, "nodeSelectorTerms", index, "matchExpressions")
        yield from each(texts, "" if index else "Node affinity, required", "node-affinity", where)
    liked = [
        f"prefers {' and '.join(map(_brief, p.preference.match_expressions))}"
        for p in nodes.preferred
    ]
    yield from each(liked, "Node affinity, preferred", "node-preference", home.below(PREFERRED))

    for key, rules, title, word in (
        ("podAffinity", spec.affinity.pod_affinity, "Pod affinity", "near"),
        ("podAntiAffinity", spec.affinity.pod_anti_affinity, "Anti-affinity", "apart from"),
    ):
        home = at.below("affinity", key)
        hard = [
            f"{word} {t.label_selector} by {domain_word(t.topology_key)}" for t in rules.required
        ]
        yield from each(hard, f"{title}, required", "pod-term", home.below(REQUIRED))
        soft = [f"rather {word} {t.pod_affinity_term.label_selector}" for t in rules.preferred]
        yield from each(soft, f"{title}, preferred", "pod-preference", home.below(PREFERRED))

    claims = [f"volume {v.name}" if v.persistent_volume_claim else "" for v in spec.volumes]
    yield from each(claims, "", "volume", at.below("volumes"))
