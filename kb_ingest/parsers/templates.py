"""A page's variables and conditions, as Liquid, Jinja, Markdoc and MDX write them.

What the page itself settles is worked out. The rest is left out and named, since either branch alone may be false.
"""

import re
from contextlib import suppress
from typing import Any

from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from kb_ingest.parsers.parsed import MAX_CHARACTERS, TOO_MUCH_TEXT
from stores.errors import Unreadable

GAP = "[…]"
LEFT_OUT = "Left out, since only the site can draw them"
CODE = r"""^(?:[ \t>]|[-*+][ ]|\d+[.)][ ])*+(?P<fence>`{3,}+(?!.*`)|~{3,}+)[\s\S]*?(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
    | (?P<ticks>`++)(?:[^`\n]|\n(?!\s*\n)|(?!(?P=ticks)(?!`))`++){1,2000}?(?P=ticks)(?!`) | \\[^\w\s]"""
_VARIABLE = re.compile(r"\{\{(?![<%])-?(?P<value>[^{}\n]{1,300}?)-?\}\}")
_SYNTAX = re.compile(
    rf"""
      (?P<code>{CODE})
    | (?P<raw>\{{%-?\s*raw\s*-?%\}}[\s\S]*?(?:\{{%-?\s*endraw\s*-?%\}}|\Z) | <!--[\s\S]*?(?:-->|\Z) | =\{{\{{[^\n]*?\}}\}}
        | ^import\s(?P<imported>[\w\s,{{}}*]{{1,500}}?)\sfrom\s)
    | ^export\s+const\s+(?P<constant>\w+)\s*=\s*(?P<literal>"[^"\n]*"|'[^'\n]*'|[\d.]+|true|false);?[ \t]*$
    | ^export\s+const\s+(?P<structure>\w+)
    | <code[ ]class="expression">(?P<gitbook>[^<>\n]{{1,300}})</code>
    | (?:\{{%-?|\{{\{{[<%])\s*(?P<word>/?[a-z]++(?:[-_][a-z]++)*+)(?P<rest>[^{{}}]{{0,500}}?)\s*+[-/]?(?:%\}}\}}?|>\}}\}})
        (?:(?<=\}})[ \t]*\n(?=\{{%))?
    | \{{%\s*\$(?P<markdoc>[\w.]+)\s*%\}}
    | {_VARIABLE.pattern}
    | (?<![=\w{{$])\{{(?P<script>[A-Za-z_][\w.]*+(?:\s*+(?:&&|\?|[=!]==)(?:[^{{}}]|\{{[^{{}}]*+\}}){{1,5000}}+)?)\}}
    """,
    re.VERBOSE | re.MULTILINE,
)
_OPENS = {"if", "unless", "ifversion", "case", "for", "capture", "macro"}
_OWN_CONDITION = re.compile(r"if[-_]|conditional")  # a site's own shortcode
_HARMLESS_FILTER = re.compile(r"\s*(?:\w+_url|url|escape|safe|strip|markdownify|default)\b")
_CONTINUES = {"else", "elsif", "elif", "when"}
_SETTING = re.compile(r"""\s*([\w.]+)\s*=\s*("[^"]*"|'[^']*'|[\d.]+|true|false)\s*""")
# A page about a product's own placeholders writes them as {{first_name}}. These are the site's.
_OF_THE_SITE = re.compile(r"\s|\.|(?:site|page|config|extra|vars?|variables|include|params|meta)\b")
_environment = SandboxedEnvironment(undefined=StrictUndefined)


