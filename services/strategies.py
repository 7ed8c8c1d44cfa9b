"""The loop, put together for each strategy. This is the only place that tells them apart."""

from dataclasses import dataclass, field

from agent.actions.backend import Backend
from agent.actions.perform import Performer
from agent.answer.check import Checker
from agent.answer.entailment import Entailment
from agent.answer.judge import Judge
from agent.answer.pick import CANDIDATES, Picker
from agent.answer.quote import Quoter
from agent.answer.replies import Phrasebook
from agent.answer.say import Sayer
from agent.answer.translate import Translator
from agent.answer.vote import Voter
from agent.answer.write import Writer
from agent.customers.directory import Customers
from agent.handoff.tickets import Tickets
from agent.knowledge.pages import Pages
from agent.knowledge.search import PLACES, Knowledge
from agent.learning.learn import Learner
from agent.llm.instructions import ROLE, system_message, tool_schemas
from agent.llm.models import Models
from agent.llm.prompt import Prompter
from agent.memory.recall import Recall
from agent.plan.acting import Acting
from agent.plan.by_tools import ByTools
from agent.plan.filling import Filler
from agent.plan.gate import Gate
from agent.plan.guided import Guided
from agent.plan.guided_actions import GuidedActions
from agent.plan.reading import Reader
from agent.plan.rules import Rules
from agent.plan.simple import Simple
from agent.profile import Profile
from agent.steps import Planner, StrategyName
from agent.tools.act import Act, Actor
from agent.tools.escalate import Escalate, Escalator
from agent.tools.look_up import LookUp, Lookups
from agent.tools.open_choice import ChoiceOpener, OpenChoice
from agent.tools.read_attachments import ReadAttachments, read_attachments
from agent.tools.read_page import PageReader, ReadPage
from agent.tools.recall import Recollect, Recollector
from agent.tools.save import Save, Saver
from agent.tools.search import Search, Searcher
from agent.tools.toolbox import Toolbox
from agent.turn import Loop
from agent.walking.guide import Guide
from agent.walking.interpreter import Interpreter
from agent.walking.walk import Means
from stores.errors import ModelUnavailable
from stores.index import Index


@dataclass(frozen=True)
class Parts:
    """What loops are made of, apart from the profile."""

    index: Index
    knowledge: Knowledge
    pages: Pages
    recall: Recall
    learner: Learner
    customers: Customers
    backend: Backend
    performer: Performer
    models: Models | None
    check_models: Models | None
    entailment: Entailment
    escalate_at_once: bool

    def toolbox(self, profile: Profile, tickets: Tickets, places: int = PLACES) -> Toolbox:
        search, escalate = Searcher(self.knowledge, places), Escalator(tickets)
        return Toolbox(
            {
                Search: search,
                ReadPage: PageReader(self.pages),
                Recollect: Recollector(self.recall),
                Save: Saver(self.learner),
                Escalate: escalate,
                OpenChoice: ChoiceOpener(self.pages, search),
                ReadAttachments: read_attachments,
                LookUp: Lookups(self.customers, profile.lookups, self.backend),
                Act: Actor(self.performer, escalate),
            }
        )

    async def strategy(self, wanted: StrategyName) -> tuple[StrategyName, bool]:
        """With whether the model writes. Ollama may not be up when we start, so each turn asks."""
        if self.models is None or self.models.refuses_tools or wanted == "guided":
            return "simple" if wanted == "simple" else "guided", False
        writes = wanted == "tools" or await self.models.size() == "capable"
        return wanted if wanted != "auto" else "tools" if writes else "guided", writes

    def checker(self, *, writes: bool) -> Checker:
        judging = self.check_models or (self.models if writes else None)
        return Checker(Judge(judging) if judging else self.entailment)


@dataclass
class Strategies:
    parts: Parts
    profile: Profile
    _phrasebooks: dict[bool, Phrasebook] = field(default_factory=dict)  # each keeps what it has translated

    def __post_init__(self) -> None:
        parts, self.gate = self.parts, Gate(self.parts.index, self.profile)
        self.reader = Reader(self.gate, parts.index, parts.recall, parts.knowledge.corrections, self.profile)
        self.rules = Rules(self.reader, Acting(self.gate, self.profile, parts.customers))

    async def loop(self, wanted: StrategyName, tickets: Tickets) -> Loop:
        parts, profile = self.parts, self.profile
        try:
            name, writes = await parts.strategy(wanted)
            is_of_use = parts.models and (writes or await parts.models.size() != "too small")
            models, failure = parts.models if is_of_use else None, ""
        except ModelUnavailable as error:  # a fallback may still serve, and the next turn asks again
            name, writes, failure = "simple" if wanted == "simple" else "guided", False, str(error)
            models = parts.models if parts.models and parts.models.routes[1:] else None
        translator, voter = (
            Translator(models) if models else None,
            Voter(models) if models and not writes else None,
        )
        phrasebook = self._phrasebooks.setdefault(bool(models), Phrasebook(profile, translator))
        quoter = Quoter(Picker(parts.knowledge, parts.index, voter), phrasebook, translator)
        sayer = Sayer(quoter, phrasebook, profile)
        toolbox = parts.toolbox(profile, tickets, PLACES if writes else CANDIDATES)
        by_tools, writer = None, None
        if models and writes:
            prompter = Prompter(models, system_message(profile), tool_schemas(toolbox.offered(), profile))
            by_tools, writer = (
                ByTools(self.rules, prompter, toolbox),
                Writer(prompter, parts.checker(writes=True), quoter),
            )
        planner: Planner = (
            Simple(self.rules, by_tools)
            if name == "simple"
            else by_tools or self._guided(models, translator, voter)
        )
        guide = None
        if profile.procedures and name != "simple":
            actor = Actor(parts.performer, Escalator(tickets))
            lookups = Lookups(parts.customers, profile.lookups, parts.backend)
            means = Means(lookups, actor, Searcher(parts.knowledge, CANDIDATES), sayer)
            guide = Guide(self.rules, means, Interpreter(models, voter) if models else None)
        return Loop(
            name,
            planner,
            toolbox,
            writer,
            sayer,
            guide,
            parts.escalate_at_once,
            failure,
        )

    def _guided(self, models: Models | None, translator: Translator | None, voter: Voter | None) -> Guided:
        role = ROLE.format(company=self.profile.company, tone=self.profile.tone)
        actions = GuidedActions(
            self.rules.acting, self.parts.knowledge, Filler(Prompter(models, role)) if models else None
        )
        return Guided(self.rules, actions, translator, voter)
