"""Times the page in Chromium against a server on loopback: python -m tests.benchmarks.page [DUMP]

With a dump, it times only that, in the unit J of the benchmark `dump`.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks.dump import unit_samples
from tests.browser import chromium
from tests.browser.visitor import Visitor
from tests.samples import cluster_dump
from tests.servers import Server

# Milliseconds from `act` until the element has changed and the next picture is painted.
TIMED = """async ([act, watched]) => {
    const changed = new Promise((done) => new MutationObserver(done).observe(
        document.querySelector(watched), {childList: true, subtree: true}));
    const start = performance.now();
    eval(act);
    await changed;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""
FAIL_ZONE = ["document.querySelector('[data-act=fail]').click()", "#groups"]


def report(name, times):
    print(f"{name}: median {statistics.median(times):,.0f} ms, worst {max(times):,.0f} ms")


def key(name):
    event = f"new KeyboardEvent('keydown', {{key: '{name}', bubbles: true}})"
    return f"document.body.dispatchEvent({event})"


def settle(page):
    page.wait_for_selector("#working[hidden]", state="attached", timeout=120_000)


def small(visitor):
    page, times = visitor.page, []
    visitor.tab("YAML")
    for replicas in range(7, 27):
        edit = f"ace.edit('editor').replace('replicas: {replicas}', {{needle: /replicas: \\d+/}})"
        times.append(page.evaluate(TIMED, [edit, "#serving"]))
        settle(page)
    report("an edit to its first frame", times)
    visitor.press("Restart")
    page.context.set_offline(True)
    report(
        "a step key to its frame, offline",
        [page.evaluate(TIMED, [key("ArrowRight"), "#headline"]) for _ in range(20)],
    )


def imported(visitor, nodes, pods):
    page, dump = visitor.page, cluster_dump(nodes, pods).encode()
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        file.write(dump)
        file.flush()
        start = time.monotonic()
        page.locator("#files").set_input_files(file.name)
        page.wait_for_selector(".tile", timeout=120_000)
    size = f"{nodes} nodes and {pods:,} pods"
    print(f"{size}: {len(dump) / 1e6:.0f} MB on the stage in {time.monotonic() - start:.1f} s")
    times = []
    for _ in range(3):
        settle(page)
        times.append(page.evaluate(TIMED, FAIL_ZONE))
        assert "fail" in page.inner_text("#headline")
        settle(page)
        visitor.press("End")
        jumps = [page.evaluate(TIMED, [key(name), "#headline"]) for name in ("Home", "End") * 5]
        visitor.press("Undo")
        page.wait_for_selector("#steps button", state="detached", timeout=120_000)
    report(f"{size}, Fail zone to its first frame", times)
    report(f"{size}, a scrub from end to end", jumps)


def in_units(visitor, dump):
    page, text = visitor.page, Path(dump).read_text("utf-8")
    samples, taken = unit_samples(text), {}
    page.set_default_timeout(120_000)

    def timed(name, act, done):
        start = time.monotonic()
        act()
        page.wait_for_selector(done, state="attached")
        taken[name] = time.monotonic() - start

    timed("dropping it to the stage", lambda: page.locator("#files").set_input_files(dump), ".tile")
    settle(page)
    taken["Fail zone to its first frame"] = page.evaluate(TIMED, FAIL_ZONE) / 1000
    assert "fail" in page.inner_text("#headline")
    settle(page)
    visitor.press("Undo")
    page.wait_for_selector("#steps button", state="detached")
    settle(page)
    answered = "#question-zones:not([data-tone=none])"
    # The first job is the start, and each zone then fails and is removed.
    last = f'"stage": "matrix", "done": {1 + 2 * page.locator("#groups > section").count()},'
    began = time.monotonic()
    with page.expect_websocket() as opening:
        timed("What if to the zones' answer", page.locator("#what-if").click, answered)
    opening.value.wait_for_event("framereceived", lambda text: last in text)
    taken["What if to the last zone's trial"] = time.monotonic() - began
    page.close()
    time.sleep(5)  # the workers must be idle again, or they would slow the unit
    unit = statistics.median(samples := samples + unit_samples(text))
    print(f"J is {unit:.2f} s, from {min(samples):.2f} to {max(samples):.2f}")
    for name, seconds in taken.items():
        print(f"{name}: {seconds / unit:.2f} J")


def main(dump=None):
    with tempfile.TemporaryDirectory() as data, Server(data) as server, sync_playwright() as driver:
        browser = chromium.launch(driver)

        def visitor():
            return Visitor(browser.new_page(viewport={"width": 1440, "height": 860})).open(
                server.url
            )

        if dump:
            in_units(visitor(), dump)
        else:
            small(visitor())
            imported(visitor(), 500, 10_000)


if __name__ == "__main__":
    main(*sys.argv[1:])
