"""Which documents are published."""

from dataclasses import dataclass

import psycopg

from indexer.errors import UsageError
from indexer.hypertext.output import Output
from indexer.store.database import Connection

# Copies have their leader's score, and a verdict on one of them holds for all.
_MATCHING = """
    WITH filter AS (SELECT * FROM filters WHERE id = filter_id(%s)),
    groups AS (SELECT id, coalesce(duplicate_of, id) AS leader FROM indexer.documents),
    judged AS (SELECT leader, role = 'rejected' AS rejected
               FROM filter JOIN filter_documents ON filter_id = filter.id
               JOIN groups ON groups.id = document_id)
    SELECT id FROM groups WHERE leader IN (
        SELECT s.id FROM filter, filter_vector(filter.id) v,
             (SELECT array_agg(document_id) AS ids FROM norms GROUP BY document_id / 8192) block,
             scored(v.term_ids, v.weights, block.ids, NULL) s
        WHERE s.score >= filter.min_score
        UNION SELECT leader FROM judged
        EXCEPT SELECT leader FROM judged WHERE rejected)
"""


@dataclass(frozen=True)
class Selection:
    """A document must meet all that is given."""

    where: tuple[str, ...] = ()
    collections: tuple[str, ...] = ()
    filter: str | None = None

    def ids(self, connection: Connection) -> set[int] | None:
        """None stands for all documents."""
        chosen = [_meeting(connection, condition) for condition in self.where]
        if self.collections:
            query = "SELECT id FROM indexer.documents WHERE collection = ANY(%s)"
            chosen.append({one for (one,) in connection.execute(query, [list(self.collections)])})
        if self.filter is not None:
            try:
                chosen.append({one for (one,) in connection.execute(_MATCHING, [self.filter])})
            except psycopg.errors.InvalidParameterValue as error:
                raise UsageError(str(error.diag.message_primary)) from None
        return set.intersection(*chosen) if chosen else None

    def guard(self, output: Output, widen: bool) -> list[str]:
        """Refuse to do without an option that limited this site before. Returns today's.

        Only the options' names are noted: their values may name what is kept back.
        """
        limits = ["--where"] * len(self.where) + ["--collection"] * bool(self.collections)
        limits += ["--filter"] * (self.filter is not None)
        earlier = output.notes.get("limits", [])
        missing = [option for option in earlier if limits.count(option) < earlier.count(option)]
        if missing and not widen:
            raise UsageError(
                f"{output.folder}: this site was limited by {' and '.join(missing)}; "
                "give that again, or pass --widen to publish more"
            )
        return limits


def _meeting(connection: Connection, condition: str) -> set[int]:
    query = f"SELECT id FROM indexer.documents WHERE (\n{condition}\n)"
    try:  # A binary result allows only one statement, so the transaction stays read-only.
        return {one for (one,) in connection.execute(query, binary=True)}
    except (psycopg.ProgrammingError, psycopg.DataError, psycopg.InternalError) as error:
        cause = error.diag.message_primary or error
        raise UsageError(f"--where: {cause}; give a SQL condition on indexer.documents") from None
