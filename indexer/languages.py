"""The languages that have a lexicon, by the names people give them."""

# ISO 639-1 code: the Snowball stemmer's name first, then other names.
LANGUAGES = {
    "en": ("english", "eng", "englisch"),
    "de": ("german", "deu", "ger", "deutsch"),
}


def language_code(name: str) -> str:
    """The code for "de", "DE", "de-AT", "de_DE" or "German". Raises ValueError for others."""
    plain = name.strip().lower().replace("_", "-").partition("-")[0]
    for code, names in LANGUAGES.items():
        if plain == code or plain in names:
            return code
    raise ValueError(f"no lexicon for the language {name!r}; choose {' or '.join(LANGUAGES)}")
