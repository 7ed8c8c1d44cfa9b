"""What MDX, MkDocs, Jekyll and Hugo add to Markdown, rewritten as plain Markdown and HTML. Code is left alone."""

import re
from collections import Counter
from html import escape

from kb_ingest.parsers.indented_code import with_code_fenced
from kb_ingest.parsers.templates import CODE, GAP, Template
from stores.notes import limits
from stores.text import terms

VOID = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
OFTEN_LEFT_OPEN = {"dd", "dt", "li", "p", "tbody", "td", "th", "thead", "tr"}
DRAWN_WITHOUT_TEXT = {"DocCardList", "TOCInline", "Image", "ThemedImage", "figure", "image", "img", "toc"}
WORDS = (
    "title",
    "headline",
    "label",
    "text",
    "message",
    "caption",
    "description",
)  # attributes that hold a reader's words
_FOR_THE_SITE = re.compile(
    r"^(?:id|key|ref|class\w*|style|src|href|to|url|link|icon|alt|width|height|size|colou?r|variant|type|align"
    r"|hidden|default\w*|\w+(?:Id|Text|Label)|on[A-Z]\w*|(?:data|aria)-[\w-]+)=|=.*(?:/|=>|[\[{(;])"
)
_BRACES = r"\{[^{}]*+\}"
for _ in range(4):
    _BRACES = rf"\{{(?:[^{{}}]++|{_BRACES})*+\}}"
_ATTRIBUTE = rf"""([\w:.-]++)(?:\s*=\s*("[^"]*+"|'[^']*+'|{_BRACES}|[^\s"'<>{{}}]++))?"""

# Whichever starts first wins, so a comment in code is code, and code in a comment is a comment.
_SYNTAX = re.compile(
    rf"""
      (?P<unwrapped>^```mdx-code-block\n(?P<inside>(?:.*\n)*?)```$)
    | (?P<code>{CODE})
    | (?P<unseen><!--[\s\S]*?(?:-->|\Z) | \{{/\*[\s\S]*?(?:\*/\s*\}}|\Z)
        | \{{%-?\s*comment\b[\s\S]*?(?:endcomment\s*-?%\}}|\Z) | \{{::comment\}}[\s\S]*?(?:\{{:/\w*\}}|\Z)
        | \{{\{{[<%]\s*comment\s*[>%]\}}\}}[\s\S]*?(?:/comment\s*[>%]\}}\}}|\Z) | \{{\#\s[\s\S]{{0,5000}}?\#\}}
        | <(?P<silent>script|style|[Hh]ead)(?:\s[^<>]*)?>[\s\S]{{0,50000}}?</(?P=silent)>
        | ^import\s(?:[\w\s,*$]|\{{[\w\s,$]*\}}){{0,2000}}?(?<=\s)["'][^"'\n]+["'];?[ \t]*$
        | ^export\s(?:(?:const|let|var)\s+\w+\s*=|function\b|default\s|\{{)(?:{_BRACES}|.|\n(?!\n))*+
        | ^.*\n\{{:\s*toc\s*\}} | ^\[\[?(?:TOC|toc)\]\]?$ | ^\*\[[^\]\n]+\]:.* | ^[ \t]*(?::{{3,}}|/{{3,}})[ \t]*$
        | \{{:[^{{}}\n]*\}} | \{{[ ]?\#[\w-]+[^{{}}\n]*\}} | (?<=[)\]*`])\{{[ ]?(?:\.|[\w-]+=)[^{{}}\n]*\}}
        | (?<=\))\{{[a-z]+(?:-[a-z]+)+\}}
        | \{{[ ]?\.[a-z][^{{}}\n]*\}}$ | :(?:material|octicons|fontawesome|simple)-(?!check|close)[\w-]+:)
    | (?P<footnote>^\[\^(?P<defined>[\w.-]{{1,100}})\]:[ ]*
        (?:(?P<note>.++(?:\n(?!\[\^)[ \t]*+[\w(\[].*+)*+)(?<!:)(?!\n\s*\n[ \t]))?)
    | (?P<mark>\[\^(?P<cited>[\w.-]{{1,100}})\])
    | (?P<raw>\{{%-?\s*raw\s*-?%\}}(?P<verbatim>[\s\S]*?)(?:\{{%-?\s*endraw\s*-?%\}}|\Z))
    | (?P<listing>\{{(?:%|\{{[<%])-?\s*highlight\s+(?P<language>[\w+-]*).*\n(?P<listed>[\s\S]*?)(?:\{{(?:%|\{{[<%])-?\s*(?:end|/)highlight.*|\Z))
    | (?P<pre><(?P<holder>pre|CodeBlock)\b[^<>]*>\s*(?:<code[^<>]*>)?(?:\{{`)?(?P<held>[\s\S]{{0,50000}}?)(?:`\}})?(?:</code>)?\s*</(?P=holder)>)
    | (?P<box>^(?P<indent>[ \t]*+)(?::{{3,}}|/{{3,}}[ ]|!!![ ]|\?\?\?\+?[ ]|===[+!]?(?=[ ]"))[ ]*(?P<kind>[\w-]*)(?P<title>.*))
    | (?P<alert>(?<=>[ ])\[!(?P<level>[A-Za-z]+)\])
    | (?P<shortcode>\{{\{{[<%]\s*(?P<call>[^{{}}]{{1,2000}}?)\s*/?[>%]\}}\}} | \{{%-?\s*(?P<statement>(?:[^{{}}]|{_BRACES}){{1,2000}}?)\s*[-/]?%\}})
    | (?P<snippet>^[ \t]*-+8<-+.* | \{{![^\n!]{{1,300}}!\}})
    | (?P<string>\{{(?P<quote>["'`])(?P<said>(?:(?!(?P=quote)).){{0,500}})(?P=quote)\}})
    | (?P<tag><(?P<slash>/?)(?P<name>[A-Za-z][\w.-]*+)(?P<attributes>(?:\s++(?:{_ATTRIBUTE}|{_BRACES}))*+)\s*(?P<empty>/?)[ ]?> | </?>)
    """,
    re.VERBOSE | re.MULTILINE,
)


