"""Sure, doubtful or nothing, with no model."""

import pytest

from agent.profile import Replies
from tests.support.running import DOUBTFUL, REFUNDS

LINES = REFUNDS.split("\n")[2]
CLOSING = "To delete your account and all of its data, open **Settings** and click **Delete**."


def unanswered(front):
    return [group["question"] for group in front.call("GET", "/v1/reports/unanswered")["groups"]]


def test_in_doubt_the_choices_are_numbered_and_the_question_is_unanswered(front):
    offer = front.ask(DOUBTFUL)
    assert (offer.outcome, offer.awaits, offer.citations) == ("abstained", "choice", [])
    assert [(each["title"], each["document"], each["lines"]) for each in offer.choices] == [
        ("Refunds", "refunds.md", LINES)
    ]
    assert "\n1. **Refunds**: Refunds take 5 to" in offer.text and "\n2. None of these\n" in offer.text
    front.close(offer)
    front.settle()
    assert unanswered(front) == [DOUBTFUL]
    assert front.call("GET", "/v1/conversations")["conversations"][0]["resolution"] == "unresolved"


def test_a_title_or_a_number_takes_a_choice(front):
    for said in ("1", " 1. ", "refunds", "Number 1", "yes", "the first one", "yes, 1", "1, thank you"):
        opened = front.ask(said, after=front.ask(DOUBTFUL))
        assert (opened.text, opened.outcome) == (f"From “Refunds”:\n\n> {LINES}", "quoted"), said
        assert opened.citations[0]["lines"] == LINES
    assert unanswered(front) == []


def test_a_figure_that_is_no_choices_number_takes_none(front):
    for said in ("+1", "$1"):
        assert "open_choice" not in front.ask(said, after=front.ask(DOUBTFUL)).tool_calls, said


def test_a_title_takes_its_own_choice_though_only_a_sign_tells_it_from_another(front):
    for name in ("Pro", "Pro+"):
        front.put(f"{len(name)}.md", f"# {name}\n\nThis plan costs ${len(name)} a month, and has scenes.")
    for name in ("Pro", "Pro+"):
        offer = front.ask("Do scenes cost extra money on my subscription?")
        assert front.ask(name, after=offer).text.startswith(f"From “{name}”")


def test_a_plain_client_takes_one_by_sending_its_history_again(front):
    messages = [{"role": "user", "content": DOUBTFUL}]
    messages += [{"role": "assistant", "content": front.ask(DOUBTFUL).text}, {"role": "user", "content": "1"}]
    reply = front.openai.chat.completions.create(model="frontdesk", messages=messages, user="alice")
    assert LINES in reply.choices[0].message.content


def test_none_of_these_offers_a_person(front):
    for said in ("2", "None of these", "no"):
        offer = front.ask(said, after=front.ask(DOUBTFUL))
        assert (offer.text, offer.choices) == (Replies().unknown, []), said
    assert front.ask("yes", after=offer).outcome == "escalated"


def test_a_choice_never_shows_lines_that_have_changed_since(front):
    offer = front.ask(DOUBTFUL)
    front.put("refunds.md", "# Refunds\n\nRefunds take 14 days.")
    opened = front.ask("1", after=offer)
    assert "14 days" in opened.text and "5 to 7" not in opened.text


@pytest.mark.parametrize("title", ["Delete your account", "Leaving us"])
def test_steps_that_destroy_something_need_more_certainty(front, title):
    front.put("closing.md", f"# {title}\n\n{CLOSING}")
    assert "**Delete**" not in front.ask("How do I restore deleted data?").text.partition("1.")[0]
    assert "> To delete your account" in front.ask("How do I delete my account?").text


def test_the_other_lines_of_the_place_are_a_choice_that_their_first_words_name(front):
    reason = "The bank needs that long to book it."
    padding = "Keep your receipt safe. " * 45
    front.put("refunds.md", f"# Refunds\n\nRefunds take 5 to 7 business days.\n\n{padding}\n\n{reason}")
    first = front.ask("How long do refunds take?")
    assert [each["title"] for each in first.choices] == [f"Refunds › {reason}"]
    opened = front.ask(first.choices[0]["title"], after=first)
    assert (opened.citations[0]["lines"], opened.choices) == (reason, [])


def test_every_heading_above_the_lines_is_told(front):
    front.put("refunds.md", "# Billing\n\n## Enterprise\n\n### Refunds\n\n#### Time\n\nRefunds take 2 days.")
    assert front.ask("How long do refunds take?").text.startswith(
        "From “Billing › Enterprise › Refunds › Time”"
    )


def test_a_miss_beside_a_doubt_is_named(front):
    offer = front.ask(f"{DOUBTFUL} Who won the 1998 World Cup?")
    assert offer.awaits == "choice" and "this part: “Who won the 1998 World Cup?”" in offer.text


@pytest.mark.parametrize(
    "before", [["How long do refunds take?"], ["How long do refunds take?", "thanks"], [DOUBTFUL, "1"]]
)
def test_a_wish_for_more_gets_the_lines_that_were_not_sent(front, before):
    reason = "The bank needs that long to book it."
    front.put(
        "refunds.md",
        f"# Refunds\n\nRefunds take 5 to 7 business days.\n\n{'Keep your receipt safe. ' * 45}\n\n{reason}",
    )
    last = None
    for message in before:
        last = front.ask(message, after=last)
    more = front.ask("ok but why?", after=last)
    assert reason in more.citations[0]["lines"] and "5 to 7" not in more.text


@pytest.mark.parametrize(
    ("pages", "answered", "other"),
    [
        (
            [
                "# Возврат денег\n\nВозврат денег занимает 5 рабочих дней.",
                "# Доставка\n\nДоставка по городу стоит 300 рублей.",
            ],
            "Сколько дней занимает возврат денег?",
            "Есть ли у вас скидка для студентов?",
        ),
        (
            ["# การคืนเงิน\n\nการคืนเงินใช้เวลา 5 วันทำการ", "# การจัดส่ง\n\nค่าจัดส่งในเมืองคือ 300 บาท"],
            "การคืนเงินใช้เวลากี่วัน",
            "มีส่วนลดสำหรับนักศึกษาไหม",
        ),
    ],
    ids=["Russian", "Thai"],
)
def test_pages_in_a_script_that_the_embedder_does_not_know_are_found_by_their_words(
    start, pages, answered, other
):
    front = start()
    for number, page in enumerate(pages):
        front.put(f"{number}.md", page)
    assert [each["document"] for each in front.ask(answered).citations] == ["0.md"]
    assert front.ask(other).text == Replies().unknown


def test_a_miss_is_admitted_and_a_second_one_escalates(front):
    first = front.ask("Tell me, who won the 1998 World Cup?")
    assert (first.outcome, first.choices) == ("abstained", [])
    assert front.ask("Who was the World Cup winner in 1998?", after=first).outcome == "escalated"
    assert front.ask("yes", after=front.ask("Is there a student discount?")).outcome == "escalated"
    assert [group["count"] for group in front.call("GET", "/v1/reports/unanswered")["groups"]] == [2, 1]


def test_a_setting_escalates_the_first_miss(start):
    assert start(escalate_at_once=True).ask("Do refunds take longer in winter?").outcome == "escalated"
