"""Sibling sections that say the same for another system, plan or model. What tells their headings apart decides."""

import re
from collections.abc import Mapping

from stores.text import terms

MOST_NAMES = 3  # that tell two headings apart
OVERLAP = 0.4  # of the shorter text's terms
_SYSTEMS = {
    name: names[0]
    for names in map(terms, ("macOS Mac MacBook iMac OSX", "Linux Ubuntu Debian Fedora", "iOS iPhone iPad"))
    for name in names
}


def variants_of(heading: str, siblings: Mapping[str, str]) -> list[str]:
    """The headings of its kind, itself included: they differ only in a name, and their texts are alike."""
    own, own_text = set(_words(heading)), set(terms(siblings[heading]))

    def is_alike(other: str) -> bool:
        theirs, their_text = set(_words(other)), set(terms(siblings[other]))
        differ = max(len(own - theirs), len(theirs - own))
        if differ > MOST_NAMES or any(word.islower() and word.isalpha() for word in own ^ theirs):
            return False
        return len(own_text & their_text) >= OVERLAP * min(len(own_text), len(their_text))

    return [other for other in siblings if other == heading or is_alike(other)]


def named_in(question: str, variants: list[str]) -> str | None:
    """The one that the customer names, if there is a choice and they have made it."""
    asked, own = _names(question), {heading: _names(heading) for heading in variants}
    shared = set.intersection(*own.values())
    named = {heading: (len(asked & (words - shared)), -len(words)) for heading, words in own.items()}
    best, *others = sorted(named, key=named.__getitem__, reverse=True)
    return best if others and named[best][0] and named[best] > named[others[0]] else None


def _words(heading: str) -> list[str]:
    return [word for word in re.findall(r"\w+", heading) if terms(word)]


def _names(text: str) -> set[str]:
    """With its system, for a word such as "MacBook"."""
    return {name for term in terms(text) for name in (term, _SYSTEMS.get(term, term))}
