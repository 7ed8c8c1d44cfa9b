"""A model server that answers at once, so that only the caller's own cost shows."""

import json
import uuid

from tests.support.model import Say, ScriptedModel


def instant_model(delay=0):
    """It votes yes, and gives stock Mem0 a fact to save."""

    def reply(request):
        if "response_format" in request:
            return Say(json.dumps({"memory": [{"text": f"Asked question {uuid.uuid4().hex[:6]}"}]}))
        return Say("Yes", delay=delay)

    model = ScriptedModel()
    model.otherwise = reply
    return model


def model_settings(model):
    return {"model": "openai/instant", "model_api_base": f"{model.url}/v1", "strategy": "guided"}
