"""Separated values."""

from kb_ingest.parsers.grids import rows_to_markdown
from kb_ingest.parsers.parsed import Parsed, Part
from kb_ingest.parsers.rows import read_csv
from kb_ingest.parsers.text import decode


def parse(content: bytes) -> Parsed:
    return Parsed([Part(rows_to_markdown(read_csv(decode(content))))])
