import pytest
from playwright.sync_api import expect

from tests.conformance.recordings import DATA
from tests.runs.test_frames import parked
from tests.scheduler.test_devices import gpus
from tests.simulation.builders import at, deployment, job, source

pytestmark = pytest.mark.long


def test_a_pod_that_waits_for_its_disk_says_why(visitor):
    visitor.paste((DATA / "cases/rules/rwo-rollout.yaml").read_text())
    visitor.finish()
    visitor.page.get_by_role("button", name="Waits for its disk").first.click()
    expect(visitor.page.locator("#why-subject")).to_contain_text("the claim charts is attached to")


def test_a_rejected_pod_says_why(visitor):
    visitor.paste((DATA / "cases/rules/pinned-by-node-name.yaml").read_text())
    visitor.finish()
    visitor.page.get_by_role("button", name="Failed: OutOfcpu").first.click()
    expect(visitor.page.locator("#why-subject")).to_contain_text("its nodeName skips the scheduler")
    expect(visitor.page.locator("#why-subject")).to_contain_text("the scheduler made no decision")


def test_a_failed_job_does_not_look_whole(visitor):
    steps = [at("1m", fail={"zone": "zone-a"})]
    visitor.paste(source(job(pod={"zone": "a"}, backoffLimit=0), deployment(), steps=steps))
    visitor.expect_steps(1)
    visitor.finish()
    expect(visitor.page.locator("#serving .none")).to_have_text("failed")
    visitor.press("work failed")
    expect(visitor.page.locator("#why-subject")).to_contain_text("its backoffLimit is 0")


def test_why_says_who_holds_a_device(new_visitor, server):
    visitor = new_visitor(reduced_motion="reduce").open(f"{server.url}/examples/gpus/")
    visitor.finish()
    node, why = visitor.page.locator("[data-group=zone-b] .node"), visitor.page.locator("#why")
    node.locator(".pod").first.click()
    expect(why).to_contain_text("holds gpu-")
    node.get_by_text("gpu-zone-b-1").click()
    expect(why).to_contain_text("gpu-1: held by inference-")


def test_a_device_that_a_claim_holds_without_a_pod_is_not_free(visitor):
    visitor.paste(source(parked(), **gpus(2)))
    node = visitor.page.locator("[data-node=gpu-zone-a-1]")
    expect(node.get_by_role("img", name="gpu-0: held by the claim gpu")).to_be_visible()
    node.get_by_text("gpu-zone-a-1").click()
    expect(visitor.page.locator("#why")).to_contain_text("gpu-0: held by the claim gpu")
    expect(visitor.page.locator("#why")).to_contain_text("gpu-1: free")
