"""The agent's tone, guidance, topics for people and fixed replies, and the target for a first reply."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from agent.handoff.reasons import TOPIC_NAMES
from agent.improving.steering import Changes, Setting
from agent.language.detection import NAMES
from agent.plan.topics import Topics
from services.api.improving import steer
from services.api.shapes import Str
from services.console.access import Admin, Typed, Visit
from services.console.forms import Pressed, Saving, checked
from stores.errors import InvalidInput

router = APIRouter(prefix="/agent")

LABELS = {"tone": "the tone", "guidance": "the guidance", "first_reply_minutes": "the target"}


@router.get("")
def steering(visit: Admin) -> Response:
    return _page(visit, "")


@router.post("/trial")
def try_topics(visit: Admin, messages: Annotated[Str, Form(max_length=4000)] = "") -> Response:
    return _page(visit, messages)


def _page(visit: Visit, messages: str) -> Response:
    desk, profile = visit.desk, visit.desk.steering.profile()
    topics = Topics(desk.index, profile.always_to_a_person)
    return visit.page(
        "agent",
        overview=desk.steering.overview(),
        profile=profile,
        has_model=bool(desk.models),
        trial={line: topics.catching(line) for line in map(str.strip, messages.splitlines()) if line},
        teams=desk.teams.all(),
        rules=[dict(rule) for rule in desk.teams.rules()],
        topic_names=[*profile.always_to_a_person, *TOPIC_NAMES.values()],
        languages=NAMES,
        brands={name: name for name in profile.brands},
    )


@router.post("/voice")
def set_plain_value(
    visit: Admin,
    saving: Saving,
    name: Annotated[Literal["tone", "guidance", "first_reply_minutes"], Form()],
    value: Typed = "",
    reset: Pressed = False,
) -> Response:
    changes = checked(Changes, {name: None if reset else value}, LABELS[name])
    if saving.was:
        _ask_first(
            saving, LABELS[name], getattr(visit.desk.steering.overview(), name), getattr(changes, name)
        )
    return _steer(visit, changes)


@router.post("/topics")
def set_topic(
    visit: Admin, saving: Saving, name: Typed, value: Typed = "", reset: Pressed = False, off: Pressed = False
) -> Response:
    topics = visit.desk.steering.overview().always_to_a_person
    name = next((each for each in topics if each.casefold() == name.strip().casefold()), name.strip())
    examples = [line.strip() for line in value.splitlines() if line.strip()]
    if not (name and (examples or reset or off)):
        raise InvalidInput("Give the topic a name, and at least one example of a message on it.")
    wanted = None if reset else [] if off else examples
    label = "the list of examples" if len(examples) > 20 else "a name or an example"
    changes = checked(Changes, {"always_to_a_person": {name: wanted}}, label)
    if name in topics and (saving.was or wanted):
        _ask_first(saving, f"a topic named “{name}”", topics[name], wanted)
    return _steer(visit, changes)


@router.post("/replies")
def set_reply(
    visit: Admin, saving: Saving, name: Typed, value: Typed = "", reset: Pressed = False
) -> Response:
    changes = checked(Changes, {"replies": {name: None if reset else value}}, "the reply")
    if saving.was:
        _ask_first(saving, "this reply", visit.desk.steering.overview().replies[name], changes.replies[name])
    return _steer(visit, changes)


def _ask_first(saving: Saving, what: str, stored: Setting, wanted: object) -> None:
    if wanted is not None or stored.source == "console":  # or else there is nothing to undo
        saving.ask_first(what, stored.value, wanted)


def _steer(visit: Visit, changes: Changes) -> Response:
    steer(visit.desk, visit.operator.name, changes)
    return visit.done("/agent", "Saved. It holds from the next message on.")
