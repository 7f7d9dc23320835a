"""The page in real Chromium."""

import contextlib
import os

import provide
import pytest
from playwright.sync_api import expect, sync_playwright
from viewer_kit import served

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """One for each module: while Playwright runs, no other test can start an event loop."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment["HOME"] = str(tmp_path_factory.mktemp("browser"))
    with sync_playwright() as driver:
        launched = driver.chromium.launch(
            executable_path=provide.chromium(), args=provide.QUIET_CHROMIUM, env=environment
        )
        yield launched
        launched.close()


@pytest.fixture
def opened(browser):
    """Opens a project's page, which must raise no error and ask for nothing from anywhere else."""
    faults = []

    def watch(page, url, may_be_refused):
        def on_console(said):
            if said.type == "error" and not (may_be_refused and "Failed to load resource" in said.text):
                faults.append(said.text)

        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))

    with contextlib.ExitStack() as stack:

        def open_page(root, route="timeline", *, may_be_refused=False, **options):
            url = stack.enter_context(served(root))
            page = stack.enter_context(browser.new_context(**options)).new_page()
            watch(page, url, may_be_refused)
            page.goto(f"{url}#/{route}")
            expect(page.locator("main:not([aria-busy])")).to_be_visible()
            return page

        yield open_page
    assert faults == []
