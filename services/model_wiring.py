"""The chat models and the judge that the settings name."""

import os
from functools import cache

from agent.answer.entailment import Entailment
from agent.llm.models import Models
from agent.llm.routes import Route
from services.provision.judge import judge_folder
from services.settings import OLLAMA_ADDRESS, Settings
from stores.errors import SetupError


def chosen_models(settings: Settings) -> Models | None:
    return (
        None if settings.model == "none" else _routed(settings, [settings.model, *settings.model_fallbacks])
    )


def check_models(settings: Settings) -> Models | None:
    return _routed(settings, [settings.check_model]) if settings.check_model else None


@cache
def built_in_judge() -> Entailment:
    return Entailment(judge_folder)


def _routed(settings: Settings, names: list[str]) -> Models:
    """A name may end in @address. If not, it shares the main model's address and key, at the same provider."""
    routes = []
    for name in names:
        model, at, rest = name.partition("@http")
        if not at and model.partition("/")[0] == settings.model.partition("/")[0]:
            routes.append(_route(model, settings.model_api_base, settings.model_api_key))
        else:
            routes.append(_route(model, f"http{rest}" if at else None, None))
    return Models(
        routes,
        context_tokens=settings.model_context if "model_context" in settings.model_fields_set else None,
        timeout=settings.model_timeout,
        threads=settings.model_threads,
    )


def _route(model: str, api_base: str | None, api_key: str | None) -> Route:
    if model.startswith("ollama_chat/"):
        return Route(model, api_base or OLLAMA_ADDRESS, api_key)
    if model.startswith("openai/") and not (api_key or os.environ.get("OPENAI_API_KEY")):
        if not api_base:
            raise SetupError(f"{model} needs a key; set OPENAI_API_KEY or FRONTDESK_MODEL_API_KEY.")
        api_key = "unused"  # the client insists on one, though local servers do not
    return Route(model, api_base, api_key)
