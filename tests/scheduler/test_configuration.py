import pytest

import scheduler_core as sc
from tests.scheduler.builders import (
    Outcome,
    configuration,
    explain,
    manifest,
    node,
    pod,
    text_of,
)

HALF_FULL = node("n1"), node("n2"), pod("old", "2", on="n1")
MOST_ALLOCATED = {
    "name": "NodeResourcesFit",
    "args": {"scoringStrategy": {"type": "MostAllocated"}},
}
PACKING = {
    "pluginConfig": [MOST_ALLOCATED],
    "plugins": {"score": {"disabled": [{"name": "NodeResourcesBalancedAllocation"}]}},
}


def in_config_map(config):
    return manifest("v1", "ConfigMap", "scheduler", data={"config.yaml": text_of(config)})


@pytest.mark.parametrize("wrap", [dict, in_config_map], ids=["bare", "in a ConfigMap"])
def test_a_configuration_changes_the_decision(wrap):
    assert explain(*HALF_FULL, pod("web"))["best"] == ["n2"]
    assert explain(*HALF_FULL, pod("web"), wrap(configuration(PACKING)))["best"] == ["n1"]


def test_each_pod_is_placed_by_the_profile_that_it_names():
    profiles = {"schedulerName": "default-scheduler"}, PACKING | {"schedulerName": "packer"}
    outcome = Outcome(
        *HALF_FULL, configuration(*profiles), pod("web"), pod("job", schedulerName="packer")
    )
    assert (outcome.pods["web"]["node"], outcome.pods["job"]["node"]) == ("n2", "n1")


def test_resources_that_cannot_be_scored_give_no_score():
    only_pods = {"resources": [{"name": "pods", "weight": 1}]}
    arguments = [
        {"name": "NodeResourcesBalancedAllocation", "args": only_pods},
        {"name": "NodeResourcesFit", "args": {"scoringStrategy": only_pods}},
    ]
    explanation = explain(*HALF_FULL, pod("web"), configuration({"pluginConfig": arguments}))
    assert explanation["best"] == ["n1", "n2"]
    assert explanation["nodes"]["n1"]["total"] == 300


COSCHEDULING = {"plugins": {"multiPoint": {"enabled": [{"name": "Coscheduling"}]}}}
NOT_MODELLED = {
    "an unknown plugin": (
        [configuration(COSCHEDULING), pod("web")],
        "plugin Coscheduling",
        "plugins:",
    ),
    "an extender": (
        [configuration(extenders=[{"urlPrefix": "http://extender.example"}]), pod("web")],
        "extenders",
        "extenders:",
    ),
    "a resource claim": (
        [pod("web", resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}])],
        "resource claims",
        "resourceClaims:",
    ),
}


@pytest.mark.parametrize(("objects", "words", "source"), NOT_MODELLED.values(), ids=NOT_MODELLED)
def test_the_pod_is_placed_with_a_warning_about(objects, words, source):
    outcome = Outcome(node("n1"), *objects)
    [warning] = outcome.warnings
    assert words in warning["message"]
    assert "not modelled" in warning["message"]
    assert source in text_of(node("n1"), *objects).splitlines()[warning["line"] - 1]
    assert outcome.placed("web") == (0, "n1")


def test_a_fault_inside_a_config_map_is_refused():
    strategy = {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "Fullest"}}}
    with pytest.raises(sc.InputError, match="MostAllocated"):
        sc.load(text_of(node("n1"), in_config_map(configuration({"pluginConfig": [strategy]}))))
