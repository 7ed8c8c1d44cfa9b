"""What code can settle about a sentence: its figures, codes, links and labels are in the evidence, or not."""

import re
from collections import Counter
from collections.abc import Sequence

from agent.language.claims import read_claim
from agent.language.markup import LIST_MARK, labels
from stores.text import terms


def missing_part(sentence: str, sources: Sequence[str]) -> str:
    """Names the first part that no source has, or is empty."""
    sentence = "\n".join(LIST_MARK.sub("", line) for line in sentence.splitlines())
    claim, known = read_claim(sentence), [read_claim(source) for source in sources]
    figures = [figure for source in known for figure in source.figures]
    # "Two ways" is the writer's own count, where "two days" is a fact.
    stated = [each for each in claim.figures if each.unit or re.search(rf"(?<!\d){each.value[0]}", sentence)]
    missing = [
        *(f"the figure {each.value}" for each in stated if not any(map(each.agrees_with, figures))),
        *(f"the code {code}" for code in sorted(claim.codes.difference(*(each.codes for each in known)))),
        *(f"the link {link}" for link in sorted(claim.links.difference(*(each.links for each in known)))),
    ]
    return missing[0] if missing else ""


def missing_label(sentence: str, sources: Sequence[str]) -> str:
    """Names a button or a setting that no source does, or is empty. A path of menus counts step by step."""
    if not (steps := [step for label in labels(sentence) for step in label.replace("→", ">").split(">")]):
        return ""
    known = " | ".join(f" {' '.join(terms(source))} " for source in sources)
    # Bold that begins in lower case, or with a figure, is emphasis.
    steps = [step.strip() for step in steps if not (step.strip()[:1].islower() or re.match(r"\W*\d", step))]
    names = {step: " ".join(terms(step)) for step in steps}
    return next(
        (f"the name {name}" for name, words in names.items() if words and f" {words} " not in known), ""
    )


def same_exact_parts(one: str, other: str) -> bool:
    """For a translation."""
    first, second = read_claim(one), read_claim(other)
    digits = [Counter(re.findall(r"[1-9]", text)) for text in (one, other)]
    return (
        all(any(map(figure.agrees_with, first.figures)) for figure in second.figures)
        and digits[0] <= digits[1]
        and first.codes == second.codes
        and first.links == second.links
    )
