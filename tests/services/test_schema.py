from unittest import SkipTest

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.support.running import API_KEY, bearer


@pytest.mark.parametrize("mode", list(GenerationMode))
def test_no_request_that_schemathesis_makes_gets_a_500(start, shared_stores, mode, monkeypatch):
    # On PostgreSQL, which refuses more than SQLite. No job runs, so no made-up address or folder is visited.
    front = start(services=["api"], **shared_stores)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    reply = front.ask("Get me a person")
    real = {
        "conversation_id": reply.conversation_id,
        "message_id": reply.message_id,
        "ticket_id": front.tickets()[0]["id"],
    }
    operations = [
        each.ok() for each in schemathesis.openapi.from_url(f"{front.url}/openapi.json").get_all_operations()
    ]
    assert len(operations) > 40

    for operation in operations:

        @settings(max_examples=12, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(case=operation.as_strategy(generation_mode=mode))
        def check(case):
            (case.query or {}).pop("wait", None)
            if case.body:
                case.path_parameters = {
                    name: real.get(name, value) for name, value in (case.path_parameters or {}).items()
                }
            response = case.call(headers=bearer(API_KEY), timeout=300)
            assert response.status_code < 500, case.as_curl_command()
            assert response.status_code < 400 or response.json()["error"]["message"]

        try:
            check()
        except (Unsatisfiable, SkipTest):
            assert mode is GenerationMode.NEGATIVE  # the route takes nothing that could be wrong
