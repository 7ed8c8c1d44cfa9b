"""Every setting, read from FRONTDESK_* variables. docs/settings.md is generated from this file."""

import os
import re
import secrets
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from platformdirs import user_cache_path, user_data_path
from pydantic import (
    AfterValidator,
    Field,
    FilePath,
    IPvAnyNetwork,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from agent.profile import Email
from services.channels.servers import checked_url
from services.validation import describe
from stores.errors import SetupError

DEFAULT_MODEL = "ollama_chat/qwen3:4b-instruct"
DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
OLLAMA_ADDRESS = "http://127.0.0.1:11434"
COMPANIONS = {
    "webhook_url": ["webhook_secret"],
    "smtp_url": ["email_from"],
    "email_to": ["smtp_url"],
    "imap_url": ["smtp_url"],
    "mail_oauth_url": ["mail_oauth_client_id", "mail_oauth_client_secret"],
    "chatwoot_url": ["chatwoot_token", "chatwoot_secret"],
    "oidc_issuer": ["oidc_client_id", "oidc_client_secret"],
}


def _address(value: str) -> str:
    scheme, _, rest = value.partition("://")
    if scheme not in ("http", "https") or not rest.strip("/"):
        raise ValueError("give an address that starts with http:// or https://")
    return value.rstrip("/")


def _model_name(value: str) -> str:
    if value.lower() == "none":
        return "none"
    if "/" not in value:
        raise ValueError(f"give provider/name, such as {DEFAULT_MODEL} or openai/gpt-5.4-mini, or none")
    # LiteLLM's plain ollama/ provider cannot call tools.
    return value.replace("ollama/", "ollama_chat/", 1) if value.startswith("ollama/") else value


def _rate(value: str) -> str:
    if not re.fullmatch(r"[1-9]\d*/(second|minute|hour|day)", value):
        raise ValueError("give a rate such as 30/minute or 100/hour")
    return value


Rate = Annotated[str, AfterValidator(_rate)]
Address = Annotated[str, AfterValidator(_address)]
SmtpUrl = Annotated[str, Field(pattern="^smtps?://[^/]"), AfterValidator(checked_url)]
ImapUrl = Annotated[str, Field(pattern="^imaps?://[^/]"), AfterValidator(checked_url)]
ModelName = Annotated[str, AfterValidator(_model_name)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FRONTDESK_", env_ignore_empty=True)

    home: Path = Field(
        default_factory=lambda: user_data_path("frontdesk"),
        description="Embedded data and generated keys. Default: `frontdesk` in the user's data folder.",
    )
    cache: Path = Field(
        default_factory=lambda: user_cache_path("frontdesk"),
        description="Ollama and its models, when Frontdesk installs them. Default: the user's cache folder.",
    )
    url: Address | None = Field(
        None, description="Where the command line finds the server. Default: where `frontdesk up` last ran."
    )
    api_key: str | None = Field(None, description="The back-end key. Generated into `HOME` if unset.")
    signing_key: str | None = Field(
        None, description="Signs customer tokens. Generated into `HOME` if unset."
    )
    other_api_key: str | None = Field(None, description="A second back-end key, accepted during a rotation.")
    other_signing_key: str | None = Field(
        None, description="A second signing key, accepted during a rotation."
    )
    public_url: Address | None = Field(
        None,
        description="Where people reach this server, with any path: for pages, links, OIDC and secure cookies.",
    )
    profile: Path | None = Field(None, description="A TOML file with the company's name, tone and replies.")

    model: ModelName = Field(DEFAULT_MODEL, description="A LiteLLM name, or `none` to answer by quoting.")
    model_api_base: Address | None = Field(
        None, description="The model's address, if not its provider's usual one."
    )
    model_api_key: str | None = Field(
        None,
        description="The model's key. The provider's own variable, such as `OPENAI_API_KEY`, also works.",
    )
    model_fallbacks: Annotated[list[ModelName], NoDecode] = Field(
        [], description="Models to try next, in order: `name` or `name@address`, separated by commas."
    )
    model_timeout: float = Field(120, gt=0, description="Seconds that one model has for one reply.")
    model_context: int = Field(
        8192,
        ge=2048,
        description="The context in tokens. Prompts are fitted to it. Unset, a known hosted model gets up to 32,768.",
    )
    model_threads: int | None = Field(
        None, ge=1, description="Ollama's threads. Set it to Ollama's CPU limit."
    )
    check_model: ModelName | None = Field(
        None,
        description="A chat model to check drafts, in place of the one that wrote them: `name` or `name@address`.",
    )
    strategy: Literal["auto", "tools", "guided", "simple"] = Field(
        "auto", description="Who plans a turn, and whether the model writes."
    )
    escalate_at_once: bool = Field(False, description="Open a ticket on the first miss, without asking.")
    lookup_token: str | None = Field(None, description="The bearer token of look-ups and actions.")

    embedding_model: str | None = Field(
        None,
        description=f"A Hugging Face name, a folder, or `litellm:NAME`. Default: the index's own; at first `{DEFAULT_EMBEDDING_MODEL}`.",
    )
    embedding_api_base: Address | None = Field(
        None, description="The address of a `litellm:` embedding model."
    )
    embedding_api_key: str | None = Field(None, description="Its key.")
    parse_seconds: float = Field(120, gt=0, description="The time that parsing one document may take.")
    parse_megabytes: int = Field(1536, ge=512, description="The address space that it may take, on Linux.")
    source_roots: Annotated[list[Path], NoDecode] = Field(
        [], description="The folders under which a source may be read, separated by commas or colons."
    )
    crawl_private_networks: Annotated[list[IPvAnyNetwork], NoDecode] = Field(
        [],
        description="Private networks that the crawler may enter, such as `10.0.0.0/8`, separated by commas.",
    )

    database_url: str | None = Field(
        None, description="A `postgresql://` address. Unset means SQLite in `HOME`."
    )
    qdrant_url: Address | None = Field(
        None, description="A Qdrant server. Unset means Qdrant Edge in `HOME`."
    )
    qdrant_api_key: str | None = Field(None, description="That server's key.")

    qdrant_shards: int = Field(1, ge=1, description="Shards of a new collection. `reindex` applies a change.")
    qdrant_replicas: int = Field(1, ge=1, description="Copies of each shard, in a cluster. Likewise.")

    learn_after_seconds: float = Field(
        180, ge=0, description="Idle time before a conversation is learned from, and counted in Insights."
    )
    background_patience_seconds: float = Field(
        300, ge=0, description="How long a background prompt gives way to live turns on Ollama."
    )
    transcript_days: int = Field(
        365, ge=1, le=36_500, description="Idle days after which a conversation is deleted."
    )

    allowed_origins: Annotated[list[Address], NoDecode] = Field(
        [],
        description="Sites that may embed the widget, such as `https://shop.example`, separated by commas.",
    )
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode] = Field(
        [], description="Networks whose `X-Forwarded-For` is believed, besides loopback."
    )
    customer_rate: Rate = Field(
        "30/minute", description="Messages, uploads and changes that one token's customer may send."
    )
    visitor_rate: Rate = Field("30/hour", description="Anonymous tokens that one address may get.")
    backend_rate: Rate | None = Field(
        None, description="Messages for one customer with the back-end key. Unset means no limit."
    )
    max_turns: int = Field(500, ge=1, description="Replies in progress on one API replica. More get a 429.")

    webhook_url: Address | None = Field(None, description="New tickets are posted here.")
    webhook_secret: str | None = Field(
        None, description="Signs those posts, teams' webhooks, actions and look-ups."
    )
    smtp_url: SmtpUrl | None = Field(None, description="`smtp://user:password@host:587`, or `smtps://…`.")
    imap_url: ImapUrl | None = Field(
        None,
        description="The support mailbox: `imaps://user:password@host/INBOX`, or `imap://…` for STARTTLS.",
    )
    imap_poll_seconds: float = Field(
        10, gt=0, description="How often the mailbox is read, if its server does not announce new mail."
    )
    imap_trusted_server: str | None = Field(
        None, description="The receiving server whose DMARC result is believed, such as `mx.google.com`."
    )
    mail_forms: Annotated[list[Email], NoDecode] = Field(
        [],
        description="The addresses of contact forms whose mail the agent answers itself, separated by commas.",
    )
    mail_ca_file: FilePath | None = Field(
        None, description="A PEM file of private certificate authorities, for the SMTP and IMAP servers."
    )
    mail_oauth_url: Address | None = Field(
        None, description="An OAuth2 token endpoint, for a mail server whose address has no password."
    )
    mail_oauth_client_id: str | None = Field(None, description="Frontdesk's client id there.")
    mail_oauth_client_secret: str | None = Field(None, description="Its secret.")
    mail_oauth_scope: str | None = Field(None, description="The scope to ask for.")
    mail_oauth_refresh_token: str | None = Field(
        None, description="A refresh token. Unset means the client credentials grant."
    )
    email_from: Email | None = Field(None, description="The sender of Frontdesk's e-mail.")
    email_to: Email | None = Field(None, description="New tickets are e-mailed here.")
    chatwoot_url: Address | None = Field(
        None, description="A Chatwoot that Frontdesk serves as an agent bot."
    )
    chatwoot_token: str | None = Field(None, description="The bot's access token.")
    chatwoot_secret: str | None = Field(None, description="The bot's webhook secret.")
    oidc_issuer: Address | None = Field(None, description="An OpenID Connect provider for the console.")
    oidc_client_id: str | None = Field(None, description="The console's client id there.")
    oidc_client_secret: str | None = Field(None, description="Its secret.")
    metrics_port: int | None = Field(
        None, ge=1, le=65535, description="A port of its own for `/metrics`, which needs no key there."
    )
    otlp_url: Address | None = Field(
        None, description="An OpenTelemetry collector's HTTP address, for traces."
    )

    @field_validator(
        "model_fallbacks",
        "crawl_private_networks",
        "allowed_origins",
        "trusted_proxies",
        "mail_forms",
        mode="before",
    )
    @classmethod
    def _comma_separated(cls, value: Any) -> Any:
        return (
            [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value
        )

    @field_validator("source_roots", mode="before")
    @classmethod
    def _absolute_folders(cls, value: Any) -> Any:
        parts = re.split("[,:]", value) if isinstance(value, str) else map(str, value)
        folders = [Path(part.strip()).expanduser() for part in parts if part.strip()]
        if not all(folder.is_absolute() for folder in folders):
            raise ValueError("give absolute paths, such as /srv/articles")
        return folders

    @field_validator("check_model")
    @classmethod
    def _built_in_if_none(cls, value: str | None) -> str | None:
        return None if value == "none" else value

    @field_validator("database_url")
    @classmethod
    def _postgres(cls, value: str | None) -> str | None:
        if value and not value.startswith(
            ("postgresql://", "postgres://", "postgresql+psycopg://", "sqlite:///")
        ):
            raise ValueError("give postgresql://user:password@host/database, or unset it to use SQLite")
        return value

    @model_validator(mode="after")
    def _companions(self) -> Self:
        for given, needs in COMPANIONS.items():
            if missing := [name for name in needs if getattr(self, given) and not getattr(self, name)]:
                raise SetupError(f"FRONTDESK_{given.upper()} also needs FRONTDESK_{missing[0].upper()}.")
        return self

    @property
    def public_path(self) -> str:
        """Such as /support, or empty."""
        return urlsplit(self.public_url or "").path

    def key(self, name: Literal["api_key", "signing_key"]) -> str:
        """The configured key, or the one kept in HOME, which is made on first use."""
        configured: str | None = getattr(self, name)
        if configured:
            return configured
        path = self.make_home() / name
        if not path.exists():
            with open(path, "w", opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
                file.write(secrets.token_urlsafe(32))
        return path.read_text().strip()

    def make_home(self) -> Path:
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(
                f"Cannot use {self.home} ({error.strerror}); set FRONTDESK_HOME to a writable folder."
            ) from error
        return self.home


def load_settings() -> Settings:
    folder = os.environ.get("FRONTDESK_SECRETS") or None
    if folder and not Path(folder).is_dir():
        raise SetupError(f"FRONTDESK_SECRETS must name a folder, and {folder} is none.")
    try:
        return Settings(_secrets_dir=folder)
    except ValidationError as error:
        first = error.errors()[0]
        variable = f"FRONTDESK_{first['loc'][0]}".upper()
        raise SetupError(describe({**first, "loc": [variable]}) + ".") from error
