"""Reads the index for the site, and writes its folder."""
