"""The one place where the parts are built and handed to each other."""

import logging
from asyncio import to_thread
from contextlib import suppress
from datetime import timedelta
from functools import cache, partial
from threading import BoundedSemaphore, Lock

from sqlalchemy.exc import ArgumentError, DBAPIError

from agent.actions.backend import Backend
from agent.actions.catalogue import Catalogue
from agent.actions.ledger import Ledger
from agent.actions.perform import Performer
from agent.answer.cache import AnswerCache
from agent.answer.check import Checker
from agent.conversations.archive import Archive
from agent.conversations.attachments import Attachments
from agent.conversations.digests import Digests
from agent.conversations.transcript import Transcripts
from agent.corrections.mending import Mending
from agent.customers.directory import Customers
from agent.customers.privacy import Privacy
from agent.handoff.notices import Notices
from agent.handoff.pause import Pause
from agent.handoff.rollout import Rollout
from agent.handoff.teams import Teams
from agent.handoff.tickets import Tickets
from agent.improving.proposals import Proposals
from agent.improving.proposing import Proposer
from agent.improving.steering import Steering
from agent.knowledge.pages import Pages
from agent.knowledge.search import Knowledge
from agent.language.detection import language_of
from agent.learning.learn import Learner
from agent.learning.reconcile import Reconciler
from agent.learning.summariser import Summariser
from agent.llm.background import Background
from agent.llm.instructions import INSTRUCTIONS
from agent.llm.prompt import Prompter
from agent.memory.recall import Recall
from agent.memory.records import Memories
from agent.memory.topics import topic_of
from agent.plan.gate import Gate
from agent.reception import Reception
from agent.replying import Agent
from agent.settling import Settling
from agent.steps import StrategyName
from agent.turn import Loop
from kb_ingest.documents import Documents
from kb_ingest.publish import Publisher
from kb_ingest.sandbox import Sandbox
from kb_ingest.sources.fetch import Fetcher
from kb_ingest.sources.registry import Sources
from kb_ingest.sources.sync import Sync
from services.access.audit import Audit
from services.access.operators import Operators
from services.channels.signing import signature
from services.model_wiring import built_in_judge, check_models, chosen_models
from services.profile_file import ProfileFile
from services.provision.embedders import embedding_folder
from services.settings import DEFAULT_EMBEDDING_MODEL, Settings
from services.strategies import Parts, Strategies
from stores.embeddings import Embedder
from stores.errors import SetupError, TooMany, Unavailable
from stores.hosted_encoder import HostedEncoder
from stores.index import Index
from stores.jobs import Jobs
from stores.onnx_encoder import OnnxEncoder
from stores.qdrant import Qdrant
from stores.sql import Database

log = logging.getLogger(__name__)

ATTACHMENT_SECONDS = 15


