"""Reads the index for the site, maps, statistics and linked copies."""
