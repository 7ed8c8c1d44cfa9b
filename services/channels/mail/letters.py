"""The words of a mail to a customer, as Markdown."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from agent.events import Outcome
from agent.language.detection import ENGLISH, language_of
from agent.language.quoting import new_text
from agent.profile import Profile
from services.web.wording import wording
from stores.tables import Message
from stores.text import shorten, terms

PHRASES: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_name("phrases.toml").read_text("utf-8")
)
MOST_QUOTED = 3
# Anyone can put any name beside another's address, and we would mail it to them.
_PLAIN_NAME = re.compile(r"[^\W\d_]{1,20}(?:[ '’-][^\W\d_]{1,20}){0,3}")


def letter(reply: Message, asked: Sequence[str], *, name: str, title: str, may_reply: bool) -> str:
    """An operator writes their own greeting and closing. `asked` is quoted underneath."""
    say = _phrases(reply.content)
    parts = [reply.content, *_sources(reply, say["sources"])]
    if reply.role == "assistant":
        greeting = (
            say["greeting_by_name"].format(name=name) if _PLAIN_NAME.fullmatch(name) else say["greeting"]
        )
        parts = [greeting, *parts, f"{say['closing']}\n{title}"]
    if may_reply:
        is_automated = reply.role == "assistant" and reply.outcome != Outcome.ESCALATED
        parts.append(say["automated" if is_automated else "may_reply"])
    if asked:
        quoted = [f"> {line}".rstrip() for line in "\n\n".join(asked).splitlines()]
        parts.append("\n".join([say["you_wrote"], *quoted]))
    return "\n\n".join(parts)


def answered_by(reply: Message, transcript: Sequence[Message]) -> list[str]:
    """The customer's last few messages before it, back to an operator's earlier reply."""
    asked: list[str] = []
    for message in reversed(transcript):
        if len(asked) == MOST_QUOTED or (asked and message.role == "operator"):
            break
        if message.role == "user" and message.position < reply.position:
            asked.insert(0, shorten(new_text(message.content), 1000))
    return asked


def subject_for(transcript: Sequence[Message], title: str) -> str:
    """For a conversation that has none. It stays the same, so that the mails make one thread."""
    said = [shorten(new_text(message.content), 80) for message in transcript if message.role == "user"]
    matter = next((text for text in said if len(terms(text)) > 1), "")
    lead = _phrases(matter)["subject"].format(title=title)
    return f"{lead}: {matter}" if matter else lead


def confirmation(transcript: Sequence[Message], title: str, link: str) -> tuple[str, str]:
    """Its subject and its text."""
    say = _phrases(" ".join(message.content[:300] for message in transcript if message.role == "user"))
    return f"{title}: {say['confirm']}", "\n\n".join([say["greeting"], say["confirm_why"], link, title])


def request_for_a_score(
    transcript: Sequence[Message], profile: Profile, links: Mapping[int, str]
) -> tuple[str, str]:
    """Its subject and its text, in the widget's words."""
    said = " ".join(message.content[:300] for message in transcript if message.role == "user")
    labels = wording(profile, language_of(said) or ENGLISH)["labels"]
    scores = "\n".join(f"- {'★' * score} {score}: <{link}>" for score, link in links.items())
    text = [_phrases(said)["greeting"], f"{labels['rate']} {labels['rate_scale']}", scores, profile.title]
    return f"{profile.title}: {labels['rate']}", "\n\n".join(text)


def _phrases(text: str) -> dict[str, str]:
    return PHRASES.get(language_of(text) or ENGLISH, PHRASES[ENGLISH])


def _sources(reply: Message, heading: str) -> list[str]:
    lines = dict.fromkeys(
        f"- {each['title']}: <{each['link']}>" if each.get("link") else f"- {each['title']}"
        for each in reply.citations
    )
    return ["\n".join([heading, *lines])] if lines else []
