"""The one place where the parts are built and handed to each other."""

import logging
from asyncio import to_thread
from contextlib import suppress
from datetime import timedelta
from functools import cache, partial
from threading import BoundedSemaphore, Lock

from sqlalchemy.exc import ArgumentError, DBAPIError

from agent.actions.act import Actions
from agent.actions.backend import Backend
from agent.actions.ledger import Ledger
from agent.actions.lookups import Lookups
from agent.actions.perform import Performer
from agent.conversations.archive import Archive
from agent.conversations.attachments import Attachments
from agent.conversations.digests import Digests
from agent.conversations.transcript import Transcripts
from agent.customers.directory import Customers
from agent.customers.privacy import Privacy
from agent.grounding import manner
from agent.grounding.judge import EntailmentJudge
from agent.grounding.verify import Verifier
from agent.handoff.pause import Pause
from agent.handoff.rollout import Rollout
from agent.handoff.tickets import EMAIL_CUSTOMER, EMAIL_TEAM, WEBHOOK, Tickets
from agent.improving.mending import Mending
from agent.improving.proposals import Proposals
from agent.improving.proposing import Proposer
from agent.improving.steering import Steering
from agent.knowledge.cache import AnswerCache
from agent.knowledge.search import Knowledge
from agent.learning.learn import Learner
from agent.learning.reconcile import Reconciler
from agent.learning.summariser import Summariser
from agent.llm.background import Background
from agent.memory.recall import Recall
from agent.memory.records import Memories
from agent.memory.topics import topic_of
from agent.profile import Profile
from agent.reception import Reception
from agent.replying import Agent
from agent.settling import Settling
from agent.strategy import StrategyName
from agent.turn import Stages
from agent.understanding.classifying import Classifying
from agent.understanding.gate import Gate
from kb_ingest.documents import Documents
from kb_ingest.publish import Publisher
from kb_ingest.sandbox import Sandbox
from kb_ingest.sources.fetch import Fetcher
from kb_ingest.sources.sync import Sources
from services.access.audit import Audit
from services.access.operators import Operators
from services.channels.signing import signature
from services.model_wiring import chosen_judge, chosen_models
from services.provision.hub import embedding_folder
from services.settings import DEFAULT_EMBEDDING_MODEL, Settings
from services.strategies import INSTRUCTIONS, Strategies
from stores.embeddings import Embedder, OnnxEmbedder
from stores.errors import SetupError, TooMany, Unavailable
from stores.hosted_embeddings import HostedEmbedder
from stores.index import Index
from stores.jobs import Jobs
from stores.qdrant import Qdrant
from stores.sql import Database

log = logging.getLogger(__name__)

ATTACHMENT_SECONDS = 15


