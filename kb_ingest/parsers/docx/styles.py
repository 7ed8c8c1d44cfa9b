"""Word's formatting properties, and the styles that they are inherited from."""

from collections.abc import Iterator
from typing import Any

from kb_ingest.parsers.package import attribute


def value_of(properties: Any, name: str) -> str | None:
    """None if the property is not there. A switch that is there without a value is on."""
    found = None if properties is None else properties.find(f"{{*}}{name}")
    return None if found is None else attribute(found, "val") or "1"


class Styles:
    def __init__(self, parts: list[Any]) -> None:
        self._styles = {
            attribute(each, "styleId"): each for part in parts for each in part.findall("{*}style")
        }

    def chain(self, style_id: str | None) -> Iterator[Any]:
        """The style, and those that it is based on."""
        seen: set[str | None] = {None}
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield self._styles[style_id]
            style_id = value_of(self._styles[style_id], "basedOn")

    def of_paragraph(self, paragraph: Any) -> list[Any]:
        """Its properties, the ones that win first."""
        own = paragraph.find("{*}pPr")
        layers = [own, *(style.find("{*}pPr") for style in self.chain(value_of(own, "pStyle")))]
        return [layer for layer in layers if layer is not None]

    def of_run(self, own: Any, paragraph: Any) -> list[Any]:
        styles = [
            *self.chain(value_of(own, "rStyle")),
            *self.chain(value_of(paragraph.find("{*}pPr"), "pStyle")),
        ]
        return [layer for layer in (own, *(style.find("{*}rPr") for style in styles)) if layer is not None]


def first_value(layers: list[Any], name: str) -> str | None:
    return next(filter(None, (value_of(layer, name) for layer in layers)), None)
