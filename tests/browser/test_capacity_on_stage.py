import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long


def test_a_node_boots_with_its_type_and_price(new_visitor, server):
    visitor = new_visitor().open(f"{server.url}/examples/cheapest-node/")
    page = visitor.page
    visitor.finish()
    visitor.press("Restart")
    expect(page.locator("#cost")).to_have_text("Cost: $0.192/h")
    visitor.step_to("launches")
    expect(page.locator(".node.booting .machine")).to_have_text("t3.micro · $0.0104/h")
    expect(page.locator("#cost")).to_have_text("Cost: $0.2024/h")


def test_usage_is_shown_beside_requests(new_visitor, server):
    visitor = new_visitor().open(f"{server.url}/examples/autoscaling/")
    visitor.finish()
    expect(visitor.page.get_by_label("cpu: 1.5 of 4 requested, 750m used")).to_have_count(2)
    expect(visitor.page.locator(".pod.measured")).to_have_count(6)
