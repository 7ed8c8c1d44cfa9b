from uuid import uuid4

import pytest

from tests.support.browser import Console
from tests.support.model import call
from tests.support.running import bearer, frontdesk, token


@pytest.fixture
def user():
    return str(uuid4())


def history(front, user):
    return [each["text"] for each in front.call("GET", f"/v1/customers/{user}/memories/history")["history"]]


@pytest.mark.parametrize("request_", ["Forget my old address", "Forget that I live in Leeds"])
def test_forgetting_an_earlier_version_keeps_the_current_one_and_names_what_went(shared, user, request_):
    shared.tell("I live in Leeds", "I moved to York", user=user)
    assert "> I live in Leeds" in shared.ask(request_, user).text
    assert history(shared, user) == ["I moved to York"]


@pytest.mark.parametrize(
    "request_", ["Forget my old address", "Forget my work address", "Forget my other address"]
)
@pytest.mark.parametrize(
    ("answer", "left"), [("Yes", []), ("No", ["I live in York"]), ("Hello", ["I live in York"])]
)
def test_in_doubt_the_customer_is_asked_before_anything_is_forgotten(shared, user, request_, answer, left):
    shared.tell("I live in York", user=user)
    asked = shared.ask(request_, user)
    assert asked.awaits == "confirmation" and "> I live in York" in asked.text
    assert shared.memories(user) == ["I live in York"]
    shared.ask(answer, user, after=asked)
    assert shared.memories(user) == left


@pytest.mark.parametrize("text", ["Please don't forget that I live in York", "Did you forget my address?"])
def test_a_denial_or_a_question_forgets_nothing(shared, user, text):
    shared.tell("I live in York", user=user)
    assert shared.ask(text, user).awaits != "confirmation"
    assert shared.memories(user) == ["I live in York"]


def test_a_models_call_to_save_never_deletes(with_model, model):
    front = with_model()
    front.remember("I live in York")
    model.will(call("save_customer_memory", memory="I live in York"), "Hello! How can I help?")
    front.ask("Forget my old address")
    assert front.memories() == ["I live in York"]


@pytest.mark.parametrize(
    "said",
    [
        ("Our Leeds shop uses the Pro plan", "Our York shop uses the Starter plan"),
        ("We use the Pro plan in Leeds", "We use the Starter plan in York"),
        ("Our Leeds shop uses the Pro plan", "We switched to the Starter plan"),
        ("Our first shop uses the Pro plan", "Our new shop uses the Starter plan"),
        ("My home address is 1 Mill Lane, Leeds", "My company address is 9 High Street, York"),
        ("My billing address is 1 Mill Lane, Leeds", "My delivery address is 9 High Street, York"),
    ],
)
def test_a_fact_about_one_thing_leaves_that_about_another(shared, user, said):
    shared.tell(*said, user=user)
    assert set(shared.memories(user)) == set(said)


def test_a_fact_about_the_same_thing_replaces_it(shared, user):
    kept = "Our York shop uses the Starter plan", "Our Leeds shop now uses the Business plan"
    shared.tell("Our Leeds shop uses the Pro plan", *kept, user=user)
    assert set(shared.memories(user)) == set(kept)


@pytest.mark.parametrize("kind", ["user", "feedback"])
@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("Please phone me about orders", "Never phone me"),
        ("Call me when a parcel ships", "Don't call me, write instead"),
    ],
)
def test_a_general_rule_ends_the_particular_one_that_it_contradicts(shared, user, kind, stored, said):
    shared.remember(stored, user, kind=kind)
    shared.tell(said, user=user)
    assert shared.memories(user) == [said]


def test_text_from_our_own_pages_is_no_fact_about_the_customer(shared, user):
    story = "I live in Oslo. We use the Enterprise plan for all of our forty offices."
    shared.put("story.md", f"# A customer's story\n\n{story}\n\n## My order is late\n\nWrite to us.")
    shared.tell(f"I saw this on your site.\n{story}", "My order is late", user=user)
    assert shared.memories(user) == ["My order is late"]


def test_a_list_of_memories_is_whole_or_says_how_many_more_there_are(shared, user):
    texts = [f"Owns lamp number {number}" for number in range(23)]
    for text in texts[:5]:
        shared.remember(text, user)
    assert all(text in shared.ask("What do you know about me?", user).text for text in texts[:5])
    for text in texts[5:]:
        shared.remember(text, user)
    assert "I have 3 more." in shared.ask("What do you know about me?", user).text
    first = shared.call("GET", f"/v1/customers/{user}/memories?limit=20")
    rest = shared.call("GET", f"/v1/customers/{user}/memories?limit=20&after={first['next']}")
    assert (first["total"], rest["next"]) == (23, None)
    assert {each["text"] for each in first["memories"] + rest["memories"]} == set(texts)


def test_whoever_types_a_secret_into_a_memory_is_told(shared, user):
    stored = shared.remember("Prefers to reset her password by e-mail", user)
    assert (stored["text"], stored["note"]) == ("Prefers to reset her password by e-mail", None)
    admin, path = (
        Console.joined(shared, user),
        f"/customers/{shared.desk.customers.find(user)}/memories/{stored['id']}",
    )
    assert "was withheld" in admin.post(path, action="correct", text="Her PIN is 4821, for now").text
    assert shared.memories(user) == ["Her PIN is [secret], for now"]


def test_a_staff_note_stays_with_staff_however_it_is_reworded(shared, user):
    reply = shared.ask("I want to talk to a person", user)
    [ticket] = [each for each in shared.tickets() if each["customer"] == user]
    shared.call("POST", f"/v1/tickets/{ticket['id']}/resolve", json={"resolution": "A chancer."})
    for text in ("Refunded, but a chancer", "A known chancer"):
        [memory] = shared.call("GET", f"/v1/customers/{user}/memories")["memories"]
        shared.call("PATCH", f"/v1/customers/{user}/memories/{memory['id']}", json={"text": text})
        for path in ("memories", "memories/history", "export"):
            assert (
                "chancer"
                not in shared.http.get(f"/v1/customers/{user}/{path}", headers=bearer(token(user))).text
            )
        assert "chancer" not in shared.ask("What do you know about me?", user, after=reply).text


def test_a_deleted_memory_does_not_come_back_with_a_restore(start, tmp_path):
    front, home, backup = start(), tmp_path / "home", tmp_path / "backup.jsonl.gz"
    gone, _ = front.remember("My dog is called Biscuit"), front.remember("I live in Leeds")
    assert frontdesk("backup", backup, home=home).returncode == 0
    front.call("DELETE", f"/v1/customers/alice/memories/{gone['id']}")
    assert front.call("GET", "/v1/erasures") == {"erasures": [gone["id"]]}
    front.stop()
    restored = frontdesk("restore", backup, "--replace", home=home)
    assert (restored.returncode, restored.stderr) == (
        0,
        "warning: Rebuilding the index from the restored data…\n",
    )
    front = start()
    assert front.memories() == ["I live in Leeds"]
    assert "Biscuit" not in front.http.get("/v1/customers/alice/export").text
