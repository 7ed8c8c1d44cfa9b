"""An OpenID Connect provider that signs in whoever `person` describes."""

import time
from base64 import b64encode
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.support.http import StandIn


class Provider(StandIn):
    def __init__(self, client_id, secret):
        self.person = {}
        self.userinfo = {}
        self.issuer_path = ""
        self.signing_key = self._published_key = RSAKey.generate_key(2048)
        self._credential = f"Basic {b64encode(f'{client_id}:{secret}'.encode()).decode()}"

    def handle(self, exchange):
        address = urlsplit(exchange.path)
        match address.path.removeprefix(self.issuer_path.rstrip("/")):
            case "/.well-known/openid-configuration":
                paths = {
                    "authorization_endpoint": "/authorize",
                    "token_endpoint": "/token",
                    "jwks_uri": "/keys",
                    "userinfo_endpoint": "/userinfo",
                }
                exchange.answer(
                    {"issuer": self.url + self.issuer_path}
                    | {name: self.url + path for name, path in paths.items()}
                )
            case "/keys":
                exchange.answer({"keys": [self._published_key.as_dict(private=False)]})
            case "/userinfo":
                is_ours = exchange.headers["Authorization"] == "Bearer the-access-token"
                exchange.answer(self.userinfo, 200 if is_ours else 401)
            case "/authorize":
                self._asked = dict(parse_qsl(address.query))
                back = urlencode({"code": "the-code", "state": self._asked["state"]})
                exchange.answer("", 302, headers={"Location": f"{self._asked['redirect_uri']}?{back}"})
            case "/token":
                self._redeem(exchange, dict(parse_qsl(exchange.body.decode())))

    def _redeem(self, exchange, form):
        given = (
            exchange.headers["Authorization"],
            form["code"],
            create_s256_code_challenge(form["code_verifier"]),
        )
        if given != (self._credential, "the-code", self._asked["code_challenge"]):
            return exchange.answer({"error": "invalid_grant"}, 400)
        now = int(time.time())
        claims = {"iss": self.url, "aud": self._asked["client_id"], "nonce": self._asked["nonce"]}
        signed = jwt.encode(
            {"alg": "RS256"}, claims | {"iat": now, "exp": now + 60} | self.person, self.signing_key
        )
        return exchange.answer(
            {"access_token": "the-access-token", "token_type": "Bearer", "id_token": signed}
        )
