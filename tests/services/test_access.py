"""Every route with every kind of credential. A new route fails here until it is given a place."""

import re
from datetime import timedelta

import httpx
import pytest

from services.access.tokens import Identity, sign
from services.console.app import PAGES
from tests.support.browser import Console
from tests.support.running import API_KEY, REFUNDS, SIGNING_KEY, bearer, token

OPEN = {"/healthz", "/readyz", "/v1/visitors", "/v1/widget"}
SIGNED = {"/v1/chatwoot"}
MODELS = {"/v1/models", "/v1/models/{model}"}
FOR_THEIR_CUSTOMER = re.compile(
    r"/v1/(chat/completions|attachments.*|conversations/.*|messages/.*/rating|customers/\{customer\}(/memories.*|/export|/conversations/(new|recent))?)"
)
FOR_ADMINS = re.compile(
    r"/(team|agent|corrections|proposals).*|/knowledge/.+|/insights/(jobs/.*|tickets.csv)|/pause|/rollout"
    r"|/improve/(dismiss|.*/run|import|questions.csv)|/customers/.*/(export|erase)"
)
BODY = {
    "messages": [{"role": "user", "content": "Hello"}],
    "text": "A note",
    "rating": "up",
    "position": 1,
    "email": "alice@shop.example",
    "user": "alice",
    "token": "none",
    "score": 5,
}


@pytest.fixture
def owned(start, stores):
    """A server, and the ids of one of each thing that Alice owns."""
    front = start(customer_rate="1000/minute", **stores)
    front.put("refunds.md", REFUNDS)
    reply = front.ask("Get me a person about Biscuit")
    attached = front.call(
        "POST", f"/v1/attachments?conversation_id={reply.conversation_id}&name=a.png", content="Biscuit"
    )
    return front, {
        "customer": "alice",
        "customer_id": front.desk.customers.find("alice"),
        "conversation_id": reply.conversation_id,
        "message_id": reply.message_id,
        "attachment_id": attached["id"],
        "memory_id": front.remember("My dog is Biscuit")["id"],
        "ticket_id": front.tickets()[0]["id"],
        "action_id": "none",
        "job_id": 1,
        "model": "frontdesk",
        "source_id": "none",
        "correction_id": "none",
        "proposal_id": "none",
        "address": "alice@shop.example",
        "name": "a.png",
        "kind": "tickets",
        "topic": "plan",
    }


def test_the_api(owned):
    front, ids = owned
    hour = timedelta(hours=1)
    unknown = [
        None,
        "",
        "wrong",
        sign(Identity("alice"), SIGNING_KEY, -hour),
        sign(Identity("alice"), API_KEY, hour),
    ]
    strangers = [
        token("bob"),
        token("Alice"),
        token("*"),
        sign(Identity("alice", anonymous=True), SIGNING_KEY, hour),
    ]
    routes = [
        (method, path)
        for path, methods in front.call("GET", "/openapi.json")["paths"].items()
        for method in methods
    ]
    cookies = Console.joined(front).http.cookies  # an operator's session is no key to the API
    front.ask("Hello", "bob")
    client = httpx.Client(base_url=front.url)

    def send(method, path, credential):
        headers = (
            bearer(credential)
            if credential
            else {"Cookie": f"frontdesk={cookies['frontdesk']}"}
            if credential is None
            else {}
        )
        body = BODY | {"metadata": {"conversation_id": ids["conversation_id"]}}
        return client.request(method, path.format(**ids), params=ids, json=body, headers=headers)

    def alices():
        front.settle()
        export = front.call("GET", "/v1/customers/alice/export")
        return {name: rows for name, rows in export.items() if name != "customer"}

    before = alices()
    for method, path in routes:
        for credential in unknown:
            expected = 200 if path in OPEN else 404 if path in SIGNED else 401
            assert send(method, path, credential).status_code == expected, (method, path)
        for credential in [] if path in OPEN | SIGNED | MODELS else strangers:
            response = send(method, path, credential)
            # A visitor called alice is another customer, with data of their own.
            is_own = credential is strangers[-1] and "{customer}" in path
            assert response.status_code in (403, 404) or is_own, (method, path)
            assert "Biscuit" not in response.text
    assert alices() == before

    for method, path in sorted(routes, key=lambda route: (route[0] in ("delete", "patch"), -len(route[1]))):
        if path not in OPEN | SIGNED | MODELS and not FOR_THEIR_CUSTOMER.fullmatch(path):
            assert send(method, path, token("alice")).status_code == 403, (method, path)
        elif path.endswith("/satisfaction"):
            assert send(method, path, token("alice")).status_code == 409  # nobody has resolved her ticket
        elif path not in SIGNED and (method, "{memory_id}" in path) != ("delete", True):
            assert send(method, path, token("alice")).is_success, (method, path)
    for method, path in routes:
        if path not in ("/v1/kb/reindex", "/v1/visitors/sign-in"):
            assert send(method, path, API_KEY).status_code not in (401, 403, 500), (method, path)


def test_the_console(owned):
    front, ids = owned
    admin, agent, nobody = Console.joined(front), Console.joined(front, "helper", "agent"), Console(front.url)
    with_key, with_token = Console(front.url), Console(front.url)
    with_key.http.headers.update(bearer(API_KEY))
    with_token.http.headers.update(bearer(token("alice")))
    routes = [route for module in PAGES for route in module.router.routes]

    def send(console, route):
        path = route.path.format(**ids)
        return console.http.get(path) if "GET" in route.methods else console.post(path)

    for route in routes:
        for console in (nobody, with_key, with_token):
            assert send(console, route).url.path == "/console/sign-in", route.path
        assert (send(agent, route).status_code == 403) == bool(FOR_ADMINS.fullmatch(route.path)), route.path
        assert "GET" in route.methods or admin.http.post(route.path.format(**ids)).status_code == 403
        assert send(admin, route).status_code not in (403, 500), route.path
