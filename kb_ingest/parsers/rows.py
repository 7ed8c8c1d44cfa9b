"""Rows of cells, as people lay them out: with titles above the header, gaps, and empty columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from kb_ingest.parsers.tables import markdown_table
from stores.text import normalise

QUESTIONS = ("question", "q", "frage", "pregunta", "pergunta", "domanda", "vraag", "问题", "質問", "title")
ANSWERS = (
    "answer",
    "a",
    "response",
    "reply",
    "antwort",
    "reponse",
    "respuesta",
    "resposta",
    "risposta",
    "antwoord",
    "答案",
    "回答",
    "body",
)


def read_csv(text: str) -> list[list[str]]:
    """The separator is the one under which the most rows have the same number of cells."""
    csv.field_size_limit(2**30)
    text = re.sub(r'(?i)\A"?sep=.?"?\n', "", text)

    def read(source: str, separator: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(source), delimiter=separator, skipinitialspace=True))

    def agreement(separator: str) -> int:
        widths = Counter(len(row) for row in read(text[:100_000], separator) if len(row) > 1)
        return max(widths.values(), default=0)

    return read(text, max("\t;,|", key=agreement))


def rows_to_markdown(rows: Iterable[Sequence[str]]) -> str:
    filled = [cells for row in rows if any(cells := [cell.strip() for cell in row])]
    columns = sorted({column for row in filled for column, cell in enumerate(row) if cell})
    table = [[row[column] if column < len(row) else "" for column in columns] for row in filled]
    start = _header_row(table)
    above = [" ".join(filter(None, row)).lstrip("# ") for row in table[:start]]
    if start == len(table):
        return "\n\n".join(above)
    if pair := pair_columns(table[start]):
        body = [
            pair_to_markdown(row[pair[0]], row[pair[1]], _others(table[start], row, pair))
            for row in table[start + 1 :]
        ]
        return "\n\n".join([*above, *body])
    return "\n\n".join([*above, markdown_table(table[start:])])


def _header_row(table: list[list[str]]) -> int:
    """The first row that is about as full as the table's rows are. What stands above it is a title."""
    widths = [sum(map(bool, row)) for row in table]
    named = [place for place, row in enumerate(table[:10]) if pair_columns(row)]
    enough = max(2, max(widths[:50], default=0) * 0.6)
    if named:
        return named[0]
    start = next((place for place, width in enumerate(widths) if width >= enough), len(table))
    return start + 1 if _groups_columns(table[start : start + 3]) else start


def _groups_columns(rows: list[list[str]]) -> bool:
    """Whether these are the names of column groups, the columns' own names, and then figures."""
    if len(rows) < 3:
        return False
    has_figures = [any(re.search(r"\d", cell) for cell in row) for row in rows[1:]]
    return not all(rows[0][1:]) and all(rows[1]) and has_figures == [False, True]


def _others(header: list[str], row: list[str], pair: tuple[int, int]) -> list[str]:
    """Further columns, such as the product, may be what tells two answers apart."""
    cells = enumerate(zip(header, row, strict=True))
    return [f"{name}: {cell}" for column, (name, cell) in cells if cell and column not in pair]


def column_key(name: str) -> str:
    """The same for "Gold docs" as for "gold_doc"."""
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("s")


def pair_columns(names: Sequence[str]) -> tuple[int, int] | None:
    plain = [column_key(normalise(name)).removesuffix("text") for name in names]
    question, answer = (
        next((plain.index(name) for name in known if name in plain), None) for known in (QUESTIONS, ANSWERS)
    )
    return None if question is None or answer is None else (question, answer)


def pair_to_markdown(question: str, answer: str, details: Sequence[str] = ()) -> str:
    if not answer.strip():
        return ""
    return "\n\n".join([f"### {' '.join(question.split())}", answer.strip(), *details])
