from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests.support.running import InThread


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    running = InThread(home=tmp_path_factory.mktemp("home"), demo=True)
    yield running
    running.stop()


@pytest.mark.parametrize(
    ("before", "question", "document"),
    [
        ("What does the Pro plan include?", "and how do I cancel that?", "cancelling-a-plan"),
        ("Can I change an order that I just placed?", "and how do I cancel that?", "changing-an-order"),
        ("How do I return a lamp?", "Is it free?", "returns"),
        ("How long do refunds take?", "How do I reset my password?", "account"),
        ("My lamp will not connect to Wi-Fi", "Do you ship to Canada?", "shipping"),
    ],
)
def test_a_follow_up_leans_on_the_conversation_and_a_new_subject_does_not(shop, before, question, document):
    assert (
        shop.search(question, history=[{"role": "user", "content": before}])[0]["document"]
        == f"demo/{document}.md"
    )


def test_a_message_that_says_enough_by_itself_is_as_sure_after_another_subject(shop):
    message = (
        "Last Tuesday I sent two desk lamps back by courier, the parcel reached your warehouse on Friday "
        "morning, and my bank shows nothing yet. How long does it take until the refund arrives?"
    )
    before = [{"role": "user", "content": "My lamp will not connect to Wi-Fi"}]
    assert shop.search(message, history=before) == shop.search(message)


def test_an_exact_code_ranks_first(front):
    sections = [f"## Fault {n % 7}\n\nERR-{n} means that check {n % 13} failed." for n in range(4001, 4100)]
    front.put("codes.md", "\n\n".join(f"{text}\n\n## Notes" for text in sections))
    front.put("general.md", "# What an error means\n\nIf you get an ERR error, see what it means here.")
    for query in ("ERR-4071", "what does err4071 mean?", "I get an error: ERR-4071."):
        assert "ERR-4071" in front.search(query)[0]["text"]


def test_searchers_see_the_old_text_or_the_new(start, stores):
    front, done = start(**stores), Event()
    front.put("returns.md", "Returns: 0 days")

    def count_versions():
        counts = set()
        while not done.is_set():
            counts.add(len(front.search("returns")))
        return counts

    with ThreadPoolExecutor() as pool:
        seen = pool.submit(count_versions)
        try:
            for days in range(1, 9):
                front.put("returns.md", f"Returns: {days} days")
        finally:
            done.set()
    assert seen.result() == {1}


@pytest.mark.parametrize(
    "question", ["Is there a student discount?", "Does this shop sell garden furniture?"]
)
def test_a_new_subject_with_no_article_is_not_answered_from_the_last_one(shop, question):
    assert shop.ask(question, after=shop.ask("How long do refunds take?")).outcome == "abstained"


@pytest.mark.parametrize(
    "question", ["How much does shipping cost?", "How much is shipping?", "What does delivery cost?"]
)
def test_a_question_of_cost_finds_the_table_of_prices(shop, question):
    reply = shop.ask(question)
    assert "| $5 |" in (reply.choices[0]["lines"] if reply.awaits else reply.text)
