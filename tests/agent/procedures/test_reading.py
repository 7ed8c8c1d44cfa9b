"""The profile's steps, conditions, and the values that code reads."""

import tomllib
from datetime import date

import pytest

from agent.language.days import days_in
from agent.procedures.definition import ProcedureStep
from agent.procedures.expressions import Undecidable, evaluate
from agent.profile import Profile
from agent.walking.literal import answers_in
from agent.walking.questions import Question
from services.profile_file import read_profile
from stores.errors import SetupError
from tests.test_docs import example

FRIDAY = date(2027, 1, 1)
PROFILE = """
[[lookups]]
name = "orders"
description = "Orders."
url = "http://shop.example/orders"
tell = ["number"]
examples = ["My orders"]

[[actions]]
name = "refund"
description = "Refund."
url = "http://shop.example/refund/{order}"
confirm = "Refund {order}?"
parameters.properties.order = { type = "string" }

[[procedures]]
name = "p"
description = "P."
examples = ["p"]
steps = [ { lookup = "orders", into = "orders" }, STEPS ]
"""
ASK = '{ ask = "Which?", into = "o", choose_from = "orders", label = "{number}" }'


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ('{ lookup = "odrers", into = "x" }', "step 2: the profile has no lookup named `odrers`"),
        ('{ action = "refund" }', "step 2: refund needs `order`"),
        ('{ action = "refund", with = { order = "\'1\'", sum = "2" } }', "has no parameter `sum`"),
        ('{ when = "ordr.total > 5", say = "x" }', "step 2: no step before it sets `ordr`"),
        ('{ say = "{later}" }, { ask = "x", into = "later" }', "step 2: no step before it sets `later`"),
        ('{ say = "x", end = true }, { say = "y" }', "step 3: it can never be reached"),
        ('{ hand_over = "x" }, { say = "y" }', "step 3: it can never be reached"),
        ('{ say = "x", go_to = "nowhere" }', "no step is named `nowhere`"),
        ('{ name = "a", ask = "x", into = "x", go_to = "a" }', "would loop for ever"),
        ('{ name = "a", when = "orders", say = "x", go_to = "a" }', "step 2: it can come round again"),
        ('{ when = "__import__(\'os\')", say = "x" }', "the functions are"),
        ('{ when = "[x for x in orders]", say = "x" }', "may only compare"),
        ('{ when = "orders >", say = "x" }', "cannot read"),
        (ASK + ', { say = "{o.cost}" }', "would see `o.cost`, which the `tell` of orders does not name"),
        (ASK.replace("{number}", "{cost}"), "would see `o.cost`"),
        ('{ ask = "x", into = "x", options = ["a"] }, { when = "x == \'b\'", end = true }', "never “b”"),
        (
            '{ ask = "x", into = "x", options = ["a"] }, { when = "x in [\'a\', \'c\']", end = true }',
            "never “c”",
        ),
        ('{ ask = "x", say = "y" }', "steps.1: give one of"),
        ('{ ask = "x" }', "give `into`"),
        ('{ say = "x" }', "give refund some `examples`"),
    ],
)
def test_a_faulty_procedure_is_refused_with_its_place_and_cause(steps, message, tmp_path):
    (tmp_path / "profile.toml").write_text(PROFILE.replace("STEPS", steps))
    with pytest.raises(SetupError) as refusal:
        read_profile(tmp_path / "profile.toml")
    assert message in str(refusal.value)


def test_no_step_may_follow_an_approval(tmp_path):
    profile = PROFILE.replace("confirm =", "approval = true\nconfirm =")
    steps = '{ action = "refund", with = { order = "\'1\'" }, when = "orders", end = END }, { say = "x" }'
    (path := tmp_path / "profile.toml").write_text(profile.replace("STEPS", steps.replace("END", "true")))
    assert read_profile(path).procedures
    path.write_text(profile.replace("STEPS", steps.replace("END", "false")))
    with pytest.raises(SetupError, match="step 2: refund goes to a person for approval"):
        read_profile(path)


def test_the_manuals_example_is_sound():
    assert Profile.model_validate(tomllib.loads(example("procedures.md", "toml"))).procedures


def test_an_expression_reads_fields_and_nothing_of_python():
    values = {
        "order": {"items": [{"name": "boots"}], "on": "2026-12-02T10:00:00Z", "paid": "False", "tier": "1"}
    }
    assert evaluate("order.on < today and not order.paid", values, FRIDAY) is True
    assert evaluate("order.items[0].name == 'boots' and days_since(order.on) == 30", values, FRIDAY) is True
    for expression in (
        "order.__class__",
        "order.keys",
        "order.tier == 1",
        "order.tier < today",
        "order.on.upper",
        "order.on > 3",
        "order.on * 999999",
    ):
        with pytest.raises(Undecidable):
            evaluate(expression, values, FRIDAY)


