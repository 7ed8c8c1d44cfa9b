"""The files that a page includes, and the site's variables that it names, written into the page.

The page is then whole by itself, so it is stored, compared and read again like any other.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import yaml

from kb_ingest.limits import MAX_DOCUMENT_BYTES, TOO_LARGE
from kb_ingest.parsers.audience import audience_in
from kb_ingest.parsers.front_matter import split_front_matter
from kb_ingest.parsers.templates import CODE
from kb_ingest.parsers.text import decode
from stores.errors import Unreadable

MARKDOWN = (".md", ".mdx", ".markdown")
INCLUDABLE = (*MARKDOWN, ".html", ".txt")
# Each file of settings, and the names by which pages reach its parts.
SETTINGS = {"_config.yml": {"site": ""}, "mkdocs.yml": {"": "extra", "config": ""}}
DEEPEST, MOST_INCLUDES = 5, 1000
_IMPORT = re.compile(
    r"""^import\s+(\w+)(?:\s*,\s*\{[^}]*\})?\s+from\s+["']([^"'\n]+\.mdx?)["']""", re.MULTILINE
)
_INCLUDE = re.compile(
    rf"""(?P<code>{CODE})
    | (?P<indent>^[ \t]+)?(?:
          <(?P<component>[A-Z]\w*)(?P<props>\s[^<>]{{0,2000}}?)?(?:/>|>(?P<children>[\s\S]{{0,2000}}?)</(?P=component)>)
        | (?:\{{%-?\s*(?:include(?:_relative|_cached|-markdown)?|partial)|\{{\{{[<%]\s*(?:include|readfile)|-+8<-+|\{{!|<!--\s*@include:)
          \s*(?:file=)?["']?(?P<path>[\w@./ -]{{1,300}}?\.(?:mdx?|markdown|html|txt))(?::(?P<section>[a-z][\w-]*))?(?![\w:\#])["']?
          (?:(?P<arguments>(?:"[^"\n]*+"|\n(?![ \t]*\n)|[^\n"{{}}]){{0,2000}}?)(?:[-/]?%\}}\}}?|>\}}\}}|!\}}|-->)|[ \t]*$))""",
    re.VERBOSE | re.MULTILINE,
)
_ARGUMENT = re.compile(r"""(\w+)=\{?(?:"([^"]*)"|'([^']*)'|([\w.]+)(?=\}))""")
_FOR_PARTIALS = re.compile(r"(?:^|/)(?:_(?!index\.)|(?:includes?|snippets|partials|reusables)/)")


def _part_of(partial: str, section: str | None, given: dict[str, str]) -> str | None:
    """An include may ask only for what stands between two marks. None if they are not there."""
    start, end = re.escape(given.get("start", "")), re.escape(given.get("end", "")) or r"\Z"
    if section:
        start, end = rf"(?m)^.*\[start:{section}\].*", rf"(?m)^.*\[end:{section}\]"
    opened = re.search(start, partial)
    closed = opened and re.compile(end).search(partial, opened.end())
    return partial[opened.end() : closed.start()].strip() if opened and closed else None


