"""Passwords, codes and keys never become memories. This must hold with any model or none, so code decides."""

import re

from agent.language.masking import MASK, WITHHELD, mask_cards
from stores.text import cut_sentences, normalise

# As `normalise` leaves them: in lower case, without accents.
_NAME = (
    r"(?:\b(?:pass(?:word|code|phrase)s?|pwd?|pin|cvv|cvc|otp|ssn|social security|iban|credentials"
    r"|(?:security|access|recovery|backup|verification|one-time|2fa|login|door|gate|alarm) codes?"
    r"|(?:api|secret|private|access|licen[cs]e|recovery|auth) (?:key|token)|client secret"
    r"|mots? de passe|contrasenas?|clave|senha|palavra-passe|parola|haslo|hasło|heslo|sifre\w*|salasana\w*|парол\w+)\b"
    r"|(?:passwort|kennwort|geheimzahl|wachtwoord|losenord|adgangskode|passord)\w{0,3}\b"
    r"|パスワード|暗証番号|密码|密碼|비밀번호|كلمة (?:المرور|السر)|पासवर्ड)"
)
_NAMED = re.compile(_NAME)
# "The password is swordfish" gives one away. "The password was reset" does not.
_GIVEN = re.compile(
    rf"{_NAME}(?! reset (?!to))(?:.{{0,40}}?(?:[:=\"“«は是]|\b(?:is|was|to|ist|lautet|es|est|e(?= ))\b)|(?= \S+$))"
    r" *+(?!(?:reset|not|\w+ed)\b)\W*\w|\bis (?:my|our|your|their|the) (?:\w+ )?" + _NAME
)
_STRONG = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[!#$%&*^=].|.*@[^.]*$|.*[^\W_]{20})")
_CODE = re.compile(r"\d\w\w|\w\d\w|\w\w\d")
_WORD = re.compile(r"\S+")
LONGEST_WORD = 500  # characters that are looked at


def mentions_a_secret(text: str) -> bool:
    """A broad test: a customer's sentence that matches it is never learned."""
    return MASK in text or bool(_NAMED.search(normalise(text))) or any(map(_is_a_key, text.split()))


def without_secrets(text: str) -> str:
    """For text that must be stored: masks only the parts that may give a secret away."""
    text = mask_cards(text)
    given_away = secret_sentences(text)
    kept = "".join(
        each.replace(each.strip(), WITHHELD) if each.strip() in given_away else each
        for each in cut_sentences(text)
    )
    return _WORD.sub(lambda word: WITHHELD if _is_a_key(word[0]) else word[0], kept)


def secret_sentences(text: str) -> set[str]:
    """Those that name a secret and give its value, or give the value of one that was named just before."""
    found, is_awaited = set(), False
    for sentence in filter(None, map(str.strip, cut_sentences(text))):
        plain = normalise(sentence)
        is_named = bool(_NAMED.search(plain))
        has_value = bool(_CODE.search(sentence)) or (is_awaited and " " not in sentence)
        if _GIVEN.search(plain) or ((is_named or is_awaited) and has_value):
            found.add(sentence)
        is_awaited = is_named and sentence not in found
    return found


def _is_a_key(word: str) -> bool:
    """Both cases and digits, with a symbol or at length: a secret even where nothing calls it one."""
    return bool(_STRONG.match(word[:LONGEST_WORD]))
