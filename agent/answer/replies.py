"""Our own fixed replies, in the customer's language."""

import re
import tomllib
from pathlib import Path

from agent.answer.translate import Translator
from agent.context import Context
from agent.profile import Profile, Replies
from stores.text import normalise, sentences

_PLACEHOLDER = re.compile(r"\{\w+}")
BUILT_IN = {
    language: Replies.model_validate(texts)
    for language, texts in tomllib.loads(Path(__file__).with_name("replies.toml").read_text("utf-8")).items()
} | {"en": Replies()}
_COURTESIES = {
    normalise(sentence).strip("!. ")
    for replies in BUILT_IN.values()
    for sentence in sentences(f"{replies.greeting} {replies.thanks} {replies.goodbye}")
}


def is_a_courtesy(sentence: str) -> bool:
    """Whether it is one of our own, word for word. Those need no check."""
    return normalise(sentence).strip("!. ") in _COURTESIES


def fixed_reply(profile: Profile, name: str, language: str) -> str:
    """For use outside a turn: the operator's translation, else their own words, else ours. No model is asked."""
    for replies in (profile.translations.get(language), profile.replies):
        if replies and name in replies.model_fields_set:
            return str(getattr(replies, name))
    return str(getattr(BUILT_IN.get(language, profile.replies), name))


class Phrasebook:
    def __init__(self, profile: Profile, translator: Translator | None) -> None:
        self._profile = profile
        self._translator = translator
        self._translated: dict[tuple[str, str], str] = {}

    async def say(self, context: Context, name: str) -> str:
        """The operator's words for that language; else ours; else the model's translation; else as it is.

        The operator's own replies are taken to be in the documents' language.
        """
        language = context.language
        theirs, own = self._profile.translations.get(language), self._profile.replies
        if theirs and name in theirs.model_fields_set:
            return str(getattr(theirs, name))
        text, is_customised = str(getattr(own, name)), name in own.model_fields_set
        if is_customised and not context.is_foreign:
            return text
        if not is_customised and language in BUILT_IN:
            return str(getattr(BUILT_IN[language], name))
        if (name, language) not in self._translated and self._translator:
            translated = await self._translator.translate(context, text, language)
            if translated and _PLACEHOLDER.findall(translated) == _PLACEHOLDER.findall(text):
                self._translated[name, language] = translated
        return self._translated.get((name, language), text)
