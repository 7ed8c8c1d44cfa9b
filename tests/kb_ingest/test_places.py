"""What is read together stays together, and what holds no answer is never a result."""

import pytest

from tests.kb_ingest.reading import by_heading, read, text_of
from tests.support.running import eventually


def filler(subject, words=200):
    return f"Some words about {subject}. " * (words // 4)


def places(page):
    return [each for each in read("a.md", page).places if not each.sections[0].is_signpost]


def test_a_short_page_is_one_place_with_its_headings():
    page = "The lamp flickers.\n\n## Remedy\n\nChange the adapter."
    assert [each.text for each in places(f"# Flicker\n\n{page}")] == [page]


def test_an_opening_joins_what_it_announces_and_steps_join_each_other():
    steps = "\n\n".join(f"## Step {n}: Turn it\n\n{filler('dials', 40)}" for n in (1, 2, 3))
    first, second = places(f"Learn how to set it up.\n\n{steps}\n\n## Cleaning\n\n{filler('dust')}")
    assert first.text.startswith("Learn how") and first.text.count("## Step") == 3
    assert second.path == ("Cleaning",)


def test_no_place_ends_at_a_colon_or_a_tabs_label():
    found = places(f"{filler('lamps', 280)}\n\nDo this:\n\n**Windows**\n\n{filler('keys', 100)}")
    assert found[1].text.startswith("Do this:\n\n**Windows**\n\nSome words about keys")


@pytest.mark.parametrize(
    "faq",
    [
        "**Do you ship abroad?**\n\nYes, by post.\n\n**Is it free?**\n\nNo.",
        "**Do you ship abroad?** Yes, by post.\n\n**Is it free?** No.",
        "- **Do you ship abroad?**\n  Yes, by post.\n- **Is it free?**\n  No.",
        "1. Do you ship abroad?\n\n   Yes, by post.\n2. Is it free?\n\n   No.",
        "Q: Do you ship abroad?\nA: Yes, by post.\n\nQ: Is it free?\nA: No.",
    ],
)
def test_each_question_of_an_faq_keeps_its_own_answer(faq):
    for name in ("a.md", *(["a.txt"] if faq.startswith("Q:") else [])):
        assert by_heading(name, faq) == {"Do you ship abroad?": "Yes, by post.", "Is it free?": "No."}


def test_an_entry_of_an_faq_may_ask_twice():
    faq = "- **Do you ship abroad? If so, how?**\n  By post.\n- **Is it free?**\n  No."
    assert by_heading("a.md", faq) == {"Do you ship abroad? If so, how?": "By post.", "Is it free?": "No."}


def test_a_list_of_questions_with_no_answers_stays_a_list():
    page = "Ask yourself:\n\n- Is it plugged in?\n- Is the bulb new?"
    assert text_of("a.md", page) == page


@pytest.mark.parametrize(
    ("component", "text"),
    [
        (
            '<PlanNote id="x" feature="funnels" plan="business" label="Funnels" />',
            "> Plan note: Funnels (plan: business)",
        ),
        ("<EnterpriseOnly />", "> Enterprise only"),
        ('<CtaBox headline="Try it free" link="/join" />', "> Try it free"),
        ("Set `name` <Required /> first.", "Set `name` (Required) first."),
        ('<Gate plan="pro">\n\nExport it.\n\n</Gate>', "**Plan: pro**\n\nExport it."),
    ],
)
def test_a_component_keeps_its_telling_attributes(component, text):
    assert text_of("a.mdx", component) == text


def test_a_note_that_limits_a_page_goes_with_each_of_its_places():
    page = f"Funnels.\n\n> Business plan only\n\n## Adding\n\n{filler('steps')}\n\n## Editing\n\n{filler('names')}"
    assert [each.text.count("Business plan only") for each in places(page)] == [1, 1]


def test_contents_and_links_count_for_their_page_and_are_never_a_result(library):
    contents = "In this article:\n\n- [Descaling the kettle](#a)\n- [Storing it](#b)"
    links = (
        "## Further reading\n\n- [Descaling tips](https://a.example)\n- [Descaling agents](https://b.example)"
    )
    library.put("care.md", f"# Care\n\n{contents}\n\n## Limescale\n\nBoil some vinegar in it.\n\n{links}")
    library.put("hub.md", "# Help\n\n[Descaling the kettle](care.md)\n\n[Shipping](shipping.md)")
    library.put(
        "shipping.md",
        "# Shipping\n\nA kettle is sent by post. Write to [help@a.example](mailto:help@a.example).",
    )
    found = library.search("descaling the kettle")
    assert [each["document"] for each in found] == ["care.md", "shipping.md"]
    assert found[0]["section_text"] == "Boil some vinegar in it."


@pytest.mark.parametrize(
    ("system", "heading"), [("my Mac", "macOS"), ("Linux", "Linux"), ("windows", "Windows")]
)
def test_among_siblings_what_tells_their_headings_apart_decides(library, system, heading):
    steps = "Download the installer, open it and follow the prompts to install the app. " * 10
    library.put(
        "install.md",
        "# Install\n\n" + "\n\n".join(f"## {each}\n\n{steps}" for each in ("Windows", "macOS", "Linux")),
    )
    assert library.search(f"How do I install the app on {system}?")[0]["headings"] == heading


def test_a_sites_name_is_left_out_of_its_titles(library):
    library.put("pin.md", "---\ntitle: Reset your PIN - Acme Help\n---\n# Reset your PIN\n\nHold the key.")
    assert [(each["title"], each["section"]) for each in library.search("PIN")] == [("Reset your PIN", "")]
    for subject in ("Refunds", "Shipping"):
        library.put(f"{subject}.md", f"---\ntitle: {subject} - Acme Help\n---\nAll about it.")
    eventually(
        lambda: (
            {each["title"] for each in library.search("about")} == {"Reset your PIN", "Refunds", "Shipping"}
        )
    )


def test_each_thing_asked_has_its_place_in_the_results(library):
    for number in range(4):
        library.put(f"refunds{number}.md", f"# Refunds {number}\n\nRefunds take {number} days.")
    library.put("hours.md", "# Opening hours\n\nWe open at nine.")
    letter = "Dear team,\n\nHow long do refnuds take? Also, what time do you open?\n\nKind regards,\nAnn Lee\nHead of Refunds"
    assert {each["title"].split()[0] for each in library.search(letter, limit=2)} == {"Refunds", "Opening"}
