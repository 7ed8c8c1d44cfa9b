"""Chromium, and a shop's page on another origin."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from stores.tls import trusted
from tests.support.http import StandIn

PASSWORD = "a long enough password"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Rules that would wreck the widget if they reached it.
SHOP = """<!doctype html><html lang="en"><title>Shop</title><meta name="viewport" content="width=device-width">
<style>button, textarea, p {{ display: none !important }} div {{ font-size: 40px; color: red }}</style>
<main><h1>A shop</h1></main><script src="{server}/widget.js" {attributes}></script>"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        if not (program := _browser(playwright.chromium.executable_path)):
            pytest.skip("no Chromium could be fetched")
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@cache
def _browser(playwrights):
    """One that is installed; or else Playwright's; or else, for root, the system's package."""
    names = ("chromium", "chromium-browser", "google-chrome", playwrights)
    ways = [[sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]]
    if os.geteuid() == 0 and shutil.which("apt-get"):
        ways += [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", "chromium"]]
    with FileLock(Path(tempfile.gettempdir(), f"frontdesk-browser-{os.geteuid()}.lock")):
        while not (program := next(filter(None, map(shutil.which, names)), None)) and ways:
            subprocess.run(
                ways.pop(0), capture_output=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
            )
    return program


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
        self.http = httpx.Client(
            base_url=f"{url}/console", verify=trusted(), follow_redirects=True, timeout=60
        )

    def post(self, path, **fields):
        csrf = re.search(r'name="csrf" value="([^"]+)"', self.http.get("/sign-in").text)[1]
        return self.http.post(path, data={"csrf": csrf, **fields})

    @classmethod
    def joined(cls, front, name="root", role="admin"):
        console = cls(front.url)
        link = front.call("POST", "/v1/operators", json={"name": name, "role": role})["link"]
        assert console.post(link.rpartition("/console")[2], password=PASSWORD).url.path == "/console/inbox"
        return console
