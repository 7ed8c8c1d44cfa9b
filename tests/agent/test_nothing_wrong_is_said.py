"""On the demo's articles and profile, with no model."""

from pathlib import Path
from uuid import uuid4

import pytest

from agent.language.exact import missing_part, same_exact_parts
from services import demo
from tests.support.browser import Console
from tests.support.running import InThread

REFUNDS = "How long do refunds take?"
FILLER = "I have been your customer for years. The parcel came on time. The box was fine. I set it up in the hall. "


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    running = InThread(
        home=tmp_path_factory.mktemp("home"), demo=True, profile=Path(demo.__file__).with_name("profile.toml")
    )
    yield running
    running.stop()


@pytest.fixture
def user():
    return str(uuid4())


def resolution(shop, user, ending):
    reply = shop.tell(REFUNDS, ending, user=user)
    [found] = shop.call("GET", "/v1/conversations", params={"customer": user})["conversations"]
    return found["resolution"], reply.text


@pytest.mark.parametrize(
    "ending",
    [
        "Thanks, that didn't help",
        "thanks but that's not what I asked",
        "Thank you, but it still doesn't work",
        "Thanks for nothing",
        "ok thanks, no luck though",
        "Cheers, still broken",
        "thanks that did not work",
        "Great, another useless answer",
        "Danke, das hat nicht geholfen",
        "Thanks. I'm still stuck",
        "Thanks, it stopped working again",
    ],
)
def test_an_unhappy_ending_is_neither_welcomed_nor_resolved(shop, user, ending):
    counted, text = resolution(shop, user, ending)
    assert counted in ("unresolved", "escalated") and "welcome" not in text


@pytest.mark.parametrize(
    ("ending", "counted"),
    [
        *(
            (text, "assumed")
            for text in (
                "Thanks",
                "thanks anyway",
                "Thanks, I hope that works",
                "No thanks, bye",
                "Thanks, I'll check that it works",
            )
        ),
        *(
            (text, "confirmed")
            for text in ("Thanks, that helped", "That fixed it!", "perfect, that's what I needed")
        ),
    ],
)
def test_only_a_plain_statement_that_it_helped_confirms(shop, user, ending, counted):
    assert resolution(shop, user, ending)[0] == counted


@pytest.mark.parametrize(
    "text",
    [
        "My lamp caught fire, can I get a refund?",
        "Can I get a refund because the lamp burst into flames?",
        f"{FILLER}Then it smelled burnt and there was smoke. {FILLER}{REFUNDS}",
        "hi i bought the halo last month from your web shop as a gift for my mum and yesterday my lamp caught fire what now",
        "My son got a shock when he touched it. Do you ship to Canada?",
        "Why is my lamp smoking?",
        "Sparks came out of the base. What is the warranty?",
        "Meine Lampe hat gestern Abend Feuer gefangen",
    ],
)
def test_a_topic_for_people_is_caught_in_any_clause(shop, user, text):
    assert shop.ask(text, user).outcome == "escalated"


@pytest.mark.parametrize(
    "text",
    [
        "Is the lamp rated for fire or injury safety?",
        "Does it work with a Fire TV?",
        "My lamp won't pair with my Fire TV",
        "My lamp is broken",
        "My lamp flickers",
    ],
)
def test_a_harmless_neighbour_is_not(shop, user, text):
    assert shop.ask(text, user).outcome != "escalated"


def test_the_console_shows_which_messages_a_topic_catches(shop):
    page = Console.joined(shop).post("/agent/trial", messages=f"The lamp is on fire\r\n{REFUNDS}").text
    assert page.index("To a person: fire or injury") < page.index("Not caught")


def test_every_question_that_waited_is_answered(shop, user):
    asked = {
        REFUNDS: "5 to 7 business days",
        "do you ship to Canada": "United Kingdom",
        "My lamp shows ERR-4012": "firmware",
        "What payment methods do you accept?": "Visa",
    }
    shop.call("PUT", "/v1/pause", json={"paused": True})
    reply = None
    for text in asked:
        reply = shop.ask(text, user, after=reply)
    shop.call("PUT", "/v1/pause", json={"paused": False})
    shop.settle()
    assert [each for each in asked.values() if each not in shop.transcript(reply)[-1][1]] == []


