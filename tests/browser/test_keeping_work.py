"""Two tabs, double clicks, reloads and a slow server lose nothing."""

import pytest
import yaml
from playwright.sync_api import expect

from playground.workshops.course_files import course
from tests.browser.slow_server import opened_slowly
from tests.browser.visitor import Visitor
from tests.samples import SOFT

pytestmark = pytest.mark.long

POD = """apiVersion: v1
kind: Pod
metadata: {name: extra}
spec: {containers: [{name: main, image: nginx}]}
"""
FIRST_RELEASE = """answer => new Promise((done) => {
    localStorage["lesson:zone-failure"] = JSON.stringify({ chosen: 0, passed: true });
    const opening = indexedDB.open("placement-playground", 1);
    opening.onupgradeneeded = () => {
        const drafts = opening.result.createObjectStore("drafts");
        drafts.put(answer.replace("replicas: 6", "replicas: 3"), "latest");
        drafts.put(answer, "lesson:0b215a153fce28b3");
    };
    opening.onsuccess = done;
})"""

RUN_THAT_DIES = """
const { send } = WebSocket.prototype;
WebSocket.prototype.send = function (text) {
    const { type, id } = JSON.parse(text);
    if (type !== "run" || !window.dies) return send.call(this, text);
    const reply = { id, type: "errors", errors: [{ message: "the worker died" }], retry: true };
    setTimeout(() => this.onmessage({ data: JSON.stringify(reply) }));
};
"""


def with_replicas(count):
    return SOFT.replace("replicas: 6", f"replicas: {count}")


def steps_of(visitor):
    return next(yaml.safe_load_all(visitor.text))["spec"].get("steps", [])


def expect_replicas(visitor, count):
    expect(visitor.card("web").locator(".stepper b")).to_have_text(str(count))


def saved(visitor):
    visitor.press("My scenarios")
    expect(visitor.dialog).to_contain_text("kept in this browser")
    return visitor.dialog.locator(".saved").first.locator("li")


def another_tab(visitor, url):
    return Visitor(visitor.page.context.new_page()).open(url)


def give_file(visitor, text):
    file = {"name": "mine.yaml", "mimeType": "text/yaml", "buffer": text.encode()}
    visitor.page.locator("#files").set_input_files(file)


def test_an_example_or_a_second_tab_overwrites_no_scenario(visitor, server):
    visitor.paste(with_replicas(9))
    expect_replicas(visitor, 9)
    twin = another_tab(visitor, server.url)
    example = another_tab(visitor, f"{server.url}/examples/hard-spread/")
    example.press("One more of web")
    expect_replicas(example, 7)
    visitor.paste(with_replicas(10))
    expect_replicas(visitor, 10)
    twin.paste(with_replicas(11))
    expect(twin.page.locator("#saving")).to_contain_text("saved as a copy")
    for tab, count in (visitor, 10), (twin, 11), (example, 7):
        tab.page.reload()
        expect_replicas(tab, count)

    rows = saved(example)
    expect(rows).to_have_count(3)
    example.expect_accessible()
    rows.nth(1).get_by_text("Rename").click()
    example.page.keyboard.type("<b>Ten</b>\n")
    example.press("Duplicate <b>Ten</b>")
    example.press("Delete <b>Ten</b>")
    example.press("Delete")
    expect(example.page.get_by_label("Delete <b>Ten</b>", exact=True)).to_have_count(0)
    example.page.get_by_role("link", name="<b>Ten</b> (copy)").click()
    expect_replicas(example, 10)
    assert example.page.url == f"{server.url}/"


def test_the_first_releases_drafts_and_progress_carry_over(new_visitor, server):
    visitor = new_visitor()
    answer = course()["zone-failure"].solution
    visitor.page.goto(f"{server.url}/r/")
    visitor.page.evaluate(FIRST_RELEASE, answer)
    assert visitor.open(server.url).text == answer.replace("replicas: 6", "replicas: 3")
    assert visitor.open(f"{server.url}/lessons/zone-failure/").text == answer
    expect(visitor.page.locator(".choice").first).to_have_attribute("aria-pressed", "true")

    visitor.page.get_by_text("Your turn").click()
    visitor.press("Check my answer")
    expect(visitor.page.locator(".praise")).to_be_visible()
    visitor.press("Start over")
    expect(visitor.page.locator("#lesson")).to_contain_text("The text has changed since")
    expect(visitor.page.locator(".praise")).to_have_count(0)
    expect(saved(visitor)).to_have_count(3)


def test_a_file_is_added_or_opened_by_itself_and_an_empty_one_is_refused(visitor):
    visitor.paste(built := with_replicas(4))
    give_file(visitor, "")
    expect(visitor.dialog).to_contain_text("There is no object in mine.yaml")
    visitor.press("Close")
    give_file(visitor, POD)
    visitor.press("Add to this scenario")
    expect(visitor.card("extra")).to_have_count(1)
    assert visitor.text == f"{built}---\n{POD}"
    give_file(visitor, POD)
    visitor.press("Open as a new scenario")
    expect(visitor.card("web")).to_have_count(0)
    assert visitor.text == POD
    expect(saved(visitor)).to_have_count(2)


def test_a_reload_at_the_instant_of_typing_keeps_the_text(visitor):
    with visitor.page.expect_navigation():
        visitor.page.evaluate(
            "text => { ace.edit('editor').setValue(text); location.reload(); }", with_replicas(3)
        )
    expect_replicas(visitor, 3)
    expect(saved(visitor)).to_have_count(1)


