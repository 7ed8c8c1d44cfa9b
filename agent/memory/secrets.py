"""Passwords, codes and keys never become memories. This must hold with any model or none, so code decides."""

import re

from agent.language.masking import MASK, mask_cards
from stores.text import cut_sentences, normalise

WITHHELD = "[secret]"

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
    rf"{_NAME}(?:.{{0,40}}?(?:[:=\"“«は是]|\b(?:is|was|to|ist|lautet|es|est|e)\b)|(?= \S+$))"
    r" *+(?!(?:reset|not|\w+ed)\b)\W*\w|\bis (?:my|our|your|their|the) (?:\w+ )?" + _NAME
)
_STRONG = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[!#$%&*^=].|.*@[^.]*$|.*[^\W_]{20})")
_CODE = re.compile(r"\d\w\w|\w\d\w|\w\w\d")
_WORD = re.compile(r"\S+")
LONGEST_WORD = 500  # characters that are looked at


def mentions_a_secret(text: str) -> bool:
    """Enough to leave a customer's sentence unlearned."""
    return MASK in text or bool(_NAMED.search(normalise(text))) or any(map(_is_a_key, text.split()))


def without_secrets(text: str) -> str:
    """For text that we are told to keep, where only what may give a secret away is withheld."""
    kept, follows_a_name = [], False
    for sentence in cut_sentences(mask_cards(text)):
        words = sentence.strip()
        plain = normalise(words)
        is_named = bool(_NAMED.search(plain))
        has_value = bool(_CODE.search(words)) or (follows_a_name and len(words.split()) == 1)
        if _GIVEN.search(plain) or ((is_named or follows_a_name) and has_value):
            kept.append(sentence.replace(words, WITHHELD))
        else:
            kept.append(_WORD.sub(lambda word: WITHHELD if _is_a_key(word[0]) else word[0], sentence))
        follows_a_name = is_named and not kept[-1].startswith(WITHHELD)  # its value may be still to come
    return "".join(kept)


def _is_a_key(word: str) -> bool:
    """Both cases and digits, with a symbol or at length: a secret even where nothing calls it one."""
    return bool(_STRONG.match(word[:LONGEST_WORD]))