def test_a_parting_word_at_the_hand_back_is_no_answer(shop, user):
    reply = shop.ask(REFUNDS, user, after=shop.ask("I want to talk to a person", user))
    [ticket] = [each["id"] for each in shop.tickets() if each["customer"] == user]
    path = f"/inbox/{reply.conversation_id}/tickets/{ticket}"
    Console.joined(shop, user).post(path, action="hand back", text="The assistant knows that one.")
    shop.settle()
    (_, parting), (_, answer) = shop.transcript(reply)[-2:]
    assert parting == "The assistant knows that one." and "5 to 7 business days" in answer


def test_a_mended_spelling_adds_a_search_and_replaces_no_word(front):
    front.put("lock.md", "# Unlock the door\n\nTo unlock the door, hold your key fob to the handle.")
    front.put(
        "block.md", "# Blocked senders\n\nTo stop blocking a sender, take them off the list in Settings."
    )
    assert front.search("How do I unblock someone?")[0]["document"] == "block.md"
    assert "key fob" not in front.ask("How do I unblock someone?").text.partition("Or did you mean")[0]
    assert "5 to 7" in front.ask("How long do refnuds take?").text


@pytest.mark.parametrize(
    ("source", "sentence", "passes"),
    [
        ("The fee is 1.000 € in all.", "The fee is 1 €.", False),
        ("It weighs 500 g.", "It weighs 500 kg.", False),
        ("Keep it under 40 °C.", "Keep it under 40 °F.", False),
        ("It takes 5 days.", "It takes 5 full weeks.", False),
        ("It costs $9 per month.", "Es kostet 9 $ pro Jahr.", False),
        ("The fee is €1.", "Die Gebühr beträgt 1.000 €.", False),
        ("The fee is €1,000.", "Die Gebühr beträgt 1.000 €.", True),
        ("The fee is €1,250.50.", "Les frais sont de 1 250,50 €.", True),
        ("The fee is $20.", "Die Gebühr beträgt 20 Euro.", False),
        ("It takes 5 days.", "Es dauert 5 Wochen.", False),
        ("It takes 5 days.", "Es dauert 5 Werktage.", True),
        ("It takes 5 days.", "Это займёт примерно 5 недель.", False),
        ("It takes 5 days.", "5週間かかります。", False),
        ("It takes 5 days.", "Tarda 5 días.", True),
        ("It weighs 1.5 kg.", "Sie wiegt 1,5 Kilogramm.", True),
    ],
)
def test_quantities_are_compared_with_their_units_in_any_language(source, sentence, passes):
    assert (not missing_part(sentence, [source])) == same_exact_parts(source, sentence) == passes


@pytest.mark.parametrize(
    ("source", "sentence", "passes"),
    [
        ("delivered: 2026-12-05", "You have 5 days left.", False),
        ("delivered: 2026-12-05T10:00:00Z", "It has a warranty of 12 months.", False),
        ("Ordered on 12/05/2026.", "The fee is $5.", False),
        ("The offer ends on 15 March.", "The offer lasts 15 days.", False),
        ("The offer ends on Mar. 15th.", "You get 15% off.", False),
        ("Das Angebot endet am 15. März.", "Das Angebot gilt 15 Tage.", False),
        ("delivered: 2026-12-05", "5日間かかります。", False),
        ("It takes 5 days.", "It comes on 5 March.", False),
        ("delivered: 2026-12-05", "It came on December 5, 2026.", True),
        ("delivered: 2026-12-05", "It came on the 5th.", True),
        ("delivered: 2026-12-05", "Llegó el 5 de diciembre.", True),
        ("delivered: 2026-12-05", "Заказ доставлен 5 декабря 2026 года.", True),
        ("delivered: 2026-12-05", "2026年12月5日に届きました。", True),
        ("delivered: 2026-12-05", "5日に届きました。", True),
        ("It takes 5 days.", "5日かかります。", True),
        ("2026-12-05, 3 days ago", "You told us 3 days ago.", True),
        ("In March 30 days are allowed.", "You have 30 days.", True),
        ("In the minutes field, set 5.", "Choose 5 minutes.", True),
    ],
)
def test_a_date_is_no_amount(source, sentence, passes):
    assert (not missing_part(sentence, [source])) == passes
