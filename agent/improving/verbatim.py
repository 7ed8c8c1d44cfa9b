"""A correction goes out as the admin wrote it, so it needs neither a model nor the check."""

from agent.gathered import Gathered
from agent.improving.correcting import Corrected
from agent.writing.draft import Brief
from agent.writing.words import Words


def corrected(gathered: Gathered, brief: Brief) -> Words | None:
    """The correction's words. None if there is none, or if the reply must also tell of a look-up or a memory."""
    if not isinstance(brief.finding, Corrected):
        return None
    [answer] = brief.finding.step.evidence
    found = (item for step in gathered.steps() if step.succeeded for item in step.evidence)
    if any(item != answer and item in brief.evidence for item in found):
        return None
    return Words(answer.text, [answer.citation] if answer.citation else [], opens_a_paragraph=True)
