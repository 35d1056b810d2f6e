"""The templates, the user's before ours."""

import traceback
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.compiler import CodeGenerator, Frame
from markupsafe import Markup, escape

from indexer.errors import UsageError
from indexer.hypertext import charts, maps
from indexer.hypertext.site import addresses
from indexer.hypertext.site.catalogue import File
from indexer.hypertext.site.wording import Wording

_OURS = Path(__file__).with_name("templates")
_CUSTOM_STYLE = "custom.css"


def escaped(value: object) -> str:
    """As `escape`, without making a `Markup` of each value, which took half of a page's time."""
    if type(value) is str:
        if not ("&" in value or "<" in value or ">" in value or '"' in value or "'" in value):
            return value
    elif type(value) is Markup:
        return value
    return escape(value)


class _Generator(CodeGenerator):
    def visit_Template(self, node: jinja2.nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        self.writeline(f"from {__name__} import escaped as escape")


class _Loader(jinja2.FileSystemLoader):
    def get_source(self, environment: jinja2.Environment, template: str) -> Any:
        try:
            return super().get_source(environment, template)
        except UnicodeDecodeError:
            raise UsageError(f"{Path(self.searchpath[0], template)}: save it as UTF-8") from None


class Theme:
    """A user's template may extend the one that it replaces, as `default/NAME`."""

    def __init__(self, folder: Path | None, language: str, title: str) -> None:
        self.say = say = Wording(language)
        self._template = cache(self._load)
        self._folders = [folder, _OURS] if folder else [_OURS]
        defaults = jinja2.PrefixLoader({"default": jinja2.FileSystemLoader(_OURS)})
        self._environment = environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader([_Loader(self._folders, "utf-8-sig"), defaults]),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        environment.code_generator_class = _Generator
        environment.globals |= {
            "say": say,
            "language": language,
            "site_title": title or say.archive,
        }
        environment.filters |= {
            "number": say.number,
            "documents": say.count,
            "day": say.day,
            "percent": say.percent,
        }

    def _load(self, name: str) -> jinja2.Template:
        template = self._environment.get_template(name)
        template.globals = dict(template.globals)  # Each page would flatten the chain of them.
        return template

    def page(
        self, template: str, address: str, heading: str, section: str = "", **values: Any
    ) -> File:
        values |= {"root": addresses.root_from(address), "address": address}
        try:
            page = self._template(template).render(values, heading=heading, section=section)
            return address, page.encode()
        except Exception as error:  # A template can fail in any way that Python can.
            if len(self._folders) == 1 or isinstance(error, UsageError):
                raise
            frames = traceback.extract_tb(error.__traceback__)
            places = [
                f"{f.filename}, line {f.lineno}" for f in frames if f.filename.endswith(".html")
            ]
            cause = f"no template {error}" if isinstance(error, jinja2.TemplateNotFound) else error
            if isinstance(error, RecursionError):
                cause = 'it uses itself, whereas ours is called "default/NAME"'
            place = places[-1] if places else self._folders[0]
            raise UsageError(f"{place}: {cause}; mend the template and run again") from None

    def assets(self) -> Iterator[File]:
        yield (
            "style.css",
            (maps.CSS + charts.CSS).encode() + self._read("style.css") + self._read(_CUSTOM_STYLE),
        )
        for name in "search.js", "icon.svg":
            yield name, self._read(name)

    def _read(self, name: str) -> bytes:
        for path in (folder / name for folder in self._folders):
            if path.is_file():
                return path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        return b""