@pytest.mark.parametrize(
    ("text", "direction", "language", "days"),
    [
        ("the day after tomorrow", 1, "en", ["2027-01-03"]),
        ("next Tuesday please", 1, "en", ["2027-01-05"]),
        ("last friday", 0, "en", ["2026-12-25"]),
        ("3rd of March", -1, "en", ["2026-03-03"]),
        ("Dec 24, 2025", 1, "en", ["2025-12-24"]),
        ("on the 14th", 1, "en", ["2027-01-14"]),
        ("in 3 days", 1, "en", ["2027-01-04"]),
        ("25/12", 0, "en", ["2026-12-25"]),
        ("03/04/27", 0, "en", ["2027-03-04", "2027-04-03"]),
        ("4.1.2027", 0, "de", ["2027-01-04"]),
        ("übermorgen", 1, "de", ["2027-01-03"]),
        ("el 5 de enero", 1, "es", ["2027-01-05"]),
        ("1月9日", 1, "ja", ["2027-01-09"]),
        ("Monday the 5th", 1, "en", ["2027-01-04", "2027-01-05"]),
        ("not Monday, Tuesday", 1, "en", ["2027-01-04", "2027-01-05"]),
        ("15 March last year", -1, "en", ["2026-03-15"]),
        ("the 25th of next month", 1, "en", ["2027-02-25"]),
        ("day after tomorrow", 1, "en", ["2027-01-03"]),
        ("a year ago last Tuesday", -1, "en", []),
        ("31 February", 1, "en", []),
        ("I may have sat on order 4471 for $12.50", 0, "en", []),
    ],
)
def test_dates(text, direction, language, days):
    assert list(map(str, days_in(text, FRIDAY, direction, language))) == days


ROWS = dict.fromkeys(["A-100: Arc desk lamp", "A-200: Beam wall lamp", "A-300: two spare bulbs"])


@pytest.mark.parametrize(
    ("step", "text", "read"),
    [
        ({"type": "amount", "currency": "EUR"}, "1.234,50 € for order 4471", ["€1,234.50"]),
        ({"type": "amount", "currency": "USD"}, "twenty-five dollars", ["$25.00"]),
        ({"type": "amount", "currency": "USD"}, "40", ["$40.00"]),
        *(
            ({"type": "amount", "currency": "USD"}, text, [])
            for text in ("600 CAD", "C$600", "600 pesos", "two hundred fifty five")
        ),
        ({"type": "amount", "currency": "USD"}, "$1.5k", ["$1,500.00"]),
        ({"type": "amount", "currency": "USD"}, "$.50", ["$0.50"]),
        ({"type": "amount", "currency": "USD"}, "600 USD in all", ["$600.00"]),
        ({"type": "future_date"}, "I can't do Monday, Tuesday then", ["Tuesday, January 5, 2027"]),
        ({"choose_from": "x", "label": "x"}, "the Arc, it shows ERR-4012", ["A-100: Arc desk lamp"]),
        ({"type": "number"}, "just one", ["1"]),
        ({"pattern": "ERR-[0-9]{4}"}, "it says err 4013.", ["ERR-4013"]),
        ({"choose_from": "x", "label": "x"}, "not the desk one, the wall one", ["A-200: Beam wall lamp"]),
        ({"choose_from": "x", "label": "x"}, "the lamp from two days ago", list(ROWS)[:2]),
        ({"choose_from": "x", "label": "x"}, "desk lamp, order A-999", []),
        ({"choose_from": "x", "label": "x"}, "I don't like the desk one", ["A-100: Arc desk lamp"]),
        (
            {"choose_from": "x", "label": "x"},
            "I didn't mean the desk one, the wall one",
            ["A-200: Beam wall lamp"],
        ),
        ({"choose_from": "x", "label": "x"}, "my desklamp", ["A-100: Arc desk lamp"]),
        ({"choose_from": "x", "label": "x"}, "the Arc desk one, it gives no beam", ["A-100: Arc desk lamp"]),
        ({"type": "future_date"}, "tmrw pls", ["Saturday, January 2, 2027"]),
        ({"choose_from": "x", "label": "x"}, "a100", ["A-100: Arc desk lamp"]),
    ],
)
def test_values(step, text, read):
    question = Question(0, ProcedureStep(ask="?", into="v", **step), "?", ROWS if "label" in step else {})
    assert [each.shown for each in answers_in(text, question, FRIDAY, "en")] == read
