"""A model proposes a parameter's value. It counts only if the customer or a look-up gave it, and if it is valid."""

import json
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from itertools import chain
from typing import Any

from jsonschema import Draft202012Validator

from agent.actions.progress import action_step
from agent.context import Context
from agent.endpoints import Endpoint, Lookup, Schema, Values
from agent.evidence import Evidence
from agent.language.cards import MASK
from agent.language.claims import read_claim
from agent.language.letters import body_of
from agent.language.quoting import new_text
from agent.language.secrets import WITHHELD
from stores.text import CJK, terms

MAX_CHARACTERS = 1000
LARGEST_NUMBER = 10**18
# "447" is not a word of "4471", nor "50" of "12.50", nor "4471" of "L-4471". Chinese has no gaps to go by.
_STARTS = rf"(?<![^\W{CJK}])(?<!\d[.,])(?<!\w-)"
_ENDS = rf"(?![^\W{CJK}])(?![.,]\d)(?!-\w)"
_REFERENCE = re.compile(
    r"""(?ax)(?<![\w@,/-])(?<!\d[.:])(?!\d{4}-\d\d-\d\d)
    (?: \#?(?:(?:[A-Za-z]{1,10}[-_]?){1,2}\d{2}|\d{3}) | (?:(?<=\#)|(?<=rder[ ])|(?<=umber[ ]))\d | (?=[A-Z\d]{6})[A-Z]*\d+[A-Z]+\d )
    [\w-]{0,40}+(?:/\d{3,20})?(?![\w/:@]|[.,]\d)"""
)
_LABELLED = re.compile(r"(?i)\b([a-z]{3,20})(?: (?:number|no\.?|id))(?: is|:)? (\S{1,40})")
_LATEST = re.compile(r"(?i)\b(?:latest|last|newest|most recent)\b")
_YEAR = re.compile(
    r"(?i)\b(?:in|since|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?(?: \d\d?\w{0,2},?)? 20\d\d\b"
)


def sources_of(context: Context, found: Iterable[Evidence] = ()) -> list[str]:
    """Where a value may come from: the customer's messages, newest first, and look-ups, with those in `found`."""
    window = context.window
    said = [new_text(item.text) for item in reversed(window.statements()) if item.kind == "customer"]
    results = [item.text for item in (*found, *window.earlier_results()) if item.kind == "result"]
    # A mask stands for what was typed, and is no value itself.
    return [each.replace(MASK, "…").replace(WITHHELD, "…") for each in (context.text, *said, *results)]


def held_values(endpoint: Endpoint, proposed: Values, sources: Sequence[str]) -> Values:
    held = _held_parts(endpoint.parameters, proposed, sources)
    return {name: value for name, value in held.items() if not _only_names_it(endpoint, name, value)}


def amended(endpoint: Endpoint, so_far: Values, proposed: Values, sources: Sequence[str]) -> Values:
    """A value that the newest message replaces is dropped, even if its replacement does not count."""
    said = set(terms(sources[0]))
    kept = {
        name: value
        for name, value in so_far.items()
        if said.isdisjoint(set(terms(str(proposed.get(name) or ""))).difference(terms(str(value))))
    }
    return kept | held_values(endpoint, proposed, sources)


def ignores_a_reference(context: Context, values: Values) -> bool:
    """Whether the request names a number or a code, such as an order's, and the values have none.

    One that has another is a correction, which the confirmation shows.
    """
    request = [context.text]
    for entry in reversed(context.window.earlier):
        if entry.message.role == "user":
            request.append(new_text(entry.message.content))
        elif entry.message.awaits in (None, "confirmation") or not action_step(list(chain(*entry.rounds))):
            break  # what came before is another request, or was checked when it was put to the customer
    # "My order number is 100198", and then "Cancel the order".
    request += [
        found[2]
        for entry in context.window.earlier[-2:]
        for found in _LABELLED.finditer(entry.message.content if entry.message.role == "user" else "")
        if set(terms(found[1])) & set(terms(context.text)) and not _LATEST.search(context.text)
    ]
    used = set(terms(json.dumps(list(values.values()), ensure_ascii=False)))
    unused = [
        each for text in request for each in references_in(body_of(text)) if not used.issuperset(terms(each))
    ]
    return bool(unused) and not any(_REFERENCE.fullmatch(str(value)) for value in values.values())


def references_in(text: str) -> list[str]:
    """Not amounts, such as "$120" or "100 days", nor dates."""
    amounts = {figure.value for figure in read_claim(text).figures if figure.unit}
    return [each for each in _REFERENCE.findall(_YEAR.sub("", text)) if each not in amounts]


def matches_of(pattern: str, text: str) -> list[str]:
    """Whole words, in the case that the pattern wants. "ERR 4011" is found for a pattern that wants "ERR-4011"."""
    words = re.findall(r"[^\s,;()“”\"]+", text[:MAX_CHARACTERS])
    found: list[str] = []
    for start in range(len(words)):
        runs = [" ".join(words[start : start + length]).strip("#.:!?'") for length in (3, 2, 1)]
        spellings = (
            each
            for run in runs
            for joined in (run, run.replace(" ", "-"), re.sub(r"(?<=[^\W\d])(?=\d)", "-", run, count=1))
            for each in (joined, joined.upper(), joined.lower())
        )
        match = next((each for each in spellings if each and re.fullmatch(pattern, each)), None)
        if match and not (found and found[-1].endswith(match)):
            found.append(match)
    return list(dict.fromkeys(found))


