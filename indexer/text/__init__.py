"""Words, languages and the lexicon. Arrays in, arrays out."""
