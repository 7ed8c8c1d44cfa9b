import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lxml.html import fragment_fromstring

from agent.labels import TRANSLATED, Labels
from services.web.markdown import SCHEMES, as_html

TAGS = {"div", "p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li"}
TAGS |= {"table", "tr", "th", "td"}
PIECES = [
    "<b onclick=x>",
    "![a](",
    "[a](",
    "](",
    ")",
    "javascript:x",
    "https://a.example/",
    '"',
    "<",
    ">",
    "/x",
]
PIECES += ["&#106;", "*", "`", "```", "\n", "|", "\n|-|-|\n", "# ", "- ", " ", "data:image/png;base64,A"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
@example(["[a]() ![a]()"])
def test_any_text_gives_only_harmless_tags(pieces):
    for element in fragment_fromstring(as_html("".join(pieces)), "div").iter():
        assert element.tag in TAGS
        assert set(element.attrib) <= {"href", "target", "rel", "start", "class"}
        assert element.get("href", "https://").lower().startswith(SCHEMES)


@pytest.mark.parametrize(
    ("markdown", "seen"),
    [
        ("Run setup.py with max_retry_count = 2 * 3 * 4", "Run setup.py with max_retry_count = 2 * 3 * 4"),
        ("[1]: https://a.example", "[1]: https://a.example"),
        ("![The plug](https://a.example/plug.png)", "The plug"),
        ("Type <your name>", "Type <your name>"),
    ],
)
def test_ordinary_words_stay(markdown, seen):
    assert fragment_fromstring(as_html(markdown)).text_content() == seen


def test_short_rows_are_not_padded_out():
    table = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "|b|\n" * 250
    assert len(as_html(table)) < 10 * len(table)


def test_each_translation_is_whole_and_keeps_the_placeholders():
    def placeholders(labels):
        return {name: sorted(re.findall(r"\{\w+}", text)) for name, text in labels.items()}

    english = placeholders(Labels().model_dump())
    for language, labels in TRANSLATED.items():
        assert placeholders(labels.model_dump(exclude_unset=True)) == english, language
