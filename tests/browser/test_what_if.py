import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.samples import HARD, SOFT
from tests.workshops.sockets import post


def ask(visitor):
    visitor.press("What if?")
    expect(visitor.page.locator("#headroom")).to_contain_text("More replicas", timeout=90_000)


def compared(visitor):
    """The serving pods on each side, at the end."""
    visitor.press("End", visitor.page.locator("#compare"))
    sides = visitor.page.locator("#compare-sides > section").all()
    return [side.locator(".pod.serving").count() for side in sides]


def test_from_a_bad_cell_to_its_run_and_to_a_fix_that_cures_it(new_visitor, server):
    visitor = new_visitor(reduced_motion="reduce").open(f"{server.url}/examples/hard-spread/")
    page, before = visitor.page, visitor.text
    ask(visitor)
    expect(page.locator("#whatif-verdict")).to_have_text(
        "Not unharmed: web can stay short of pods."
    )

    visitor.press("Fail zone-b, web: degraded; lowest 4, final 4")
    expect(page.locator("#detour")).to_contain_text("Fail zone-b")
    visitor.finish()
    assert visitor.pods_by_group() == {"zone-a": 2, "zone-b": 0, "zone-c": 2}
    assert visitor.text == before

    ask(visitor)
    fix = page.locator(".fix", has_text="nodeTaintsPolicy: Honor").first
    expect(fix).to_contain_text("6 of 6 serving")
    visitor.press("Compare", fix)
    expect(page.locator("#compare-charts path")).to_have_count(2)
    expect(page.locator("#compare-clock")).not_to_contain_text("/ 0:0")
    assert compared(visitor) == [4, 6]
    visitor.press("Close", page.locator("#compare"))

    visitor.press("Apply", fix)
    expect(page.locator("#whatif-verdict")).to_contain_text("Yes: every workload")
    assert "nodeTaintsPolicy: Honor" in visitor.text


def test_two_links_side_by_side(new_visitor, server):
    texts = SOFT, HARD.replace("replicas: 6", "replicas: 9")
    left, right = (post(server, "/api/v1/scenarios/", source=each) for each in texts)
    visitor = new_visitor(reduced_motion="reduce").open(f"{left['url']}?compare={right['id']}")
    for side, count in enumerate((6, 9)):
        pods = visitor.page.locator("#compare-sides > section").nth(side).locator(".pod.serving")
        expect(pods).to_have_count(count)


@pytest.mark.long
@pytest.mark.parametrize(("width", "scheme"), [(1440, "dark"), (375, "light")])
def test_the_report_is_accessible_and_fits(new_visitor, server, width, scheme):
    visitor = new_visitor(width, color_scheme=scheme).open(f"{server.url}/examples/hard-spread/")
    ask(visitor)
    found = Axe().run(visitor.page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= width
