"""OpenAI clients and sign-in providers, as they really behave."""

import httpx
import openai
import pytest

from tests.support.oidc import Provider
from tests.support.running import token

TITLE = "### Task:\nName this chat.\n<chat_history>\nUSER: I want a person\n</chat_history>"


def test_openai_clients_and_open_webui(front):
    def chat(text, client=front.openai, **options):
        messages = [{"role": "user", "content": text}]
        return client.chat.completions.create(model="frontdesk", messages=messages, **options)

    assert front.openai.models.retrieve("frontdesk").id == "frontdesk"
    with pytest.raises(openai.NotFoundError):
        front.openai.models.retrieve("another")

    webui = {"X-OpenWebUI-User-Id": "bob"}
    assert chat(TITLE, extra_headers=webui).choices[0].message.content == "{}"
    [chunk] = chat("I want a person", extra_headers=webui | {"X-OpenWebUI-Task": "tags"}, stream=True)
    assert (chunk.choices[0].delta.content, front.tickets()) == ("{}", [])

    chat("I want a person", safety_identifier="alice")
    chat("I want a person", extra_headers=webui)
    carols = front.openai.with_options(api_key=token("carol"))
    chat("I want a person", carols, safety_identifier="alice", extra_headers=webui)
    assert sorted(ticket["customer"] for ticket in front.tickets()) == ["alice", "bob", "carol"]


def test_a_provider_may_give_the_address_only_at_userinfo(start):
    with Provider("desk", "secret") as provider:
        front = start(oidc_issuer=provider.url, oidc_client_id="desk", oidc_client_secret="secret")
        front.call("POST", "/v1/operators", json={"name": "known@shop.example"})

        def sign_in(**claims):
            provider.person = {"sub": "1"}
            provider.userinfo = {"sub": "1", "email": "known@shop.example"} | claims
            return httpx.get(f"{front.url}/console/oidc", follow_redirects=True)

        assert sign_in(sub="2").status_code == 401
        assert sign_in(email_verified=False).status_code == 401
        assert sign_in().url.path == "/console/inbox"
