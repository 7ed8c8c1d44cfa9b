import pytest

from agent.answer.sameness import meaning
from tests.support.model import Say, searching_then
from tests.support.running import DOUBTFUL, REFUNDS

QUESTION = "How long do refunds take?"
ANSWER = "Refunds take 5 to 7 business days."


@pytest.fixture
def front(with_model, model):
    model.otherwise = searching_then(Say(ANSWER))
    return with_model()


def test_replicas_share_an_answer_until_a_document_changes(with_model, start, model, shared_stores):
    model.otherwise = searching_then(Say(ANSWER))
    one, other = (with_model(**shared_stores) for _ in range(2))
    first = one.ask(QUESTION)
    again, alike = (
        other.ask("how long do refunds take", "bob"),
        other.ask("How long does a refund usually take?", "cy"),
    )
    assert (first.cache, again.cache, alike.cache, len(model.requests)) == (None, "exact", "semantic", 2)
    assert (alike.text, alike.citations) == (first.text, first.citations)

    one.put("refunds.md", "# Refunds\n\nRefunds take 14 days.")
    changed = other.ask(QUESTION, "bob")
    assert changed.cache is None
    assert "14 days" in changed.text


def test_nothing_personal_goes_in_and_rules_and_follow_ups_bypass_it(front):
    front.remember("I'm on the Pro plan")
    front.ask(QUESTION)
    first = front.ask(QUESTION, "bob")
    assert first.cache is None
    assert front.ask(QUESTION, "bob", after=first).cache is None
    front.remember("Always reply in German", "cy", kind="feedback")
    assert front.ask(QUESTION, "cy").cache is None
    assert front.ask(QUESTION, "dee").cache == "exact"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Can I cancel?", "Can I not cancel?"),
        ("Can I cancel?", "Do I need to cancel?"),
        ("What does Pro cost?", "What does Basic cost?"),
        ("Can I move from Pro to Basic?", "Can I move from Basic to Pro?"),
        ("How do I change from Basic to Pro?", "How do I change from Pro to Basic?"),
        ("How do I change to Pro from Basic?", "How do I change from Pro to Basic?"),
        ("How do I convert euros to dollars?", "How do I convert dollars to euros?"),
        ("Can I return it after 30 days?", "Can I return it after 60 days?"),
        ("Can I cancel before it ships?", "Can I cancel after it ships?"),
        ("What is ERR-4011?", "What is ERR-4012?"),
        ("What is in plan A?", "What is in plan B?"),
        ("Is the Lamp Go waterproof?", "Is the Lamp One waterproof?"),
        ("Is model S waterproof?", "Is model T waterproof?"),
        (f"Why is my key {'a' * 64} refused?", f"Why is my key {'b' * 64} refused?"),
    ],
)
def test_questions_that_look_alike_do_not_share(one, other):
    assert meaning(one) != meaning(other)


def test_a_reply_that_repeats_the_customers_words_is_not_shared(start):
    front, message = start(), f"What are your opening hours? {DOUBTFUL}"
    front.put("refunds.md", REFUNDS)
    front.put("hours.md", "# Opening hours\n\nOur opening hours are 9 to 5 on weekdays.")
    assert DOUBTFUL in front.ask(message).text
    assert front.ask(message, "bob").cache is None


def test_a_new_link_alone_retires_cached_citations(front):
    front.ask("How long do refunds take?")
    front.call("PUT", "/v1/kb/documents/refunds.md?link=https://shop.example/new", content=REFUNDS)
    assert front.ask("How long do refunds take?", "bob").citations[0]["link"] == "https://shop.example/new"


@pytest.mark.parametrize("by", ["customer", "operator"])
def test_an_answer_is_withdrawn_at_once_and_is_not_cached_again(front, by):
    front.ask(QUESTION)
    shared = front.ask(QUESTION, "bob")
    assert shared.cache == "exact"
    if by == "customer":
        front.call("PUT", f"/v1/messages/{shared.message_id}/rating", json={"rating": "down"})
    else:
        assert front.call("DELETE", f"/v1/messages/{shared.message_id}/cached-answer") == {"withdrawn": 1}
    for user in ("cy", "dee"):
        assert [front.ask(text, user).cache for text in (QUESTION, "How long does a refund take?")] == [
            None,
            None,
        ]


def test_why_shows_the_turn_that_made_a_cached_answer_without_its_askers_words(front):
    front.ask("How long exactly do refunds take?")
    shared = front.ask("How long does a refund take?", "bob")
    trace = front.call("GET", f"/v1/messages/{shared.message_id}/trace")
    stages = {stage["name"]: stage for stage in trace["read"]}
    assert stages["Cache"]["headline"] == "semantic hit"
    assert ANSWER in trace["story"]["found"][0]["text"] and ANSWER in stages["Check"]["lines"][0]
    assert "exactly" not in str(trace)


def test_an_answer_that_broke_off_is_not_shared(front, model):
    model.will(Say(f"{ANSWER} The money", cut=True))
    front.ask(QUESTION)
    assert front.ask(QUESTION, "bob").cache is None
