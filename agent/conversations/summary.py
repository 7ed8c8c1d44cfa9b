"""A conversation in three lines: its issue, what was tried, and where it stands."""

from collections.abc import Sequence

from pydantic import BaseModel

from stores.tables import Message
from stores.text import UNSTORABLE, sentences, shorten, terms

MAX_WORDS = 150


class Summary(BaseModel):
    issue: str
    tried: str
    status: str

    def text(self) -> str:
        parts = {name: UNSTORABLE.sub("", value).split() for name, value in self if value.strip()}
        share = MAX_WORDS // 3 - 1
        return "\n".join(
            f"{name.title()}: {shorten(' '.join(words[:share]), 500)}" for name, words in parts.items()
        )


def outline(messages: Sequence[Message], so_far: str = "") -> str:
    """A summary that needs no model: the opening matter, the last answers given, and the last word."""
    before = {name.lower(): text for name, _, text in (line.partition(": ") for line in so_far.splitlines())}
    said = [message.content for message in messages if message.role == "user"]
    asked = [shorten(text, 240) for text in said if len(terms(text)) > 1] or [
        shorten(text, 240) for text in said
    ]
    # Prefer messages that led to a search: "I live in Leeds" is not an issue.
    searched = {message.position - 1 for message in messages if message.citations or _found_nothing(message)}
    matters = [shorten(message.content, 240) for message in messages if message.position in searched]
    answers = [shorten(gist, 120) for gist in what_was_tried(messages)[-2:]]
    return Summary(
        issue=before.get("issue") or " ".join((matters or asked)[:2]),
        tried=" ".join(answers) or before.get("tried", ""),
        status=f"The customer last wrote: {asked[-1]}" if asked else before.get("status", ""),
    ).text()


def what_was_tried(messages: Sequence[Message]) -> list[str]:
    tried = []
    for message in messages:
        if message.citations:
            tried.append(f"{message.citations[0]['title']}: {sentences(message.citations[0]['quote'])[0]}")
        elif message.role == "operator":
            tried.append(f"A colleague: {sentences(message.content)[0]}")
        elif _found_nothing(message):
            tried.append("A search of the help articles found no answer.")
    return list(dict.fromkeys(tried))


def _found_nothing(message: Message) -> bool:
    return message.outcome == "abstained" and bool(message.rounds)