class Dialects:
    def __init__(self, page: str, settings: dict[str, str]) -> None:
        self._settings = settings
        self._tabs: list[str] = []  # the labels that a set of tabs has listed for its panels
        self._closed = set(re.findall(r"</([\w.-]+)\s*>", page))
        self._paired = set(re.findall(r"\{(?:\{[<%]\s*/|%-?\s*(?:end-?|/))([\w-]+)", page))
        template = Template("\n".join(with_code_fenced(page)), settings)
        fenced, self.placeholders = template.text, template.kept
        self.left_out = template.left_out  # what only the site's own code can draw
        self._footnotes = _footnotes(fenced) if "[^" in fenced else {}
        self.plain = self._rewrite(fenced)

    def _rewrite(self, text: str) -> str:
        return _SYNTAX.sub(self._replacement, text)

    def _replacement(self, found: re.Match[str]) -> str:
        match found.lastgroup:
            case "code":
                return found[0]
            case "unwrapped":
                return self._rewrite(found["inside"])
            case "footnote":
                if found["note"] and found["defined"] in self._footnotes:
                    return ""
                return f"\\[^{found['defined']}]: {self._rewrite(found['note'] or '')}"
            case "mark":
                note = self._footnotes.get(found["cited"])
                return f" ({self._rewrite(note)})" if note else found[0]
            case "raw":
                return found["verbatim"]
            case "listing":
                return f"````{found['language']}\n{found['listed']}````"
            case "pre":
                code = found["held"] if found["holder"] == "pre" else escape(found["held"])
                return "<pre>" + re.sub(r"[\n\\`*_\[|~]", lambda mark: f"&#{ord(mark[0])};", code) + "</pre>"
            case "box":
                return self._box(found)
            case "alert":
                return f"**{found['level'].capitalize()}**"
            case "shortcode":
                return self._shortcode(found["call"] or found["statement"])
            case "snippet":
                self.left_out.add(found[0].strip())
            case "string":
                return escape(found["said"])
            case "tag" if found["name"]:
                return self._tag(found)
        return ""

    def _box(self, found: re.Match[str]) -> str:
        """An admonition or a tab is its title in bold, and then its text."""
        quoted = re.search(r'"(.*)"|^\[(.*)\]', found["title"])
        title = (quoted[1] or quoted[2] or "") if quoted else found["title"].strip(" |")
        label = self._rewrite(title).replace("**", "").strip() or found["kind"].capitalize()
        return f"\n{found['indent']}**{label}**\n" if label else ""

    def _shortcode(self, call: str) -> str:
        name, *rest = call.split(maxsplit=1) or [""]
        arguments = "".join(rest)
        if name in ("link", "post_url", "ref", "relref"):
            return ("/" if name == "link" else "") + arguments.strip("\"'")
        if name == "param":
            return self._setting(arguments.strip("\"'"))
        if name.startswith(("include", "partial", "readfile")):
            self.left_out.add(" ".join([name, *arguments.split()[:1]]))
            return ""
        if name == "tabs":
            self._tabs = listed[1].split(",") if (listed := re.search(r'items="([^"]*)"', arguments)) else []
        elif name == "tab" and not re.search('["=]', arguments):  # Jekyll names the set, and then the tab
            return (
                f"**{self._tabs.pop(0).strip() if self._tabs else arguments.split(' ', 1)[-1] or 'Tab'}**\n"
            )
        if label := re.search(r'\b(?:title|name|label|header|summary|caption|content)="([^"]+)"', arguments):
            return f"**{label[1]}**\n" if name in self._paired else label[1]
        if name in self._paired:
            quoted = re.fullmatch(r'"([^"]+)"', arguments)
            return f"**{quoted[1]}**\n" if quoted and name != "tabs" else ""
        if not name.startswith(("/", "end")):
            self.left_out |= {name} - DRAWN_WITHOUT_TEXT
        return ""

    def _setting(self, name: str) -> str:
        if name.lower() not in self._settings:
            self.left_out.add(name)
        return self._settings.get(name.lower(), GAP)

    def _tag(self, found: re.Match[str]) -> str:
        """One line of plain HTML for a tag that may be JSX."""
        name, slash = found["name"], found["slash"]
        if not (found["empty"] or name in self._closed or name.lower() in VOID | OFTEN_LEFT_OPEN):
            return escape(found[0], quote=False)  # a placeholder, such as <your-domain>
        attributes = {key: _literal(value) for key, value in re.findall(_ATTRIBUTE, found["attributes"])}
        label = ""
        if name == "Link":
            name, attributes = "a", {"href": attributes.get("to") or attributes.get("href", "")}
        elif name[0].isupper() and not name.isupper() and name != "Details":
            if found["empty"]:
                return self._component(name, attributes, is_inline=_is_within_a_line(found))
            if name == "Tabs" and not slash:
                self._tabs = _listed_tabs(found["attributes"])
            listed = (
                self._tabs.pop(0) if self._tabs and not slash and name.endswith(("Tab", "TabItem")) else ""
            )
            title = attributes.get("label") or attributes.get("title") or listed
            title = title or (attributes.get("value", "") if name == "TabItem" else "")
            if limits(
                scope := _telling(
                    {k: v for k, v in attributes.items() if k not in (*WORDS, "value", "values", "items")}
                )
            ):
                title = f"{title} ({scope})" if title else scope.capitalize()
            label = f"<p><b>{escape(title)}</b></p>" if title else ""
            name, attributes = "span" if _is_within_a_line(found) else "section", {}
            name = "section" if label else name
        written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
        closing = f"</{name}>" if found["empty"] and name.lower() not in VOID else ""
        return f"<{slash}{name}{written}>{label}{closing}"

    def _component(self, name: str, attributes: dict[str, str], *, is_inline: bool) -> str:
        """One with no text of its own is told by its name and attributes, as in <PlanNote plan="business" />."""
        if name in DRAWN_WITHOUT_TEXT or name.endswith("Icon"):
            return ""
        words = re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name).capitalize()
        telling = _telling(attributes)
        if not (telling or limits(words)):
            self.left_out.add(name)
            return f"({escape(words)})" if is_inline else ""
        names_itself = not {"title", "headline"}.isdisjoint(attributes) and not limits(words)
        said = escape(telling if names_itself else f"{words}: {telling}" if telling else words)
        return f"({said})" if is_inline else f"<blockquote>{said}</blockquote>"


