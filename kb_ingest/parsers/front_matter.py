"""The settings that stand above a page of Markdown, in YAML or TOML."""

import re
import tomllib

import yaml

DRAFT = "Empty: its front matter marks it as a draft, which the site does not publish."
_YAML = re.compile(r"\A---[ \t]*\n((?:#.*\n|\n)*+[\w-]+:.*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*\n|\A---\n---\n")
_TOML = re.compile(r"\A\+\+\+[ \t]*\n((?:.*\n)*?)\+\+\+[ \t]*\n")
_TITLE_ALONE = re.compile(r"\A(title:.*)\n", re.IGNORECASE)
_SETTING = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*+[\"']?(.*[^\s\"'])", re.MULTILINE)


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The settings that have a single value, and the rest of the page."""
    text = text.lstrip("\n") + "\n"
    header = _YAML.match(text) or _TOML.match(text) or _TITLE_ALONE.match(text)
    if not header:
        return {}, text
    source, settings = header[1] or "", None
    try:
        if header.re is _TOML:
            settings = tomllib.loads(source)
        elif header.re is _YAML:
            settings = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        pass  # people write `title: Refunds: how long?`
    pairs = settings.items() if isinstance(settings, dict) else _SETTING.findall(source)
    single = {key.lower(): str(value).strip() for key, value in pairs if not isinstance(value, list | dict)}
    return single, text[header.end() :]


def is_draft(settings: dict[str, str]) -> bool:
    return settings.get("draft", "").lower() in ("true", "yes") or settings.get("published", "").lower() in (
        "false",
        "no",
    )
