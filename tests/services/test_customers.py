"""The routes of a customer as a whole: whom a name means, the export, and an erasure during a backup."""

import random
import tracemalloc
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import jwt

from agent.customers.export import export
from services.access.tokens import Identity, sign
from stores.tables import Attachment
from tests.support.disk import files_with
from tests.support.running import SIGNING_KEY, bearer, eventually, token


def texts(front, name, credential):
    held = front.call("GET", f"/v1/customers/{name}/memories", headers=credential)
    return [memory["text"] for memory in held["memories"]]


def test_a_visitors_name_works_on_every_route_and_reaches_nobody_else(front):
    visitor = front.call("POST", "/v1/visitors")["token"]
    name = jwt.decode(visitor, options={"verify_signature": False})["sub"]
    path, own, namesake = f"/v1/customers/{name}", bearer(visitor), bearer(token(name))

    memory = front.remember("Lives in Leeds", name)
    memory = front.call("PATCH", f"{path}/memories/{memory['id']}", json={"text": "Lives in York"})
    opened = front.call("POST", f"{path}/conversations/new")["id"]
    assert front.ask("Hello", name, conversation_id=opened).conversation_id == opened
    assert front.http.get(f"/v1/conversations/{opened}", headers=own).is_success
    assert texts(front, name, own) == front.memories(name) == ["Lives in York"]
    assert front.call("GET", f"{path}/export")["customer"]["anonymous"]

    assert texts(front, name, namesake) == []
    front.call("DELETE", path, headers=namesake)
    front.call("POST", f"{path}/memories", json={"text": "Lives in Bath"}, headers=namesake)
    assert (texts(front, name, own), texts(front, name, namesake)) == (["Lives in York"], ["Lives in Bath"])
    assert front.memories(name) == ["Lives in Bath"]  # the company's own customer, as in 0.1.0

    front.call("DELETE", f"{path}?wait=true")
    assert texts(front, name, own) == texts(front, name, namesake) == []
    assert front.http.get(f"{path}/export").status_code == 404

    front.call("POST", f"{path}/memories", json={"text": "Lives in Ely"}, headers=own)
    front.call("DELETE", path)
    assert texts(front, name, own) == []

    front.remember("Lives in Rye", "mailto:jo@example.com")
    assert texts(front, "mailto:jo@example.com", bearer(token("mailto:jo@example.com"))) == ["Lives in Rye"]

    # A name that we did not give is the company's, whoever else has taken it.
    stranger = bearer(sign(Identity("alice", anonymous=True), SIGNING_KEY, timedelta(hours=1)))
    front.call("POST", "/v1/customers/alice/memories", json={"text": "Lives in Hull"}, headers=stranger)
    front.call("DELETE", "/v1/customers/alice")
    assert (front.memories(), texts(front, "alice", stranger)) == ([], ["Lives in Hull"])


def test_an_export_holds_one_file_at_a_time(start, stores):
    front, picture = start(**stores), random.Random(0).randbytes(1_000_001)
    conversation = front.call("POST", "/v1/customers/alice/conversations/new")["id"]
    alice = front.desk.customers.get(front.desk.customers.find("alice"))
    with front.desk.database.customer(alice.id) as session:
        theirs = {"customer_id": alice.id, "conversation_id": conversation, "content": picture, "text": ""}
        session.add_all(Attachment(name=f"{number}.png", **theirs) for number in range(20))
    held = front.call("GET", "/v1/customers/alice/export")
    assert [b64decode(each["content"]) for each in held["attachments"]] == [picture] * 20
    front.stop()

    tracemalloc.start()
    size = sum(map(len, export(front.desk.database, alice, for_staff=True)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 4


def test_a_customers_own_export_leaves_out_what_the_team_wrote_among_themselves(front):
    front.ask("Get me a person")
    theirs = front.call("GET", "/v1/customers/alice/export", headers=bearer(token("alice")))
    whole = front.call("GET", "/v1/customers/alice/export")
    assert {"ticket_notes", "digests"} <= whole.keys() - theirs.keys()
    assert "resolution" in whole["tickets"][0].keys() - theirs["tickets"][0].keys()


def test_chats_go_on_while_an_erasure_waits_for_a_backup(front, tmp_path):
    front.tell("My dog is called Zanzibar")
    front.settle()
    front.desk.digests.catch_up()  # puts its words in the full-text index, in lower case
    with ThreadPoolExecutor() as pool:
        with front.desk.database.snapshot() as backup:
            backup.exec_driver_sql("SELECT count(*) FROM messages").all()
            erasing = pool.submit(front.call, "DELETE", "/v1/customers/alice?wait=true")
            eventually(lambda: front.desk.privacy.erased() and not front.point_ids("memories"))
            for _ in range(3):
                assert "5 to 7" in front.ask("How long do refunds take?", "bob").text
            assert not erasing.done()
        assert erasing.result() == {"status": "erased"}
    assert not files_with(tmp_path, b"anzibar")
