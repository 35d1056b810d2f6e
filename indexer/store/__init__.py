"""Everything that knows PostgreSQL: the schema, connections, bulk writes and the server."""
