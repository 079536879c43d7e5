import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import chromium
from tests.browser.visitor import Visitor
from tests.servers import Server

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    """It is never skipped: without a browser, these tests fail."""
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture
def new_visitor(browser):
    """Each has a browser profile of its own. Any of their `faults` fails the test."""
    visitors = []

    def make(width=1440, height=860, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        visitors.append(Visitor(context.new_page()))
        return visitors[-1]

    yield make
    faults = [fault for each in visitors for fault in each.faults]
    for each in visitors:
        each.page.context.close()
    assert faults == []


@pytest.fixture
def visitor(new_visitor, server):
    return new_visitor().open(server.url)
