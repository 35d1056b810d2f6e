"""Times indexer beside other libraries and scores their neighbours: `python -m benchmarks`."""
