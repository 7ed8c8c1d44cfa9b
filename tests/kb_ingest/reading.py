"""A file read as the publisher reads it, but in this process."""

from pathlib import PurePosixPath
from types import SimpleNamespace

from kb_ingest.outline import outline
from kb_ingest.parsers import parse
from kb_ingest.sections import sections, title_of


def count(text):
    return len(text.split())


def read(name, content, count_tokens=count):
    suffix = PurePosixPath(name).suffix
    parsed = parse(suffix, content.encode() if isinstance(content, str) else content)
    found = outline(parsed, is_plain=suffix == ".txt")
    title = title_of(name, found)
    passages = list(sections(title, found.blocks, count_tokens))
    return SimpleNamespace(title=title, sections=passages, warnings=found.warnings)


def pieces(name, content, count_tokens=count):
    document = read(name, content, count_tokens)
    return [
        SimpleNamespace(title=document.title, section=section.headings, page=piece.page, text=piece.text)
        for section in document.sections
        for piece in section.chunks
    ]


def text_of(name, content):
    return "\n\n".join(section.text for section in read(name, content).sections)


def by_heading(name, content):
    return {section.headings: section.text for section in read(name, content).sections}
