"""Claims over time. The recordings hold the volume filters' verdicts in one attempt."""

import pytest

from tests.scheduler.builders import (
    HOST,
    ZONE,
    Outcome,
    claim,
    node,
    pod,
    steps,
    storage_class,
    volume,
    volume_limit,
)

ZONES = node("n1", "a"), node("n2", "b"), node("n3", "c")
LOCAL = storage_class("local", provisioner="kubernetes.io/no-provisioner")
ONLY_B = [{"matchLabelExpressions": [{"key": ZONE, "values": ["b"]}]}]


def provisioned(outcome):
    events = (each for each in outcome.events if each["reason"] == "ProvisioningSucceeded")
    return [(each["time"], each["message"]) for each in events]


def user(name, zone=None):
    return pod(name, claims=["data"], nodeSelector={ZONE: zone} if zone else {})


def test_a_waiting_claim_gets_its_volume_in_its_first_pods_zone_and_holds_later_pods_there():
    outcome = Outcome(
        *ZONES,
        storage_class("disk"),
        claim("data", "disk"),
        steps({"at": 10, "apply": [user("first", "b"), user("second"), user("third", "c")]}),
    )
    assert provisioned(outcome) == [(10, "The claim data gets a volume in b")]
    assert outcome.placed("first") == outcome.placed("second") == (10, "n2")
    assert "didn't match PersistentVolume's node affinity" in outcome.pods["third"]["message"]


def test_an_immediate_claim_gets_a_zone_by_chance_and_its_pod_follows():
    seen = set()
    for seed in range(12):
        outcome = Outcome(
            *ZONES,
            storage_class("disk", "Immediate"),
            claim("data", "disk"),
            steps({"at": 10, "apply": [user("web")]}),
            seed=seed,
        )
        [(time, message)] = provisioned(outcome)
        seen.add((time, message[-1], outcome.pods["web"]["node"]))
    assert seen == {(0, "a", "n1"), (0, "b", "n2"), (0, "c", "n3")}


@pytest.mark.parametrize("mode", ["Immediate", "WaitForFirstConsumer"])
def test_allowed_topologies_limit_the_zone(mode):
    objects = storage_class("disk", mode, allowedTopologies=ONLY_B), claim("data", "disk")
    for seed in range(4):
        assert Outcome(*ZONES, *objects, user("web"), seed=seed).placed("web") == (0, "n2")


def test_a_claim_without_a_class_gets_the_default_one():
    default = storage_class("disk", allowedTopologies=ONLY_B)
    default["metadata"]["annotations"] = {"storageclass.kubernetes.io/is-default-class": "true"}
    outcome = Outcome(*ZONES, default, storage_class("other"), claim("data"), user("web"))
    assert provisioned(outcome) == [(0, "The claim data gets a volume in b")]


def test_a_claim_with_the_empty_class_gets_no_volume():
    outcome = Outcome(*ZONES, storage_class("disk"), claim("data", ""), user("web"))
    assert "unbound immediate PersistentVolumeClaims" in outcome.pods["web"]["message"]


def test_a_volume_for_many_nodes_has_no_zone():
    objects = storage_class("files"), claim("data", "files", mode="ReadWriteMany")
    outcome = Outcome(*ZONES, *objects, user("first", "a"), user("second", "c"))
    assert outcome.placed("second") == (0, "n3")


def test_a_local_path_volume_holds_its_pods_to_one_node():
    objects = storage_class("path", provisioner="rancher.io/local-path"), claim("data", "path")
    outcome = Outcome(node("n1"), node("n2"), *objects, *(user(f"web-{n}") for n in range(4)))
    assert {each["node"] for each in outcome.pods.values()} in ({"n1"}, {"n2"})


def test_a_claim_takes_the_smallest_volume_that_fits_and_leaves_the_rest():
    disks = [volume(f"disk-{n}", "local", size=f"{n}Gi", reach=(HOST, "n1")) for n in (50, 10, 1)]
    sizes = {"small": "5Gi", "large": "40Gi", "late": "5Gi"}
    claims = [claim(name, "local", size=size) for name, size in sizes.items()]
    outcome = Outcome(*ZONES, LOCAL, *disks, *claims, *(pod(name, claims=[name]) for name in sizes))
    assert outcome.placed("small") == outcome.placed("large") == (0, "n1")
    assert "didn't find available persistent volumes" in outcome.pods["late"]["message"]


def test_two_claims_of_one_pod_do_not_share_a_volume():
    disks = [
        volume(f"disk-{n}", "local", reach=(HOST, on)) for n, on in enumerate(["n1", "n2", "n2"])
    ]
    claims = claim("data", "local"), claim("logs", "local")
    busy = pod("busy", "3", on="n2")
    outcome = Outcome(*ZONES, LOCAL, *disks, *claims, busy, pod("web", claims=["data", "logs"]))
    assert outcome.placed("web") == (0, "n2")


def test_a_bound_volume_that_is_applied_again_serves_no_second_claim():
    disk = volume("disk", "local", reach=(HOST, "n1"))
    outcome = Outcome(
        *ZONES,
        LOCAL,
        disk,
        claim("data", "local"),
        user("first"),
        steps({"at": 10, "apply": [disk, claim("logs", "local"), pod("second", claims=["logs"])]}),
    )
    assert outcome.placed("first") == (0, "n1")
    assert outcome.placed("second") is None


def test_a_volume_that_is_promised_to_a_claim_must_still_be_large_enough():
    promised = volume("disk", "local", reach=(HOST, "n1"), claimRef={"name": "data"})
    fits = Outcome(*ZONES, LOCAL, promised, claim("data", "local"), user("web"))
    too_small = Outcome(*ZONES, LOCAL, promised, claim("data", "local", size="2Gi"), user("web"))
    assert fits.placed("web") == (0, "n1")
    assert too_small.placed("web") is None


def test_a_volume_that_pods_share_is_attached_once():
    outcome = Outcome(
        node("n1"),
        volume_limit("n1", 1),
        storage_class("disk"),
        claim("data", "disk"),
        claim("logs", "disk"),
        user("first"),
        user("second"),
        pod("third", claims=["logs"]),
    )
    assert outcome.placed("second") == (0, "n1")
    assert "exceed max volume count" in outcome.pods["third"]["message"]
