"""The indexes of the large tables, which the migrations leave out.

The first run that fills a table builds them afterwards, which is three times as fast as loading
into them. Unlike dropping an index or adding a primary key, that blocks no reader. They are plain
SQL, so that a run need not import SQLAlchemy.
"""

_UNIQUE = {
    "terms": {"id": "(id)"},
    "documents": {"id": "(id)", "key": "(key, collection_id)"},
    "frequencies": {"term_id": "(term_id)"},
    **{
        table: {"document_id": "(document_id)"}
        for table in ("fingerprints", "copies", "vectors", "norms", "mentions", "neighbours")
    },
}
_OTHERS = {
    "forms": {"form": "(form)", "term": "(term)"},
    "terms": {"term": "(term)"},
    "documents": {
        # For finding a document by its text. Unlike a hash, a length needs no decompressing.
        "length": "(octet_length(body))",
        "published": "(published) WHERE published IS NOT NULL",
        "collection_id": "(collection_id, language)",
        "metadata": "USING gin (metadata jsonb_path_ops)",
    },
    "copies": {"leader_id": "(leader_id)"},
    "spellings": {"term_id": "(term_id)", "form": "(form) WHERE form <> ''"},
    "postings": {"document_id": "(document_id)", "term_id": "(term_id)"},
    "edges": {"source_id": "(source_id)", "target_id": "(target_id)"},
    "term_lists": {"term_id": "(term_id)"},
    "titles": {"document_id": "(document_id)"},
    "cluster_members": {"cluster_id": "(cluster_id)", "document_id": "(document_id)"},
    "links": {"source_id": "(source_id)", "target_id": "(target_id)"},
}


def statements(table: str) -> dict[str, str]:
    """By the name of the index."""
    return {
        f"{table}_by_{name}": f"CREATE {kind} {table}_by_{name} ON {table} {definition}"
        for kind, indexes in (("UNIQUE INDEX", _UNIQUE), ("INDEX", _OTHERS))
        for name, definition in indexes.get(table, {}).items()
    }
