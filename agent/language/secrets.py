"""Passwords, codes and keys. This must hold with any model or none, so code decides. Only the secret is withheld."""

import re
from collections.abc import Iterator

from agent.language.cards import MASK, mask_cards
from stores.text import STOPWORDS, normalise

WITHHELD = "[secret]"
MOST_WORDS_BETWEEN = 5  # a secret's name and its value
Span = tuple[int, int]

# A password may be any word. A key has a digit or is long, and a code is digits.
_NAMES = {
    "phrase": r"\b(?:pass ?phrase|(?:seed|recovery) phrase)\b",
    "password": r"\b(?:pass ?(?:word|code)s?|passwd|pwd?|mots? de passe|mdp|contrase[nñ]as?|senha|palavra-passe"
    r"|parola|has[lł]o|heslo|[sş]ifre\w{0,4}|salasana\w{0,3}|парол\w{1,3})\b|(?<=_)password\b|\bpass(?=:)"
    r"|(?:passwort|kennwort|wachtwoord|l[oö]senord|adgangskode|passord)\w{0,3}\b"
    r"|パスワード|密码|密碼|비밀번호|كلمة (?:المرور|السر)|पासवर्ड",
    "key": r"(?<![a-z])(?:(?:api|secret|private|access|licen[cs]e|recovery|auth|refresh)[ _-]?(?:key|token)s?"
    r"|client[ _]secret|bearer|token|(?:recovery|backup) codes?|credentials|clave)\b",
    "code": r"\b(?:(?<!\d[ -])pin(?: code| number)?|otp|geheimzahl|(?:security|verification|one-time|2fa|login) codes?|cvv|cvc)\b"
    r"|暗証番号",
    # A courier or a refund may need these, so they stay in a message. They are never remembered.
    "detail": r"\b(?:ssn|social security(?: number)?|iban|(?:access|door|gate|alarm) codes?)\b",
}
_NAME = re.compile("|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items()), re.IGNORECASE)
_IS = r"\b(?:is|was|are|should\sbe|ist|lautet|war|es|era|c['’]est|est|è|é|är|er|jest|это)\b|['’]s\b"
_VALUE = re.compile(
    rf"""["'*]{{0,2}}(?P<link>\ ?(?:(?:{_IS})(?:\ (?:now|still|just|jetzt|ahora))?:?|[:=：は是]\**|\b(?:to|as|auf)\b
            |[.,]?\ (?:it|sie|es|er|il|elle|het|den)\ ?(?:{_IS}))\s*|\.?\s*\n\s*|\ [-–]>?\ |\ \(|\t|,?\ )
        (?:["“„«'‘`]\ ?(?P<quoted>[^\s"”“»'’`][^\n"”“»'’`]{{2,99}})["”“»'’`]|(?P<word>[!-~]{{1,500}}(?!\w)|[!-~]{{4,99}}|\w{{1,99}}))""",
    re.VERBOSE | re.IGNORECASE,
)
# "The password reset e-mail is slow" is about the e-mail.
_WORD_BETWEEN = re.compile(
    r"(?i) (?!(?:reset(?! to)|change|policy|manager|field|page|link|hint|error|rules?|and|but)\b)[\w'’@-]+(?:\.\w+)*"
)
_SAYS_WHOSE = re.compile(
    r"(?i) (?:for|on|to|of|at|in|I|we|you|that|which|has|was|now|für|de|del|du|pour|para|di|van)\b"
)
_OFFERS = re.compile(r"(?i)\b(?:temp|temporary|sent a new|here(?: is|.s) (?:my|the)) $")
_SETS = re.compile(r"(?i)\b(?:changed|(?:re)?set|updated|made|geändert|gesetzt)\b")
_IS_THE_PASSWORD = re.compile(
    r"(?i)(?<!\S)(\S{4,99}) (?:is|(?<=\d )(?:as|for)) (?:my|our|your|their|the) (?:\w+ )?password\b(?! \w)"
)
_ANOTHER = re.compile(
    r"(?i),? (?:and|or|not|but|now)\b(?: (?:the|my|new|old|one|is|was|it|it's|now)\b){0,5} ([!-~]*[^\W_])"
)
_OF_AN_ADDRESS = re.compile(r"(?i)deliver|\bship|address|\broad\b")  # in India, a PIN is a postcode
_DIGITS = re.compile(r"(?:[A-Z]{2})?\d(?:[ -]?\d){2,33}(?![\w]|[.,]\d)")
_CLAUSE_END = re.compile(
    r"[ \t]*(?:$|[\n.,;)。、]|(?:and|but|so|if|for|now|please|how|why|can|could|I|und|aber|y|et|mais)\b)"
)
_REST_OF_SENTENCE = re.compile(r"[^\n.,;!?]{1,200}")
# What people say of a password, where the password itself could stand.
_STATES = frozenset(
    """wrong right correct incorrect invalid valid fine okay good weak strong long short old new blank empty lost gone
    forgotten unknown stolen broken reset default case-sensitive different secure insecure unsafe safe mandatory optional
    necessary temporary simple easy hard known hidden visible shown sent useless set none nothing something anything
    everything neither always never still already though anyway however thanks thank hello help regards cheers here
    falsch richtig korrekt ungultig abgelaufen weg gesperrt vergessen incorrecta incorrecto correcta invalida erronea
    caducada faux errone invalide expire oublie perdu errata sbagliata scaduta errada incorreta fout onjuist verlopen
    2fa mfa""".split()  # noqa: SIM905
)
_KEYS = re.compile(
    r"""-----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY-----[\w\s+/=:,]*(?:-----END\ [A-Z ]{0,20}PRIVATE\ KEY-----)?
    | (?<![\w-])(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|whsec_|shp(?:at|ss)_|npm_|AIza|A[KS]IA)
        (?=[\w-]{0,200}\d)[\w-]{16,}
    | (?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}
    | ://[^\s/:@]{1,99}:(?P<in_an_address>[^\s/@\[]{1,99})@
    | [?&](?:\w{0,20}_)?(?:token|secret|key)=(?P<in_a_query>[\w.~%+-]{12,})""",
    re.VERBOSE,
)
# Both cases, a digit, and a symbol within: a secret even where nothing calls it one. "Order#4471" is not.
_STRONG = re.compile(
    r"(?<!\S)(?=\S{0,63}[a-z])(?=\S{0,63}[A-Z])(?=\S{0,63}\d)(?=\S{0,63}(?:[!$%&*^@]\w|#\d{0,20}[a-z]))"
    r"[A-Za-z\d!#$%&*^@_-]{8,64}(?=[.,;)]?(?:\s|$))"
)


def masked(text: str) -> str:
    """A customer's words, as they may be stored and passed on."""
    return _withheld(mask_cards(text), with_details=False)


def without_secrets(text: str) -> str:
    """For a memory, or an answer that others will read."""
    return _withheld(mask_cards(text), with_details=True)


def has_a_mask(text: str) -> bool:
    return MASK in text or WITHHELD in text


def mentions_a_secret(text: str) -> bool:
    """A broad test: a customer's sentence that matches it is never learned."""
    return has_a_mask(text) or bool(_NAME.search(text)) or without_secrets(text) != text


def _withheld(text: str, *, with_details: bool) -> str:
    kept, end = [], 0
    for start, stop in sorted(_spans(text, with_details=with_details)):
        if start >= end and not text.startswith((MASK, WITHHELD), start):
            kept += [text[end:start], WITHHELD]
            end = stop
        elif start < end:
            end = max(end, stop)
    return "".join([*kept, text[end:]])


def _spans(text: str, *, with_details: bool) -> Iterator[Span]:
    yield from (found.span(found.lastgroup or 0) for found in _KEYS.finditer(text))
    yield from (found.span() for found in _STRONG.finditer(text))
    yield from (found.span(1) for found in _IS_THE_PASSWORD.finditer(text) if _may_be_one(found[1]))
    for name in _NAME.finditer(text):
        if (with_details or name.lastgroup != "detail") and (span := _value_after(name)):
            yield span
            if name.lastgroup == "password":  # "…and the new one is Tiger2024"
                rest = _ANOTHER.match(text, span[1])
                yield from [rest.span(1)] if rest and _is_random(rest[1], 6) else []


def _value_after(name: re.Match[str]) -> Span | None:
    """It comes at once, or after a few words and an "is" or a colon."""
    text, kind, start = name.string, str(name.lastgroup), name.end()
    for words_between in range(MOST_WORDS_BETWEEN + 1):
        if found := _VALUE.match(text, start):
            if text.startswith((MASK, WITHHELD), found.start("word")) and found["word"]:
                return None
            if found["link"] == ", " and found["word"] and found["word"].isdigit():  # another clause begins
                return None
            link = found["link"].strip().strip(",").lower()
            if link in ("", ".", "-", "–", "->", "("):
                is_given = not words_between and bool(
                    _OFFERS.search(text, max(name.start() - 20, 0), name.start())
                )
            else:
                is_given = link not in ("to", "as", "auf") or _was_set(name, found)
            # "The password screen is black" is about the screen, so only what looks like a secret is one.
            is_of_another = bool(words_between) and not _SAYS_WHOSE.match(text, name.end())
            span = _secret_in(found, kind, is_given=is_given and not is_of_another)
            if span and (is_given or not words_between):
                return span
        if not (between := _WORD_BETWEEN.match(text, start)):
            break
        if kind == "code" and re.search(r"\d", between[0]):  # "pin A0 is 1023"
            break
        start = between.end()
    return None


def _was_set(name: re.Match[str], value: re.Match[str]) -> bool:
    """As in "I changed my password to…", and not in "I need my password to…"."""
    return bool(_SETS.search(name.string, max(name.start() - 30, 0), value.start("link")))


def _secret_in(found: re.Match[str], kind: str, *, is_given: bool) -> Span | None:
    text, start = found.string, found.start("quoted" if found["quoted"] else "word")
    word = found["quoted"] or found["word"].rstrip(".,;:)?")
    if kind in ("code", "detail"):
        digits = _DIGITS.match(text, start)
        is_short_code = found.string[: found.start()][-3:].lower() in ("cvv", "cvc")
        if digits and len(digits[0]) == 6 and _OF_AN_ADDRESS.search(text) and re.search(r"(?i)\bpin\b", text):
            return None
        if digits and (len(digits[0]) > 3 or is_short_code):
            return digits.span()
        return (start, start + len(word)) if is_given and re.fullmatch(r"\w*[a-z]{3}\d+\w*", word) else None
    rest = _REST_OF_SENTENCE.match(text, start)
    words = rest[0].split() if rest else []
    if kind == "phrase" and is_given and rest and len(words) > 2 and STOPWORDS.isdisjoint(words[:2]):
        return rest.span()
    end = start + len(word)
    if _is_random(word, 4 if kind != "key" else 8):
        return start, end
    is_alone = bool(found["quoted"]) or bool(_CLAUSE_END.match(text, end))
    return (start, end) if kind != "key" and is_given and is_alone and _may_be_one(word) else None


def _is_random(word: str, shortest: int) -> bool:
    is_an_address = "://" in word or bool(re.search(r"@[\w-]+\.\w", word))
    is_a_figure = bool(
        re.fullmatch(r"\d{1,3}(?:[-.,/]\w+|[a-z]{1,2})|[A-Z]{1,4}-\d+|ERR?\d+|0x[\dA-Fa-f]+", word)
    )
    has_odd_parts = bool(re.search(r"\d|\w[!#$%&*^@_]\w", word))
    return len(word) >= shortest and has_odd_parts and not (is_an_address or is_a_figure or " " in word)


def _may_be_one(word: str) -> bool:
    plain = normalise(word).strip("!*")
    is_a_state = (
        plain in _STATES
        or plain in STOPWORDS
        or (not word.istitle() and plain.endswith(("ed", "ing", "ly", "ble", "n't")))
    )
    return len(plain) >= 4 and plain.isascii() and not is_a_state and bool(re.fullmatch(r"[\w -]+", plain))
