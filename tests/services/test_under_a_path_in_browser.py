"""Behind a real nginx, at /support/."""

import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from services import demo
from tests.support.browser import PASSWORD, chromium, say
from tests.support.http import free_port
from tests.support.running import eventually

NGINX = Path("/usr/sbin/nginx")
CONFIGURATION = """daemon off; master_process off; pid {home}/pid; error_log stderr; events {{}}
http {{
  access_log off; client_body_temp_path {home}; proxy_temp_path {home};
  fastcgi_temp_path {home}; uwsgi_temp_path {home}; scgi_temp_path {home};
  server {{ listen 127.0.0.1:{port}; location /support/ {{ proxy_pass {upstream}; }} location / {{ return 404; }} }}
}}"""


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("ending", ["/", ""], ids=["the proxy takes the path off", "it passes the path on"])
def test_the_chat_and_the_console_work_under_the_public_addresss_path(start, cleanup, tmp_path, ending):
    if not NGINX.exists():
        pytest.skip("no nginx: apt-get install nginx-light")
    public = f"http://127.0.0.1:{(port := free_port())}/support"
    front = start(public_url=f"{public}/", demo=True, profile=Path(demo.__file__).with_name("profile.toml"))
    (tmp_path / "nginx.conf").write_text(
        CONFIGURATION.format(home=tmp_path, port=port, upstream=front.url + ending)
    )
    nginx = cleanup.enter_context(subprocess.Popen([NGINX, "-e", "stderr", "-c", tmp_path / "nginx.conf"]))
    cleanup.callback(nginx.terminate)
    eventually(lambda: listens(port))
    page, failures = cleanup.enter_context(chromium()).new_page(), []
    page.on("response", lambda response: response.status >= 400 and failures.append(response.url))

    page.goto(f"{public}/")
    page.wait_for_selector("#customers :checked")
    say(page, "Where is my order?")
    expect(page.get_by_role("log")).to_contain_text("one Halo lamp")
    expect(page.locator("#trace")).to_contain_text("Read path")

    page.goto(front.call("POST", "/v1/operators", json={"name": "root", "role": "admin"})["link"])
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.locator("#queue a").first.click()
    expect(page.get_by_role("textbox", name="Reply")).to_be_focused()  # its script has loaded
    page.get_by_role("textbox", name="Reply").fill("Here I am.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("log")).to_contain_text("Here I am.")
    for name in ("Conversations", "Customers", "Knowledge", "Improve", "Insights", "Agent", "Team", "Inbox"):
        page.get_by_role("navigation", name="Console").get_by_role("link", name=name).click()
        page.wait_for_url(f"{public}/console/{name.lower()}")
        addresses = page.eval_on_selector_all(
            "[href], [src], [action]",
            "all => all.map(each => each.getAttribute('href') ?? each.src ?? each.getAttribute('action'))",
        )
        assert [each for each in addresses if each.startswith("/") and not each.startswith("/support/")] == []
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url(f"{public}/console/sign-in")
    assert failures == []
