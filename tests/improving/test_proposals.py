import json
from datetime import timedelta

import pytest

from agent.conversations.archive import Archive
from agent.improving.details import Details
from services.settings import DEFAULT_EMBEDDING_MODEL
from services.wiring import load_embedder
from stores.text import terms
from tests.support.browser import Console
from tests.support.model import Say
from tests.support.running import REFUNDS

QUESTION = "I'm Marta Lindqvist, order A-88213. Can you engrave a name on a lamp?"
REPLY = (
    "Hi Marta! We engrave up to 20 letters on the base for $9. I've added it to order A-88213. "
    "Let me know if you need anything else."
)


def resolved(front, question=QUESTION, reply=REPLY, user="marta"):
    """A ticket that a person answers and resolves. Returns the proposals that there then are."""
    first = front.ask(question, user)
    if first.outcome != "escalated":
        front.ask("I want to talk to a person", user, after=first)
    [ticket] = [each for each in front.tickets() if each["status"] == "open"]
    front.call("POST", f"/v1/tickets/{ticket['id']}/replies", json={"operator": "sam", "text": reply})
    front.call("POST", f"/v1/tickets/{ticket['id']}/resolve", json={})
    front.settle()
    return front.call("GET", "/v1/proposals")["proposals"]


@pytest.mark.parametrize("stores", ["embedded", "postgres"], indirect=True)
def test_a_reply_that_the_documents_lack_waits_for_an_admin_and_goes_with_its_customer(start, stores):
    front = start(**stores)
    front.put("refunds.md", REFUNDS)
    assert resolved(front, "Where is my money?", "Hello! A refund takes 5 to 7 business days.") == []
    news = "Sorry about that. I checked with the courier and your parcel is at the depot. I've refunded the postage."
    assert resolved(front, "My lamp is late", news) == []

    [proposal] = resolved(front)
    general = "Can you engrave a name on a lamp?", "We engrave up to 20 letters on the base for $9."
    assert (proposal["question"], proposal["answer"], proposal["by_model"]) == (*general, False)
    assert "$9" not in front.ask("Do you do engraving on lamps?", "bob").text
    assert len(front.call("GET", "/v1/customers/marta/export")["proposals"]) == 1
    front.call("DELETE", "/v1/customers/marta")
    assert front.call("GET", "/v1/proposals")["proposals"] == []

    assert resolved(front, user="nina")
    Archive(front.desk.database, timedelta(0)).expire()
    assert front.call("GET", "/v1/proposals")["proposals"] == []

    admin, [unwanted] = Console.joined(front), resolved(front, user="olga")
    refused = admin.post(
        f"/proposals/{unwanted['id']}", question="Engraving?", answer="Ask [name] at the desk."
    )
    assert refused.status_code == 400 and "Ask [name] at the desk." in refused.text
    assert general[1] not in admin.post(f"/proposals/{unwanted['id']}/dismiss").text
    [proposal] = resolved(front, user="petra")
    approve = f"/v1/proposals/{proposal['id']}/approve"
    assert front.http.post(approve, json=proposal | {"answer": "Ask [name]."}).status_code == 400
    front.call("POST", approve, json=proposal)
    assert front.http.post(approve, json=proposal).status_code == 404
    assert front.ask("Can you engrave a name on a lamp?", "carl").text == general[1]
    front.settle()
    assert resolved(front, "I want to talk to a person about engraving", user="rita") == []


def test_a_model_words_it_unless_it_invents_a_figure(with_model, model):
    front, entry = with_model(strategy="guided"), {"question": "Do you engrave lamps?"}
    answers = ["Engraving costs $9, Marta.", "Engraving costs $19."]

    def word_it(request):
        is_ours = "public FAQ" in request["messages"][0]["content"]
        return Say(json.dumps(entry | {"answer": answers.pop(0)})) if is_ours else Say(status=400)

    model.otherwise = word_it
    resolved(front)
    invented, worded = resolved(front, user="nina")
    assert (worded["question"], worded["answer"]) == (entry["question"], "Engraving costs $9, [name].")
    assert (invented["answer"], invented["by_model"]) == (
        "We engrave up to 20 letters on the base for $9.",
        False,
    )
    prompts = [each for each in model.prompts() if "public FAQ" in each]
    assert len(prompts) == 2 and not any("Marta" in each or "on a lamp" in each for each in prompts)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Dear Mrs Okonkwo, we ship to Finland in 3-5 days.", "Dear [name], we ship to Finland in 3-5 days."),
        ("Write to jo@mail.example or help@shop.example.", "Write to [e-mail] or help@shop.example."),
        ("Call +44 20 7946 0958 about #48213 and ZX9-441.", "Call [number] about [number] and [number]."),
        ("ERR-4012 on account cust_x costs $4.50.", "ERR-4012 on account [name] costs $4.50."),
        ("See https://track.example/p/8f3a2.", "See [link]."),
        ("Your new password is Tulip-4471!", "Your new password is [secret]"),
    ],
)
def test_details_are_masked_and_policy_is_not(text, masked):
    public = set(terms("help@shop.example ERR-4012"))
    assert Details(load_embedder(DEFAULT_EMBEDDING_MODEL), public, "cust_x").masked(text) == masked
