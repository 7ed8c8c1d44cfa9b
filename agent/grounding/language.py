"""Whether two texts are in different languages, as far as scripts and the commonest words tell."""

import re
import unicodedata
from collections import Counter

from stores.text import normalise

_COMMON = {
    "en": "the and you your is are to of for with can will it we not that this be",
    "es": "el los las y es son por para con su sus una del que dias puede tardan se de la en",
    "fr": "le les et est sont pour avec vous votre une des du que jours pas nous de la en",
    "de": "der die das und ist sind fur mit sie ihr ihre ein eine nicht bis wir werden",
    "it": "il gli sono con che giorni una del della puoi di la",
    "pt": "os sao para com seu sua uma dos que dias nao voce de em",
    "nl": "het een en zijn voor met uw niet van wordt tot wij de je",
}


def is_translation(sentence: str, source: str, question: str) -> bool:
    """Only when it is plain, because a translation is checked less."""
    said, written = _languages(sentence, least=2), _languages(source, least=1)
    return bool(said and written) and not written & (said | _languages(question, least=2))


def _languages(text: str, least: int) -> set[str]:
    """The likeliest ones, or none if fewer than `least` words speak for any."""
    scripts = Counter(
        unicodedata.name(character, "?").split()[0] for character in text[:600] if character.isalpha()
    )
    if (scripts.total() - scripts["LATIN"]) * 3 > scripts["LATIN"]:
        return set(scripts) - {"LATIN"}
    words = set(re.findall(r"\w+", normalise(text[:600])))
    hits = {name: len(words.intersection(common.split())) for name, common in _COMMON.items()}
    return {name for name, count in hits.items() if count == max(*hits.values(), least)}
