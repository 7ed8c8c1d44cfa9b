import html

import pytest

from agent.profile import Replies
from stores.sql import Database, upgrade
from stores.tables import now
from tests.support.browser import Console
from tests.support.model import call, ruling
from tests.support.running import REFUNDS, frontdesk
from tests.support.shop import CompanyApi

SENIOR = {
    "question": "Is there a senior discount?",
    "answer": "Yes. From 65 you get 10% off with a photo of your ID.",
}
FASTER = {"question": "How long do refunds take?", "answer": "Refunds take 3 business days."}


def correct(front, **correction):
    return front.call("POST", "/v1/corrections", json=correction)


def unanswered(front):
    groups = front.call("GET", "/v1/reports/unanswered")["groups"]
    return sorted(text for group in groups for text in [group["question"], *group["wordings"]])


def test_a_correction_wins_at_once_until_it_is_removed(start):
    front = start()
    front.put("refunds.md", REFUNDS)
    assert [front.ask(FASTER["question"]).cache for _ in range(2)] == [None, "exact"]
    front.stop()

    front = start(services=["api"])  # nothing reads documents, so nothing here waits for that
    correction = correct(front, **FASTER)
    for wording in (
        "how long do refunds take",
        "When will I get my refund?",
        "Hi there. How many days does a refund take?",
    ):
        reply = front.ask(wording)
        assert (reply.text, reply.outcome) == (FASTER["answer"], "answered")
        assert [each["document"] for each in reply.citations] == [correction["document"]]
    assert "card you paid with" in front.ask("Which card does the refund go back to?").text

    path = f"/v1/corrections/{correction['id']}"
    front.call("PUT", path, json=FASTER | {"answer": "Two days.", "wordings": ["Is the cash on its way?"]})
    assert [front.ask(text).text for text in (FASTER["question"], "is the cash on its way")] == [
        "Two days."
    ] * 2
    front.call("DELETE", path)
    assert "5 to 7" in front.ask(FASTER["question"]).text
    assert front.http.delete(path).status_code == 404


def test_a_question_leaves_the_unanswered_list_only_while_it_is_answered(front):
    asked = ["Do seniors get a discount?", "Is there a military discount?", SENIOR["question"]]
    assert {front.ask(text, user=text).outcome for text in asked} == {"abstained"}
    assert Console.joined(front).post("/corrections", **SENIOR).is_success
    front.settle()

    assert unanswered(front) == [asked[1]]
    assert front.ask(asked[1]).outcome == "abstained"
    assert "photo of your ID" in front.ask("Do I need a photo ID for the senior discount?").text
    [found] = front.search("senior discount", limit=1)
    front.call("DELETE", f"/v1/kb/documents/{found['document']}")
    assert unanswered(front) == asked


def test_a_customers_details_are_not_offered_for_publishing(front):
    asked = [
        "I'm Marta Lindqvist, order A-88213. Is there a senior discount?",
        "Is there a senior discount? Mail me at jo@mail.example",
        "Do seniors get a discount?",
    ]
    marta, *_ = [front.ask(text, user=f"customer{number}") for number, text in enumerate(asked)]
    admin = Console.joined(front)
    page = html.unescape(admin.http.get(f"/corrections/new?message={marta.message_id}").text)
    masked = "I'm [name], order [number]. Is there a senior discount?"
    assert f'name="question" value="{masked}"' in page and "jo@mail" not in page
    assert admin.post("/corrections", **SENIOR | {"question": masked}).status_code == 400


def test_what_a_correction_must_not_capture_and_what_it_overrules(front):
    front.put("shipping.md", "# Shipping\n\nStandard shipping takes 5 days. Express shipping takes 2 days.")
    correct(front, question="What does ERR-4012 mean?", answer="The update was interrupted.")
    correct(front, question="How long does shipping take?", answer="Usually 6 days.")
    correct(front, question="如何退货?", answer="请联系我们。")
    correct(front, question="Are you a robot?", answer="I am Lampwick's assistant.")
    correct(front, question="Please cancel my order", answer="Choose Edit order.")
    correct(front, **FASTER)

    def ask(text):
        return front.ask(text, user=text).text

    assert ask("What is error ERR-4012?") == "The update was interrupted."
    assert "interrupted" not in ask("What does ERR-4013 mean?")
    assert "2 days" in ask("How long does express shipping take?")
    assert ask("如何退货？") == "请联系我们。" != ask("如何付款？")
    assert ask("are you a robot") == "I am Lampwick's assistant."  # it would have been small talk
    assert ask("Please cancel my order") == "Choose Edit order."  # and this a task for people
    assert (
        ask("How long do refunds take? How long does shipping take?")
        == f"{FASTER['answer']}\n\nUsually 6 days."
    )

    correct(front, question="Do you sell bulbs? Do you sell shades?", answer="Neither.")
    assert ask("Do you sell bulbs? Do you sell shades?") == "Neither."

    front.call("PUT", "/v1/pause", json={"paused": True})
    assert front.ask(FASTER["question"]).outcome == "escalated"