def _listed_tabs(attributes: str) -> list[str]:
    """As in items={['Norway']} or values={[{label: 'Norway', value: 'no'}]}."""
    listed = re.search(r"\b(?:items|values)=\{\s*\[([^\]]*)", attributes)
    before = r"label:\s*" if "label:" in attributes else ""
    return [label for _, label in re.findall(rf"""{before}(["'])(.*?)\1""", listed[1] if listed else "")]


def _footnotes(page: str) -> dict[str, str]:
    """The notes that are read where they are cited, since they often limit that line. They may double a page."""
    notes, cited = dict[str, str](), Counter[str]()
    for found in _SYNTAX.finditer(page):
        if found["note"] and "[^" not in found["note"]:
            notes.setdefault(found["defined"], " ".join(found["note"].split()).replace("|", "\\|"))
        elif found["cited"]:
            cited[found["cited"]] += 1
    added = sum(len(note) * cited[label] for label, note in notes.items())
    return {label: note for label, note in notes.items() if cited[label] and added <= max(len(page), 20_000)}


def _telling(attributes: dict[str, str]) -> str:
    """What a reader would be shown: the words, and then each other setting under its name."""
    shown = {key: value for key, value in attributes.items() if not _FOR_THE_SITE.search(f"{key}={value}")}
    words = " ".join(shown[key] for key in WORDS if shown.get(key))
    settings = ", ".join(
        f"{key}: {value}" if value else key
        for key, value in shown.items()
        if key not in WORDS and terms(value.replace("-", " ")) != terms(words or "none")
    )
    return f"{words} ({settings})" if words and settings else words or settings


def _is_within_a_line(found: re.Match[str]) -> bool:
    before = found.string[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
    return bool(before.strip() or found.string[found.end() : found.end() + 200].partition("\n")[0].strip())


def _literal(value: str) -> str:
    """An attribute's value, which JSX may wrap as in `{useBaseUrl('/a')}` or `{{display: 'none'}}`."""
    if value.startswith("{{"):
        value = re.sub("[{}\"']", "", value)
    elif value.startswith("{"):
        value = quoted[1] if (quoted := re.search("[\"'`](.*)[\"'`]", value)) else value.strip("{}")
    return " ".join(re.sub(r"\{\{.*?\}\}", "", value).strip("\"'").split())
