from datetime import timedelta
from urllib.parse import quote
from uuid import uuid4

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import select, update

from agent.evidence import SEARCH_MEMORY
from agent.language.cards import mask_cards
from agent.memory.kinds import Fact
from stores.tables import Conversation, Customer, Table, now
from tests.support.disk import files_with
from tests.support.model import call
from tests.support.running import bearer, token

MEMORIES = "/v1/customers/alice/memories"
names = st.text(
    st.characters(exclude_categories=("Cc", "Cs"), exclude_characters="/"), min_size=1, max_size=20
)


def every_row(desk):
    with desk.database.staff() as session:
        return str([session.execute(select(table)).all() for table in Table.metadata.sorted_tables])


@settings(max_examples=15)
@example(["*", "a b", "Bob", "bob", "bob ", "顧客", "é", "e\u0301", "%2A", "' OR 1=1"])
@given(st.lists(names.filter(lambda name: name not in (".", "..")), min_size=2, max_size=4, unique=True))
def test_any_two_ids_are_separate_customers(shared, users):
    secrets = {user: f"My dog is called {uuid4().hex}" for user in users}
    for user, secret in secrets.items():
        shared.remember(secret, user)
    for user, secret in secrets.items():
        assert shared.memories(user, q="dog") == [secret]
        shared.call("DELETE", f"/v1/customers/{quote(user)}")


def test_one_customers_dog_is_in_none_of_anothers_prompts(with_model, model):
    front = with_model()
    front.remember("My dog is called Biscuit")
    model.will(call(SEARCH_MEMORY, query="dog", user_id="alice"), "I do not know.")
    assert "Biscuit" not in front.ask("What is my dog called?", "bob").text + "".join(model.prompts())


def test_erasing_250_facts_leaves_nothing_and_touches_no_one_else(start, stores, tmp_path):
    front = start(**stores)
    kept = front.remember("I live in York", "bob")["id"]
    front.tell("My dog is called Zanzibar", "Get me a person, says Zanzibar", user="Quillfeather")
    customer = front.desk.customers.find("Quillfeather")
    for number in range(250):
        front.desk.memories.add(customer, Fact(f"Zanzibar fact {number}", "user", "plan", topic="personal"))
    exported = front.call("GET", "/v1/customers/Quillfeather/export")
    assert [len(exported[name]) for name in ("memories", "conversations", "messages")] == [251, 1, 4]
    vector = front.desk.index.embedder().embed_one("Zanzibar fact 7").tobytes()
    assert stores or files_with(tmp_path, vector)

    front.call("DELETE", "/v1/customers/Quillfeather?wait=true", headers=bearer(token("Quillfeather")))
    for word in ("Zanzibar", "Quillfeather"):
        assert word not in every_row(front.desk) and not files_with(tmp_path, word.encode())
    assert not files_with(tmp_path, vector)
    assert (front.point_ids("memories"), front.memories("bob")) == ({kept}, ["I live in York"])


def test_a_customer_corrects_and_then_destroys_their_own_memory(front):
    own, other = bearer(token("alice")), bearer(token("bob"))
    first = front.remember("Lives in Leeds")["id"]
    front.remember("Lives in Bath", "bob")
    assert front.http.delete(f"/v1/customers/bob/memories/{first}", headers=other).status_code == 404
    second = front.call("PATCH", f"{MEMORIES}/{first}", json={"text": "Lives in York"}, headers=own)["id"]
    versions = front.call("GET", f"{MEMORIES}/{first}/history", headers=own)["history"]
    assert [version["text"] for version in versions] == ["Lives in Leeds", "Lives in York"]
    front.call("DELETE", f"{MEMORIES}/{second}", headers=own)
    assert "Leeds" not in every_row(front.desk) and "York" not in every_row(front.desk)


def test_an_expired_memory_is_destroyed_when_read(front):
    front.remember("Refund R891 is pending", kind="project", expires_at="2020-01-01T00:00:00Z")
    assert front.memories(q="refund") == []
    assert "R891" not in every_row(front.desk)


def test_transcripts_expire_and_memories_stay(start, stores):
    front = start(transcript_days=30, **stores)
    old, recent = front.tell("I live in Leeds", "How long do zebra refunds take?"), front.ask("Hi")
    with front.desk.database.staff() as session:
        aged = update(Conversation).where(Conversation.id == old.conversation_id)
        session.execute(aged.values(updated_at=now() - timedelta(days=31)))
    front.desk.archive.expire()
    assert "zebra" not in every_row(front.desk)
    assert (front.memories(), len(front.transcript(recent))) == (["I live in Leeds"], 2)


def test_a_customer_expires_with_their_last_memory(front):
    for name in ("alice", "bob"):
        memory = front.remember("Lives in Leeds", name)
    front.call("DELETE", f"/v1/customers/bob/memories/{memory['id']}")
    front.settle()  # a job that runs later would count as his activity
    with front.desk.database.staff() as session:
        session.execute(update(Customer).values(active_at=now() - timedelta(days=4000)))
    front.desk.archive.expire()
    with front.desk.database.staff() as session:
        assert session.scalars(select(Customer.name)).all() == ["alice"]


def test_a_card_number_reaches_neither_the_store_nor_the_model(with_model, model):
    front = with_model()
    model.will("Hello!")
    front.ask("Hi, my card is 4111-1111-1111-1111")
    assert "4111" not in every_row(front.desk).replace("-4111-", "") + model.prompts()[0]
    assert "[card number]" in model.prompts()[0]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("4111 1111 1111 1111 12 27", "[card number] 12 27"),
        ("amex 3782 822463 10005.", "amex [card number]."),
        ("order 4111111111111112", "order 4111111111111112"),
    ],
)
def test_only_card_numbers_are_masked(text, masked):
    assert mask_cards(text) == masked


def test_a_memory_that_led_a_search_is_not_left_in_its_trace(front):
    memory = front.remember("The refund for my zebra lamp takes too long", kind="project")
    reply = front.ask("It's happening again")
    assert (reply.citations or reply.choices)[0]["document"] == "refunds.md"
    front.call("DELETE", f"/v1/customers/alice/memories/{memory['id']}")
    assert "zebra" not in str(front.call("GET", f"/v1/messages/{reply.message_id}/trace"))
