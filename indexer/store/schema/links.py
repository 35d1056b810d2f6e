"""The tables of titles, their mentions and links."""

from sqlalchemy import (
    REAL,
    BigInteger,
    Integer,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY

from indexer.store.schema.columns import table

# A row of `indexer.similarity.mentions.Titles`.
titles = table(
    "titles",
    **dict.fromkeys(["hash", "opening", "wording", "lettering", "rarest", "second"], BigInteger),  # type: ignore[arg-type]
    document_id=Integer,
    place=Integer,
    words=Integer,
    bits=REAL,
)
# The documents whose title or alias a document mentions, and by how much that raises the pair.
mentions = table("mentions", document_id=Integer, target_ids=ARRAY(Integer), strengths=ARRAY(REAL))
# An inline link stands for as long as its target has the `reason`: a term, or a name by its hash.
links = table(
    "links",
    optional="anchor start_offset end_offset reason",
    source_id=Integer,
    target_id=Integer,
    score=REAL,
    kind=Text,
    anchor=Text,
    start_offset=Integer,
    end_offset=Integer,
    reason=BigInteger,
)
