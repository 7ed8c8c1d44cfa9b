"""What a parting word makes of the answer. Thanks are only polite: it has helped if the customer plainly says so."""

import re

from agent.conversations.resolution import UNHELPFUL
from agent.plan.gate import Gate
from stores.text import is_question, normalise, terms

# These match normalised text.
_HELPED = re.compile(
    r"\b(?:(?:that|this|it|you)(?:'s|'ve| has| have| really| actually| totally)* (?:help(?:s|ed)|work(?:s|ed)|fixed|solved"
    r"|sorted|resolved|answer(?:s|ed) my|did (?:it|the trick))|(?:problem|issue|all|is|'s) (?:solved|fixed|sorted|resolved)"
    r"|(?:works?|working|fixed|sorted|fine) (?:now|again)|what i (?:needed|wanted|was looking for)|(?:was|very|really|so|'s) helpful"
    r"|hat (?:geholfen|geklappt|funktioniert)|funktioniert (?:jetzt|wieder)|ya funciona|me (?:ayudo|sirvio)|ca (?:marche|fonctionne)"
    r"|ha funzionato|funcionou|het werkt)\b|解決しました|解决了"
)
_RESERVATION = re.compile(
    r"n't\b|\b(?:not|no(?! (?:problem|worries|more|further|other))|nothing(?! (?:else|more))|never|hardly|barely|but|still|if|hope\w*"
    r"|will|ll|let|once|when|until|stopped|how|check|doubt|none|neither|myself"
    r"|wish|would|whether|guess|only|partly|right|nicht|kein\w*|aber|pas|mais|pero|non|nao|niet)\b|不|没|ません"
)
_PAUSE = re.compile(r"[,;.!…]+\s*| - | (?:but|though|although) ")
_COURTESY = re.compile(r"^(?:(?:ok|okay|well|oh|thanks|thank you|thx|cheers)\b\W*)+")


def says_it_helped(text: str) -> bool:
    plain = normalise(text)
    return bool(_HELPED.search(plain)) and not (_RESERVATION.search(plain) or is_question(text))


def complaints_in(text: str, gate: Gate) -> list[str]:
    """The clauses that object. In the whole, the thanks drown them."""
    plain = normalise(text[:500])
    clauses = [
        clause for part in _PAUSE.split(plain) for clause in dict.fromkeys([part, _COURTESY.sub("", part)])
    ]
    return [
        clause
        for clause in clauses
        if (terms(clause) or " " in clause) and gate.intent(clause).name in (UNHELPFUL, "anger")
    ]
