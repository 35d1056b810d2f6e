"""Listing and blocking links from Python."""

import unicodedata
from collections.abc import Iterable

from indexer import arguments
from indexer.arguments import Key
from indexer.errors import UsageError
from indexer.session import Row, Session
from indexer.settings import Block, Blocking

_KINDS = ("inline", "related")
_MAX_ANCHOR_CHARACTERS = 500
_LINKS = """
    SELECT l.kind, l.anchor, other.collection, other.key, other.title, l.score,
           l.start_offset, l.end_offset, l.relation
    FROM indexer.links l JOIN indexer.documents other ON other.id = l.{far}
    WHERE l.{near} = %(id)s AND l.kind = coalesce(%(kind)s, l.kind)
    ORDER BY l.kind, {order} l.score DESC, other.key, other.collection
"""
_OUTBOUND = _LINKS.format(near="source_id", far="target_id", order="l.start_offset,")
_INBOUND = _LINKS.format(near="target_id", far="source_id", order="")


class Links(Session):
    def links(
        self,
        key: Key,
        collection: str | None = None,
        *,
        kind: str | None = None,
        inbound: bool = False,
    ) -> list[Row]:
        """A document's links, or those that lead to it, each with the document at the other end."""
        if kind not in (None, *_KINDS):
            raise UsageError(f"the kind must be {' or '.join(_KINDS)}")
        document = self._only_document(key, collection)
        number = (inbound and document["duplicate_of"]) or document["id"]
        return self.sql(_INBOUND if inbound else _OUTBOUND, {"id": number, "kind": kind})

    def block_anchor(self, *phrases: str) -> None:
        """Set no link on these words, in any of their forms."""
        self._change_blocks(added=list(map(_anchor, phrases)))

    def block_target(self, *keys: Key, collection: str | None = None) -> None:
        """Let no link lead to these documents."""
        found = [self._only_document(key, collection) for key in keys]
        self._change_blocks(added=[Block("target", one["key"], one["collection"]) for one in found])

    def unblock_anchor(self, *phrases: str) -> None:
        """Allow links on these words again."""
        self._change_blocks(dropped=[self._stored(_anchor(phrase)) for phrase in phrases])

    def unblock_target(self, *keys: Key, collection: str | None = None) -> None:
        """Allow links to these documents again."""
        wanted = [Block("target", key, collection or "") for key in arguments.strings(keys)]
        self._change_blocks(dropped=list(map(self._stored, wanted)))

    def block_list(self) -> list[Row]:
        """The blocked anchors and targets."""
        return self._call("SELECT * FROM indexer.blocks ORDER BY kind, value, collection")

    def _change_blocks(self, added: Iterable[Block] = (), dropped: Iterable[Block] = ()) -> None:
        self._rerun(settings={"blocks": Blocking(frozenset(added), frozenset(dropped))})

    def _stored(self, wanted: Block) -> Block:
        blocks = [Block(r["kind"], r["value"], r["collection"] or "") for r in self.block_list()]
        found = [
            block
            for block in blocks
            if block[:2] == wanted[:2] and wanted.collection in ("", block.collection)
        ]
        if not found:
            what = f"the {wanted.kind} {wanted.value[:200]!r}"
            raise UsageError(f"{what} is not blocked; list the blocks with: indexer block list")
        if len(found) > 1:
            raise UsageError(f"the key {wanted.value!r} is in several collections; name one")
        return found[0]


def _anchor(phrase: str) -> Block:
    words = " ".join(unicodedata.normalize("NFC", arguments.text(phrase)).lower().split())
    if len(words) > _MAX_ANCHOR_CHARACTERS or not any(map(str.isalnum, words)):
        raise UsageError(f"an anchor is a word or a short phrase, not {phrase[:60]!r}")
    return Block("anchor", words)
