"""What the first three stages have brought: the request, the evidence, and what was done."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.evidence import ESCALATE, Evidence, Step
from agent.knowledge.find import Finding, Findings
from agent.request import Request


@dataclass(frozen=True)
class Round:
    request: Request
    findings: Findings
    done: Sequence[Step]

    @property
    def steps(self) -> list[Step]:
        return [*self.findings.steps, *self.done, *self.request.mistakes]


@dataclass(frozen=True)
class Gathered:
    rounds: Sequence[Round] = ()  # more than one only if the model calls tools again, or a miss escalates

    def plus(self, request: Request, findings: Findings, done: Sequence[Step]) -> "Gathered":
        return Gathered([*self.rounds, Round(request, findings, done)])

    @property
    def request(self) -> Request:
        return self.rounds[-1].request

    @property
    def language(self) -> str:
        """The documents' language."""
        return self.rounds[-1].findings.language

    @property
    def articles(self) -> list[Finding]:
        return [finding for each in self.rounds for finding in each.findings.articles]

    def steps(self, name: str | None = None) -> list[Step]:
        """The calls that really ran."""
        return [
            step for each in self.rounds for step in each.steps if step.ran and name in (None, step.call.name)
        ]

    def personal(self) -> list[Evidence]:
        """Memories, attachments and the results of look-ups."""
        found = (item for step in self.steps() if step.succeeded for item in step.evidence)
        return [item for item in found if item.kind != "passage"]

    @property
    def is_handed_over(self) -> bool:
        return bool(self.steps(ESCALATE))
