"""The files that mark a folder as ours, so that no run indexes it."""

OUTPUT_MARKER = ".indexer-output"
SERVER_LOCK = "indexer.lock"
