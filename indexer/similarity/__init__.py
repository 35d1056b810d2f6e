"""Descriptors, edges and neighbours. Arrays in, arrays out."""
