"""The strategies, put together. This is the only place that tells them apart."""

from dataclasses import dataclass

from agent.customers.directory import Customers
from agent.grounding.judge import Judge
from agent.improving.correcting import CorrectionsFirst
from agent.improving.overruling import KnowingCorrections
from agent.knowledge.find import BaselineFinder
from agent.knowledge.search import Knowledge
from agent.llm.models import Models
from agent.llm.prompt import Prompter
from agent.memory.recall import Recall
from agent.profile import Profile
from agent.strategy import Strategy, StrategyName
from agent.understanding.acting import Acting
from agent.understanding.classifying import Classifying
from agent.understanding.filling import Filler
from agent.understanding.guided import READ, Guided, Simple
from agent.understanding.guided_actions import GuidedActions
from agent.understanding.tools import ByTools, tool_schemas
from agent.writing import writers
from agent.writing.endings import Endings
from agent.writing.replies import Phrasebook
from agent.writing.translation import Translator
from stores.index import Index
from stores.sql import Database

# Characters of evidence for one question. On a CPU, reading them is most of the wait.
LITTLE, SOME, PLENTY = 900, 2200, 6000
INSTRUCTIONS = (READ, writers.HOW_TO_ANSWER, writers.HOW_TO_USE_TOOLS)


@dataclass
class Strategies:
    database: Database
    index: Index
    knowledge: Knowledge
    recall: Recall
    classifying: Classifying
    profile: Profile
    models: Models | None
    judge: Judge

    def __post_init__(self) -> None:
        self._built: dict[tuple[str, bool, bool], Strategy] = {}

    async def choose(self, name: StrategyName) -> Strategy:
        """Ollama may not be up when we start, so the model's size is asked for when a turn first needs it."""
        models = self.models
        is_capable, understands = (
            (await models.is_capable(), await models.understands()) if models else (False, False)
        )
        if name == "auto" or (name == "tools" and not models):
            name = "tools" if is_capable else "guided"
        if name == "tools" and models and models.refuses_tools:
            name = "guided"
        if (key := (name, is_capable, understands)) not in self._built:
            self._built[key] = self._build(*key)
        return self._built[key]

    def _build(self, name: str, is_capable: bool, understands: bool) -> Strategy:
        parts = self.database, self.index, self.knowledge, self.recall
        characters = PLENTY if is_capable else SOME if understands else LITTLE
        finder = CorrectionsFirst(*parts, characters, self.judge if self.models else None)
        prompter = self._prompter(writers.HOW_TO_ANSWER)
        reader = prompter if understands else None
        translator = Translator(reader) if reader else None
        endings, by_question = (
            Endings(self.profile, Phrasebook(self.profile, translator)),
            writers.briefs_by_question,
        )
        if name == "simple":
            baseline, simple = writers.Baseline(prompter) if prompter else None, Simple(self.classifying)
            everything = BaselineFinder(*parts, PLENTY)
            return Strategy(
                name,
                simple,
                everything,
                writers.briefs_of_everything,
                baseline,
                None,
                endings,
                shares_answers=False,
            )
        acting = Acting(self.classifying, Customers(self.database))
        how = writers.HOW_TO_USE_TOOLS_AND_ACT if self.profile.actions else writers.HOW_TO_USE_TOOLS
        if name == "tools" and (caller := self._prompter(how, with_tools=True)):
            by_tools = KnowingCorrections(
                ByTools(self.classifying, caller, acting), self.knowledge.corrections
            )
            return Strategy(
                name, by_tools, finder, writers.one_brief, writers.WithTools(caller), None, endings
            )
        writer = writers.Answering(prompter, can_judge=understands) if prompter else None
        actions = GuidedActions(acting, finder, Filler(reader) if reader else None)
        guided = KnowingCorrections(
            Guided(self.classifying, finder, reader, actions), self.knowledge.corrections
        )
        return Strategy(name, guided, finder, by_question, writer, translator, endings)

    def _prompter(self, instructions: str, *, with_tools: bool = False) -> Prompter | None:
        role = writers.ROLE.format(company=self.profile.company, tone=self.profile.tone)
        tools = tool_schemas(self.profile) if with_tools else None
        system = f"{role} {instructions} {self.profile.guidance}".rstrip()
        return Prompter(self.models, system, tools) if self.models else None
