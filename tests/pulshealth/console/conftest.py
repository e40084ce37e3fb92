"""A real browser, for the tests that need one."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture
def page(server):
    """Fails the test on any error in the browser's console, and on any request to another host."""
    if not CHROMIUM:
        pytest.skip("no chromium on PATH, so no browser test")
    server.start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )
        page, faults = browser.new_page(base_url=server.url), []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request",
            lambda request: request.url.startswith((server.url, "data:")) or faults.append(request.url),
        )
        yield page
        assert faults == []
