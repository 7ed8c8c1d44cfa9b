"""Messages as customers write them, answered with no model."""

from uuid import uuid4

import pytest

from agent.answer.replies import BUILT_IN
from agent.profile import Replies
from tests.support.running import DOUBTFUL, REFUNDS, InThread

SERVICES = ["tyre change", "brake check", "chain swap", "wheel truing"]
STEPS = "\n".join(
    f"{n}. Turn dial {n} on the back of the lamp until its marker lines up with the notch."
    for n in range(1, 8)
)
DOCUMENTS = {
    "refunds.md": REFUNDS,
    "hours.md": "# Opening hours\n\nOur opening hours are 9 to 5 on weekdays.",
    "plans.md": "# Plans\n\nThe Basic plan costs $4 a month. The Pro plan costs $9 a month.",
    "cancel.md": "# Cancel your subscription\n\nTo cancel your subscription, open **Billing** and click **End plan**.",
    "calibrate.md": f"# Calibrating the lamp\n\nTo calibrate the lamp:\n\n{STEPS}\n\n"
    + "Our lamps are made by hand in small batches. " * 40,
    "tuihuo.md": "# 退货政策\n\n商品可在三十天内退货，运费由我们承担。",
    **{
        f"{bicycle}.md": f"# {bicycle}\n\n"
        + "\n\n".join(
            f"## {service}\n\nA {service} for the {bicycle} costs ${base + n}."
            for n, service in enumerate(SERVICES)
        )
        for bicycle, base in (("Heron", 20), ("Falcon", 40), ("Wren", 60))
    },
}
PROFILE = '[translations.de]\nunknown = "Keine Ahnung."'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "profile.toml").write_text(PROFILE)
    running = InThread(home=home, profile=home / "profile.toml")
    for name, text in DOCUMENTS.items():
        running.call(
            "PUT", f"/v1/kb/documents/{name}?wait=true&link=https://shop.example/{name}", content=text
        )
    yield running
    running.stop()


@pytest.fixture
def user():
    return str(uuid4())


def summary(shop, reply):
    return next(
        each["summary"] for each in shop.tickets() if each["conversation_id"] == reply.conversation_id
    )


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("how do i cancle my subscribtion", "End plan"),
        ("Note that I paid by card, how long do refunds take?", "5 to 7"),
        ("I talked to someone yesterday about my refund, how long does it take?", "5 to 7"),
        ("This is ridiculous, I've had enough. How long do refunds take?", "5 to 7"),
        ("退货", "三十天"),
        ("退", "三十天"),
    ],
)
def test_it_is_answered(shop, user, message, words):
    reply = shop.ask(message, user)
    assert (reply.outcome, words in reply.text) == ("quoted", True)


def test_two_questions_get_two_answers_or_a_word_on_the_one_that_did_not(shop, user):
    both = shop.ask("How long do refunds take? What are your opening hours?", user)
    assert [each["document"] for each in both.citations] == ["refunds.md", "hours.md"]
    one = shop.ask("How long do refunds take? Who won the 1998 World Cup?", user)
    assert "5 to 7" in one.text and "this part: “Who won the 1998 World Cup?”" in one.text


def test_a_question_in_doubt_beside_a_sure_one_is_named_above_its_choices(shop, user):
    reply = shop.ask(f"What are your opening hours? {DOUBTFUL}", user)
    assert "9 to 5" in reply.text and f"not sure about this part: “{DOUBTFUL}”" in reply.text
    assert reply.choices[0]["document"] == "refunds.md"


def test_follow_ups_keep_their_subject(shop, user):
    reply = shop.ask("How much is a tyre change for the Heron?", user)
    for price, service in enumerate(SERVICES[1:], 21):
        reply = shop.ask(f"What about a {service}?", user, after=reply)
        assert f"Heron costs ${price}" in reply.text


@pytest.mark.parametrize(
    "quoted",
    [
        "> Refunds take 5 to 7 business days.\n> I live in Leeds.",
        "-----Original Message-----\nFrom: help@shop.example\n\nRefunds take 5 to 7 business days. I live in Leeds.",
        "On Mon, 4 Jan 2027 at 10:00, Help <help@shop.example> wrote:\n> Your refund is due. I live in Leeds.",
    ],
)
def test_only_the_new_text_of_an_email_counts(shop, user, quoted):
    reply = shop.tell(f"What are your opening hours?\n\n{quoted}", user=user)
    assert ([each["document"] for each in reply.citations], shop.memories(user)) == (["hours.md"], [])


def test_only_a_request_to_forget_deletes(shop, user):
    shop.tell("I live in Leeds", "We use the Pro plan", user=user)
    assert "$4" in shop.tell("Forget the Pro plan, how much is Basic?", user=user).text
    assert len(shop.memories(user)) == 2
    assert shop.tell("Forget where I live", user=user).text == f"{Replies().forgotten}\n\n> I live in Leeds"
    assert shop.memories(user) == ["We use the Pro plan"]
    assert shop.ask("Forget my shoe size", user).text == Replies().not_forgotten


def test_a_vague_message_is_asked_back_and_that_is_no_miss(shop, user):
    asked = shop.ask("the price looks wrong", user)
    assert (asked.outcome, asked.awaits) == ("answered", "clarification")
    missed = shop.ask("Who won the 1998 World Cup?", user, after=asked)
    assert (missed.outcome, missed.awaits) == ("abstained", None)


def test_the_topics_of_a_question_back_are_choices(shop, user):
    asked = shop.ask("question about my subscription", user)
    assert asked.awaits == "clarification" and "one of these?\n1. Cancel your subscription" in asked.text
    assert "End plan" in shop.ask("1", user, after=asked).text


def test_an_order_is_told_how_to_do_it_oneself_and_goes_to_a_person(shop, user):
    reply = shop.ask("Cancel my subscription", user)
    assert reply.outcome == "escalated" and reply.text.index("End plan") < reply.text.index("passed this")
    other = shop.ask("Please send our invoices to accounts@example.com from now on", user)
    assert other.text == Replies().handoff and "accounts@example.com" in summary(shop, other)


def test_fixed_replies_are_in_the_customers_language(shop, user):
    assert shop.ask("Quiero hablar con una persona", user).text == BUILT_IN["es"].handoff
    assert shop.ask("Wer hat die Weltmeisterschaft gewonnen?", user).text == "Keine Ahnung."


@pytest.mark.parametrize("language", sorted(BUILT_IN.keys() - {"en"}))
def test_each_built_in_language_has_every_reply_with_its_placeholder(language):
    replies = BUILT_IN[language]
    assert replies.model_fields_set == set(Replies.model_fields)
    assert all(text.count("{") == getattr(replies, name).count("{") for name, text in Replies())


def test_a_quotation_is_short_keeps_its_steps_and_links_to_the_rest(shop, user):
    reply = shop.ask("How do I calibrate the lamp?", user)
    assert reply.text.startswith("From “Calibrating the lamp”:") and len(reply.text.split()) < 175
    assert "> 1. Turn" in reply.text and "> 7. Turn" in reply.text
    assert "[Read more](https://shop.example/calibrate.md)" in reply.text
