"""English rules for the kinds of sentence that no passage can support, or that the judge misreads."""

import re

from stores.text import normalise, sentences, starts_a_question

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
    rf"\b(?:(?:has|have) {_ADVERBS}been|(?:is|are)(?: hereby| now)|(?:was|were) (?:just|successfully)) {_ADVERBS}{_DEEDS}"
    rf"|^your (?:\w+ ){{1,3}}(?:is|are) {_DEEDS}(?<=ed)[.!]?$"
)
_CONDITION = re.compile(r"\b(?:once|after|if|when|until|whether|unless|(?:sure|check|ensure) that)\b")
_MENTIONS_THE_CUSTOMER = re.compile(r"\byou(?:r|'re|'ve)?\b|\bthe (?:attach\w+|file|log)\b")
_PROMISE = re.compile(
    r"\byou(?: (?:can|may|could|will|get|qualify|should (?:get|receive))|'ll)\b|\b(?:entitled|eligible|guaranteed?|owed|allowed|policy)\b"
    r"|\byour (?:\w+ ){1,3}(?:will|can|should|takes?|costs?|includes?|covers?|(?:is|are) free)\b|\bwe\b(?!(?:'ll| will) (?:only )?(?:contact|e-?mail|write|reply|call|text))"
)
_YES_OR_NO = re.compile(
    r"(?i)\W*(?:(yes|yep|yeah|correct|that's right)|no|nope)(?:\s*[,.!;:—–-]+\s*|\W*$| to both\W*)"
)
_INVERTED = re.compile(
    r"(?i)(?:^\W*(?:(?:hi|and|also|so|but|ok)\W+)*|, )(can|could|will|would|should|do|does|did|is|are|am|has|have) (\w+) (.{1,300})"
)
_PRONOUNS = ("i", "we", "you", "it", "they", "there", "that", "this")
_TAG = re.compile(r"(?i)(?:, \w+(?:'t \w+)?)?\?$")
_MOVES = "(?:go|log|sign|open|click|tap|press|select|choose|scroll|navigate|find|enter|confirm|view)"
_NEXT_STEP = re.compile(rf"(?:,? and|[,;]) then |, where |(?:,? and|[,;]| →) (?={_MOVES} )")
_PURPOSE = re.compile(r"(?:To|If|When|For|Once)\b[^,]{1,200}, ")


def claims_own_deed(sentence: str) -> bool:
    """As in "I have cancelled it". Only the act stage does things, and it reports them itself."""
    return bool(_OWN_DEED.search(normalise(sentence)))


def claims_done(sentence: str) -> bool:
    """As in "Your refund has been sent". An article cannot know what was done for this customer."""
    plain = normalise(sentence)
    done = _DONE.search(plain)
    return bool(done and "your" in plain and not _CONDITION.search(plain[: done.start()]))


def only_describes_the_customer(sentence: str) -> bool:
    """Whether it is about the customer and promises nothing, so that their own words can support it."""
    plain = normalise(sentence)
    return bool(_MENTIONS_THE_CUSTOMER.search(plain)) and not _PROMISE.search(plain)


def split_yes_or_no(sentence: str) -> tuple[bool | None, str]:
    """An opening "Yes" or "No", which is a claim about the question, and the rest of the sentence."""
    opening = _YES_OR_NO.match(sentence.replace("’", "'"))
    return (bool(opening[1]), sentence[opening.end() :]) if opening else (None, sentence)


def as_statement(message: str) -> str:
    """The message's last yes-or-no question, as what a "Yes" asserts. The judge misreads questions."""
    for sentence in reversed(sentences(message)):
        if found := _INVERTED.search(sentence):
            verb, subject, rest = found[1].lower(), found[2], found[3].rstrip("?!. ")
            return f"{subject} {verb} {rest}." if subject.lower() in _PRONOUNS else f"{subject} {rest}."
        if sentence.endswith("?") and not starts_a_question(sentence):
            return _TAG.sub("", sentence) + "."
    return ""


def steps_of(sentence: str) -> list[str]:
    """Each step of an instruction, under the purpose or condition that governs them all."""
    purpose = found[0] if (found := _PURPOSE.match(sentence)) else ""
    return [purpose + step for step in _NEXT_STEP.split(sentence.removeprefix(purpose))]
