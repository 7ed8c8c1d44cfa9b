"""English rules for the kinds of sentence that no passage can support."""

import re

from stores.text import normalise

_DEEDS = (
    r"(?:refund|cancel|issu|process|credit|reset|upgrad|downgrad|chang|updat|delet|remov|ship|sen[dt]|approv|appl[iy]|waiv"
    r"|book|plac|escalat|transfer|connect|forward|pass|hand|open|creat|rais|notif|contacted|arrang|schedul|submit|fix|add"
    r"|extend|clos|activat|deactivat|unlock|restor|switch|paus)\w*"
)
_ADVERBS = r"(?:(?:just|now|already|also|successfully|gone ahead and|go ahead and|going to) )*"
_OWN_DEED = re.compile(
    rf"\bi(?:'ve| have|'ll| will|'m| am)? {_ADVERBS}{_DEEDS}|\blet me {_DEEDS}|\bwe(?:'ve| have) {_ADVERBS}{_DEEDS}(?<=ed|nt)\b"
)
_DONE = re.compile(
    rf"\b(?:(?:has|have) {_ADVERBS}been|(?:is|are)(?: hereby| now)|(?:was|were) (?:just|successfully)) {_ADVERBS}{_DEEDS}(?<=ed|nt|et)\b"
    rf"|^your (?:\w+ ){{1,3}}(?:is|are) {_DEEDS}(?<=ed)[.!]?$"
)
_CONDITION = re.compile(r"\b(?:once|after|if|when|until|whether|unless|(?:sure|check|ensure) that)\b")
_YES_OR_NO = re.compile(
    r"(?i)\W*(?:yes|yep|yeah|correct|that['’]s right|no|nope)(?:\s*[,.!;:—–-]|\W*$| to both)"
)


def claims_own_deed(sentence: str) -> bool:
    """As in "I have cancelled it". Only a step does things."""
    return bool(_OWN_DEED.search(normalise(sentence)))


def claims_done(sentence: str) -> bool:
    """As in "Your refund has been sent". An article cannot know what was done for this customer."""
    plain = normalise(sentence)
    done = _DONE.search(plain)
    return bool(done and "your" in plain and not _CONDITION.search(plain[: done.start()]))


def opens_with_yes_or_no(sentence: str) -> bool:
    """That is a claim about the question, which no line can support alone."""
    return bool(_YES_OR_NO.match(sentence))
