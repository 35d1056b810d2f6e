"""The static site, from plain values to the bytes of its files."""
