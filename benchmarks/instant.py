"""A model server that answers at once, so that only the caller's own cost shows."""

import json
import re
import uuid

from agent.understanding.guided import READ
from stores.text import sentences
from tests.support.model import Say, ScriptedModel


def instant_model(delay=0):
    """It repeats two sentences of the first note, so the check has real work."""

    def reply(request):
        if "response_format" in request:
            return Say(json.dumps(_for_every_shape(request["messages"][-1]["content"])))
        notes = re.findall(
            r"^\[(?!About the customer).*?\] (.+)", request["messages"][-1]["content"], re.MULTILINE
        )
        return Say(" ".join(sentences(notes[0])[:2]) if notes else "I don't know.", delay=delay)

    model = ScriptedModel()
    model.otherwise = reply
    return model


def _for_every_shape(prompt):
    """A fact for stock Mem0 to save, the message restated as it stands, and a judge's assent."""
    return {
        "memory": [{"text": f"Asked question {uuid.uuid4().hex[:6]}"}],
        "language": "en",
        "intent": "question",
        "questions": sentences(prompt.partition(READ[:20])[0])[-1:],
        "verdict": "supported",
    }


def model_settings(model):
    return {"model": "openai/instant", "model_api_base": f"{model.url}/v1", "strategy": "guided"}
