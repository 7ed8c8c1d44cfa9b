"""What the gate reads from the words themselves, since an embedding is blind to "not"."""

import re

from stores.text import normalise, terms

_SOMEONE = (
    r"(?:human|person|agent|operator|representative|someone|somebody|manager|supervisor|staff|executive)s?"
)
WANTS_A_PERSON = re.compile(
    rf"\b(?:(?:talk|speak|chat)\w* (?:to|with)|(?:connect|transfer|put) me (?:to|with|through to)|get me) (?:\w+ ){{0,2}}{_SOMEONE}\b"
)
WANTS_NO_PERSON = re.compile(
    rf"\b(?:(?:don't|do not) (?:want|need)|no need|without)(?: (?!bot|robot|machine)\w+){{0,5}} {_SOMEONE}\b"
)
SAYS_YOU = re.compile(r"\b(?:you(?:re?|rs|rself)?|u|ur|ya)\b")
_YES = re.compile(
    r"\W*(?:(?:yes|yeah|yep|yup|y|sure|ok|okay|please|go ahead|do (?:it|that)|absolutely|of course|si|oui|ja"
    r"|i would|that would be \w+|sounds good|thanks|thank you|pass it on|do)\b\W*)+"
)
_COMPLAINT = re.compile(
    r"(?:n't|\bnot)(?: (?:really|very|quite|even|seem|to|be|been|do|make|any)){0,3} (?:help|work|fix|solve|answer"
    r"|understand|right|correct|good|ok|useful|happy|satisfied|sense|anything|what i (?:asked|meant|need|want))\w*"
    r"|\bno (?:luck|use|good|change|joy|difference|sense|help(?! needed))\b"
    r"|\bnothing (?:has )?(?:happen|change|work|help)\w*|\b(?:for|does|did) nothing\b"
    r"|\b(?:wrong|incorrect|unhelpful|useless|irrelevant|worse|broken|fail(?:s|ed|ing)|confus(?:ed|ing)|misunderstood)\b"
    r"|\bbad (?:answer|advice)|\b(?:same (?:problem|issue|thing|error|result)|still (?:the same|stuck))\b"
    r"|\balready (?:tried|did|done)\b|\btried (?:that already|everything)\b"
)
_DENIAL = re.compile(r"(?<!could)n't\b|\b(?:not|none|nothing|still)\b")
_GRATEFUL = re.compile(
    r"\b(?:thank\w*|thx|cheers|appreciate\w*|grateful|great|perfect|wow|not (?:bad|a problem)|worry|need)\b"
)
_ALL_IS_WELL = re.compile(r"\b(?:i was wrong|wrong (?:chat|window)|works now|now it works)\b")
_ASIDES = frozenset(
    terms("still now again either already tried sorry thanks question problem issue doesn't didn't isn't")
)


def says_yes(text: str) -> bool:
    plain = normalise(text)
    return (
        len(plain) < 60
        and bool(_YES.fullmatch(plain))
        and not re.fullmatch(r"(?:ok\w*\W*)?thank\w*(?: you)?\W*", plain)
    )


def complains(text: str, *, sounds_like_thanks: bool) -> bool:
    plain = normalise(text)
    denies = sounds_like_thanks and _DENIAL.search(plain) and not _GRATEFUL.search(plain)
    return bool(denies or _COMPLAINT.search(plain)) and not _ALL_IS_WELL.search(plain)


def names_no_subject(complaint: str) -> bool:
    """A search for "it still doesn't work" would only find the last answer again."""
    return set(terms(_COMPLAINT.sub("", normalise(complaint)))) <= _ASIDES
