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
    """Each has a browser profile of its own. A script error or a foreign request fails the test."""
    contexts, faults = [], []

    def note_if_foreign(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(f"a request to {request.url}")

    def make(width=1440, height=860, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", note_if_foreign)
        return Visitor(page)

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def visitor(new_visitor, server):
    return new_visitor().open(server.url)
