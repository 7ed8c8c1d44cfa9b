"""A turn as a person would tell it: which pages were found, which lines were picked, and what was sent."""

from dataclasses import dataclass
from typing import Any

from agent.replying import shown_text
from stores.tables import Message

GONE = "(deleted)"


@dataclass(frozen=True)
class Passage:
    title: str
    text: str  # Markdown
    chance: float | None = None  # that it answers
    was_sent: bool = False


@dataclass(frozen=True)
class Story:
    searched: list[str]
    found: list[Passage]
    picked: list[Passage]
    sent: str
    outcome: str | None
    is_cached: bool


def story_of(reply: Message, steps: list[dict[str, Any]], memories: dict[str, str]) -> Story:
    found = {
        (item["ref"], item["label"]): Passage(
            "A memory" if item["kind"] == "memory" else item["label"],
            item["text"] or memories.get(item["ref"], GONE),
            item.get("chance") or None,
        )
        for step in steps
        for item in step["evidence"]
    }
    chances = {each.get("lines"): each["chance"] for each in reply.trace.get("picks", [])}
    cited = [
        Passage(
            " › ".join(dict.fromkeys(filter(None, [each["title"], each.get("section")]))),
            each["quote"],
            chances.get(each["quote"]),
            True,
        )
        for each in reply.citations
    ]
    offered = [Passage(each["title"], each["lines"], chances.get(each["lines"])) for each in reply.choices]
    searched = [str(query) for step in steps if (query := (step["call"]["arguments"] or {}).get("query"))]
    return Story(
        searched, list(found.values()), cited + offered, shown_text(reply), reply.outcome, bool(reply.cache)
    )
