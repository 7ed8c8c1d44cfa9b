"""The agent's tone, guidance, topics for people and fixed replies."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response
from pydantic import ValidationError

from agent.improving.steering import Changes
from agent.plan.topics import Topics
from services.api.improving import steer
from services.api.shapes import Str
from services.console.access import Admin, Typed, Visit
from services.validation import describe
from stores.errors import InvalidInput

router = APIRouter(prefix="/agent")

Pressed = Annotated[bool, Form()]


@router.get("")
def steering(visit: Admin) -> Response:
    return _page(visit, "")


@router.post("/trial")
def try_topics(visit: Admin, messages: Annotated[Str, Form(max_length=4000)] = "") -> Response:
    return _page(visit, messages)


def _page(visit: Visit, messages: str) -> Response:
    desk = visit.desk
    topics = Topics(desk.index, desk.steering.profile().always_to_a_person)
    trial = {line: topics.catching(line) for line in map(str.strip, messages.splitlines()) if line}
    return visit.page("agent", overview=desk.steering.overview(), has_model=bool(desk.models), trial=trial)


@router.post("/voice")
def set_voice(visit: Admin, name: Typed, value: Typed = "", reset: Pressed = False) -> Response:
    return _steer(visit, {name: None if reset else value})


@router.post("/topics")
def set_topic(
    visit: Admin, name: Typed, value: Typed = "", reset: Pressed = False, off: Pressed = False
) -> Response:
    examples = [line for line in value.splitlines() if line.strip()]
    if not (examples or reset or off):
        raise InvalidInput("Give at least one example of a message on this topic.")
    return _steer(visit, {"always_to_a_person": {name: None if reset else [] if off else examples}})


@router.post("/replies")
def set_reply(visit: Admin, name: Typed, value: Typed = "", reset: Pressed = False) -> Response:
    return _steer(visit, {"replies": {name: None if reset else value}})


def _steer(visit: Visit, changes: dict[str, Any]) -> Response:
    try:
        steer(visit.desk, visit.operator.name, Changes.model_validate(changes))
    except ValidationError as error:
        raise InvalidInput(f"Nothing was changed: {describe(error.errors()[0])}.") from error
    return visit.done("/agent", "Saved. It holds from the next message on.")
