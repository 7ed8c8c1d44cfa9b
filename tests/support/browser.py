"""Chromium, and a shop's page on another origin."""

import re
import shutil
from contextlib import contextmanager

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.http import StandIn

PASSWORD = "a long enough password"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Rules that would wreck the widget if they reached it.
SHOP = """<!doctype html><html lang="en"><title>Shop</title><meta name="viewport" content="width=device-width">
<style>button, textarea, p {{ display: none !important }} div {{ font-size: 40px; color: red }}</style>
<main><h1>A shop</h1></main><script src="{server}/widget.js" {attributes}></script>"""


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not shutil.which(program):
            pytest.skip("no Chromium: install it, or run `./dev run playwright install chromium`")
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


class Shop(StandIn):
    server = attributes = ""

    def handle(self, exchange):
        exchange.answer(SHOP.format(server=self.server, attributes=self.attributes), content_type="text/html")


def say(page, text):
    page.get_by_role("textbox", name="Message").press_sequentially(text)
    page.keyboard.press("Enter")


def assert_accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


class Console:
    """An operator's browser, without the browser."""

    def __init__(self, url):
        self.http = httpx.Client(base_url=f"{url}/console", follow_redirects=True, timeout=60)

    def post(self, path, **fields):
        csrf = re.search(r'name="csrf" value="([^"]+)"', self.http.get("/sign-in").text)[1]
        return self.http.post(path, data={"csrf": csrf, **fields})

    @classmethod
    def joined(cls, front, name="root", role="admin"):
        console = cls(front.url)
        link = front.call("POST", "/v1/operators", json={"name": name, "role": role})["link"]
        assert console.post(link.rpartition("/console")[2], password=PASSWORD).url.path == "/console/inbox"
        return console
