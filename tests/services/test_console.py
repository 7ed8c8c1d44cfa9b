import re

import httpx
import pytest
from joserfc.jwk import RSAKey

from tests.support.browser import PASSWORD, Console
from tests.support.oidc import Provider


def test_the_first_link_works_once_and_a_revoked_account_is_out_at_once(front):
    first, second = (front.desk.operators.invite_first_admin() for _ in range(2))
    admin = Console(front.url)
    assert admin.post(f"/join/{first}", name="Root", password="short").status_code == 400
    assert admin.post(f"/join/{first}", name="Root", password=PASSWORD).url.path == "/console/inbox"
    assert [
        Console(front.url).post(f"/join/{link}", name="x", password=PASSWORD).status_code
        for link in (first, second)
    ] == [404, 404]
    assert front.desk.operators.invite_first_admin() is None

    agent = Console.joined(front, "helper", "agent")
    assert agent.http.get("/team").status_code == 403
    admin.post("/team/revoke", name="helper")
    assert agent.http.get("/inbox").url.path == "/console/sign-in"
    assert agent.post("/sign-in", name="helper", password=PASSWORD).status_code == 401
    assert agent.post("/sign-in", name=" ROOT", password=PASSWORD).url.path == "/console/inbox"
    assert [agent.post("/sign-in", name="root", password="guess").status_code for _ in range(21)].count(
        429
    ) > 0


def test_a_form_from_elsewhere_is_refused(front):
    admin = Console.joined(front)
    assert admin.http.post("/pause", data={"paused": "true", "csrf": "guess"}).status_code == 403
    assert front.call("GET", "/v1/pause") == {"paused": False}
    assert admin.http.get("/inbox").headers["Content-Security-Policy"].startswith("default-src 'self';")


def test_oidc_lets_in_only_those_with_an_account(start):
    with Provider("desk", "secret") as provider:
        front = start(oidc_issuer=provider.url, oidc_client_id="desk", oidc_client_secret="secret")
        front.call("POST", "/v1/operators", json={"name": "known@shop.example"})

        def sign_in(**claims):
            provider.person = {"sub": "1", "email": "known@shop.example"} | claims
            return httpx.get(f"{front.url}/console/oidc", follow_redirects=True)

        assert sign_in(email_verified=False).status_code == 401
        assert sign_in().url.path == "/console/inbox"
        assert sign_in(sub="2", email="stranger@shop.example").status_code == 401
        assert sign_in(sub="2").status_code == 401
        assert sign_in(iss="https://elsewhere.example").status_code == 401
        assert sign_in(aud="another-client").status_code == 401
        assert sign_in(nonce="replayed").status_code == 401
        assert sign_in(exp=1).status_code == 401
        assert httpx.get(f"{front.url}/console/oidc?state=forged&code=x").status_code == 401
        provider.signing_key = RSAKey.generate_key(2048)
        assert sign_in().status_code == 401


@pytest.mark.parametrize(
    ("issuer", "claims", "needs_the_link"),
    [
        ("/application/o/desk/", {"email": "ann@shop.example", "email_verified": False}, True),  # authentik
        (
            "/t1/v2.0",
            {"tid": "t1", "preferred_username": "Ann@shop.example"},
            False,
        ),  # Entra, with no mailbox
        (
            "/t1/v2.0",
            {"tid": "t1", "email": "ann@shop.example", "idp": "https://live.example"},
            True,
        ),  # a guest
    ],
)
def test_an_invited_colleague_gets_in_from_entra_and_authentik(start, issuer, claims, needs_the_link):
    with Provider("desk", "secret") as provider:
        provider.issuer_path = issuer
        provider.person = {"sub": "1", "iss": provider.url + issuer, **claims}
        front = start(oidc_issuer=provider.url + issuer, oidc_client_id="desk", oidc_client_secret="secret")
        link = front.call("POST", "/v1/operators", json={"name": "ann@shop.example"})["link"]
        by_the_link = re.search(r'href="(/console/oidc[^"]+)"', httpx.get(link).text)[1]

        def lets_in(path):
            return httpx.get(front.url + path, follow_redirects=True).url.path == "/console/inbox"

        assert lets_in("/console/oidc") != needs_the_link
        assert lets_in(by_the_link) == needs_the_link
        assert lets_in("/console/oidc") and not lets_in(by_the_link)
        provider.person["iss"] = f"{provider.url}/t2/v2.0"
        assert not lets_in("/console/oidc")


def test_what_is_viewed_changed_exported_and_erased_is_audited(front):
    admin, memory = Console.joined(front), front.remember("I live in Leeds")
    page = f"/customers/{front.desk.customers.find('alice')}"
    assert (
        "I moved to York"
        in admin.post(f"{page}/memories/{memory['id']}", action="correct", text="I moved to York").text
    )
    assert admin.http.get(f"{page}/export").json()["customer"]["name"] == "alice"
    admin.post(f"{page}/erase")
    audit = admin.http.get("/team/audit.csv").text
    assert all(
        action in audit for action in ("view customer", "correct memory", "export customer", "erase customer")
    )
    assert (front.memories(), "alice" in audit or "York" in audit) == ([], False)


def test_a_provider_that_is_down_is_no_refusal(start):
    with Provider("desk", "secret") as provider:
        front = start(oidc_issuer=provider.url, oidc_client_id="desk", oidc_client_secret="secret")
    assert httpx.get(f"{front.url}/console/oidc").status_code == 503
