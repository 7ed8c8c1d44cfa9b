import json
import time

import pytest

from services.channels.relay import MOST_MAILS_A_DAY
from stores.errors import Conflict, Unavailable
from tests.support.receiver import Receiver, signed
from tests.support.running import REFUNDS, eventually

REFUND = "How long do refunds take?"


class ChatwootStandIn(Receiver):
    """It posts a bot's message whatever the conversation's status. Older versions let no bot read that."""

    status, lets_bots_read, refuses_messages = "pending", True, False

    def __init__(self):
        super().__init__()
        self.before_a_reading = lambda: None

    def handle(self, exchange):
        if exchange.command == "GET":
            self.before_a_reading()
            if not self.lets_bots_read:
                return exchange.answer({"error": "Access to this endpoint is not authorized for bots"}, 401)
            return exchange.answer({"id": 7, "status": self.status})
        if exchange.path.endswith("/toggle_status"):
            self.status = exchange.json()["status"]
        elif self.refuses_messages:
            return exchange.answer({"error": "Validation failed"}, 422)
        return super().handle(exchange)


@pytest.fixture
def receiver(cleanup):
    return cleanup.enter_context(ChatwootStandIn())


@pytest.fixture
def deliver(start, receiver):
    front = start(chatwoot_url=receiver.url, chatwoot_token="token", chatwoot_secret="secret")
    front.put("refunds.md", REFUNDS)

    def deliver(number, content, *, status="pending", **fields):
        options = {name: fields.pop(name) for name in ("age", "secret", "settle") if name in fields}
        event = {
            "event": "message_created",
            "id": number,
            "content": content,
            "message_type": "incoming",
            "private": False,
        }
        event |= {"account": {"id": 1}, "sender": {"id": 4, "identifier": "alice"}, **fields}
        event["conversation"] = {
            "id": 7,
            "status": status,
            "contact_inbox": {"id": 9, "hmac_verified": False},
        }
        return notify(event, **options)

    def notify(event, *, age=0, secret=b"secret", settle=True):
        body, timestamp = json.dumps(event).encode(), str(int(time.time()) - age)
        headers = {"X-Chatwoot-Timestamp": timestamp, "X-Chatwoot-Signature": signed(timestamp, body, secret)}
        response = front.http.post("/v1/chatwoot", content=body, headers=headers)
        if settle:
            front.settle()
        return response.status_code

    deliver.front, deliver.notify = front, notify
    return deliver


def test_chatwoot_gets_one_reply_for_each_incoming_message(deliver, receiver):
    assert [deliver(1, "Hi", secret=b"wrong"), deliver(1, "Hi", age=400)] == [401, 401]
    for ignored in (
        {"message_type": "outgoing"},
        {"private": True},
        {"status": "open"},
        {"event": "message_updated"},
    ):
        assert deliver(2, "Hi", **ignored) == 200
    assert [deliver(3, "How long do refunds take?") for _ in range(2)] == [200, 200]
    [post] = receiver.posts
    assert (post.path, post.headers["Api-Access-Token"]) == (
        "/api/v1/accounts/1/conversations/7/messages",
        "token",
    )
    assert post.json()["content"].endswith("Source: Refunds")
    deliver(4, "I live in Leeds")
    assert deliver.front.memories("alice") == []  # that identifier was not verified


def test_a_chatwoot_handoff_leaves_a_private_note_once(deliver, receiver):
    receiver.fail_at = {2}
    deliver(1, "I want to talk to a person about {{contact.email}}")
    notice, note, toggle = (post.json() for post in receiver.posts)
    assert (notice["private"], note["private"], toggle) == (False, True, {"status": "open"})
    assert "Issue: I want to talk to a person" in note["content"]
    assert "{{" not in note["content"]
    receiver.status = "pending"  # an agent hands it back
    deliver(2, "Hi")
    assert receiver.posts[-1].json()["content"] == "Hello! How can I help?"


def test_a_chatwoot_handoff_survives_a_failure_just_after_its_ticket_opens(deliver, receiver, monkeypatch):
    def fail_once(*_, **__):
        monkeypatch.undo()
        raise Unavailable("The database is away.")

    monkeypatch.setattr(deliver.front.desk.transcripts, "reply", fail_once)
    deliver(1, "I want to talk to a person")
    assert receiver.posts[-1].json() == {"status": "open"}
    [ticket] = deliver.front.tickets()
    with pytest.raises(Conflict, match="Chatwoot"):
        deliver.front.desk.tickets.take_over(ticket["conversation_id"], "root")


def test_nothing_is_posted_once_a_person_has_the_conversation(deliver, receiver):
    receiver.status = "open"  # since the webhook was sent
    deliver(1, REFUND)
    assert receiver.posts == []

    receiver.lets_bots_read, receiver.fail_at = False, {1, 2}
    opened = {"event": "conversation_opened", "id": 7, "status": "open", "messages": [{"account_id": 1}]}
    receiver.before_a_reading = lambda: deliver.notify(opened, settle=False)
    deliver(2, REFUND)
    receiver.before_a_reading = lambda: deliver(
        4, "Sam here.", message_type="outgoing", sender={"id": 1, "type": "user"}, settle=False
    )
    deliver(3, REFUND)
    assert (receiver.posts, [each["status"] for each in deliver.front.tickets()]) == ([], ["forwarded"] * 2)


def test_a_file_with_a_caption_goes_to_a_person(deliver, receiver):
    deliver(1, REFUND, attachments=[{"id": 3, "file_type": "image", "data_url": f"{receiver.url}/lamp.png"}])
    assert receiver.status == "open"
    assert all(part in receiver.posts[1].json()["content"] for part in ("sent a file", REFUND))


def test_a_reply_that_fails_for_good_opens_the_conversation(deliver, receiver):
    receiver.refuses_messages = True
    deliver(1, REFUND, settle=False)
    eventually(lambda: [each["status"] for each in deliver.front.tickets()] == ["forwarded"])
    assert (receiver.status, "HTTP 422" in deliver.front.tickets()[0]["reason"]) == ("open", True)


def test_outside_the_share_the_reply_is_only_suggested(deliver, receiver):
    deliver.front.call("PUT", "/v1/rollout", json={"share": 0})
    deliver(1, REFUND)
    note, toggle = (post.json() for post in receiver.posts)
    assert (note["private"], "5 to 7" in note["content"], toggle) == (True, True, {"status": "open"})


def test_quick_messages_get_one_reply(deliver, receiver):
    for number, text in enumerate(["Hi", "I sent my lamp back", "how long do refunds take"], 1):
        deliver(number, text, settle=number == 3)
    [post] = receiver.posts
    assert "5 to 7 business days" in post.json()["content"] and "don't know" not in post.json()["content"]


def test_the_bot_does_not_talk_to_a_robot_for_ever(deliver, receiver):
    deliver(1, "I am out of the office.", content_attributes={"email": {"auto_reply": True}})
    assert receiver.posts == []
    for number in range(MOST_MAILS_A_DAY + 1):
        deliver(number + 2, "Hello", content_attributes={"email": {"subject": "Hello"}}, settle=False)
    deliver.front.settle()
    assert receiver.status == "open"
