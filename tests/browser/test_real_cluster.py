import json

import pytest
from playwright.sync_api import expect

from tests.samples import SOFT, cluster_dump

pytestmark = pytest.mark.long


def dump_in_namespaces():
    """200 nodes, and 1,000 workloads of 2 pods in 40 namespaces."""
    dump = json.loads(cluster_dump(nodes=200, pods=2000, replicas=2))
    for each in dump["items"]:
        if each["metadata"]["name"].startswith("app-"):
            each["metadata"]["namespace"] = (
                f"team-{int(each['metadata']['name'].split('-')[1]) % 40}"
            )
    return json.dumps(dump).encode()


def test_one_workload_of_a_thousand_is_followed_through_an_outage(visitor):
    page = visitor.page
    file = {"name": "dump.json", "mimeType": "application/json", "buffer": dump_in_namespaces()}
    page.locator("#files").set_input_files(file)
    expect(page.locator("#namespaces [aria-expanded]")).to_have_count(40, timeout=120_000)
    expect(page.locator(".tile")).to_have_count(200)

    page.locator("#workload-filter").fill("app-600")
    page.locator("#namespaces [data-follow]").click()
    expect(page.locator("#following")).to_contain_text("team-0 / app-600")
    expect(page.locator(".tile.followed")).to_have_count(2)
    expect(page.locator("#why")).to_contain_text("2 of 2 pods serve.")
    expect(page.locator("#why-rules")).to_contain_text("zone spread ≤ 1, soft", timeout=60_000)
    page.get_by_text("Its YAML").click()
    expect(page.locator("#why-rules pre")).to_contain_text("kind: Deployment\nmetadata:")

    page.locator("#workload-filter").fill("")
    visitor.press("Fail zone zone-a")
    expect(page.locator("#steps button")).to_have_count(1, timeout=120_000)
    visitor.step_to("nodes in zone-a fail")
    expect(page.locator("#why")).to_contain_text("1 of 2 pods serves.")
    expect(page.locator("[data-group=zone-a] .tallies")).to_contain_text("app-600: 1, down")
    expect(page.locator("#trouble [data-follow]")).to_have_count(6)
    expect(page.locator("#trouble")).to_contain_text("more")
    visitor.expect_accessible()

    visitor.tab("YAML")
    page.evaluate("ace.edit('editor').find('\"kind\":\"Node\"')")
    expect(page.locator("#object-yaml")).to_contain_text("kind: Node\nmetadata:", timeout=60_000)


def test_a_long_text_is_sent_once_and_again_only_to_a_server_that_lacks_it(visitor):
    page, sizes = visitor.page, []
    page.on("request", lambda each: "/_/step/" in each.url and sizes.append(len(each.post_data)))
    text = "# 🚀\n" + visitor.text + f"# {'padding ' * 10}\n" * 3000
    page.locator("#files").set_input_files(
        {"name": "long.yaml", "mimeType": "text/yaml", "buffer": text.encode()}
    )
    page.wait_for_function("() => ace.edit('editor').session.getLength() > 3000")
    page.wait_for_selector("#working[hidden]", state="attached")
    visitor.press("Fail zone zone-a")
    visitor.expect_steps(1)
    assert max(sizes) < 2000

    # From now on each request names a text that the server does not hold.
    page.evaluate("""() => {
        const stringify = JSON.stringify;
        JSON.stringify = (...parts) => stringify(...parts).replace('"token":"', '"token":"gone');
    }""")
    visitor.press("Fail zone zone-b")
    visitor.expect_steps(2)
    assert [size > len(text) for size in sizes] == [False, False, True]
    assert visitor.text.count("# padding") == 3000
    assert "409" in visitor.faults.pop()  # the browser logs each status that is not a success

    edited = visitor.text
    visitor.open(page.url)
    assert visitor.text == edited


def test_a_step_draws_only_its_own_frame_and_the_nodes_that_it_changes(visitor):
    page = visitor.page
    visitor.paste(SOFT.replace("replicas: 6", "replicas: 700").replace("PerZone: 2", "PerZone: 70"))
    expect(page.locator(".tile")).to_have_count(210, timeout=60_000)
    visitor.finish()
    drawn = page.evaluate("""() => new Promise((done) => {
        const added = (records) => records.flatMap(({ addedNodes }) => [...addedNodes]);
        new MutationObserver((records) => done(added(records).map((each) => each.className)))
            .observe(document.getElementById("groups"), { childList: true, subtree: true });
        document.querySelector("[data-act=fail]").click();
    })""")
    assert [each for each in drawn if each.startswith(("tile", "group"))] == ["tile unnoticed"] * 70


# From the cards of a resumed run on, replies wait until the test calls `release()`.
_HOLD_CARDS = """
const { set } = Object.getOwnPropertyDescriptor(WebSocket.prototype, "onmessage");
Object.defineProperty(WebSocket.prototype, "onmessage", {
    set(hear) {
        let turn = Promise.resolve();
        set.call(this, (message) => {
            const hold = () => new Promise((done) => { window.release = done; });
            if (message.data.includes('"type": "cards"')) turn = turn.then(hold);
            turn = turn.then(() => hear(message));
        });
    },
});
"""


def test_cards_that_follow_a_steps_frame_spoil_nothing(visitor):
    page = visitor.page
    page.add_init_script(_HOLD_CARDS)
    visitor.open(page.url)
    visitor.paste(SOFT.replace("replicas: 6", "replicas: 700").replace("PerZone: 2", "PerZone: 70"))
    expect(page.locator(".tile")).to_have_count(210, timeout=60_000)
    visitor.tab("Build")

    def fail_until_cards(zone):
        page.wait_for_selector("#working[hidden]", state="attached")
        visitor.press("End")
        page.evaluate("window.release = null")
        visitor.press(f"Fail zone {zone}")
        page.wait_for_function("() => window.release")

    fail_until_cards("zone-a")
    page.locator("#add summary").click()
    page.evaluate("release()")
    visitor.expect_steps(1)
    expect(page.locator("#add")).to_have_attribute("open", "")

    fail_until_cards("zone-b")
    page.locator("#cancel").click()
    expect(page.locator("#build")).to_contain_text("The run was cancelled")
