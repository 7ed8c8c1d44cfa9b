"""Words and sentences, cut the same way for searching, remembering and checking."""

import re
import unicodedata
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

STOPWORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being below between
    both but by can cannot could d did didn do does doesn doing don during each for from further had has have
    having he her here hers him his how i if im in into is isn it its ive just ll m may me might more most must my
    myself no nor not of on once only or other our ours own please re s same shall she should so some such t
    than that thats the their theirs them then there theres these they this those through to too until us ve very was wasn
    we were what whats when where which while who whom why will with won would you your yours yourself""".split()  # noqa: SIM905
)
CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
UNSPACED = f"{CJK}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # and Thai, Lao, Burmese and Khmer
UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # PostgreSQL and UTF-8 refuse these
_TOKEN = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+(?:[-_.][^\W_{UNSPACED}]+)*)")
_UNSPACED = re.compile(f"[{UNSPACED}]{{1,3}}")
_ACCENT = re.compile("[\u0300-\u036f]")
# Sorting a run of combining marks takes quadratic time, and no script has thirty in a row.
_MARK = "(?:[^\\w\\s\0-\x7f]|[\uff9e\uff9f])"
_HEAP_OF_MARKS = re.compile(f"({_MARK}{{30}}){_MARK}+")
_LOOSE_NOT = re.compile(r"\b(ca|wo|do|does|did|is|are|was|were|has|have|could|should|would)n(?: ?['`] ?)?t\b")
_JOINER = re.compile("[-_.]")
_SENTENCE_END = re.compile(
    r"""(?=[.!?])  # first, which spares the slow tests below at every other character
        (?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<!\b[A-Z]\.[A-Z])
        (?<!^\d)(?<!^\d\d)(?<!^\ \ \d)(?!(?<=\betc)\.\ [a-z])
        [.!?]["”’')*]{0,3}[ \t]+(?=[^\s»]) | [。！？] | \n+""",
    re.VERBOSE | re.MULTILINE,
)
_WRAP = re.compile(r"(?<=[^\n]{45}[\w,])\n(?=[\w($])(?!\d+[.)] |[\w ]{1,30}: )|(?<=[a-z,])\n(?=[a-z]+[ .,])")
_ASKING = re.compile(
    r"\W*(?:(?:hi|hello|hey|and|but|so|ok|okay|please|also)\W+)*(?:how|what|whats|why|which|who|where"
    r"|(?:when )?(?:can|could|would|will|should|may|is|are|am|does|did|do|has|have) (?:i|you|we|it|my|our|the|there|this|that))\b"
)
_INQUIRING = re.compile(
    r"(?:^|[,.!:;] ?|\b(?:and|but|so|also|me|know) )(?:how|whats?|why|when|where|who|which)\b(?! about)"
)
stem = lru_cache(maxsize=50_000)(SnowballStemmer("english").stem_word)


def normalise(text: str) -> str:
    """Drop the differences that people do not mean: case, accents, width and the apostrophe of a contraction."""
    if text.isascii():
        return _LOOSE_NOT.sub(r"\1n't", text.lower())
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", _HEAP_OF_MARKS.sub(r"\1", text)))
    return _LOOSE_NOT.sub(r"\1n't", unicodedata.normalize("NFC", plain).casefold().replace("’", "'"))


def composed(text: str) -> str:
    """As it reads, with each letter and its accents as one character of the ordinary width."""
    return unicodedata.normalize("NFKC", _HEAP_OF_MARKS.sub(r"\1", text))


def terms(text: str) -> list[str]:
    """Stemmed content words. A code counts whole and in parts; unspaced scripts count in pairs."""
    found: list[str] = []
    for unspaced, word in _TOKEN.findall(normalise(text)):
        if unspaced:
            found += [unspaced[i : i + 2] for i in range(max(len(unspaced) - 1, 1))]
            continue
        if word.isalnum():  # as nearly all are
            if word not in STOPWORDS and len(word) <= 40:
                found.append(stem(word))
            continue
        parts = _JOINER.split(word)
        found += [stem(part) for part in parts if part not in STOPWORDS and len(part) <= 40]
        if len(word) <= 60:
            found.append(word.replace("-", "").replace("_", ""))
    return found


def cut_sentences(text: str) -> list[str]:
    """Sentences and lines with their trailing space, which join back into the text.

    The last piece may be unfinished, or empty.
    """
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def sentences(text: str) -> list[str]:
    """The sentences of a finished text, in which a line may have been wrapped in mid-sentence."""
    return [piece.strip() for piece in cut_sentences(unwrapped(text)) if piece.strip()]


def unwrapped(text: str) -> str:
    return _WRAP.sub(" ", text)


def count_words(text: str) -> int:
    """In a script without spaces, a word is taken to be three characters."""
    return len((text if text.isascii() else _UNSPACED.sub(" x ", text)).split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"


def is_question(sentence: str) -> bool:
    """People often leave out the question mark."""
    return sentence.rstrip("\"”') ").endswith(("?", "？")) or starts_a_question(sentence)


def inquires(sentence: str) -> bool:
    """Whether it asks how, what or why, and so is no request that is only put as a question."""
    return is_question(sentence) and bool(_INQUIRING.search(normalise(sentence)))


def starts_a_question(text: str) -> bool:
    return bool(_ASKING.match(normalise(text)))


def has_control_character(name: str) -> bool:
    return any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