class Site:
    """The files that came together: those of a folder, a ZIP or one upload."""

    def __init__(self, names: Collection[str], read: Callable[[str], bytes]) -> None:
        self._names, self._read = set(filter(self.wants, names)), read
        self._includes, self._audience = 0, ""  # of the page that is being filled
        self._included: set[str] = set()

    @staticmethod
    def wants(name: str) -> bool:
        """Nothing hidden can be drawn into a page, but for GitBook's own folder."""
        path = PurePosixPath(name)
        is_hidden = any(part.startswith(".") and part != ".gitbook" for part in path.parts)
        return not is_hidden and (path.suffix.lower() in INCLUDABLE or path.name in SETTINGS)

    def page(self, name: str, content: bytes) -> bytes:
        """The very same bytes, if there is nothing to write into it."""
        if not name.lower().endswith(MARKDOWN) or not re.search(
            rb"import |\{[{%!]|8<|@include", content.replace(b"\0", b"")
        ):
            return content
        text, self._includes = decode(content), 0
        try:
            self._audience = audience_in(text)
        except Unreadable:  # it is stored as it is, closed, and fails with this cause
            return content
        body = split_front_matter(text)[1]
        whole = self._filled(name, body, (name,))
        whole = "".join(self._assignments(whole)) + whole
        return content if whole == body else ((text + "\n").removesuffix(body) + whole).encode("utf-8-sig")

    def is_a_partial(self, name: str) -> bool:
        """One that the site does not publish by itself, and that is read in the pages that include it."""
        return bool(_FOR_PARTIALS.search(name)) and name in self._all_included

    @cached_property
    def _all_included(self) -> set[str]:
        for name in self._names:
            with suppress(Unreadable, OSError):  # it is reported when it is read as a page
                self.page(name, self._read(name) if name.lower().endswith(MARKDOWN) else b"")
        return self._included

    def _filled(self, name: str, text: str, within: tuple[str, ...]) -> str:
        imported, size = dict(_IMPORT.findall(text)), len(text)

        def included(found: re.Match[str]) -> str:
            nonlocal size
            other = self._find(name, found["path"] or imported.get(found["component"], ""))
            if not other or other in within or len(within) > DEEPEST:
                return found[0]
            self._included.add(other)
            self._includes += 1
            source = decode(self._read(other))
            if not self._may_include(source):
                return found[0]
            whole = split_front_matter(source)[1]
            given = {
                key: "".join(value)
                for key, *value in _ARGUMENT.findall(found["props"] or found["arguments"] or "")
            }
            if (partial := _part_of(whole, found["section"], given)) is None:
                return found[0]
            for key, value in (given | {"children": found["children"] or ""}).items():
                partial = re.sub(
                    rf"\{{\{{-?\s*include\.{key}\s*-?\}}\}}|\{{(?:props\.)?{key}\}}",
                    value.replace("\\", r"\\"),
                    partial,
                )
            partial = self._filled(other, partial, (*within, other))
            if (size := size + len(partial)) > MAX_DOCUMENT_BYTES or self._includes > MOST_INCLUDES:
                raise Unreadable(TOO_LARGE)
            return "\n".join((found["indent"] or "") + line for line in partial.splitlines())

        return _INCLUDE.sub(included, text)

    def _may_include(self, partial: str) -> bool:
        """Its words would reach the page's readers."""
        try:
            return audience_in(partial) in ("", self._audience)
        except Unreadable:
            return False

    def _find(self, page: str, path: str) -> str | None:
        """Beside the page; or else the one file whose name ends so, since each generator has a folder of its own."""
        if not path:
            return None
        if (beside := posixpath.normpath(posixpath.join(posixpath.dirname(page), path))) in self._names:
            return beside
        wanted = "/" + re.sub(r"^(?:@\w*/|\.{0,2}/)+", "", path)
        found = [each for each in self._names if f"/{each}".endswith(wanted)]
        # The folder that it names may be above the one that came, and an upload has no folders at all.
        found = found or [
            each for each in self._names if wanted.endswith(f"/{each}") and _FOR_PARTIALS.search(wanted)
        ]
        found = [each for each in found if _FOR_PARTIALS.search(each)] or found
        return found[0] if len(found) == 1 else None

    def _assignments(self, page: str) -> Iterator[str]:
        """Only of what the page names, since a site's settings may hold its keys."""
        tags = " ".join(re.findall(r"\{[{%][^{}\n]{1,500}[}%]\}", page))
        for name in sorted(set(re.findall(r"[A-Za-z_][\w.]*", tags))):
            value: Any = self._settings
            for part in name.split("."):
                value = value.get(part) if isinstance(value, dict) else None
            if isinstance(value, str) and not re.search(r'["\n{}]', value):
                yield f'{{% assign {name} = "{value}" %}}\n'

    @cached_property
    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for name in sorted(self._names):
            with suppress(yaml.YAMLError, RecursionError, Unreadable, TypeError, AttributeError, ValueError):
                for scope, part in SETTINGS.get(PurePosixPath(name).name, {}).items():
                    loaded = yaml.load(decode(self._read(name)), yaml.BaseLoader)
                    values = loaded.get(part, {}) if part else loaded
                    settings.update({scope: values} if scope else values)
        return settings
