"""The tables of topics and other clusters."""

from sqlalchemy import (
    Integer,
    Text,
)

from indexer.store.schema.columns import index, table

clusters = table(
    "clusters",
    primary="id",
    optional="parent_id",
    id=Integer,
    method=Text,
    parent_id=Integer,
    label=Text,
)
cluster_members = table("cluster_members", cluster_id=Integer, document_id=Integer)

AFTER_LOAD = [
    index(cluster_members, "cluster_id"),
    index(cluster_members, "document_id"),
]
