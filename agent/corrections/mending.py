"""Publishing, editing and removing corrections."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from agent.corrections.likeness import plain
from agent.corrections.placeholders import refuse_placeholders
from agent.corrections.published import FOLDER, MAX_ANSWER, MAX_QUESTION, Correction, Corrections
from stores.audiences import Viewer, read_audience
from stores.errors import Conflict, InvalidInput, NotFound, TooLarge
from stores.text import shorten, terms

MOST_WORDINGS = 20


class Library(Protocol):
    def put(
        self,
        name: str,
        content: bytes,
        *,
        link: str | None,
        audience: str,
        correction: tuple[str, str, list[str]],
    ) -> object: ...

    def remove(self, name: str) -> object: ...


@dataclass(frozen=True)
class Mending:
    corrections: Corrections
    library: Library

    def all(self) -> list[Correction]:
        return self.corrections.published(Viewer(sees_all=True)).all

    def get(self, correction_id: str) -> Correction:
        if correction := next((each for each in self.all() if each.id == correction_id), None):
            return correction
        raise NotFound("No such correction.")

    def publish(
        self, question: str, answer: str, wordings: Sequence[str] = (), audience: str = ""
    ) -> Correction:
        """A question has one correction for each audience, so a second answer takes the place of the first."""
        if earlier := self.of(question, audience):
            return self.edit(earlier.id, question, answer, [*earlier.wordings, *wordings])
        return self._store(_new_name(question), None, question, answer, wordings, audience)

    def edit(
        self,
        correction_id: str,
        question: str,
        answer: str,
        wordings: Sequence[str],
        audience: str | None = None,
    ) -> Correction:
        """Without an audience, it keeps the one that it has."""
        correction = self.get(correction_id)
        audience = correction.audience if audience is None else audience
        is_moved = (plain(question), read_audience(audience)) != (
            plain(correction.question),
            correction.audience,
        )
        if is_moved and (other := self.of(question, audience)) and other.id != correction.id:
            raise Conflict("Another correction has that question. Edit that one, or remove it first.")
        return self._store(correction.document, correction.link, question, answer, wordings, audience)

    def remove(self, correction_id: str) -> Correction:
        correction = self.get(correction_id)
        self.library.remove(correction.document)
        return correction

    def of(self, question: str, audience: str) -> Correction | None:
        wanted = plain(question), read_audience(audience).casefold()
        return next(
            (each for each in self.all() if (plain(each.question), each.audience.casefold()) == wanted), None
        )

    def _store(
        self, name: str, link: str | None, question: str, answer: str, wordings: Sequence[str], audience: str
    ) -> Correction:
        question, *others = (" ".join(text.split()) for text in [question, *wordings])
        answer = answer.replace("\r\n", "\n").strip()
        distinct = {plain(text): text for text in others if plain(text) not in ("", plain(question))}
        if not plain(question) or not answer:
            raise InvalidInput("Write the answer first." if plain(question) else "Write the question first.")
        if max(map(len, [question, *others])) > MAX_QUESTION or len(answer) > MAX_ANSWER:
            raise TooLarge(f"A question may have {MAX_QUESTION} characters, and its answer {MAX_ANSWER:,}.")
        if len(distinct) > MOST_WORDINGS:
            raise TooLarge(f"A correction may have {MOST_WORDINGS} other wordings.")
        refuse_placeholders(question, *others)
        self.library.put(
            name,
            f"# {question}\n\n{answer}".encode(),
            link=link,
            audience=audience,
            correction=(question, answer, list(distinct.values())),
        )
        if stored := next((each for each in self.all() if each.document == name), None):
            return stored
        raise NotFound("This correction has just been removed.")


def _new_name(question: str) -> str:
    slug = shorten("-".join(terms(question[:MAX_QUESTION])[:6]), 100)
    return f"{FOLDER}{slug}-{secrets.token_hex(3)}.md"
