"""Translating what has been checked. Its figures, codes and links must come through unchanged."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from agent.context import Context
from agent.language.detection import NAMES
from agent.language.exact import same_exact_parts
from agent.language.markup import with_bold_labels, with_labels_of
from agent.llm.prompt import Prompter, user
from agent.writing.words import Words
from stores.errors import ModelUnavailable
from stores.text import UNSTORABLE

TRANSLATE = (
    "TRANSLATE this text into {language}, and add nothing. Keep its figures and links. Leave the names of "
    "buttons and menus as they are, untranslated.\n\n{text}"
)


class Translation(BaseModel):
    translation: str


@dataclass(frozen=True)
class Translator:
    prompter: Prompter

    async def words(self, context: Context, sentences: Sequence[Words], language: str) -> Words:
        """If the translation fails, a true answer in the documents' language is better than none."""
        text = "".join(each.text for each in sentences)
        translated = await self.translate(context, with_bold_labels(text), language)
        return Words(
            translated or text,
            [citation for each in sentences for citation in each.citations],
            may_be_shared=bool(translated) and all(each.may_be_shared for each in sentences),
            opens_a_paragraph=True,
        )

    async def translate(self, context: Context, text: str, language: str) -> str | None:
        """The model sees only the text, so nothing else that a customer wrote can steer a reply's translation."""
        task = user(TRANSLATE.format(language=NAMES[language], text=text))
        messages = [{"role": "system", "content": self.prompter.instructions}, task]
        try:
            with context.trace.timing("translate"):
                reply = await self.prompter.models.ask(messages, context.usage, Translation)
        except ModelUnavailable:
            return None
        translated = with_labels_of(text, UNSTORABLE.sub("", reply.translation).strip())
        is_in_proportion = 0 < len(translated) < 4 * len(text) + 40
        return translated if is_in_proportion and same_exact_parts(text, translated) else None
