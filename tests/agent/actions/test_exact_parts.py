"""What code alone decides: a profile's faults, which values count, and what a yes is."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from agent.actions.backend import Backend
from agent.actions.questions import confirmation
from agent.actions.values import amended, completed, held_values
from agent.answer.replies import BUILT_IN
from agent.endpoints import Action, Lookup
from agent.plan.consent import Consent
from agent.profile import Profile, Replies

BARE = {"name": "move", "description": "Move.", "examples": ["Move it"], "url": "/move", "confirm": "Move?"}
TEXT, WHOLE = {"type": "string"}, {"type": "integer"}


def taking(schema, **keys):
    return Action(**BARE | keys, parameters={"properties": {"value": schema}})


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"url": "/orders/{order}"}, "`order` is not among"),
        ({"url": "/accounts/{{customer}}"}, "any other brace"),
        ({"confirm": "Move {it}?"}, "`it` is not among"),
        ({"url": "https://{host}/move"}, "pattern"),
        ({"parameters": {"type": "text"}}, "give a JSON Schema"),
        ({"parameters": {"properties": {"a": {"pattern": "("}}}}, "give a JSON Schema"),
        ({"parameters": {"properties": {"a": {"$ref": "https://shop.example/a"}}}}, "without"),
        ({"parameters": {"properties": {"customer": TEXT}}}, "verified id"),
        ({"name": "escalate_to_human"}, "is taken"),
    ],
)
def test_a_fault_in_the_profile_is_named(keys, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Profile(actions=[BARE | keys])


@pytest.mark.parametrize(
    ("schema", "proposed", "said", "held"),
    [
        (TEXT, "5 Elm Street, Bath.", "send it to 5 elm street bath please", "5 elm street bath"),
        (TEXT, "5 Elm Street, London", "send it to 5 Elm Street", None),
        (TEXT, "5 Elm Street", "send it to 15 Elm Street", None),
        (TEXT, "4471", "cancel L-4471", None),
        (TEXT, 4471, "cancel #4471.", "4471"),
        (TEXT, "../4471", "cancel 4471", "4471"),
        (TEXT | {"description": "The new value"}, "New Value", "I have a new value", None),
        (TEXT, "..", "cancel ..", None),
        (TEXT, "+44 20 7946", "ring +44 20 7946", "+44 20 7946"),
        (TEXT, "港区1-2", "住所を港区1-2に変更", "港区1-2"),
        (TEXT | {"pattern": "^L-"}, "L-4471", "cancel l-4471", "L-4471"),
        (TEXT | {"pattern": "^L-"}, "4471", "cancel 4471", None),
        (TEXT | {"format": "email"}, "kim", "send it to kim", None),
        (WHOLE, "3", "make it three", 3),
        (WHOLE, 50, "refund 12.50", None),
        (WHOLE | {"maximum": 5}, 9, "make it 9", None),
        (WHOLE, "1e999999999", "1e999999999", None),
        ({"type": "number"}, 12.5, "refund $12.50", 12.5),
        ({"enum": ["too_late", "damaged"]}, "too_late", "it comes late", "too_late"),
        ({"enum": ["too_late", "damaged"]}, "damaged", "it comes late", None),
        ({"type": "array", "items": TEXT}, ["A1", "B2"], "return A1", None),
        (
            {"properties": {"city": TEXT, "zip": TEXT}},
            {"city": "Ely", "zip": "CB7"},
            "to Ely",
            {"city": "Ely"},
        ),
    ],
)
def test_a_value_counts_only_if_it_was_said_and_is_valid(schema, proposed, said, held):
    values = held_values(taking(schema), {"value": proposed, "customer": "bob"}, [said])
    assert values == ({} if held is None else {"value": held})


@given(st.text("aB1 ./-(\\", max_size=8), st.text("aB1 ./-(\\", max_size=20))
def test_no_text_is_held_that_was_not_said(proposed, said):
    assert held_values(taking(TEXT), {"value": proposed}, [said]).get("value", "") in " ".join(said.split())


@pytest.mark.parametrize(
    ("proposed", "values"),
    [("5 Elm Street", ["5 Elm Street"]), ("5 Elm Street, Bath", []), (None, ["12 Oak Lane"])],
)
def test_a_value_that_the_customer_replaces_is_never_kept(proposed, values):
    after = amended(taking(TEXT), {"value": "12 Oak Lane"}, {"value": proposed}, ["yes, but to 5 Elm Street"])
    assert list(after.values()) == values


@pytest.mark.parametrize(
    ("said", "order"),
    [
        ("Wrong address on L-4761! It is 1200 Pine Ave", "L-4761"),
        ("Send it to 1200 Pine Ave", None),
        ("Send L-4761 or L-4762 to 1200 Pine Ave", None),
    ],
)
def test_a_pattern_finds_what_the_model_overlooked_if_nothing_else_fits(said, order):
    properties = {"order": TEXT | {"pattern": "^(L-)?[0-9]{4}$"}, "address": TEXT}
    move = Action(**BARE, parameters={"properties": properties, "required": list(properties)})
    assert completed(move, {"address": "1200 Pine Ave"}, said).get("order") == order


def test_a_customers_id_keeps_its_place_and_a_look_ups_other_braces_stay(api):
    backend, url = Backend(None, lambda *_: ""), f"{api.url}/accounts/{{customer}}/close"
    assert asyncio.run(backend.send(Action(**BARE | {"url": url}), {}, "..", "key")) == ("failed", "")
    lookup = Lookup(name="plan", tell="*", description="Plan.", examples=["My plan?"], url=url + "?q={plan}")
    asyncio.run(backend.read(lookup, {}, "../{plan}?"))
    assert [each.path for each in api.requests] == ["/accounts/..%2F%7Bplan%7D%3F/close?q={plan}"]


def test_the_question_shows_every_value_as_text():
    shown = confirmation(
        taking(TEXT, confirm="Move {customer}?"), {"value": "[a](b) {customer}"}, "alice", {}
    )
    assert shown == "Move alice?\n\n- value: \\[a](b) {customer}"


@pytest.mark.parametrize(
    ("texts", "meaning"),
    [
        (
            [
                "Yes",
                "ja",
                "Sí",
                "Oui",
                "Sì",
                "Sim",
                "はい",
                "是",
                "OK!",
                "yes please",
                "Oui, s’il vous plaît.",
            ],
            True,
        ),
        (
            ["yes pls", "yesss", "thats right", "Yes, all good", "Great, go ahead!", "yes that's the one"],
            True,
        ),
        (
            [
                "that's fine",
                "all good thanks",
                "no, all good",
                "great",
                "yes great but not that one",
                "is ok",
            ],
            None,
        ),
        (["that's ok", "it's okay thanks", "That's all right", "ok is that correct"], None),
        (["Yes, cancel it", "yes, cancel order L-4471, thanks", "はい、お願いします。", "tak"], True),
        (["No", "Nein", "Non merci", "Nee", "Não", "いいえ", "否", "不是", "no, don't", "never mind"], False),
        (["yes?", "yes, but to 5 Elm Street", "yes, L-4472", "yes no", "not ok", "yes, don't cancel"], None),
        (
            [
                "cancel",
                "thanks",
                "please",
                "> yes",
                "is that correct",
                "不可以",
                "yes if it is free",
                "ok, how long does it take",
            ],
            None,
        ),
    ],
)
def test_a_yes_is_plain_or_it_is_none(texts, meaning):
    consent = Consent(Profile(examples={"yes": ["Tak"]}))
    assert {text: consent.read(text, ["cancel", "order", "L-4471"]) for text in texts} == dict.fromkeys(
        texts, meaning
    )


def test_every_language_has_every_reply():
    for language, replies in BUILT_IN.items():
        assert language == "en" or replies.model_fields_set == set(Replies.model_fields), language
