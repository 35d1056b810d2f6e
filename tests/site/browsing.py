"""A site's files as a reader without JavaScript meets them."""

from functools import cached_property
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser

from indexer.hypertext.site.addresses import of_document

ATTACK = "\"'></script></title><img src=x onerror=hit()>{{7*7}}"


class Site:
    def __init__(self, folder):
        self.folder = folder

    @cached_property
    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}

    @cached_property
    def pages(self):
        names = (name for name in self.files if name.endswith(".html"))
        return {name: LexborHTMLParser(self.files[name]) for name in names}

    def document(self, key, collection="files"):
        return self.pages[of_document(collection, key)]

    def check_links(self):
        """Every address within the site is relative and exists, and every page can be reached."""
        reached = ["index.html"]
        for name in reached:
            for node in self.pages[name].css("[href], [src], [action]"):
                [address] = filter(None, map(node.attributes.get, ("href", "src", "action")))
                parts = urlsplit(address)
                if parts.scheme:
                    assert parts.scheme == "https" and node.attributes["class"] == "original"
                    continue
                path = self.folder / name
                path = (path.parent / unquote(parts.path)).resolve() if parts.path else path
                target = path.relative_to(self.folder).as_posix()
                assert target in self.files, (name, address)
                if parts.fragment:
                    assert self.pages[target].css(f'[id="{parts.fragment}"]')
                if target in self.pages and target not in reached:
                    reached.append(target)
        assert set(reached) == set(self.pages)
