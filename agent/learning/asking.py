"""The two questions that the worker puts to a model: what a sentence is about, and what it does to a memory."""

import json
import logging
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from agent.learning.cutting import ASIDE, LONGEST_STATEMENT
from agent.learning.statements import Guess
from agent.llm.background import Background
from agent.memory.kinds import TOPICS
from agent.memory.topics import PASSING, topic_of
from stores.embeddings import Embedder
from stores.tables import Conversation
from stores.text import normalise, shorten

log = logging.getLogger(__name__)

_PROMPTS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text("utf-8"))
_WORD = re.compile(r"\w+(?:'\w*)?")
LONGEST_HEADING = 5  # words; more is an answer to the customer, and no heading

# The words that the examples teach. A heading's last word names its topic, and its first says whose it is.
_TOPIC_WORDS = {
    "name": "name",
    "home": "location",
    "plan": "plan",
    "job": "role",
    "profession": "role",
    "employment": "role",
    "equipment": "setup",
    "id": "reference",
    "health": "personal",
    "contact": "contact",
    "language": "language",
    "style": "style",
    "problem": "issue",
}
_ASIDES = {"request", "question", "inquiry", "secret", "security"}
_NOT_FACTS = {"temporary", "possible", "small", "greeting", "his", "her"}


@dataclass(frozen=True)
class Asker:
    """A reply that cannot be read is None, and the classifier's guess stands. Asking again would repeat it."""

    background: Background
    conversation: Conversation

    async def heading(self, words: str) -> list[str] | None:
        heading = _WORD.findall(await self._ask("heading", words))
        if 0 < len(heading) <= LONGEST_HEADING:
            return heading
        log.warning("The model gave no heading, so the classifier decides.")
        return None

    async def replaces(self, note: str, words: str) -> bool | None:
        """Whether the words change, end or repeat the note."""
        reply = await self._ask("subjects", shorten(note, LONGEST_STATEMENT), words)
        subjects = [_WORD.findall(each) for each in reply.split(",")]
        if len(subjects) == 2 and all(0 < len(each) <= LONGEST_HEADING for each in subjects):
            return subjects[0] == subjects[1]
        log.warning("The model named no subjects, so the rules decide.")
        return None

    async def _ask(self, name: str, *texts: str) -> str:
        messages = [{"role": "system", "content": _PROMPTS[name]["instructions"]}]
        for *given, answer in _PROMPTS[name]["examples"]:
            messages += [_as_data(*given), {"role": "assistant", "content": answer}]
        reply = await self.background.say(self.conversation, [*messages, _as_data(*texts)])
        return normalise(reply)


def topic_under(embedder: Embedder, heading: list[str], words: str, guessed: Guess) -> str:
    """The topic of a sentence with this heading, which is in English whatever the sentence's language."""
    if _ASIDES.intersection(heading):
        return ASIDE
    if heading[0] in _NOT_FACTS or _is_anothers(heading, words, guessed):
        return ""
    if heading[0] == "solved":
        return "resolved"
    if heading[0] in ("my", "our", "your", "preferred", "open", "new") and heading[-1] in _TOPIC_WORDS:
        return _TOPIC_WORDS[heading[-1]]
    if guessed.topic in TOPICS or not guessed.is_possible:  # a heading of its own does not outweigh the rules
        return guessed.topic
    if (topic := topic_of(embedder, " ".join(heading))) in TOPICS:
        return topic
    if heading[0] == "preferred":
        return "style"
    return "" if guessed.topic == PASSING and heading[0] != "my" else "personal"


def _is_anothers(heading: list[str], words: str, guessed: Guess) -> bool:
    """As under "sister's plan". The model also writes "office's address" for what the classifier sees is theirs."""
    owner = next((word.partition("'")[0] for word in heading if "'" in word), "customer")
    return owner != "customer" and (guessed.topic not in TOPICS or f"my {owner}" in normalise(words))


def _as_data(*texts: str) -> dict[str, str]:
    return {"role": "user", "content": "\n".join(json.dumps(text, ensure_ascii=False) for text in texts)}
