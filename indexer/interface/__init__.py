"""The methods of `indexer.Index`, one file a subject."""
