"""Why a conversation goes to a person, in the words that the inbox shows."""

from enum import StrEnum

NO_SUMMARY = "-"  # the ticket writes one from the transcript


class Reason(StrEnum):
    ASKED_FOR_A_PERSON = "The customer asked for a person."
    NO_ANSWER = "The assistant had no answer."
    UPSET = "The customer is upset."
    DISPUTE = "The customer disputes a charge."
    SECURITY = "Someone else may be in the customer's account."
    TASK = "The customer wants something that only staff can do."
    STUCK = "The assistant asked twice, and got no answer that it could use."
    NEEDS_APPROVAL = "An action needs approval."
    ACTION_FAILED = "An action could not be sent."
    ACTION_UNKNOWN = "The result of an action is unknown."
    PROCEDURE_FAILED = "A procedure could not go on."
    PAUSED = "The assistant is paused."
    ONLY_DRAFTS = "The assistant only drafts for this customer."


_FOR_A_TOPIC = "A topic for people: "
# What a team's rule calls them.
TOPIC_NAMES: dict[str, str] = {
    Reason.DISPUTE: "disputed charge",
    Reason.SECURITY: "account security",
    Reason.UPSET: "upset customer",
    Reason.TASK: "task for staff",
    Reason.NO_ANSWER: "no answer",
    Reason.NEEDS_APPROVAL: "approval",
}


def reason_for_topic(name: str) -> str:
    return f"{_FOR_A_TOPIC}{name}."


def topic_in(reason: str) -> str:
    return (
        reason.removeprefix(_FOR_A_TOPIC)[:-1]
        if reason.startswith(_FOR_A_TOPIC)
        else TOPIC_NAMES.get(reason, "")
    )
