"""Accordions and tabs, opened: each panel under the label that opens it."""

import re
from collections.abc import Iterator

from bs4 import Tag

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
MAX_LABEL_CHARACTERS = 300
TARGETS = ("aria-controls", "data-bs-target", "data-target")
_OPENS_THE_NEXT = re.compile(r"accordion|collaps|expand|question|toggle|faq", re.IGNORECASE)
_CLOSED = re.compile(r"\bhidden\b|display: ?none")
_NOT_A_PANEL = re.compile(r"modal|dialog|menu|dropdown|nav", re.IGNORECASE)
_SIGNS = "+−–▸▾▼▲►▶›⌄ "


def panels(body: Tag) -> Iterator[tuple[Tag, Tag]]:
    """Each label that can be clicked, and the panel that it opens."""
    tags = body.find_all(True)
    by_id = {str(tag["id"]): tag for tag in tags if tag.has_attr("id")}
    found: set[int] = set()
    for label, panel in [*_named(tags, by_id), *_in_order(tags), *_adjacent(tags)]:
        is_taken = id(panel) in found or id(label) in found or any(each is panel for each in label.parents)
        if not is_taken and label is not panel and not _NOT_A_PANEL.search(f"{panel.name} {_names(panel)}"):
            found |= {id(panel), id(label)}
            yield label, panel


def _named(tags: list[Tag], by_id: dict[str, Tag]) -> Iterator[tuple[Tag, Tag]]:
    for tag in tags:
        names = [tag.get(key) for key in TARGETS]
        if tag.has_attr("data-toggle") or tag.has_attr("data-bs-toggle") or tag.get("role") == "tab":
            names.append(tag.get("href"))
        if panel := next(filter(None, (by_id.get(str(name).lstrip("#")) for name in names if name)), None):
            yield tag, panel
        if tag.get("role") == "tabpanel" and (label := by_id.get(str(tag.get("aria-labelledby")))):
            yield label, tag


def _in_order(tags: list[Tag]) -> Iterator[tuple[Tag, Tag]]:
    """Docusaurus and Material for MkDocs pair a row of labels with its panels by their order alone."""
    for row in tags:
        if row.get("role") == "tablist" or "tabbed-labels" in _names(row).split():
            labels, holder = row.select("[role=tab]") or row.find_all("label"), row
            while holder.parent and not _next_tag(holder) and _holds_only(holder.parent, holder):
                holder = holder.parent
            beside = holder.find_next_siblings(limit=len(labels) + 1)
            own = [each for each in beside if _is_a_panel(each)] or [
                each for box in beside[:1] for each in box.find_all(_is_a_panel, recursive=False)
            ]
            if len(own) == len(labels):
                yield from zip(labels, own, strict=True)
            elif len(own) == 1:  # the others are drawn only when they are chosen
                yield from ((label, own[0]) for label in labels if label.get("aria-selected") == "true")
        elif row.name == "label" and (panel := _next_tag(row)) and "tabbed-content" in _names(panel).split():
            yield row, panel


def _is_a_panel(tag: Tag) -> bool:
    return tag.get("role") == "tabpanel" or "tabbed-block" in _names(tag).split()


def _adjacent(tags: list[Tag]) -> Iterator[tuple[Tag, Tag]]:
    for tag in tags:
        is_button = tag.name == "button" or tag.get("role") == "button" or tag.has_attr("aria-expanded")
        is_marked = (
            tag.has_attr("aria-expanded") or tag.has_attr("onclick") or _OPENS_THE_NEXT.search(_names(tag))
        )
        if (
            not (is_button or is_marked)
            or any(map(tag.has_attr, TARGETS))
            or tag.name in ("details", "summary")
        ):
            continue
        holder = tag.parent if tag.parent and not _next_tag(tag) and _holds_only(tag.parent, tag) else tag
        panel, text = _next_tag(holder), _text(tag)
        if not panel or panel.name == "button" or _names(panel) == _names(holder) != "":
            continue
        is_closed = panel.has_attr("hidden") or _CLOSED.search(f"{_names(panel)} {panel.get('style')}")
        is_toggle = is_button and (is_marked or is_closed) and not tag.find_parent("form")
        if (is_toggle or _is_question(text) or "expand-control" in _names(tag)) and len(
            text
        ) < MAX_LABEL_CHARACTERS:
            yield tag, panel


def unfold(body: Tag) -> None:
    for label, panel in list(panels(body)):
        heads_it_already = label.name in HEADINGS and _next_tag(label) is panel
        if panel.parent and _text(label) and _text(panel) and not heads_it_already:
            holder = label.parent if label.parent and _holds_only(label.parent, label) else label
            is_heading = holder.name in HEADINGS or label.name in HEADINGS or label.find(HEADINGS) is not None
            _head(panel, label, is_heading)
            if holder.name in HEADINGS and holder is not label:
                holder.extract()
    for details in body.find_all("details"):
        if summary := details.find("summary", recursive=False):
            _head(details, summary, summary.find(HEADINGS) is not None)
    for term in body.find_all("dt"):
        if _is_question(_text(term)) and (answer := _next_tag(term)) and answer.name == "dd":
            _head(answer, term, is_heading=True)


def _head(panel: Tag, label: Tag, is_heading: bool) -> None:
    """A question heads a section of its own. Any other label is a line in bold."""
    text = _text(label.extract())
    line = Tag(name="h6" if is_heading or _is_question(text) else "p")
    if line.name == "h6":
        line.string = text
        for inner in panel.find_all(HEADINGS[:5]):  # which would part the answer from its question
            inner.name = "b"
            inner.wrap(Tag(name="p"))
        panel.append(Tag(name="h6"))  # what follows is not the answer
        for item in panel.find_parents("li"):  # a heading within a list heads nothing
            item.name = "div"
    else:
        line.append(bold := Tag(name="b"))
        bold.string = text
    panel.insert(0, line)


def _holds_only(parent: Tag, label: Tag) -> bool:
    is_small = len(parent.contents) < 6
    return is_small and parent.name not in ("body", "td") and _text(parent) == _text(label)


def _next_tag(tag: Tag) -> Tag | None:
    return next((each for each in tag.next_siblings if isinstance(each, Tag)), None)


def _names(tag: Tag) -> str:
    return " ".join(filter(None, [*tag.get_attribute_list("class"), *tag.get_attribute_list("role")]))


def _text(tag: Tag) -> str:
    return " ".join(tag.get_text().split()).strip(_SIGNS)


def _is_question(text: str) -> bool:
    return text.endswith(("?", "？", "؟"))
