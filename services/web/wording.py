"""The widget's words in a customer's language."""

from typing import Any

from agent.answer.replies import fixed_reply
from agent.labels import TRANSLATED, Labels
from agent.language.detection import ENGLISH
from agent.profile import Profile

RIGHT_TO_LEFT = ("ar", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi")


def wording(profile: Profile, tag: str) -> dict[str, Any]:
    """`tag` is a page's, such as `pt-BR`. A language that has no labels gets the English ones."""
    asked = tag.lower().replace("_", "-").partition("-")[0]
    language = asked if asked in TRANSLATED or asked in profile.labels else ENGLISH
    own = profile.labels.get(language, Labels()).model_dump(exclude_unset=True)
    return {
        "language": language,
        "direction": "rtl" if language in RIGHT_TO_LEFT else "ltr",
        "labels": TRANSLATED.get(language, Labels()).model_dump() | own,
        "greeting": fixed_reply(profile, "greeting", asked),
        "none_of_these": fixed_reply(profile, "none_of_these", asked),
        "other_choices": fixed_reply(profile, "other_choices", asked),
        "away": fixed_reply(profile, "away", asked),
    }
