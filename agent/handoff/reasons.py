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
    PAUSED = "The assistant is paused."
    ONLY_DRAFTS = "The assistant only drafts for this customer."
