"""Runs a clustering method on demand, on chosen documents, and stores the result."""
