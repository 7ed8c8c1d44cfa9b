"""Every parser that we wrote, on text built from the pieces that it cares about."""

import csv
import json
import re
from contextlib import suppress
from datetime import date
from types import NoneType

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.answer.draft import sentences_of, without_marks
from agent.answer.sameness import meaning
from agent.knowledge.asks import asks_of
from agent.knowledge.lines import as_markdown, lines_of, with_needs
from agent.language.cards import mask_cards
from agent.language.claims import Figure, read_claim
from agent.language.dates import with_dates
from agent.language.quoting import new_text
from agent.llm.written_calls import read_calls
from services.evaluation.questions import read_questions
from stores.errors import InvalidInput
from stores.text import sentences, terms
from tests.kb_ingest.reading import pieces

PIECES = [
    *'\n\n\n\r\t    ,,;|""\'{}[]:#-*`$€%.?!/\\<>0159²٣ſİı退é\0\ufeff\u2028\x85',
    *"""question answer sep= --- title: ``` | ``` ### 1. 1,000 2.5 1e999 ERR-4012 http://a.b/c a@b.co not days ago last next
    week Monday yeſterday two percent million half {"name": "arguments": "function": null true <table> <tr> <td> <th> </td>
    <td colspan=99999> <td rowspan=x> <ol start=x> <li> <h1> <main> <nav> <a href=> <img> <pre> [L1] [L2-L9] **Why?** Q: <Note/> <Plan\ttier="pro"/> [a](#b) ## > 4111 4111111111111111""".split(),  # noqa: SIM905
]
texts = st.lists(
    st.sampled_from(PIECES) | st.sampled_from(PIECES).map(lambda piece: f"{piece} "), max_size=40
).map("".join)
thorough = settings(max_examples=300)


def _letters(text):
    return re.sub(r"[\W\d_]", "", text)


@thorough
@given(texts, st.dates(date(1970, 1, 1), date(2100, 1, 1)))
def test_a_message_or_a_reply(text, today):
    call = '{"name": "search", "arguments": {"query": "x"}}'
    assert read_calls(f"{call} {text}")[0].arguments == {"query": "x"}
    assert Figure("417", "day") in read_claim(f"{text}\n. It takes 417 days").figures
    assert meaning(f"{text} from Basic to Pro") != meaning(f"{text} from Pro to Basic")
    assert asks_of(text, [("user", text)]) and bool(new_text(text)) == bool(text)
    lines = lines_of(text)
    assert all(n in with_needs(lines, [n]) for n in range(len(lines)))
    assert _letters(as_markdown(lines, range(len(lines)))) == _letters(text)
    # No word of a draft may go out unchecked.
    assert _letters(" ".join(each.text for each in sentences_of(text, ()))) == _letters(without_marks(text))
    assert mask_cards(mask_cards(text)) == mask_cards(text)
    assert re.sub(r"\s", "", "".join(sentences(text))) == re.sub(r"\s", "", text)
    assert all(terms(text)) and bool(with_dates(text, today)) == bool(text)


@pytest.mark.parametrize("suffix", [".md", ".html", ".csv", ".json"])
@thorough
@given(texts)
def test_a_document_gives_chunks_that_fit_or_a_cause(suffix, text):
    try:
        found = pieces(f"name{suffix}", text)
    except InvalidInput as error:
        assert not is_a_crash(error), error.__cause__
    else:
        assert all(piece.text.strip() and len(piece.text.split()) <= 256 for piece in found)


def is_a_crash(error):
    """`parse` reports any exception as a damaged file, which hides a fault of our own parser."""
    return not isinstance(error.__cause__, NoneType | json.JSONDecodeError | csv.Error)


def test_a_parser_that_crashes_is_seen(monkeypatch):
    monkeypatch.setattr("kb_ingest.parsers.markdown.parse", lambda content: content[10**6])
    with pytest.raises(InvalidInput) as refusal:
        pieces("name.md", "Some text")
    assert is_a_crash(refusal.value)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
@thorough
@given(st.sampled_from(["", "question\n", "question,answer\n"]), texts)
def test_a_file_of_questions_gives_questions_or_a_cause(tmp_path_factory, suffix, header, text):
    path = tmp_path_factory.getbasetemp() / f"questions{suffix}"
    path.write_bytes((header + text).encode())
    with suppress(InvalidInput):
        assert all(each.question.strip() for each in read_questions(path))
