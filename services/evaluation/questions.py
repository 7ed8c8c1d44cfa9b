"""Reading a team's questions from CSV or JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from kb_ingest.parsers.json import read_json_values
from kb_ingest.parsers.rows import column_key, read_csv
from kb_ingest.parsers.text import decode
from services.validation import describe
from stores.audiences import Attributes, attributes_in
from stores.errors import InvalidInput

MAX_BYTES = 20 * 2**20
FIELDS = {
    "question": "question",
    "query": "question",
    "answer": "answer",
    "expected": "answer",
    "expectedanswer": "answer",
    "document": "documents",
    "golddoc": "documents",
    "answerable": "answerable",
    "history": "history",
    "mustcontain": "must_contain",
    "label": "label",
    "attribute": "attributes",
}


def _names(value: Any) -> Any:
    return (
        [name.strip() for name in re.split("[;|\n]", value) if name.strip()]
        if isinstance(value, str)
        else value
    )


class Label(StrEnum):
    """What the agent should do."""

    ANSWER = "answer"
    DECLINE = "decline"
    ASK_BACK = "ask back"
    HAND_OVER = "hand over"


LABELS = {
    **dict.fromkeys(["answer", "answerable", "partial", "conversational"], Label.ANSWER),
    **dict.fromkeys(["decline", "unanswerable"], Label.DECLINE),
    **dict.fromkeys(["askback", "underspecified", "vague"], Label.ASK_BACK),
    **dict.fromkeys(["handover", "handoff", "action"], Label.HAND_OVER),
}


def _label(value: Any) -> Any:
    return LABELS.get(re.sub(r"[\W_]", "", str(value).lower()), value)


def _phrases(value: Any) -> Any:
    """In a cell: JSON, or `a | b; c` for "a or b, and c"."""
    if isinstance(value, str):
        value = (
            json.loads(value)
            if value.startswith("[")
            else [each.split("|") for each in re.split("[;\n]", value)]
        )
    if not isinstance(value, list):
        value = [value]
    groups = (each if isinstance(each, list) else [each] for each in value)
    return list(filter(None, ([str(one).strip() for one in group if str(one).strip()] for group in groups)))


def _attributes(value: Any) -> Any:
    try:
        return attributes_in(value) if isinstance(value, str) else value
    except InvalidInput as error:
        raise ValueError(str(error).rstrip(".")) from error


class Earlier(BaseModel):
    role: Literal["user", "assistant"]
    content: str


class Question(BaseModel, coerce_numbers_to_str=True):
    question: str = Field(pattern=r"\S")
    answer: str = ""
    documents: Annotated[list[str], BeforeValidator(_names)] = []
    answerable: bool = True
    history: list[Earlier] = []
    attributes: Annotated[Attributes, BeforeValidator(_attributes)] = {}
    must_contain: Annotated[list[list[str]], BeforeValidator(_phrases)] = []  # one phrase of each list
    label: Annotated[Label, BeforeValidator(_label)] = Label.ANSWER

    @model_validator(mode="after")
    def _unanswerable_is_a_label(self) -> Self:
        if not self.answerable and self.label == Label.ANSWER:
            self.label = Label.DECLINE
        return self


def read_questions(path: Path) -> list[Question]:
    if path.stat().st_size > MAX_BYTES:
        raise InvalidInput(f"{path} is over {MAX_BYTES >> 20} MB; split it.")
    text = decode(path.read_bytes())
    records = _json_records(text) if path.suffix.lower() in (".json", ".jsonl") else _csv_records(text)
    questions = []
    for place, record in records:
        known = {
            _field(name): value.strip() if isinstance(value, str) else value for name, value in record.items()
        }
        try:
            questions.append(
                Question.model_validate(
                    {name: value for name, value in known.items() if value not in ("", None)}
                )
            )
        except ValidationError as error:
            raise InvalidInput(f"In {path}, {place}, {describe(error.errors()[0])}.") from error
    if not questions:
        raise InvalidInput(f"{path} has no questions. It needs a column or key named `question`.")
    return questions


def known_as(documents: Iterable[str]) -> set[str]:
    """A team may know one by its file name alone."""
    return {name.casefold() for path in documents for name in (path, path.rpartition("/")[2])}


def check_documents(questions: Iterable[Question], held: Iterable[str]) -> None:
    known = known_as(held)
    if lacking := sorted(
        {name for each in questions for name in each.documents if name.casefold() not in known}
    ):
        more = f" and {len(lacking) - 5} more" if lacking[5:] else ""
        raise InvalidInput(
            f"The questions expect documents that do not exist: {', '.join(lacking[:5])}{more}. Add them, or mend the names."
        )


def _field(name: str) -> str:
    return FIELDS.get(column_key(name), "")


def _json_records(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    values = [
        each for value in read_json_values(text) for each in (value if isinstance(value, list) else [value])
    ]
    for number, value in enumerate(values, 1):
        yield f"record {number}", value if isinstance(value, dict) else {"question": value}


def _csv_records(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    header: list[str] = []
    for number, row in enumerate(read_csv(text), 1):
        if not re.search(r"\w", "".join(row)):
            continue
        if "question" in map(_field, row) and len(list(filter(_field, row))) >= len(
            list(filter(_field, header))
        ):
            header = row  # a title such as "Questions" may have stood above it
        elif len(header) == 1:
            yield (
                f"row {number}",
                {"question": text.splitlines()[number - 1].strip('"') if row[1:] else row[0]},
            )
        elif header:
            if "".join(row[len(header) :]).strip():
                raise InvalidInput(
                    f"Row {number} has more cells than the header; put quotes around its text."
                )
            yield f"row {number}", dict(zip(header, row, strict=False))