class Template:
    def __init__(self, page: str, settings: dict[str, str]) -> None:
        own = dict(settings)
        self._values: dict[str, Any] = dict(own, page=dict(own, meta=own), frontmatter=own)
        self._scripts = {"props", "frontMatter", "frontmatter"}  # names that make braces an MDX expression
        self._is_shown: list[bool] = []  # for each block that is open
        self._is_settled: list[bool] = []  # whether none of its later branches is to be shown
        self.left_out: set[str] = set()
        self.kept: set[str] = set()
        self._assigned: set[str] = set()
        self._closes = bool(re.search(r"\{[%{][-<%]?\s*(?:end|/)", re.sub(f"(?mx){CODE}", "", page)))
        parts, end, size = [], 0, 0
        for found in _SYNTAX.finditer(page):
            before = page[end : found.start()] if all(self._is_shown) else ""
            text, end = self._text_of(found), found.end()
            parts += [before, text if all(self._is_shown) else ""]
            if (size := size + len(text)) > 2 * MAX_CHARACTERS:
                raise Unreadable(TOO_MUCH_TEXT)
        self.text = "".join(parts) + (page[end:] if all(self._is_shown) else "")

    def _text_of(self, found: re.Match[str]) -> str:
        if found["word"]:
            return "" if self._follows(found["word"], " ".join(found["rest"].split())) else found[0]
        if not all(self._is_shown):
            return ""
        if found["code"]:
            return _VARIABLE.sub(self._in_code, found[0])
        if found["constant"]:
            self._scripts.add(found["constant"])
            self._set(found["constant"], found["literal"])
            return ""
        if found["raw"] or found["structure"]:
            self._scripts.update(re.findall(r"\w+", found["imported"] or found["structure"] or ""))
            return found[0]
        if script := found["script"]:
            is_script = re.split(r"\W", script)[0] in self._scripts or re.search(
                r"(?:&&|\?)\s*\(?\s*<", script
            )
            return self._variable(script) if is_script else found[0]
        value = found["markdoc"] or found["gitbook"] or found["value"]
        if not found["value"] or _OF_THE_SITE.match(value) or self._known(value):
            return self._variable(value)
        self.kept.add(found[0])
        return found[0]

    def _in_code(self, variable: re.Match[str]) -> str:
        """There, a bare {{title}} is an example, and not the page's own title."""
        name = variable["value"].strip()
        return (self._known(name) if "." in name or name in self._assigned else "") or variable[0]

    def _follows(self, word: str, rest: str) -> bool:
        """Whether it is a statement, and no component."""
        opened = word.removeprefix("end").removeprefix("/")
        is_a_block = opened in _OPENS or _OWN_CONDITION.match(opened)
        if is_a_block and word == opened and self._closes:
            self._is_shown.append(False)
            self._is_settled.append(not all(self._is_shown[:-1]))
            self._branch(word, rest)
        elif word in _CONTINUES and self._is_shown:
            self._branch(word, rest)
        elif is_a_block and word != opened and self._is_shown:
            del self._is_shown[-1], self._is_settled[-1]
        elif word in ("assign", "set"):
            if all(self._is_shown) and (setting := _SETTING.fullmatch(rest)):
                self._set(*setting.groups())
        else:
            return False
        return True

    def _branch(self, word: str, condition: str) -> None:
        holds: bool | None = (
            False if self._is_settled[-1] else True if (word, condition) == ("else", "") else None
        )
        if holds is None and word in ("if", "unless", "elsif", "elif", "else"):
            with suppress(Exception):  # most often, a variable that only the site has
                expression = _environment.compile_expression(
                    condition.replace("$", ""), undefined_to_none=False
                )
                values = self._values if re.search("[\"']", condition) else _typed(self._values)
                holds = bool(expression(values)) != (word == "unless")
        if holds is None:
            self.left_out.add(f"the text under “{word} {condition[:100]}”")
        self._is_shown[-1], self._is_settled[-1] = bool(holds), self._is_settled[-1] or holds is not False

    def _variable(self, value: str) -> str:
        name = value.strip()
        if (known := self._known(name)) or name.partition("|")[0].strip() in ("site.baseurl", "site.url"):
            return known
        self.left_out.add(re.split(r"\s*(?:&&|\?|\|)", name)[0][:100])
        return GAP

    def _known(self, value: str) -> str:
        """Empty if a filter would change it, as `| times: 12` does."""
        name, *filters = value.strip().split("|")
        if not all(map(_HARMLESS_FILTER.match, filters)):
            return ""
        if (name := name.strip()).startswith(("'", '"')):
            return name[1:-1]
        found: Any = self._values
        for part in name.lower().split("."):
            found = found.get(part) if isinstance(found, dict) else None
        return "" if found is None or isinstance(found, dict) else str(found)

    def _set(self, name: str, literal: str) -> None:
        *path, last = name.lower().split(".")
        scope = self._values
        self._assigned.add(name)
        for part in path:
            if not isinstance(scope.get(part), dict):
                scope[part] = {}
            scope = scope[part]
        scope[last] = literal[1:-1] if literal[0] in "\"'" else literal


def _typed(value: Any) -> Any:
    """As YAML reads it, for a condition that compares no text."""
    if isinstance(value, dict):
        return {name: _typed(each) for name, each in value.items()}
    if re.fullmatch(r"-?[0-9]{1,10}(?:\.[0-9]+)?", value):
        return float(value)
    return {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}.get(
        value.lower(), value
    )
