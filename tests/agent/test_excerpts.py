"""What a line brings with it, and which lines are picked."""

import pytest

from agent.knowledge.excerpts import pick_lines
from agent.knowledge.lines import as_markdown, lines_of, with_needs
from agent.knowledge.query import Query
from agent.knowledge.variants import named_in
from services.settings import DEFAULT_EMBEDDING_MODEL
from services.wiring import load_embedder
from stores.text import terms

HEADER = "| Method | Price |\n|---|---|"
STEPS = "To pair it:\n\n1. Hold the button.\n2. Open the app.\n3. Tap Add."
PADDING = "Our lamps are made by hand in small batches. " * 25


@pytest.mark.parametrize(
    ("place", "words", "brought"),
    [
        (f"Lamps are nice.\n\n{STEPS}\n\nThat is all.", "Open the app", STEPS),
        (
            f"Prices:\n\n{HEADER}\n| Post | $5 |\n| Courier | $15 |",
            "Courier",
            f"Prices:\n\n{HEADER}\n| Courier | $15 |",
        ),
        (
            f"For members.\n\n{HEADER}\n| Post | $5* |\n| Courier | $15 |\n\n* Over $100.",
            "Post",
            f"For members.\n\n{HEADER}\n| Post | $5* |\n\n* Over $100.",
        ),
        (
            "Hi. Returns are free.\n\nHowever, not in a sale. Bye.",
            "free",
            "Returns are free.\n\nHowever, not in a sale.",
        ),
        ("Here is how:\n\n## Enable\n\nTap On.\n\nBye.", "how", "Here is how:\n\n**Enable**\n\nTap On."),
        ("Returns are free. (Not in a sale.) Bye.", "free", "Returns are free. (Not in a sale.)"),
        (
            "## Step 1: Save\n\nBack up.\n\n## Step 2: Go\n\nFlash it.\n\n## Help\n\nCall us.",
            "Flash",
            "**Step 1: Save**\n\nBack up.\n\n**Step 2: Go**\n\nFlash it.",
        ),
        *(
            (f"{note}\n\n## Use\n\nOne. Add a funnel.", "Add a", f"{note}\n\n**Use**\n\nAdd a funnel.")
            for note in ("**Note**\n\nFor owners only.", "Funnels are available on the Business plan.")
        ),
        ("We are shut. Post is slow. It takes a week.", "a week", "Post is slow. It takes a week."),
        (
            "Run this:\n\n```\nlamp reset\n\nlamp on\n```\n\nThe end.",
            "Run this",
            "Run this:\n\n```\nlamp reset\n\nlamp on\n```",
        ),
        ("## Mac\n\nDrag it.\n\n## Linux\n\nUnzip it.", "Unzip", "**Linux**\n\nUnzip it."),
        (
            "> Business plan only\n\n## Use\n\nOne. Add a funnel.",
            "Add a",
            "> Business plan only\n\n**Use**\n\nAdd a funnel.",
        ),
        ("## Old\n\n**Deprecated**\n\nUse v1.\n\n## New\n\nUse v2.", "v2", "**New**\n\nUse v2."),
        (
            "See [Dr. No. Really](https://a.example) today. Bye.",
            "today",
            "See [Dr. No. Really](https://a.example) today.",
        ),
    ],
)
def test_a_line_brings_what_it_needs_in_order_to_be_true(place, words, brought):
    lines = lines_of(place)
    chosen = [number for number, line in enumerate(lines) if words in line.text]
    assert as_markdown(lines, with_needs(lines, chosen)) == brought


def excerpt(place, question, title="Lamps"):
    embedder = load_embedder(DEFAULT_EMBEDDING_MODEL)
    query = Query(question, dict.fromkeys(terms(question), 1), embedder.embed_one(question))
    return as_markdown(lines_of(place), pick_lines(embedder, query, place, title))


def test_an_excerpt_is_one_short_run_around_the_answer():
    found = excerpt(f"{PADDING}The fuse is behind the base. {PADDING}", "Where is the fuse?")
    assert "The fuse is behind the base." in found and "…" not in found and len(found.split()) <= 110


def test_an_exception_brings_the_rule_that_it_follows():
    rule = "Use an adapter of 12 volts."
    place = f"{PADDING}\n\n## Power\n\n{rule} {PADDING[:540]}\n\nA wall socket abroad needs a travel plug."
    assert excerpt(place, "Which plug fits a wall socket abroad?").startswith(f"**Power**\n\n{rule}")


def test_a_question_that_only_names_the_page_gets_its_top():
    top = "Open Settings and choose End plan."
    place = (
        f"{top}\n\n## Later\n\n{PADDING}\n\n## Again\n\nYou can undo it after you cancel, and cancel again."
    )
    assert excerpt(place, "I want to cancel", "Cancel your plan").startswith(top)


def test_an_introduction_goes_on_with_the_subheading_that_was_asked_for():
    parts = [f"## {verb} your PIN\n\nTap {verb}. {PADDING[:540]}" for verb in ("Change", "Reset")]
    found = excerpt("\n\n".join(["A PIN locks it.", *parts]), "Reset my PIN", "Change or reset your PIN")
    assert "Tap Reset." in found and "Tap Change." not in found


def test_a_later_heading_that_repeats_the_product_does_not_skip_the_first_remedy():
    place = (
        "Lamp Studio will not start if its driver is missing.\n\n"
        f"## Install the driver\n\nLamp Studio needs it to start. Run the installer. {PADDING[:540]}\n\n"
        f"## Open Lamp Studio in a terminal\n\nIf that did not help, read the log. {PADDING[:540]}"
    )
    found = excerpt(place, "Lamp Studio will not start", "If Lamp Studio will not start")
    assert "Run the installer." in found and "read the log" not in found


def test_a_symptom_brings_its_remedy():
    remedy = "Last of all, swap the driver."
    place = f"The lamp hums when it is dimmed.\n\n## Checks\n\n{PADDING[:600]}\n\n## Repair\n\n{remedy}"
    assert excerpt(place, "Why does it hum when dimmed?").endswith(remedy)


@pytest.mark.parametrize(
    ("question", "headings"),
    [
        ("I have a problem with this product", ["Pro plan", "Free plan"]),
        ("Where is the download link for my machine?", ["macOS", "Linux"]),
    ],
)
def test_a_word_that_only_begins_like_a_variant_does_not_name_it(question, headings):
    assert named_in(question, headings) is None


def test_a_long_table_gives_its_header_and_the_row_that_was_asked_for():
    rows = "\n".join(f"| Zone {number} | ${number}.50 |" for number in range(100, 140))
    assert (
        excerpt(f"{HEADER}\n{rows}", "What is the price for zone 131?") == f"{HEADER}\n| Zone 131 | $131.50 |"
    )


@pytest.mark.parametrize(("system", "key"), [("my MacBook", "Cmd"), ("Windows 11", "Ctrl")])
def test_the_variant_that_the_customer_names_is_picked(system, key):
    place = "## Windows\n\nOpen the settings and press Ctrl.\n\n## macOS\n\nOpen the settings and press Cmd."
    assert excerpt(place, f"How do I open the settings on {system}?").endswith(f"press {key}.")
