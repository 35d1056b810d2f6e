"""What all methods of clustering share in the database."""

TOPICS = "topics"  # The method that the nightly run keeps up to date.

# Selects so many ids, ascending. None is ever given again, even if the transaction fails.
NEW_IDS = """SELECT nextval(pg_get_serial_sequence('indexer_private.clusters', 'id'))::integer
             FROM generate_series(1, %s::integer) ORDER BY 1"""
