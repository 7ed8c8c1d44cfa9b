"""Learning from the customer's own sentences, as with a small model or none."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from sqlalchemy import select

from agent.memory.outcomes import remember_resolution
from stores.tables import Conversation, Ticket, now
from tests.support.running import bearer, eventually, token


@pytest.mark.parametrize(
    ("said", "held"),
    [
        (["I live in Leeds", "I moved to York"], ["I moved to York"]),
        (["I live in Leeds. What a long and dreadful winter that was."], ["I live in Leeds."]),
        (["We run Ubuntu 20.04", "We run Ubuntu 22.04"], ["We run Ubuntu 22.04"]),
        (["I'm Hannah"], ["I'm Hannah"]),
        (["Keep your answers brief please, I read them on a watch"],) * 2,
        (["I live in Leeds, do you deliver here?"], ["I live in Leeds"]),
        (["Remember my door code. It is 4471"], []),
        (
            ["I'm on Pro and I live in Oslo.", "I moved to Enterprise"],
            ["I live in Oslo.", "I moved to Enterprise"],
        ),
        (["I use the Pro plan", "I'm on the Pro plan."], ["I use the Pro plan"]),
        (["I use the Pro plan", "I use the Basic plan", "I use the Pro plan"], ["I use the Pro plan"]),
        (["Email me, don't phone me", "Phone me, don't email me"], ["Phone me, don't email me"]),
        (["I'm on Pro", "I'm not on Pro any more, I'm on Basic"], ["I'm not on Pro any more, I'm on Basic"]),
        (["I use the desktop app", "I no longer use the desktop app"], []),
        (["We use Jira for bugs.", "We don't use Jira any more."], []),
        (["I'm on Basic", "Sorry, I meant I'm on Plus"], ["Sorry, I meant I'm on Plus"]),
        (["I need to change my address, I moved to York"], ["I moved to York"]),
        (["We're based in Berlin but need to ship to France"], ["We're based in Berlin"]),
        (["I live in Leeds", "My sister moved to York"], ["I live in Leeds"]),
        (["Remember that my locker is number 12"], ["my locker is number 12"]),
        (["My lamp keeps flickering", "It works now"], ["Resolved: My lamp keeps flickering"]),
        (
            ["I'm at the airport right now.", "Hi", "Am I on the Pro plan?", "If I moved to York, what then"],
            [],
        ),
        (["Remember that my password is hunter2", "My card is 4111 1111 1111 1111"], []),
    ],
)
def test_what_is_held_after_these_conversations(shared, said, held):
    user = str(uuid4())
    for text in said:
        shared.tell(text, user=user)
    assert sorted(shared.memories(user)) == held


@pytest.mark.parametrize(
    ("fact", "remarks"),
    [
        ("My name is Ana", ["give me your name"]),
        ("I live in Leeds", ["tell me where you're from", "places i can use the card"]),
        ("I'm on the Pro plan", ["I want to upgrade to Enterprise"]),
        ("From now on reply in French", ["Language support"]),
        (
            "Always contact me by email",
            ["help me contact someone", "Call me tomorrow", "email notifications"],
        ),
        ("My lamp keeps flickering", ["I have to check your refund policy", "it worked yesterday"]),
        ("My lamp keeps flickering", ["That didn't fix it", "It no longer works", "I thought it was fixed!"]),
    ],
)
def test_a_request_or_bad_news_does_not_replace_what_is_known(shared, fact, remarks):
    user = str(uuid4())
    for text in (fact, *remarks):
        shared.tell(text, user=user)
    assert shared.memories(user) == [fact]


def test_two_tabs_at_once_make_one_memory(start, stores):
    front = start(**stores)
    with ThreadPoolExecutor() as pool:
        list(pool.map(front.tell, ["I use the Pro plan"] * 4))
    assert front.memories() == ["I use the Pro plan"]


def test_an_update_keeps_what_was_believed_and_why(shared):
    shared.remember("Is on the Pro plan", "mover")
    reply = shared.tell("I moved to Enterprise", user="mover")
    old, new = shared.call("GET", "/v1/customers/mover/memories/history")["history"]
    [message, _] = shared.call("GET", f"/v1/conversations/{reply.conversation_id}")["messages"]
    assert (old["status"], old["superseded_by"], new["message_id"]) == (
        "superseded",
        new["id"],
        message["id"],
    )
    assert shared.memories("mover", q="plan") == ["I moved to Enterprise"]


def test_an_older_transcript_does_not_overrule_a_newer_fact(shared):
    shared.tell("I moved to York", user="importer")
    messages = [{"role": "user", "content": "I live in Leeds. My parcel 77 went missing yesterday."}]
    past = {"messages": messages, "held_at": "2020-03-05T10:00:00"}
    shared.call("POST", "/v1/customers/importer/conversations?wait=true", json=past)
    assert shared.memories("importer") == ["I moved to York"]  # and the parcel has long expired


def test_an_idle_conversation_is_learned_from_and_the_matter_is_found_again(start):
    front = start(learn_after_seconds=0)
    front.ask("My lamp shows ERR-4012")
    assert eventually(front.memories) == ["My lamp shows ERR-4012"]
    assert "ERR-4012" in front.ask("It's happening again").text
    [memory] = front.call("GET", "/v1/customers/alice/memories")["memories"]
    assert front.call("GET", "/v1/reports/facts") == {
        "topics": [{"category": "issue", "topic": "issue", "facts": 1, "customers": 1}],
        "issues": [{"example": "My lamp shows ERR-4012", "facts": 1, "customers": 1, "ids": [memory["id"]]}],
    }


def test_a_deleted_memory_is_not_learned_again_from_its_message(shared):
    reply = shared.ask("I live in Leeds", "deleter")
    [memory] = shared.call("GET", "/v1/customers/deleter/memories")["memories"]
    shared.call("DELETE", f"/v1/customers/deleter/memories/{memory['id']}")
    shared.close(reply)
    assert shared.memories("deleter") == []
    shared.tell("I live in Leeds", user="deleter")
    assert shared.memories("deleter") == ["I live in Leeds"]


@pytest.mark.parametrize("fact", ["I live in Leeds", "my order 4411 arrived broken"])
def test_forgetting_works_before_and_after_the_worker_has_learned(shared, fact):
    early, late = str(uuid4()), str(uuid4())
    shared.tell(fact, f"Forget that {fact}", user=early)
    shared.tell(fact, user=late)
    assert shared.memories(late) == [fact]
    shared.tell(f"Forget that {fact}", user=late)
    assert shared.memories(early) == shared.memories(late) == []


def test_deleting_one_issue_does_not_hold_back_another(shared):
    shared.tell("My lamp keeps flickering", user="two-issues")
    [old] = shared.call("GET", "/v1/customers/two-issues/memories")["memories"]
    reply = shared.ask("My order 4411 arrived broken", "two-issues")
    shared.call("DELETE", f"/v1/customers/two-issues/memories/{old['id']}")
    shared.close(reply)
    assert shared.memories("two-issues") == ["My order 4411 arrived broken"]


@pytest.mark.parametrize("kind", ["user", "reference", "project"])
@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("The customer's plan is Basic", "We upgraded to Enterprise"),
        ("Home town: Leeds", "I moved to York"),
        ("Prefers to be phoned", "Please contact me by email in future"),
        ("Tenant: acme-eu", "Our tenant is acme-uk"),
        ("Their dog is called Biscuit", "My dog is called Rex"),
        ("Uses Firefox", "I switched to Chrome"),
    ],
)
def test_a_contradiction_supersedes_what_the_back_end_stored(shared, stored, said, kind):
    user = str(uuid4())
    shared.remember(stored, user, kind=kind)
    shared.tell(said, user=user)
    assert shared.memories(user) == [said]


def test_the_api_withholds_a_secret(shared):
    memory = shared.remember("Has a Mac. Her password is swordfish", "careless")
    corrected = shared.call(
        "PATCH", f"/v1/customers/careless/memories/{memory['id']}", json={"text": "PIN: 4821"}
    )
    assert (memory["text"], corrected["text"]) == ("Has a Mac. Her password is [secret]", "PIN: [secret]")


def test_a_resolution_closes_the_matter_holds_no_secret_and_is_for_staff(shared):
    reply = shared.tell("My lamp keeps flickering", "Get me a person", user="helped")
    with shared.desk.database.staff() as session:
        ticket = session.scalars(select(Ticket).where(Ticket.conversation_id == reply.conversation_id)).one()
        remember_resolution(session, ticket, "A fussy customer. The temporary password is Tr0ub4dor.")
    [memory] = shared.memories("helped")
    assert memory.startswith("Resolved: ") and memory.endswith(
        "A fussy customer. The temporary password is [secret]."
    )
    own = shared.http.get("/v1/customers/helped/memories/history", headers=bearer(token("helped")))
    told = shared.ask("What do you know about me?", "helped").text
    assert "flickering" in told and "fussy" not in told + own.text


def test_a_conversation_does_not_expire_while_its_ticket_is_open(shared):
    reply = shared.ask("Get me a person", "patient")

    def is_kept_when_old():
        with shared.desk.database.staff() as session:
            session.get(Conversation, reply.conversation_id).updated_at = now() - timedelta(days=400)
        shared.desk.archive.expire()
        return shared.http.get(f"/v1/conversations/{reply.conversation_id}").is_success

    assert is_kept_when_old()
    [ticket] = [each for each in shared.tickets() if each["conversation_id"] == reply.conversation_id]
    shared.call("POST", f"/v1/tickets/{ticket['id']}/resolve")
    assert not is_kept_when_old()
