"""What a sentence is about. Rules correct the embedding, which misses "not" and mistakes requests for facts."""

import re
from pathlib import Path

from agent.language.classifier import trained_on
from agent.memory.kinds import TOPICS
from stores.embeddings import Embedder
from stores.text import normalise

EXAMPLES = Path(__file__).with_suffix(".toml")
PASSING = "passing"
LIKELY, FIRM, SURE = 0.25, 0.33, 0.44

_TROUBLE = re.compile(
    r"\b(?:errors?|fail\w*|crash\w*|flicker\w*|declined|missing|stolen|blocked|broken|damaged|wrong|late|pending)\b"
    r"|(?:n't|\bnot|\bstopped|\bno longer) (?:\w+ ){0,3}work|\b(?:not able|unable) to\b"
)
_SUCCESS = re.compile(
    r"\b(?:work(?:s|ed|ing)|fixed|(?:re)?solved|sorted|arrived|landed|came|(?:turned|showed) up|found|received|got"
    r"|gone|disappeared|went (?:through|away)|all good|fine|can (?:\w+ ){1,4}(?:again|now))\b"
)
_DOUBT = re.compile(
    r"n't\b|\b(?:not|cannot|no longer|stopped|nothing|never(?! mind)|still|yet|but|if|thought|hope|yesterday|before|needs?|wants?)\b"
)
_ERRAND = re.compile(
    r"^\W*(?:please,? )?(?:(?:tell|give|show|help|let|get|put|connect|transfer) (?:me|us)|share|explain|describe|list)\b"
    r"|\b(?:want|need|needing|like|have|got|try|trying|help|assistance) to (?!(?:be|get|receive|use)\b)"
    r"|\bdo(?:n't| not) know\b|\b(?:a|some) questions?\b|\b(?:i'm|i am) asking\b"
)
_CALLBACK = re.compile(r"(?:please,? )?(?:call|ring|phone)\b(?!.*(?:n't|\b(?:not|rather|instead|only)\b))")
_FOR_GOOD = re.compile(r"\b(?:always|never|whenever|prefer\w*|from now on|in (?:the )?future)\b")
_WISH = re.compile(
    r"n't\b|\b(?:i|me|my|we|us|our|please|only|no|not|stop|rather|instead|better|best|must|should"
    r"|use|keep|skip|speak|reply|answer|write)\b"
)


def topic_of(embedder: Embedder, text: str) -> str:
    """A key of TOPICS, PASSING, or nothing when the text is like no example."""
    return scored_topic(embedder, text)[0]


def topic_of_a_fact(embedder: Embedder, text: str) -> str:
    """For a text that someone has chosen to store, so it is no passing remark however much it reads like one."""
    topic = topic_of(embedder, text)
    if topic != PASSING:
        return topic
    scores = trained_on(EXAMPLES, embedder).scores(text)
    best = max(TOPICS.keys() - {"resolved"}, key=scores.__getitem__)
    return best if scores[best] >= FIRM else ""


def scored_topic(embedder: Embedder, text: str) -> tuple[str, float]:
    topic, score = trained_on(EXAMPLES, embedder).best(text)
    plain = normalise(text)
    if score < LIKELY:
        return "", score
    if topic == "resolved" and (_DOUBT.search(plain) or not _SUCCESS.search(plain)):
        return "issue" if {"my", "our"}.intersection(plain.split()) else PASSING, 0
    if topic not in (PASSING, "resolved") and score < SURE and _TROUBLE.search(plain):
        return "issue", score
    would_replace = topic in TOPICS and TOPICS[topic].single
    return "" if would_replace and score < FIRM else topic, score


def only_asks(text: str, topic: str) -> bool:
    """An errand ("give me your name") or a search phrase ("language support") tells nothing that lasts."""
    plain = normalise(text)
    if topic == "issue" or _FOR_GOOD.search(plain):
        return False
    if _ERRAND.search(plain) or (topic == "contact" and _CALLBACK.match(plain)):
        return True
    return topic in TOPICS and TOPICS[topic].kind == "feedback" and not _WISH.search(plain)
