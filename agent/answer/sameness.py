"""Whether two questions ask the same, so that one may be given the other's answer."""

import re

import numpy as np

from agent.language.claims import read_claim
from stores.text import normalise, terms

ALIKE = 0.88
_FILLER = frozenset(
    terms("""hi hello hey thanks thank tell know explain wondering want like help possible able way get got go
    usually typically normally generally exactly actually really currently kindly question one anyone""")
)
_SAME = {
    terms(word)[0]: terms(words.split()[0])[0]
    for words in (
        "cost price charge fee",
        "buy purchase",
        "change modify edit alter",
        "find locate",
        "start begin",
        "delivery deliver",
    )
    for word in words.split()
}
# Searching ignores these, but they change what is asked.
_DECISIVE = re.compile(
    r"\b(?:when|where|why|who|how(?! (?:long|much|many))|before|after|above|below|during|until|more|most|only|again|all|should|must"
    r"|you|not|no|never|cannot|can't|won't)\b|n't\b"
)
_NAME = re.compile(r"(?<=\w )[A-Z]\w*|\w{41,}")  # "the Lamp Go" and "model S", or a key
_SPELLINGS = {"n't": "not", "no": "not", "can't": "cannot"}
_DIRECTION = re.compile(r"\b(?:from|into|than|instead of)\b")


def meaning(question: str) -> list[list[str]]:
    """What two questions must share to share an answer. An embedding alone cannot tell "Pro" from "Basic"."""
    plain, claim = normalise(question), read_claim(question)
    return [
        [_SAME.get(term, term) for term in terms(plain) if term not in _FILLER],  # in order,
        sorted(_SPELLINGS.get(word, word) for word in _DECISIVE.findall(plain)),
        [
            f"{word} {terms(rest)[:1]}"
            for word, rest in zip(_DIRECTION.findall(plain), _DIRECTION.split(plain)[1:], strict=True)
        ],
        [f"{figure.value}{figure.unit}" for figure in claim.figures],
        re.findall(r"\b(?:plan|type|option|tier|size|class) (\w)\b|[+#]", plain),
        [name.casefold() for name in _NAME.findall(question) if set(terms(name)) <= _FILLER and name != "I"],
    ]


def are_alike(one: bytes, other: bytes) -> bool:
    """Their lengths differ while the embedding model is being changed."""
    return len(one) == len(other) and bool(
        np.frombuffer(one, np.float32) @ np.frombuffer(other, np.float32) >= ALIKE
    )
