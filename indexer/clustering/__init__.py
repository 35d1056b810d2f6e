"""Groups of documents and their labels. Arrays in, arrays out."""
