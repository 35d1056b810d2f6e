"""The tables of topics and other clusters."""

from sqlalchemy import REAL, Column, Identity, Integer, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY

from indexer.store.schema.columns import metadata, table

# Ids come from the column's sequence alone: see `indexer.store.clusters`.
clusters = Table(
    "clusters",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("method", Text, nullable=False),
    Column("parent_id", Integer),
    Column("label", Text, nullable=False),
    Column("key_terms", ARRAY(Text), nullable=False, server_default="{}"),
    Column("score", REAL),
    # For topics: the size when the label was made, and for each phrase of the label and each key
    # term two members whose texts have it, with 0 for one that has since left or changed.
    Column("labelled_size", Integer),
    Column("witnesses", ARRAY(Integer)),
)
# A row for each level. Topics list leaders only, and other methods also the copies they were given.
cluster_members = table("cluster_members", cluster_id=Integer, document_id=Integer, centrality=REAL)
# The documents that a method other than `topics` was given, whether in a cluster or not.
cluster_inputs = table(
    "cluster_inputs", primary="document_id method", method=Text, document_id=Integer
)
# What users have named. No run writes here, so a user waits for none.
cluster_labels = table("cluster_labels", primary="cluster_id", cluster_id=Integer, label=Text)
