"""A file read as the publisher reads it, but in this process."""

from pathlib import PurePosixPath
from types import SimpleNamespace

from kb_ingest.outline import outline
from kb_ingest.parsers import parse
from kb_ingest.places import places
from kb_ingest.sections import sections


def count(text):
    return len(text.split())


def read(name, content, count_tokens=count):
    found = outline(
        parse(PurePosixPath(name).suffix, content.encode() if isinstance(content, str) else content)
    )
    cut = list(sections(name, found, count_tokens))
    return SimpleNamespace(sections=cut, places=list(places(cut)), warnings=found.warnings)


def pieces(name, content, count_tokens=count):
    return [
        SimpleNamespace(title=section.title, section=section.headings, page=piece.page, text=piece.text)
        for section in read(name, content, count_tokens).sections
        for piece in section.chunks
    ]


def text_of(name, content):
    return "\n\n".join(section.text for section in read(name, content).sections)


def by_heading(name, content):
    return {section.headings: section.text for section in read(name, content).sections}