class Desk:
    """Everything that a service works with."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.profile = profile = settings.read_profile()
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
        self.sources = Sources(database, self.documents, Fetcher(settings.crawl_private_networks))

        self.customers = Customers(database)
        idle = timedelta(seconds=0 if settings.strategy == "simple" else settings.learn_after_seconds)
        self.transcripts = Transcripts(database, learn_after=idle)
        self.knowledge = Knowledge(database, index)
        self.mending = Mending(self.knowledge.corrections, self.documents)
        self.proposals = Proposals(database, self.mending)
        self.memories = Memories(database, index)
        self.recall = Recall(database, index, self.memories)
        background = Background(database, models, settings.background_patience_seconds) if models else None
        self.learner = Learner(database, index, Reconciler(database, index, self.memories), background)
        self.summariser = Summariser(database, background)
        self.proposer = Proposer(database, index, self.knowledge, background)
        self.archive = Archive(database, timedelta(days=settings.transcript_days))
        self.privacy = Privacy(database, index)
        notices = {
            WEBHOOK: settings.webhook_url,
            EMAIL_TEAM: settings.email_to,
            EMAIL_CUSTOMER: settings.smtp_url,
        }
        self.tickets = Tickets(database, [kind for kind, address in notices.items() if address])
        self.pause, self.rollout = Pause(database), Rollout(database)
        self.digests = Digests(database, quiet_after=timedelta(seconds=settings.learn_after_seconds))
        self._attachment_sandbox = Sandbox(ATTACHMENT_SECONDS, settings.parse_megabytes)
        self._attachment_slots = BoundedSemaphore(2)
        self.attachments = Attachments(database, self._attachment_text)
        self.operators = Operators(database)
        self.audit = Audit(database)
        self.backend = Backend(settings.lookup_token, self.sign_action)
        self.lookups = Lookups(self.customers, profile.lookups, self.backend)
        self.performer = Performer(self.customers, profile.actions, self.backend, Ledger(database))
        self.steering, self._steering_lock = Steering(database, profile), Lock()
        self.settling = Settling(self.performer, self.transcripts, self.tickets, self.steering.profile)
        self.judge = chosen_judge(settings)
        self.verifier = Verifier(self.judge, index, profile.company.partition(",")[0])
        self._follow(self.steering.profile())
        maker = repr([settings.model, settings.check_model, INSTRUCTIONS])
        self.cache = AnswerCache(database, index, maker, lambda text: self.classifying.only_asks(text))
        agent = self.make_agent(settings.strategy, self.transcripts, self.tickets, self.cache)
        self.agent = Reception(agent, self.tickets, self.pause, self.rollout, self._steered_gate)

    def _follow(self, profile: Profile) -> None:
        """Build the parts that depend on what an admin can steer."""
        self.gate = Gate(self.index, profile)
        self.classifying = Classifying(self.gate, self.index, self.knowledge, profile)
        parts = self.database, self.index, self.knowledge, self.recall, self.classifying
        self.strategies = Strategies(*parts, profile, self.models, self.judge)

    def _steered_strategies(self) -> Strategies:
        """As they are after the latest change, on whichever replica it was made."""
        profile = self.steering.profile()
        with self._steering_lock:
            if profile != self.strategies.profile:
                self._follow(profile)
                self.gate.intent("Hello")  # it is trained once, and not by every waiting turn
            return self.strategies

    def _steered_gate(self) -> Gate:
        return self._steered_strategies().classifying.gate

    def make_agent(
        self, strategy: StrategyName, transcripts: Transcripts, tickets: Tickets, cache: AnswerCache | None
    ) -> Agent:
        actions = Actions(self.lookups, self.performer, self.learner, tickets)

        def current() -> Strategies:
            self.index.state()  # documents may have changed on another replica
            return self._steered_strategies()

        async def stages() -> Stages:
            chosen = await (await to_thread(current)).choose(strategy)
            return Stages(chosen, actions, self.verifier, self.settings.escalate_at_once)

        return Agent(self.database, transcripts, cache, stages)

    def sign_action(self, timestamp: str, content: bytes) -> str:
        return signature(self.settings.webhook_secret or self.settings.key("signing_key"), timestamp, content)

    def warm_up(self) -> None:
        """Train the classifiers and load the judge now, and not in the first customer's turn."""
        self.gate.intent("Hello")
        self.knowledge.vocabulary()
        self.knowledge.corrections.published().answering("Hello")
        with suppress(Unavailable):  # it is tried again when a turn needs it
            topic_of(self.index.embedder(), "I use the Pro plan")
        if self.models and isinstance(self.judge, EntailmentJudge):
            with suppress(Unavailable):
                self.judge.load()
                manner.trained(self.index.embedder(), manner.WORDING)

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
def load_embedder(model: str, api_base: str | None = None, api_key: str | None = None) -> Embedder:
    if model.startswith("litellm:"):
        return HostedEmbedder(model.removeprefix("litellm:"), api_base, api_key)
    return OnnxEmbedder(embedding_folder(model))


def _index(settings: Settings, database: Database, qdrant: Qdrant) -> Index:
    load = partial(load_embedder, api_base=settings.embedding_api_base, api_key=settings.embedding_api_key)
    if settings.embedding_model:
        load(settings.embedding_model)  # before a new index can record a name that does not load
    index = Index(database, qdrant, load, settings.embedding_model or DEFAULT_EMBEDDING_MODEL)
    built_with = index.state().embedding_model
    if settings.embedding_model not in (None, built_with):
        raise SetupError(
            f"The index was built with {built_with}, but FRONTDESK_EMBEDDING_MODEL is {settings.embedding_model}; "
            "run `frontdesk reindex` to rebuild it, or set the name back."
        )
    index.embedder()
    return index
