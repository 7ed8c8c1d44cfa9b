"""A reply as HTML for a customer's page. Nothing in its text becomes a tag, a picture or a script."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from kb_ingest.parsers.tables import render_table, table_rule

SCHEMES = ("https://", "http://", "mailto:", "tel:")
# Stars where a word begins or ends. Any other star, and any underscore, is what was meant.
_EMPHASIS = re.compile(r"(?<![^\s(“\"])\*{1,2}(?=\w)|(?<=[^\s*\\/])\*{1,2}(?=[.,;:!?)”\"]*(?:\s|$))")


class _Renderer(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A relative address is refused too, since it would lead into whichever site shows the widget."""
        return url.lower().startswith(SCHEMES)


def as_html(markdown: str, *, is_typed: bool = False) -> str:
    """A person who types 2*3*4 or C:\\Users\\_bob_ means those characters."""
    return str((_for_typed if is_typed else _for_markdown).render(markdown))


def _stars_around_words(state: StateInline, silent: bool) -> bool:
    return bool(_EMPHASIS.match(state.src, state.pos)) and emphasis.tokenize(state, silent)


def _open_link(address: object) -> str:
    if not address:  # it would lead to the page that shows the widget
        return "<a>"
    return f'<a href="{escapeHtml(str(address))}" target="_blank" rel="noopener noreferrer">'


def _link(_: object, tokens: Sequence[Token], place: int, *__: object) -> str:
    return _open_link(tokens[place].attrs["href"])


def _picture_as_link(_: object, tokens: Sequence[Token], place: int, *__: object) -> str:
    address = str(tokens[place].attrs["src"])
    return f"{_open_link(address)}{escapeHtml(tokens[place].content or address)}</a>"


def _renderer(*, is_typed: bool) -> MarkdownIt:
    renderer = _Renderer("commonmark", {"html": False, "breaks": True, "linkify": True})
    renderer.block.ruler.at("table", table_rule, {"alt": ["paragraph"]})
    # People indent, underline and write "[1]: …" without meaning code, a heading or a hidden reference.
    renderer.enable(["table", "strikethrough", "linkify"]).disable(["code", "lheading", "reference"])
    if is_typed:
        renderer.disable(["escape", "entity", "heading"])
        renderer.inline.ruler.at("emphasis", _stars_around_words)
    renderer.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]  # or "setup.py" is a link
    renderer.add_render_rule("table", render_table(renderer))
    renderer.add_render_rule("link_open", _link)
    renderer.add_render_rule("image", _picture_as_link)
    # A reply's headings are no part of the page's outline.
    renderer.add_render_rule("heading_open", lambda *_: "<p><strong>")
    renderer.add_render_rule("heading_close", lambda *_: "</strong></p>\n")
    renderer.render("Its first use compiles its rules, which two threads must not do at once.")
    return renderer


_for_markdown, _for_typed = _renderer(is_typed=False), _renderer(is_typed=True)
