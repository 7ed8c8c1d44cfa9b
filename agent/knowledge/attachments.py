"""The lines of a customer's files that bear on their question."""

import re
from collections.abc import Sequence

from agent.evidence import READ_ATTACHMENTS, Call, Evidence, Step
from stores.scoring import bm25
from stores.text import sentences, shorten, terms

ATTACHMENT_LINES = 3
_ABOUT_A_FILE = re.compile(r"(?i)\b(?:attach\w*|upload\w*|file|log|pdf|document|this|sent)\b")
_TROUBLE = re.compile(r"(?i)err|fail|fatal|exception|denied")


def read_attachments(question: str, attachments: Sequence[tuple[str, str]]) -> Step:
    """The lines of each file that share words with the question, or else those that report trouble."""
    found = []
    for name, text in attachments:
        lines = {shorten(line, 200): terms(line) for line in sentences(text)}
        matches = bm25(set(terms(question)), lines)
        worth = {line: match + bool(_TROUBLE.search(line)) / 10 for line, match in matches.items()}
        best = sorted(lines, key=lambda line: -worth[line])[:ATTACHMENT_LINES]
        if any(matches.values()) or _ABOUT_A_FILE.search(question):
            found.append(
                Evidence("attachment", "\n".join([line for line in best if worth[line]] or best), name)
            )
    return Step(Call(READ_ATTACHMENTS, {}), found, succeeded=bool(found))
