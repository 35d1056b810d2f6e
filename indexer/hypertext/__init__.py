"""Anchors, maps, charts and pages, made from plain values, and the folder that holds them."""