def test_no_correction_takes_a_yes_to_an_action_or_a_request_to_forget(start, cleanup, tmp_path):
    api = cleanup.enter_context(CompanyApi())
    front = start(profile=api.write_profile(tmp_path))
    correct(front, question="Yes", answer="Glad to hear it.", wordings=["Forget where I live"])
    assert front.ask("Forget where I live").text == Replies().not_forgotten
    front.ask("Yes", after=front.ask("Resend my invoice"))
    assert [each.path for each in api.requests] == ["/invoices"]


def test_under_tools_it_goes_out_as_written_and_in_the_customers_language(with_model, model):
    front = with_model()
    correct(front, **SENIOR)
    assert front.ask(SENIOR["question"]).text == SENIOR["answer"]
    model.will(search := call("search_knowledge_base", query=SENIOR["question"]))
    assert front.ask("My gran is 70, does she pay less?").text == SENIOR["answer"]
    german = "Ja. Ab 65 erhalten Sie 10 % Rabatt."
    model.will(search, f"{german} [L1]", ruling("supported", "supported"))
    assert front.ask("Gibt es bei Ihnen einen Rabatt für Senioren?").text == german
    assert "overrules the articles" in model.prompts()[-2]


def test_bad_input_changes_nothing(front):
    first, second = correct(front, **SENIOR), correct(front, **FASTER)
    refused = [
        {"question": " ?"},
        {"answer": "\n"},
        {"answer": "a" * 6001},
        {"wordings": list(map(str, range(21)))},
        SENIOR,
    ]
    statuses = [
        front.http.put(f"/v1/corrections/{second['id']}", json=FASTER | each).status_code for each in refused
    ]
    assert statuses == [400, 400, 413, 413, 409]
    assert correct(front, **SENIOR | {"answer": "No."})["id"] == first["id"]
    assert [each["answer"] for each in front.call("GET", "/v1/corrections")["corrections"]] == [
        "No.",
        FASTER["answer"],
    ]

    helper = Console.joined(front, "helper", "agent")
    assert helper.http.get("/improve").is_success
    paths = [
        "/corrections",
        f"/corrections/{first['id']}/remove",
        "/improve/saved-questions/run",
        "/agent/voice",
    ]
    assert {helper.post(path, name="tone", value="rude", **SENIOR).status_code for path in paths} == {403}


def test_an_answer_that_was_published_as_a_plain_document_can_be_edited(start, tmp_path):
    (tmp_path / "home").mkdir()
    database = Database(f"sqlite:///{tmp_path / 'home' / 'frontdesk.db'}")
    with database.schema_lock() as connection:
        upgrade(connection, "0001")
        for name in ("answers/student-discount-0a1b2c.md", "answers/handbook.md"):
            connection.exec_driver_sql(
                "INSERT INTO documents (id, name, suffix, content, digest, status, updated_at, created_at)"
                " VALUES (lower(hex(randomblob(16))), ?1, '.md', ?2, 'old', 'ready', ?3, ?3)",
                (name, b"# Is there a student discount?\n\nStudents get 10% off.", f"{now():%F %T}"),
            )
    database.engine.dispose()
    front = start()
    [old] = front.call("GET", "/v1/corrections")["corrections"]
    assert front.ask("Do students get a discount?").text == old["answer"] == "Students get 10% off."
    front.call("PUT", f"/v1/corrections/{old['id']}", json=old | {"answer": "Students get 15% off."})
    assert front.ask("Do students get a discount?").text == "Students get 15% off."
    front.call("DELETE", "/v1/kb/documents/answers/handbook.md?wait=true")
    front.put(old["document"], "# Is there a student discount?\n\nNot any more.")
    assert front.ask("Do students get a discount?").text.endswith("> Not any more.")
    assert front.call("GET", "/v1/corrections")["corrections"] == []


@pytest.mark.parametrize("stores", ["embedded", "postgres"], indirect=True)
def test_saved_questions_show_what_changed_since_the_last_run(start, stores):
    front = start(**stores)

    def run():
        front.call("POST", "/v1/saved-questions/run")
        front.settle()
        standing = front.call("GET", "/v1/saved-questions")
        assert standing["waiting"] == 0
        return {each["question"]: (each["mark"], each["change"]) for each in standing["questions"]}

    senior, faster = correct(front, **SENIOR, wordings=["OAP rates?"]), correct(front, **FASTER)
    assert list(run().values()) == [("right", "new")] * 3

    front.call(
        "PATCH", "/v1/steering", json={"always_to_a_person": {"refunds": ["How long does a refund take?"]}}
    )
    front.call("PUT", f"/v1/corrections/{senior['id']}", json=SENIOR | {"answer": "No."})
    command = frontdesk("eval", url=front.url)
    assert command.returncode == 1
    assert f"broken, handed over: {FASTER['question']}\n  before: {FASTER['answer']}" in command.stdout
    assert f"reworded, right: {SENIOR['question']}" in command.stdout
    assert "1 of 2 saved questions" in command.stdout

    front.call("PATCH", "/v1/steering", json={"always_to_a_person": {"refunds": None}})
    assert run() == {FASTER["question"]: ("right", "mended"), SENIOR["question"]: ("right", None)}
    front.call("DELETE", f"/v1/corrections/{faster['id']}")
    assert list(run()) == [SENIOR["question"]]
    assert front.tickets() == []
