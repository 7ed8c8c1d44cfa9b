from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from agent.evidence import ESCALATE
from tests.support.http import free_port
from tests.support.model import call
from tests.support.receiver import Receiver, signed


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"


@pytest.fixture
def receiver(cleanup):
    return cleanup.enter_context(Receiver())


def test_a_new_ticket_is_posted_signed_and_retried(start, receiver):
    front, receiver.fail_at = start(webhook_url=receiver.url, webhook_secret="secret"), {1}
    front.ask("Get me a person")
    front.settle()
    [post] = receiver.posts
    assert post.headers["X-Frontdesk-Signature"] == signed(post.headers["X-Frontdesk-Timestamp"], post.body)
    assert (post.json()["customer"], post.json()["transcript"][0]["content"]) == ("alice", "Get me a person")


def test_mail_waits_for_the_server_and_headers_stay_headers(with_model, model, cleanup):
    mailbox, port = Mailbox(), free_port()
    front = with_model(
        smtp_url=f"smtp://127.0.0.1:{port}", email_from="desk@shop.example", email_to="team@shop.example"
    )
    model.will(
        call(
            ESCALATE,
            reason="Café\r\nBcc: x@other.example =?utf-8?q?=0ABcc:_y@other.example?=",
            summary="Wants help",
        )
    )
    reply = front.ask("Get me a person")
    server = Controller(mailbox, "127.0.0.1", port)
    server.start()
    cleanup.callback(server.stop)
    front.settle()
    contact = f"/v1/conversations/{reply.conversation_id}/ticket/contact"
    assert front.http.put(contact, json={"email": "a@shop.example\nBcc: b@other.example"}).status_code == 400
    front.call("PUT", contact, json={"email": "alice@home.example"})
    front.call("POST", f"/v1/tickets/{front.tickets()[0]['id']}/replies", json={"text": "Here I am."})
    front.settle()
    (team, notice), (customer, answer) = mailbox
    assert (team, customer, notice["Bcc"]) == (["team@shop.example"], ["alice@home.example"], None)
    assert notice["Subject"].startswith("alice: Café Bcc:")
    assert ("Wants help" in notice.get_content(), answer["Subject"]) == (
        True,
        "A reply from Support: Get me a person",
    )
    assert answer.get_body(("plain",)).get_content().splitlines() == [
        "Here I am.",
        "",
        "You wrote:",
        "> Get me a person",
    ]