def test_a_reload_with_broken_yaml_names_the_fault(visitor):
    visitor.paste(broken := SOFT.replace("replicas: 6", "replicas: [6"))
    expect(visitor.page.locator("#status")).to_contain_text("not valid")
    visitor.page.reload()
    expect(visitor.page.locator("#build")).to_contain_text("not valid")
    expect(visitor.headline).to_have_text("There is nothing to show yet.")
    assert visitor.text == broken


def test_quick_clicks_add_up_and_double_clicks_act_once(new_visitor, server):
    visitor = opened_slowly(new_visitor(), server.url)
    page = visitor.page
    page.get_by_label("One more of web").click(click_count=5)
    page.get_by_label("Fail zone zone-a").dblclick()
    page.get_by_label("Fail zone zone-a").click()
    visitor.tab("YAML")
    page.locator("#editor").click()
    page.keyboard.press("Control+Home")
    page.keyboard.insert_text("# typed meanwhile\n")
    visitor.expect_steps(1)
    expect_replicas(visitor, 11)
    assert visitor.text.startswith("# typed meanwhile\n")
    assert steps_of(visitor) == [{"at": "30s", "fail": {"zone": "zone-a"}}]


def test_commands_take_turns_and_each_sees_the_one_before(new_visitor, server):
    visitor = opened_slowly(new_visitor(), server.url, 150)
    node, output = "worker-zone-a-1", visitor.page.locator("#console-log > *")
    visitor.kubectl(
        f"cordon {node}\nget node {node}\nuncordon {node}\nscale deploy/web --replicas=-1"
    )
    expect(output.nth(1)).to_contain_text("It acts at 0:30")
    expect(output.nth(2)).to_contain_text("SchedulingDisabled")
    expect(output.last.locator(".failed")).to_be_visible()
    expect(output.last).not_to_contain_text("It acts")
    assert steps_of(visitor) == [
        {"at": "30s", "cordon": {"node": node}},
        {"at": "1m", "uncordon": {"node": node}},
    ]


def test_a_click_while_the_run_catches_up_is_at_the_time_last_shown(new_visitor, server):
    visitor = opened_slowly(new_visitor(), server.url)
    visitor.press("Fail zone zone-a")
    visitor.expect_steps(1)
    visitor.finish()
    visitor.press("Recover zone-a")
    visitor.press("Fail zone zone-b")
    visitor.expect_steps(3)
    _, second, third = steps_of(visitor)
    assert "recover" in second and second["at"] == third["at"] != "30s"


def test_the_earlier_picture_adds_no_step_to_a_file_that_was_just_opened(new_visitor, server):
    visitor = new_visitor()
    visitor.page.add_init_script(RUN_THAT_DIES)
    visitor.open(server.url).page.evaluate("window.dies = true")
    text = with_replicas(11)
    visitor.tab("YAML")
    visitor.page.locator("#files").set_input_files(
        {"name": "a.yaml", "mimeType": "text/yaml", "buffer": text.encode()}
    )
    expect(visitor.page.locator("#status")).to_contain_text("the worker died")
    expect(visitor.page.locator("#problems")).not_to_contain_text("the worker died")
    visitor.press("Fail zone zone-a")
    expect(visitor.dialog).to_contain_text("the text that was open before")
    visitor.page.keyboard.press("Escape")
    assert visitor.text == text

    visitor.page.evaluate("window.dies = false")
    visitor.press("Try again", visitor.page.locator("#status"))
    expect(visitor.page.locator("#serving")).to_contain_text("11/11")
    visitor.press("Fail zone zone-a")
    visitor.expect_steps(1)


def test_sharing_again_gives_the_same_share_which_the_list_withdraws(new_visitor, server):
    visitor = opened_slowly(new_visitor(), server.url, 200)
    page = visitor.page
    visitor.paste(with_replicas(13))
    expect_replicas(visitor, 13)
    visitor.press("Restart")
    visitor.press("Next frame")
    page.locator("#share").dblclick()
    link, delete_link = (page.locator(f"#share-{n}").input_value() for n in ("link", "delete"))
    assert f'src="{link}embed/?step=2"' in page.locator("#share-embed").input_value()
    embedded = new_visitor().open(f"{link}embed/?step=2").page
    assert embedded.get_by_text("Open and edit").get_attribute("href") == f"{link}?step=2"

    visitor.open(server.url).press("Share")
    expect(page.locator("#share-delete")).to_have_value(delete_link)
    visitor.press("Close")
    saved(visitor)
    page.get_by_text("Withdraw", exact=True).click()
    visitor.press("Withdraw")
    expect(visitor.dialog).to_contain_text("Your share is withdrawn")
    assert page.request.get(link).status == 404


def test_a_replay_takes_no_step(new_visitor, server):
    visitor = new_visitor().open(f"{server.url}/lessons/zone-failure/")
    selector = "      nodeSelector: {topology.kubernetes.io/zone: zone-b}\n      containers:"
    visitor.paste(answer := visitor.text.replace("      containers:", selector))
    visitor.page.get_by_text("Your turn").click()
    visitor.press("Check my answer")
    expect(visitor.caption).to_contain_text("zone-b fail")
    expect(visitor.page.get_by_label("Recover zone-b")).to_be_hidden()
    assert "replay" in visitor.kubectl("scale deploy/web --replicas=2")
    assert visitor.text == answer
