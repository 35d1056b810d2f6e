"""What SQL needs besides a lexicon to analyse a text: kinds of characters, folding, stop terms."""

import json

from psycopg.types.json import Jsonb
from psycopg.types.multirange import Int4Multirange
from psycopg.types.range import Range

from indexer.settings import Settings
from indexer.stages.analysis import stop_term_ids
from indexer.store import lexicons
from indexer.store.writer import Writer
from indexer.text.alphabet import character_ranges, foldings

_OUTDATED = """SELECT language FROM lexicons l WHERE NOT EXISTS (
                   SELECT FROM alphabets a WHERE a.language = l.language AND a.basis = %s)"""


def update(writer: Writer, settings: Settings) -> None:
    basis = json.dumps([lexicons.versions(writer), settings.stop_terms])
    for (language,) in writer.fetch(_OUTDATED, basis):
        stopped = stop_term_ids(settings.stop_terms, lexicons.load(writer, language)).tolist()
        writer.delete("alphabets", "language = %s", language)
        writer.execute(
            "INSERT INTO alphabets VALUES (%s, %s, %s, %s, %s, %s, %s, %s::bigint[])",
            language,
            basis,
            *(Int4Multirange(Range(a, b) for a, b in kind) for kind in character_ranges()),
            Jsonb(foldings(language)),
            stopped,
        )
