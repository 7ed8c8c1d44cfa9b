"""What a sentence is about. Its embedding gives the subject, but misses "not", and takes asking for telling."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from agent.language.classifier import Classifier
from agent.memory.kinds import TOPICS
from stores.embeddings import Embedder
from stores.text import normalise

PASSING = "passing"
LIKELY, FIRM, SURE = 0.25, 0.3, 0.45

_FAULT = r"(?:errors?|fail\w*|crash\w*|flicker\w*|declined|missing|stolen|blocked|broken|damaged|wrong|late)"
_TROUBLE = re.compile(rf"\b{_FAULT}\b|(?:n't|\bnot|\bstopped) (?:\w+ ){{0,3}}work|\b(?:not able|unable) to\b")
_TROUBLE_OVER = re.compile(
    rf"\b(?:no longer|no more|stopped) {_FAULT}\b|\b{_FAULT} (?:\w+ ){{0,3}}(?:gone|stopped|disappeared|fixed|resolved)\b"
)
_SUCCESS = re.compile(
    r"\b(?:work(?:s|ed|ing)|fixed|(?:re)?solved|sorted|arrived|landed|came|(?:turned|showed) up|found|received|got"
    r"|(?:went|gone) (?:through|away)|all good|fine|can (?:\w+ ){1,4}(?:again|now))\b"
)
_DOUBT = re.compile(
    r"n't\b|\b(?:not|cannot|nothing|never(?! mind)|still|yet|but|if|thought|hope|yesterday|before|needs?|wants?)\b"
)
_ENDED = re.compile(r"\b(?:no longer|stopped)\b")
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
    topic, score = _trained(embedder).best(text)
    if score < LIKELY:
        return ""
    if topic == PASSING:
        return topic
    plain = normalise(text)
    if topic == "resolved":
        return topic if _is_good_news(plain) else "issue" if re.search(r"\b(?:my|our)\b", plain) else PASSING
    if score < SURE and _TROUBLE.search(plain):
        return "issue"
    return "" if TOPICS[topic].single and score < FIRM else topic  # it would replace what is known


def only_asks(text: str, topic: str) -> bool:
    """An errand ("give me your name") or a search phrase ("language support") tells nothing that lasts."""
    plain = normalise(text)
    if topic == "issue" or _FOR_GOOD.search(plain):
        return False
    if _ERRAND.search(plain) or (topic == "contact" and _CALLBACK.match(plain)):
        return True
    return topic in TOPICS and TOPICS[topic].kind == "feedback" and not _WISH.search(plain)


def _is_good_news(plain: str) -> bool:
    goes_well = _SUCCESS.search(plain) and not (_TROUBLE.search(plain) or _ENDED.search(plain))
    return bool(goes_well or _TROUBLE_OVER.search(plain)) and not _DOUBT.search(plain)


@lru_cache(maxsize=2)
def _trained(embedder: Embedder) -> Classifier:
    return Classifier(embedder, tomllib.loads(Path(__file__).with_name("topics.toml").read_text("utf-8")))
