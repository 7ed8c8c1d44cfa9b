"""A message written as a letter."""

import re

from stores.text import count_words, is_question

_GREETING = (
    r"hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day)|hallo|guten|liebe[rs]?|sehr geehrte[rs]?"
    r"|hola|buen[oa]s|estimad[oa]s?|bonjour|bonsoir|salut|ciao|buongiorno|buonasera|salve|gentile|ol[aá]|oi|bom dia"
    r"|boa (?:tarde|noite)|prezad[oa]s?|beste|geachte|hoi"
)
_SIGN_OFF = (
    r"thanks|thank you|regards|cheers|best|sincerely|yours|grü(?:ß|ss)en?|gru(?:ß|ss)|danke|saludos?|gracias"
    r"|atentamente|cordialement|merci|saluti|grazie|obrigad[oa]|atenciosamente|groet(?:en)?|bedankt"
)
_SALUTATION = re.compile(
    rf"(?i)\A(?:{_GREETING})(?: (?!(?:i|my|we|our)\b)[\w.-]{{1,30}}){{0,3}}[,:!][ \t]*\n"
)
_SIGNATURE = re.compile(
    rf"(?i)\n[ \t]*(?:\w{{1,15}} ){{0,2}}(?:{_SIGN_OFF})(?: \w{{1,15}}){{0,2}},[ \t]*(?:\n+[^\n?]{{1,60}}){{1,6}}\s*\Z"
)


def body_of(message: str) -> str:
    """Without its greeting and its signature. A line that is not surely one of those may be what matters most."""
    body = _SALUTATION.sub("", message.strip())
    body = (body[:-600] + _SIGNATURE.sub("", body[-600:])).strip()
    return body if 2 * count_words(body) >= count_words(message) or is_question(body) else message
