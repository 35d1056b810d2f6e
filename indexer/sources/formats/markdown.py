"""Markdown, with front matter in YAML or TOML."""

import re
import tomllib
from typing import Any

import yaml
from markdown_it import MarkdownIt

from indexer.sources.formats import html
from indexer.sources.formats.content import Content, UnreadableError, clean, decode, without_related

_MAX_VALUES = 100_000  # YAML references let a few lines stand for billions.
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
# Unless a field comes first, "---" is a rule.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+) *(\n(?=(?:\n|#.*\n)* *[\w\"'-]+ *[:=])(?s:.*?))\n(?:\1|\.\.\.) *(?:\n|$)"
)


def parse(data: bytes) -> Content:
    front, markup = render(without_related(decode(data)))
    fields = _fields(*front.groups()) if front else {}
    names = {name.lower(): name for name in fields}

    def take(*choices: str) -> str:
        for name in filter(None, map(names.get, choices)):
            if not isinstance(fields[name], list | dict):
                value = str(fields.pop(name)).strip()
                return "" if value in ("null", "~") else value
        return ""

    content = html.fragment(markup)
    content.heading = take("title") or content.heading  # The author's own, so never junk.
    content.url = take("url", "permalink")
    content.date, content.date_is_stated = take("date"), True
    content.language = take("language", "lang")
    content.draft = take("draft").lower() in ("true", "yes", "on", "ja", "1")
    content.draft |= str(fields.get("published")).lower() == "false"  # Jekyll's way
    aliases = fields.pop(names.get("aliases", "aliases"), [])
    aliases = [str(one) for one in (aliases if isinstance(aliases, list) else [aliases])]
    content.aliases = [one for one in aliases if not one.startswith("/")]  # Hugo's are redirects.
    content.metadata = fields
    return content


def render(source: str) -> tuple[re.Match[str] | None, str]:
    """The front matter, and the rest as HTML."""
    text = clean(source)
    front = _FRONT_MATTER.match(text)
    return front, _MARKDOWN.render(text[front.end() :] if front else text)


def _fields(fence: str, source: str) -> dict[str, Any]:
    try:
        # The base loader keeps values as written: `lang: no` is Norwegian, `title: 1.10` a title.
        fields = tomllib.loads(source) if fence == "+++" else yaml.load(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = f"line {line}: {error.problem}; put quotes around the value"
        raise UnreadableError(f"invalid front matter, {cause}") from None
    except tomllib.TOMLDecodeError as error:
        raise UnreadableError(f"invalid front matter: {error}") from None
    if not isinstance(fields, dict):
        raise UnreadableError("invalid front matter: write each field as `name: value`")
    values: list[object] = [fields]
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > _MAX_VALUES:
            raise UnreadableError(f"its front matter exceeds the limit of {_MAX_VALUES:,} values")
    return fields
