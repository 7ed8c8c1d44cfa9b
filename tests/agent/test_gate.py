"""Understanding without a model. No message here is nearly one of the gate's own examples."""

import pytest
from rapidfuzz import fuzz, process

from agent.conversations.resolution import MORE, UNHELPFUL, VAGUE
from agent.handoff.reasons import Reason
from agent.plan.gate import EXAMPLES
from agent.tools.escalate import Escalate
from agent.tools.recall import Recollect
from agent.tools.save import Save
from agent.tools.search import Search
from services.settings import Settings
from services.wiring import Desk
from stores.text import normalise
from tests.support.turns import planned

PROFILE = """
[examples]
person = ["pineapple express"]
[always_to_a_person]
"legal matters" = ["My lawyer will be in touch", "I have a court order for you"]
"""
EXPECTED = {
    (): [
        "Hi there",
        "Thanks a lot!",
        "good evening to you",
        "thank you very much",
        "I'm at the station right now.",
        "I'm on a bus just now",
        "I'm on holiday",
        "I'm on a work call",
        "how's everything?",
        "do you know any jokes about lamps?",
    ],
    (Search,): [
        "How long does an exchange take?",
        "when do I get my money back after a return",
        "zxqv frobnicate",
        "In which town can I find you?",
        "Does the lamp have a good morning mode?",
        "What are the features in the billing bot?",
        "Can I have a second one?",
        "I don't need a person, how do I reset it?",
        "I talked to someone yesterday about my refund, how long does it take?",
        "Forget the Pro plan, how much is Basic?",
        "How do I cancel my lamp order?",
        "退款需要多久",
        "I spoke with an agent last week, but how do I export my invoices?",
        "How can I put a new e-mail address on my profile?",
    ],
    (Search, Search): [
        "Do you ship to Spain? And how long is the warranty?",
        "what does delivery cost and where do i enter a voucher",
    ],
    (Recollect,): [
        "What happened with my return from last month?",
        "what became of the refund I asked about last week",
    ],
    (Search, Recollect): ["Last week's refund still isn't here, is that usual?"],
    (Save,): [
        "We're Enterprise customers and I handle our billing.",
        "I'm on the Plus plan",
        "Sorry, I meant I'm on Basic",
        "Hello, my name is Ines",
        "I'm a teacher",
        "Thanks. I'm on Gold by the way",
    ],
    (Escalate,): [
        "Get me a human",
        "Get me a person about Biscuit",
        "I want to talk to a person about my flickering desk lamp",
        "Can I speak to a human about my invoice?",
        "could I speak with a human being",
        "I don't want excuses I want a person",
        "Quiero hablar con una persona",
        "This is outrageous, you people are useless",
        "You charged my card twice!",
        "Someone changed the email on my account and it wasnt me",
        "a stranger keeps signing in with my login",
        "pineapple express please",
        "my lawyer will contact you",
    ],
}
TASKS = [
    "Cancel my subscription",
    "Please send our invoices to accounts@example.com from now on",
    "Could you refund my last order?",
    "The blue Lampwick Mini came with a two-pin plug for Europe, please ship us a replacement",
]
VAGUE_ONES = ["the totals look wrong", "the thing simply will not work", "I keep getting an error"]
COMPLAINTS = [
    "Well that was a failure, it did not work",
    "Not helpful",
    "Thanks. That did not fix it.",
    "no, you have got that wrong",
    "It still doesn't work",
    "No luck",
    "none of that helps",
    "Hmm, I saw no difference at all",
    "been there, tried all of it already",
]
NO_COMPLAINTS = [
    "That worked, thanks",
    "No problem at all",
    "Nothing else, thanks",
    "Wow, I didn't know that",
    "That's great, nothing more",
    "I was wrong, it works now",
    "I don't need help",
    "The dimmer doesn't work",
    "That didn't help. How do I return it?",
]
FOR_MORE = ["ok but why?", "and why would that be?", "could you say more about it"]


@pytest.fixture(scope="module")
def understand(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "profile.toml").write_text(PROFILE)
    desk = Desk(Settings(home=home, model="none", profile=home / "profile.toml"))
    yield lambda text, after=None: planned(desk, text, after)
    desk.close()


def test_no_message_here_is_nearly_an_example():
    def plain(text):
        return normalise(text).strip("?!. ")

    tested = [
        *(text for texts in EXPECTED.values() for text in texts),
        *TASKS,
        *VAGUE_ONES,
        *COMPLAINTS,
        *NO_COMPLAINTS,
        *FOR_MORE,
    ]
    examples = [plain(text) for texts in EXAMPLES.values() for text in texts]
    nearest = {
        text: process.extractOne(plain(text), examples, scorer=fuzz.token_sort_ratio) for text in tested
    }
    assert {text: example for text, (example, likeness, _) in nearest.items() if likeness >= 85} == {}


@pytest.mark.parametrize(
    ("text", "steps"), [(text, steps) for steps, texts in EXPECTED.items() for text in texts]
)
def test_a_message_gets_its_steps(understand, text, steps):
    assert tuple(map(type, understand(text).steps)) == steps


@pytest.mark.parametrize("text", TASKS)
def test_an_order_is_searched_for_and_goes_to_a_person(understand, text):
    question, handoff = understand(text).steps
    assert (question.query, handoff.reason, handoff.summary) == (text, Reason.TASK, f"Issue: {text}")


@pytest.mark.parametrize("text", VAGUE_ONES)
def test_a_first_message_with_no_subject_is_vague(understand, text):
    assert understand(text).talk == VAGUE


@pytest.mark.parametrize(
    ("text", "escalates"),
    [("oh yes", True), ("Yes, go ahead!", True), ("no thank you", False), ("okay, thanks", False)],
)
def test_yes_accepts_the_offer_of_a_person(understand, text, escalates):
    assert bool(understand(text, "abstained").all(Escalate)) == escalates
    assert understand(text, "answered").all(Escalate) == []


@pytest.mark.parametrize("text", FOR_MORE)
def test_a_wish_for_more_is_a_follow_up(understand, text):
    plan = understand(text, "answered")
    assert (plan.talk, [type(step) for step in plan.steps]) == (MORE, [Search])


@pytest.mark.parametrize("text", COMPLAINTS)
def test_a_bare_complaint_is_not_taken_for_thanks(understand, text):
    assert understand(text, "answered").talk == UNHELPFUL


@pytest.mark.parametrize("text", NO_COMPLAINTS)
def test_thanks_and_a_new_question_are_no_bare_complaint(understand, text):
    assert understand(text, "answered").talk != UNHELPFUL


@pytest.mark.parametrize("then", ["yes", "It still doesn't work"])
def test_an_answer_that_did_not_help_leads_to_a_person(front, then):
    offer = front.ask("That didn't help", after=front.ask("How long do refunds take?"))
    assert offer.text == front.desk.steering.profile().replies.unhelpful
    assert front.ask(then, after=offer).outcome == "escalated"
    [ticket] = front.tickets()
    assert "refunds" in ticket["summary"] and "found no answer" not in str(ticket)
