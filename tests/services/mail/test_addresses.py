"""An address that is left in the chat."""

import re

import httpx
import pytest

from tests.support.browser import Console
from tests.support.running import bearer, eventually

SPAM = "Buy cheap pills at pills.example"


@pytest.fixture
def visitor(post):
    front = post.connect(public_url="http://support.shop.example")

    class Visitor:
        headers = bearer(front.call("POST", "/v1/visitors")["token"])

        def say(self, text, **metadata):
            body = {"messages": [{"role": "user", "content": text}], "metadata": metadata}
            self.id = front.call("POST", "/v1/chat/completions", json=body, headers=self.headers)[
                "frontdesk"
            ]["conversation_id"]

        def leave(self, email):
            response = front.http.put(
                f"/v1/conversations/{self.id}/ticket/contact", json={"email": email}, headers=self.headers
            )
            front.settle()
            return response

    visitor = Visitor()
    visitor.say(SPAM, handoff=True)
    return visitor


def link_in(mail, front):
    return front.url + re.search(r"http://support.shop.example(/\S+)", mail.text)[1]


def test_nothing_that_a_visitor_wrote_is_mailed_until_the_owner_confirms(post, relay, visitor):
    [ticket] = post.front.tickets()
    visitor.leave("owner@home.example")
    link = link_in(relay[0], post.front)
    assert "owner@home.example" in httpx.get(link).text  # as a mail scanner would
    assert "We will look" in post.as_operator(ticket, "We will look into it.").text
    assert len(relay) == 2 and not any(b"pills" in mail.raw for mail in relay)

    assert httpx.post(f"{link}x").status_code == 404
    assert "Replies will come to this address" in httpx.post(link).text
    visitor.say(f"Again: {SPAM}", conversation_id=visitor.id)
    assert f"> Again: {SPAM}" in post.as_operator(ticket, "No, thank you.").text

    visitor.leave("other@home.example")
    assert httpx.post(link).status_code == 404
    assert not any(b"pills" in mail.raw for mail in relay if mail.recipients == ["other@home.example"])


def test_the_agents_late_answer_waits_for_the_confirmation(post, relay, visitor):
    visitor.say("How long do refunds take?", conversation_id=visitor.id)
    visitor.leave("owner@home.example")
    post.front.call("DELETE", f"/v1/conversations/{visitor.id}/ticket", headers=visitor.headers)
    post.front.settle()
    [asking] = relay
    httpx.post(link_in(asking, post.front))
    post.front.settle()
    assert "5 to 7 business days" in relay[1].text


def test_confirmations_are_limited(relay, visitor):
    spellings = ["ann@home.example", "Ann+1@home.example", "a.nn@home.example", "ann+2@home.example"]
    others = ["ben@home.example", "cy@home.example"]
    assert [visitor.leave(each).status_code for each in spellings + others] == [200, 200, 200, 429, 200, 429]
    assert len(relay) == 4


def test_an_earlier_reply_is_mailed_and_a_refused_address_can_be_corrected(post, relay, visitor):
    front, [ticket] = post.front, post.front.tickets()
    relay.refusals["ann@hmoe.example"] = "550 No such domain"
    front.call("POST", f"/v1/tickets/{ticket['id']}/replies", json={"text": "It ships on Monday."})
    front.call("PUT", f"/v1/conversations/{visitor.id}/ticket/contact", json={"email": "ann@hmoe.example"})
    console = Console.joined(front)
    eventually(lambda: "refused the recipient" in console.http.get(f"/inbox/{visitor.id}").text)
    page = console.post(f"/inbox/{visitor.id}/tickets/{ticket['id']}/address", email="ann@home.example")
    front.settle()
    assert "refused the recipient" not in page.text
    assert "It ships on Monday." in relay[0].text and relay[0].recipients == ["ann@home.example"]
    assert "Auto-Submitted" not in relay[0] and relay[1]["Auto-Submitted"] == "auto-generated"