def by_pattern(endpoint: Endpoint, text: str) -> Values | None:
    """The values that need no model: those that the message gives in just one way. None if one could not be read so."""
    found = {name: _literal(endpoint, schema, text) for name, schema in endpoint.properties.items()}
    return None if any(found[name] is None for name in endpoint.missing({})) else _sole(found)


def completed(endpoint: Endpoint, values: Values, text: str) -> Values:
    """With what a model overlooked and a pattern finds. A house number that is in the address is no order's."""
    for value in values.values():
        text = re.sub(f"(?i){_STARTS}{re.escape(str(value))}{_ENDS}", "…", text)
    schemas = {name: endpoint.properties[name] for name in endpoint.missing(values)}
    found = _sole(
        {name: _literal(endpoint, each, text) for name, each in schemas.items() if "pattern" in each}
    )
    return values | {name: value for name, value in found.items() if is_valid(schemas[name], value)}


def _sole(found: dict[str, list[str] | None]) -> Values:
    sole = {name: each[0] for name, each in found.items() if each and len(each) == 1}
    return {name: value for name, value in sole.items() if list(sole.values()).count(value) == 1}


def _literal(endpoint: Endpoint, schema: Schema, text: str) -> list[str] | None:
    if "pattern" in schema:
        return matches_of(schema["pattern"], _YEAR.sub("", text))
    if "enum" in schema:
        said = set() if read_claim(text).negated else set(terms(text))
        return [each for each in schema["enum"] if (words := set(terms(str(each)))) and words <= said]
    # A look-up only reads, so its one parameter may be taken for the number or the code that is named.
    is_a_number = kind_of(schema) == "integer" or (
        isinstance(endpoint, Lookup) and len(endpoint.properties) == 1
    )
    return [each.lstrip("#") for each in references_in(text)] if is_a_number else None


def is_valid(schema: Schema, value: Any) -> bool:
    return bool(
        Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER).is_valid(value)
    )


def kind_of(schema: Schema) -> str:
    given = schema.get("type", "object" if "properties" in schema else "string")
    return str(given if isinstance(given, str) else next((each for each in given if each != "null"), "null"))


def _only_names_it(endpoint: Endpoint, name: str, value: Any) -> bool:
    """Whether the value only repeats the parameter's name. Given no address, a small model writes "new address"."""
    schema, said = endpoint.properties[name], set(terms(str(value)))
    about = set(terms(f"{name} {schema.get('description', '')} {endpoint.description}"))
    is_a_word = isinstance(value, str) and "enum" not in schema and not any(map(str.isdigit, value))
    return is_a_word and said <= about and not said.isdisjoint(terms(name))


def _held_parts(schema: Schema, proposed: Values, sources: Sequence[str]) -> Values:
    held = {
        name: _held(part, proposed.get(name), sources) for name, part in schema.get("properties", {}).items()
    }
    return {name: value for name, value in held.items() if value is not None}


def _held(schema: Schema, value: Any, sources: Sequence[str]) -> Any:
    """The value as a source gives it. None if no source does, or it is not valid."""
    if value is None or len(str(value)) > MAX_CHARACTERS:
        return None
    readings = _readings(schema, value, sources)
    return next((each for each in readings if each is not None and is_valid(schema, each)), None)


def _readings(schema: Schema, value: Any, sources: Sequence[str]) -> list[Any]:
    match kind_of(schema), value:
        case "object", dict():
            return [_held_parts(schema, value, sources) or None]
        case "array", list():
            items = [_held(schema.get("items") or {}, item, sources) for item in value]
            return [items] if items and None not in items else []
        case "boolean", bool():  # it cannot be matched to words, so the confirmation is its check
            return [value]
        case _, dict() | list() | bool():
            return []
        case "integer" | "number", _:
            return [_number(str(value), sources)]
    text = str(value).strip()
    if value in schema.get("enum", []) and set(terms(text)) & set(terms(" ".join(sources))):
        return [value]  # the operator's name for a choice, which shares a word with the customer's
    said = as_said(text, sources)
    return [said, value if said and said.casefold() == text.casefold() else None]


def as_said(text: str, sources: Sequence[str]) -> str | None:
    """The same words in a source, with that source's own spelling and punctuation."""
    opening, *inside = re.split(r"(\w+)", text.rstrip(".,;!?"))
    if not inside:
        return None
    words = r"\W+".join(map(re.escape, inside[::2]))
    pattern = f"(?:{re.escape(opening)})?{_STARTS}{words}{_ENDS}(?:{re.escape(inside[-1])})?"
    found = next(filter(None, (re.search(pattern, source, re.IGNORECASE) for source in sources)), None)
    return " ".join(found[0].split()) if found and len(found[0]) <= MAX_CHARACTERS else None


def _number(text: str, sources: Sequence[str]) -> int | float | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    if not number.is_finite() or number.copy_abs() >= LARGEST_NUMBER:
        return None
    figures = {figure.value for source in sources for figure in read_claim(source).figures}
    plain = int(number) if number == int(number) else float(number)
    return plain if str(plain) in figures or as_said(text, sources) == text else None
