"""The parts of the profile that an admin can set in the console. They are kept in SQL, for every replica."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, field_validator
from sqlalchemy import delete, select

from agent.profile import Minutes, Profile, Replies
from stores.errors import TooLarge
from stores.sql import Database
from stores.tables import SharedValue
from stores.text import UNSTORABLE

PREFIX = "steering:"
TOPIC, REPLY = "always_to_a_person.", "replies."
PLAIN = ("tone", "guidance", "first_reply_minutes")
MOST_TOPICS = 30
_PLACEHOLDER = re.compile(r"\{\w+}")
_OURS = select(SharedValue.__table__).where(SharedValue.name.startswith(PREFIX)).order_by(SharedValue.name)

Source = Literal["console", "profile", "default"]


def _storable(text: str) -> str:
    if UNSTORABLE.search(text):
        raise ValueError("text may not hold NUL or half of a surrogate pair")
    return text.replace("\r\n", "\n")


Stripped = Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(_storable)]
Line = Annotated[Stripped, Field(min_length=1, max_length=200)]
Paragraph = Annotated[Stripped, Field(min_length=1, max_length=1000)]


class Changes(BaseModel):
    """What is left out stays as it is. Null gives a value back to the profile file."""

    model_config = ConfigDict(extra="forbid")

    tone: Line | None = None
    guidance: Annotated[Stripped, Field(max_length=1000)] | None = None
    first_reply_minutes: Minutes | None = Field(None, description="In office hours. 0 is no target.")
    always_to_a_person: dict[Line, Annotated[list[Line], Field(max_length=20)] | None] = Field(
        {}, description="Example messages, by topic. An empty list switches a topic off."
    )
    replies: dict[str, Paragraph | None] = {}

    @field_validator("replies")
    @classmethod
    def _can_be_said(cls, replies: dict[str, str | None]) -> dict[str, str | None]:
        for name, text in replies.items():
            if name not in Replies.model_fields:
                raise ValueError(f"the replies are {', '.join(Replies.model_fields)}")
            filled_in = _PLACEHOLDER.findall(getattr(Replies(), name))
            if unknown := [each for each in _PLACEHOLDER.findall(text or "") if each not in filled_in]:
                may_have = f"It may have {', '.join(filled_in)}" if filled_in else "It takes none"
                raise ValueError(f"the reply “{name}” has no placeholder {unknown[0]}. {may_have}")
        return replies

    def by_key(self) -> dict[str, Any]:
        return (
            self.model_dump(include=set(PLAIN), exclude_unset=True)
            | {TOPIC + name: examples for name, examples in self.always_to_a_person.items()}
            | {REPLY + name: text for name, text in self.replies.items()}
        )


@dataclass(frozen=True)
class Setting:
    value: str | int | list[str]
    source: Source


@dataclass(frozen=True)
class Overview:
    tone: Setting
    guidance: Setting
    first_reply_minutes: Setting
    always_to_a_person: dict[str, Setting]
    replies: dict[str, Setting]


class Steering:
    def __init__(self, database: Database, from_file: Callable[[], Profile]) -> None:
        self._database = database
        self._from_file = from_file
        self._last: tuple[dict[str, Any], Profile, Profile] | None = (
            None  # what was stored, the file, and both
        )

    def profile(self, brand: str | None = None) -> Profile:
        """The profile file, overridden by what admins have set, and then by the brand."""
        stored, file, last = self._stored(), self._from_file(), self._last
        if not (last and last[0] == stored and last[1] is file):
            self._last = last = stored, file, _merged(file, stored)
        return last[2].for_brand(brand)

    def overview(self) -> Overview:
        stored, file = self._stored(), self._from_file()

        def setting(key: str, section: BaseModel, name: str) -> Setting:
            if key in stored:
                return Setting(stored[key], "console")
            return Setting(
                getattr(section, name), "profile" if name in section.model_fields_set else "default"
            )

        return Overview(
            **{name: setting(name, file, name) for name in PLAIN},
            always_to_a_person={
                name: Setting(each, "profile") for name, each in file.always_to_a_person.items()
            }
            | {name: Setting(each, "console") for name, each in _under(TOPIC, stored).items()},
            replies={name: setting(REPLY + name, file.replies, name) for name in Replies.model_fields},
        )

    def change(self, changes: Changes) -> dict[str, Any]:
        """Returns the values that changed, by key."""
        stored, wanted = self._stored(), changes.by_key()
        for name, examples in changes.always_to_a_person.items():
            if not examples and name not in self._from_file().always_to_a_person:
                wanted[TOPIC + name] = None  # nothing is left to switch off
        if sum(map(bool, _under(TOPIC, stored | wanted).values())) > MOST_TOPICS:
            raise TooLarge(f"There may be {MOST_TOPICS} topics beside those of the profile file.")
        different = {key: value for key, value in sorted(wanted.items()) if stored.get(key) != value}
        with self._database.no_customer() as session:
            for key, value in different.items():
                row = {"name": PREFIX + key, "value": json.dumps(value)}
                session.execute(
                    delete(SharedValue).where(SharedValue.name == row["name"])
                    if value is None
                    else self._database.insert(SharedValue)
                    .values(row)
                    .on_conflict_do_update(index_elements=["name"], set_=row)
                )
        return different

    def _stored(self) -> dict[str, Any]:
        return {row.name.removeprefix(PREFIX): json.loads(row.value) for row in self._database.glance(_OURS)}


def _merged(file: Profile, stored: dict[str, Any]) -> Profile:
    topics = file.always_to_a_person | _under(TOPIC, stored)
    return file.model_copy(
        update={name: stored[name] for name in PLAIN if name in stored}
        | {
            "always_to_a_person": {name: examples for name, examples in topics.items() if examples},
            "replies": file.replies.model_copy(update=_under(REPLY, stored)),
        }
    )


def _under(prefix: str, values: dict[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in values.items() if key.startswith(prefix)}
