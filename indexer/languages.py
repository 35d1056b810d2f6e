"""Languages by the names that people give them."""

import re

# Those with a built-in lexicon. Code: the name that a Snowball stemmer would have, then others.
LANGUAGES = {
    "en": "english eng englisch",
    "de": "german deu ger deutsch",
    "ar": "arabic ara",
    "bg": "bulgarian bul",
    "bn": "bengali ben bangla",
    "ca": "catalan cat",
    "cs": "czech ces cze",
    "da": "danish dan",
    "el": "greek ell gre",
    "es": "spanish spa spanisch español",
    "fa": "persian fas per farsi",
    "fi": "finnish fin",
    "fil": "filipino tl tgl tagalog",
    "fr": "french fra fre französisch français",
    "he": "hebrew heb iw",
    "hi": "hindi hin",
    "hu": "hungarian hun",
    "id": "indonesian ind",
    "is": "icelandic isl ice",
    "it": "italian ita italienisch italiano",
    "ko": "korean kor",
    "lt": "lithuanian lit",
    "lv": "latvian lav",
    "mk": "macedonian mkd mac",
    "ms": "malay msa may",
    "nb": "norwegian no nn nob nor",
    "nl": "dutch nld dut niederländisch nederlands",
    "pl": "polish pol polnisch",
    "pt": "portuguese por",
    "ro": "romanian ron rum",
    "ru": "russian rus russisch",
    "sh": "serbian sr hr bs srp hrv bos croatian bosnian",
    "sk": "slovak slk slo",
    "sl": "slovenian slv slovene",
    "sv": "swedish swe",
    "ta": "tamil tam",
    "tr": "turkish tur türkisch",
    "uk": "ukrainian ukr",
    "ur": "urdu urd",
    "vi": "vietnamese vie",
}

# Known by name, but without a built-in lexicon. Any other code of two or three letters works too.
OTHER_LANGUAGES = {
    "eo": "esperanto epo",
    "et": "estonian est",
    "eu": "basque eus baq",
    "ga": "irish gle",
    "hy": "armenian hye arm",
    "ja": "japanese jpn japanisch",
    "ne": "nepali nep",
    "th": "thai tha",
    "yi": "yiddish yid",
    "zh": "chinese zho chi chinesisch",
}

# Written without spaces between words. Japanese comes first: it also uses Chinese characters.
SPACELESS_SCRIPTS = {
    "ja": r"\p{Hiragana}\p{Katakana}",
    "zh": r"\p{Han}",
    "th": r"\p{Thai}",
    "lo": r"\p{Lao}",
    "km": r"\p{Khmer}",
    "my": r"\p{Myanmar}",
}

# Where the lexicon's forms take more than case folding, the code that wordfreq folds them under.
SPECIALLY_FOLDED = {"sh": "sr"} | {
    code: code for code in ("ar", "bn", "fa", "he", "hi", "ko", "ro", "ta", "tr", "ur")
}

# Here a capital letter marks a noun, and does not tell it from a name.
CAPITALISE_NOUNS = frozenset({"de", "lb"})

_CODES = {
    name: code for code, names in (LANGUAGES | OTHER_LANGUAGES).items() for name in names.split()
}


def language_code(name: str) -> str:
    """The code for "de", "DE", "de-AT", "de_DE" or "German". Raises ValueError for no language."""
    plain = name.strip().lower().replace("_", "-").partition("-")[0]
    if plain in _CODES or re.fullmatch("[a-z]{2,3}", plain):
        return _CODES.get(plain, plain)
    raise ValueError(f"unknown language {name[:60]!r}; give a code such as de or en")


def why_unsupported(code: str) -> str:
    """What to tell about a language that has no lexicon."""
    name = OTHER_LANGUAGES[code].split()[0].title() if code in OTHER_LANGUAGES else repr(code)
    if code in SPACELESS_SCRIPTS:
        return f"{name} is written without spaces, so indexer cannot split it into words"
    return f"there is no lexicon for the language {name}; add one with: indexer lexicon import"
