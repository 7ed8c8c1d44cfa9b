"""Markdown as the words that its reader sees."""

import re

LIST_MARK = re.compile(r"^\s*(?:[-*•>#]+|\d{1,2}[.)])(?:\s+|$)")
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()\s]{0,2000}\)")
_EMPHASIS = re.compile(r"\*{1,3}|`+")
_LABEL = re.compile(r"\*\*([^*\n]{1,80})\*\*|`([^`\n]{1,80})`")


def without_markup(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", _LINK.sub(r"\1", LIST_MARK.sub("", text))).split())


def without_bold(typed: str) -> str:
    """What a person typed keeps its other stars."""
    return re.sub(r"(?<!\S)\*\*(\w[^*\n]{0,200})\*\*(?!\w)", r"\1", typed)


def labels(sentence: str) -> list[str]:
    """What is set in bold or as code, as the names of buttons and settings are. A heading that opens the
    sentence is not one.
    """
    text = LIST_MARK.sub("", sentence)
    return [found[1] or found[2] for found in _LABEL.finditer(text) if found.start() or found[2]]


def with_labels_of(original: str, translation: str) -> str:
    """Puts the original names of buttons back, since models translate them whatever they are told."""
    own = [found[0] for found in _LABEL.finditer(original)]
    return (
        _LABEL.sub(lambda _: own.pop(0), translation)
        if len(own) == len(_LABEL.findall(translation))
        else translation
    )
