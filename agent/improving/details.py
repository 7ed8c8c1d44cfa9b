"""Taking a customer's details out of a text that is to become a general answer. An admin still reads it."""

import re
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from agent.corrections.placeholders import EMAIL, LINK, NAME, NUMBER
from agent.language.classifier import trained_on
from agent.language.secrets import without_secrets
from stores.embeddings import Embedder
from stores.text import terms

EXAMPLES = Path(__file__).with_suffix(".toml")
_DETAIL = re.compile(
    r"""(?P<link>\b(?:https?://|www\.)[^\s<>)\]]*[^\s<>)\].,;:!?])
    | (?P<email>(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)
    | (?P<number>(?<!\w)[+(]?\d(?:[ ().-]{0,2}\d){6,20}(?!\w))
    | (?P<word>\#?\w+(?:[-_./'’]\w+)*)""",
    re.VERBOSE,
)
# Short figures such as 10, 2.4, 3-5, 30-day and 6pm identify nobody.
_FIGURE = re.compile(r"\d{1,3}(?:[./-]\d{1,3})?(?:-?[a-z]{1,6})?")


@dataclass(frozen=True)
class Details:
    embedder: Embedder
    public: Container[str]  # the documents' terms
    customer: str  # the id that the company knows them by

    def masked(self, text: str) -> str:
        return re.sub(
            rf"{re.escape(NAME)}(?: {re.escape(NAME)})+", NAME, _DETAIL.sub(self._mask, without_secrets(text))
        )

    def _mask(self, found: re.Match[str]) -> str:
        text = found[0]
        if found.lastgroup != "word":
            is_ours = found.lastgroup != "number" and self._is_public(text)
            return text if is_ours else {"link": LINK, "email": EMAIL, "number": NUMBER}[str(found.lastgroup)]
        if text.casefold() == self.customer.casefold():
            return NAME
        if self._is_public(text):
            return text
        if any(map(str.isdigit, text)):
            return text if _FIGURE.fullmatch(text) else NUMBER
        is_a_name = text[0].isupper() and trained_on(EXAMPLES, self.embedder).best(text)[0] == "personal"
        return NAME if is_a_name else text

    def _is_public(self, text: str) -> bool:
        return all(term in self.public for term in terms(text))
