"""A section as HTML for an admin to look at. Nothing in its text becomes a tag, a picture or a script."""

from markdown_it import MarkdownIt

from kb_ingest.parsers.tables import render_table, table_rule

_renderer = MarkdownIt("commonmark", {"html": False, "breaks": True})
_renderer.block.ruler.at("table", table_rule, {"alt": ["paragraph"]})
_renderer.enable(["table", "strikethrough"]).disable(["image", "heading", "lheading"])
_renderer.add_render_rule("table", render_table(_renderer))


def as_html(markdown: str) -> str:
    return str(_renderer.render(markdown))
