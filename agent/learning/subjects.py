"""Which of the customer's things a fact is about, such as one shop among several."""

import re

from stores.text import normalise, terms

_VERB = (
    r"is|are|was|were|has|have|uses?|runs?|pays?|needs?|wants?|lives?|prefers?|gets?|takes?|speaks?|moved|relocated"
    r"|switched|changed|(?:up|down)graded|went|should|must"
)
_BEFORE_THE_VERB = re.compile(rf"(?:^|[,;] )([^,;:]{{1,60}}?)(?::|'s on\b| (?:{_VERB})\b)")
_FOR_WHAT = re.compile(
    r"\b(?:for|about|regarding|in|at) ((?:(?!(?:and|but|since|from|by|with)\b)[\w'-]+ ?){1,4})"
)
# A customer may have a plan for each shop, and a way of being reached for each matter.
_VARY_BY_USE = ("plan", "contact")
# These name the customer, the topic or the time, and no thing.
_FRAME = frozenset(
    terms("""customer user company team business firm organisation account subscription plan tier membership licence
    name full surname address home city town country location job role title position language preferred contact method
    new current currently actually really sorry ok yes well hi hello also already recently still longer good general
    future now moment time today yesterday week month year last next everything anything always never
    january february march april june july august september october november december""")
)


_OF_A_FIRM = frozenset(terms("company business firm job"))


def subject_of(text: str, topic: str) -> frozenset[str]:
    """Empty if it is about the customer as a whole."""
    plain = normalise(text)
    found = _BEFORE_THE_VERB.search(plain)
    named = [found[1]] if found and not re.search(r"\b(?:i|we|you|me)\b", found[1]) else []
    named += _FOR_WHAT.findall(plain) if topic in _VARY_BY_USE else []
    words = terms(re.sub(r"first name|\w+ reasons", "", " ".join(named)))
    # "Our company" is the customer, but "my company address" is another than "my home address".
    return frozenset(words) - _FRAME | _OF_A_FIRM.intersection(
        words if topic == "location" and "address" in plain else ()
    )
