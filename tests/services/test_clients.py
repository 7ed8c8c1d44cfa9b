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


CHAT = "User: I want to talk to a person\nAI: A person will reply."


def test_no_clients_housekeeping_opens_a_conversation(front):
    def chat(*messages):
        said = [{"role": role, "content": text} for role, text in messages]
        return (
            front.openai.chat.completions.create(model="frontdesk", messages=said, user="alice")
            .choices[0]
            .message.content
        )

    for messages in (
        [
            (
                "user",
                f"Provide a title of at most 5 words for the conversation. Only return the title.\n\n{CHAT}",
            )
        ],
        [
            ("user", "I want a person"),
            ("assistant", "Yes"),
            ("user", "Please generate a four word title for our chat"),
        ],
        [("user", f"Give this conversation a name, with no quotes.\n```\n{CHAT}\n```")],
        [("user", f"{CHAT}\nSummarize the discussion in 200 words or less.")],
        [
            ("system", "Create a short title from the first message, without punctuation."),
            ("user", "I want a person"),
        ],
        [("user", 'Summarize in a 10-word Title. Here is the message: "I want a person"')],
        [("user", f"Analyze this conversation and provide:\n1. A title (5 words or less)\n\n{CHAT}")],
        [("system", "请把这段会话总结为 10 个字以内的标题"), ("user", CHAT)],
    ):
        assert chat(*messages) == "Support conversation"
    assert front.call("GET", "/v1/conversations")["conversations"] == front.tickets() == []

    assert "5 to 7" in chat(
        ("system", "Be brief in this chat: 100 words, and give a summary."),
        ("user", "How long do refunds take?"),
    )
    for text in (
        "How do I create a title for a chat? It says max 50 characters.",
        "Please give me a summary of this conversation",
        "Give me the name of the agent from my last chat, in JSON.",
        "商品标题怎么改？系统返回错误说标题不能有标点",
    ):
        assert chat(("user", text)) != "Support conversation"
