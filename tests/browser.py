"""Headless Chromium, for tests of pages."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import Page, sync_playwright

DESKTOP, PHONE = 1280, 390
# The width and height of a small laptop and of a phone.
SCREENS = [(DESKTOP, 720), (PHONE, 844)]
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    """Starts a browser. Keep it for a module at most: while it is open, this thread cannot run asyncio."""
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        if os.environ.get("CI"):
            pytest.fail("CI must run the browser tests: install chromium")
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=_QUIET) as browser:
        yield browser


@dataclass
class Visit:
    page: Page
    requests: list[str] = field(default_factory=list)
    # Uncaught exceptions and the console's errors, which include what the page's security policy blocked.
    errors: list[str] = field(default_factory=list)

    def scrolls_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")

    def smallest_target(self):
        """Gives the height of the smallest control."""
        heights = "all => all.map(each => each.getBoundingClientRect().height).filter(Boolean)"
        return min(self.page.eval_on_selector_all("button, select, summary, nav a, input[type=search]", heights))


@contextmanager
def visit(browser, url, width=DESKTOP, height=900, **options):
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        seen = Visit(context.new_page())
        seen.page.on("request", lambda request: seen.requests.append(request.url))
        seen.page.on("pageerror", lambda error: seen.errors.append(str(error)))
        seen.page.on("console", lambda message: message.type == "error" and seen.errors.append(message.text))
        seen.page.goto(url)
        yield seen