class Desk:
    """Everything that a service works with."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.profile_file = ProfileFile(settings.profile)
        self.models = models = chosen_models(settings)

        self.database = database = open_database(settings)
        self.qdrant = Qdrant(
            settings.qdrant_url or settings.make_home() / "qdrant",
            api_key=settings.qdrant_api_key,
            shards=settings.qdrant_shards,
            replicas=settings.qdrant_replicas,
        )
        self.index = index = _index(settings, database, self.qdrant)
        self.jobs = Jobs(database)

        self.documents = Documents(database)
        self.sandbox = Sandbox(settings.parse_seconds, settings.parse_megabytes)
        self.publisher = Publisher(database, index, self.sandbox)
        self.sources = Sources(database, self.documents, settings.source_roots)
        fetcher = Fetcher(settings.crawl_private_networks)
        self.sync = Sync(database, self.documents, self.sources, fetcher, settings.source_roots)

        self.customers = Customers(database)
        idle = timedelta(seconds=0 if settings.strategy == "simple" else settings.learn_after_seconds)
        self.transcripts = Transcripts(database, learn_after=idle)
        self.knowledge = Knowledge(database, index)
        self.mending = Mending(self.knowledge.corrections, self.documents)
        self.proposals = Proposals(database, self.mending)
        self.memories = Memories(database, index)
        self.recall = Recall(database, index, self.memories)
        patience = settings.background_patience_seconds
        self.background = background = Background(database, models, patience) if models else None
        self.learner = Learner(database, index, Reconciler(database, index, self.memories), background)
        self.summariser = Summariser(database, background)
        self.proposer = Proposer(database, index, self.knowledge, background)
        self.archive = Archive(database, timedelta(days=settings.transcript_days))
        self.privacy = Privacy(database, index)
        self.notices = notices = Notices(
            email_to=settings.email_to,
            webhook_url=settings.webhook_url,
            can_mail=bool(settings.smtp_url),
            can_post=bool(settings.webhook_secret),
            has_links=bool(settings.public_url),
        )
        self.tickets, self.teams = Tickets(database, notices), Teams(database, notices)
        self.pause, self.rollout = Pause(database), Rollout(database)
        self.digests = Digests(database, quiet_after=timedelta(seconds=settings.learn_after_seconds))
        self._attachment_sandbox = Sandbox(ATTACHMENT_SECONDS, settings.parse_megabytes)
        self._attachment_slots = BoundedSemaphore(2)
        self.attachments = Attachments(database, self._attachment_text)
        self.operators = Operators(database)
        self.audit = Audit(database)
        self.backend = Backend(settings.lookup_token, self.sign_action)
        self.catalogue = Catalogue(self.profile_file.profile, self.backend)
        self.performer = Performer(
            self.customers, lambda: self.catalogue.profile().actions, self.backend, Ledger(database)
        )
        self.steering, self._steering_lock = Steering(database, self.catalogue.profile), Lock()
        self.settling = Settling(self.performer, self.transcripts, self.tickets, self.steering.profile)
        self.parts = Parts(
            index,
            self.knowledge,
            Pages(database, self.knowledge),
            self.recall,
            self.learner,
            self.customers,
            self.backend,
            self.performer,
            models,
            check_models(settings),
            built_in_judge(),
            settings.escalate_at_once,
        )
        self._strategies: dict[str | None, Strategies] = {
            None: Strategies(self.parts, self.steering.profile())
        }
        maker = repr([settings.model, settings.check_model, INSTRUCTIONS])
        self.cache = AnswerCache(
            database, index, self.knowledge, maker, lambda text: self.strategies.reader.only_asks(text)
        )
        agent = self.make_agent(settings.strategy, self.transcripts, self.tickets, self.cache)
        self.agent = Reception(agent, self.tickets, self.pause, self.rollout, self._steered_gate)

    @property
    def strategies(self) -> Strategies:
        """As the last turn found them, with no brand."""
        return self._strategies[None]

    def _steered_strategies(self, brand: str | None = None) -> Strategies:
        """As they are after the latest change, on whichever replica it was made."""
        self.index.state()  # the documents may have changed too
        profile = self.steering.profile()
        with self._steering_lock:
            if profile != self.strategies.profile:
                self._strategies = {None: Strategies(self.parts, profile)}
                self.strategies.gate.intent("Hello")  # it is trained once, and not by every waiting turn
            brand = brand if brand in profile.brands else None
            if brand not in self._strategies:
                self._strategies[brand] = Strategies(self.parts, profile.for_brand(brand))
            return self._strategies[brand]

    def _steered_gate(self) -> Gate:
        return self._steered_strategies().gate

    def make_agent(
        self, strategy: StrategyName, transcripts: Transcripts, tickets: Tickets, cache: AnswerCache | None
    ) -> Agent:
        async def loop(brand: str | None) -> Loop:
            await self.catalogue.refresh()
            return await (await to_thread(self._steered_strategies, brand)).loop(strategy, tickets)

        return Agent(self.database, transcripts, cache, self.knowledge, loop)

    async def prompter(self) -> Prompter | None:
        """The one that turns use, if a model writes them."""
        strategies = await to_thread(self._steered_strategies)
        writer = (await strategies.loop(self.settings.strategy, self.tickets)).writer
        return writer.prompter if writer else None

    async def checker(self) -> Checker:
        """The one that turns use, or where no model writes, the built-in judge alone."""
        _, writes = await self.parts.strategy(self.settings.strategy)
        return self.parts.checker(writes=writes)

    def sign_action(self, timestamp: str, content: bytes) -> str:
        return signature(self.settings.webhook_secret or self.settings.key("signing_key"), timestamp, content)

    def warm_up(self) -> None:
        """Train the classifiers now, and not in the first customer's turn."""
        self.strategies.gate.intent("Hello")
        language_of("Hello")
        self.knowledge.vocabulary()
        self.knowledge.published().answering("Hello")
        with suppress(Unavailable):  # it is tried again when a turn needs it
            topic_of(self.index.embedder(), "I use the Pro plan")

    def _attachment_text(self, suffix: str, content: bytes) -> str:
        if not self._attachment_slots.acquire(timeout=2):
            raise TooMany("Many files are being read just now. Try again shortly.")
        try:
            return "\n".join(part.markdown for part in self._attachment_sandbox.parse(suffix, content).parts)
        finally:
            self._attachment_slots.release()

    def close(self) -> None:
        self._attachment_sandbox.close()
        self.sandbox.close()
        self.qdrant.close()
        self.database.engine.dispose()


def open_database(settings: Settings, *, migrate: bool = True) -> Database:
    try:
        database = Database(settings.database_url or f"sqlite:///{settings.make_home() / 'frontdesk.db'}")
        database.migrate() if migrate else database.ping()
    except (DBAPIError, ArgumentError, ValueError) as error:
        cause = str(getattr(error, "orig", "the address is malformed")).splitlines()[0]
        variable = "DATABASE_URL" if settings.database_url else "HOME"
        raise SetupError(f"Cannot open the database ({cause}); check FRONTDESK_{variable}.") from error
    if database.bypasses_row_security():
        log.warning("This PostgreSQL role bypasses row-level security; connect as a plain role instead.")
    return database


@cache
def load_embedder(
    model: str, is_raw: bool = False, api_base: str | None = None, api_key: str | None = None
) -> Embedder:
    if model.startswith("litellm:"):
        return Embedder(HostedEncoder(model.removeprefix("litellm:"), api_base, api_key), is_raw=is_raw)
    folder = embedding_folder(model)
    return Embedder(OnnxEncoder(folder, is_raw=is_raw), is_raw=is_raw, folder=folder)


def _index(settings: Settings, database: Database, qdrant: Qdrant) -> Index:
    load = partial(load_embedder, api_base=settings.embedding_api_base, api_key=settings.embedding_api_key)
    if settings.embedding_model:
        load(settings.embedding_model, False)  # before a new index can record a name that does not load
    index = Index(database, qdrant, load, settings.embedding_model or DEFAULT_EMBEDDING_MODEL)
    built_with = index.state().embedding_model
    if settings.embedding_model not in (None, built_with):
        raise SetupError(
            f"The index was built with {built_with}, but FRONTDESK_EMBEDDING_MODEL is {settings.embedding_model}; "
            "run `frontdesk reindex` to rebuild it, or set the name back."
        )
    index.embedder()
    return index
