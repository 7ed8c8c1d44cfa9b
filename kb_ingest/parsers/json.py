"""Exports of question-and-answer pairs, as JSON or JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kb_ingest.parsers.audience import is_restricted
from kb_ingest.parsers.pairs import pair_columns, pair_to_markdown
from kb_ingest.parsers.parsed import Parsed, Part
from kb_ingest.parsers.text import decode
from stores.errors import Unreadable

_SPACE = re.compile(r"\s*")


def parse(content: bytes) -> Parsed:
    values = list(read_json_values(decode(content)))
    pairs = list(_pairs(values))
    if not pairs and (not any(values) or any(_pairs(values, with_drafts=True))):
        raise Unreadable("Empty: the file has no published question.")
    if not pairs:
        raise Unreadable('Unsupported: JSON must hold objects with a "question" and an "answer".')
    return Parsed([Part("\n\n".join(pair_to_markdown(*pair) for pair in pairs))])


def read_json_values(text: str) -> Iterator[Any]:
    """One value, or one after another."""
    decoder, text, position = json.JSONDecoder(strict=False), text.strip(), 0
    while position < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise Unreadable(
                f"Damaged: the JSON is not valid at line {error.lineno} ({error.msg})."
            ) from error
        position += len(_SPACE.findall(text, position, position + 1000)[0])
        yield value


def _pairs(value: Any, *, with_drafts: bool = False) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        if not with_drafts and (value.get("draft") is True or is_restricted(value.items())):
            return
        values = list(value.values())
        columns = pair_columns(list(value))
        if columns and not any(isinstance(values[column], dict | list) for column in columns):
            question, answer = ("" if values[column] is None else str(values[column]) for column in columns)
            yield question, answer
        else:
            yield from (
                (key, each) for key, each in value.items() if key.endswith("?") and isinstance(each, str)
            )
            yield from _pairs(values, with_drafts=with_drafts)
    elif isinstance(value, list):
        for each in value:
            yield from _pairs(each, with_drafts=with_drafts)
