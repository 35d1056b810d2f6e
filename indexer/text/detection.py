"""Tell a text's language by which lexicon makes its first words likeliest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex

from indexer.hashing import find, hash_lines, number
from indexer.kernel import kernel
from indexer.languages import LANGUAGES, SPACELESS_SCRIPTS
from indexer.ragged import Array, Lines, joined, row_sums
from indexer.text.lexicon import list_path, read_list
from indexer.text.words import fold, split, tidy

SAMPLE_BYTES = 500
# Only words above this frequency are evidence: some 4,000 a language.
_FLOOR = 2e-5
# To overrule the main language, another must be this much likelier (in nats), and explain the
# text as prose does (in nats a word) and not as a list of names or a piece of code does.
_MARGIN = 12
_PROSE = 0.8
# The Korean list holds parts of words, so there the script is evidence too. By its first bytes.
_HANGUL_LEADS = (0xEA, 0xEB, 0xEC, 0xED)
_HANGUL_ODDS = 3

_CODES = np.array(list(LANGUAGES))
_KOREAN, _SERBIAN = map(list(LANGUAGES).index, ("ko", "sh"))
_CYRILLIC = str.maketrans("abvgdđežzijklmnoprstćufhcčš", "абвгдђежзијклмнопрстћуфхцчш")
_SPACELESS = {code: regex.compile(f"[{scripts}]") for code, scripts in SPACELESS_SCRIPTS.items()}
_ANY_SPACELESS = regex.compile(f"[{''.join(SPACELESS_SCRIPTS.values())}]")
_LETTER = regex.compile(r"\p{L}")


@dataclass(frozen=True)
class Evidence:
    scores: Array  # Per text and language: the log odds against a text of unlisted words.
    lengths: Array

    def likeliest(self) -> list[str | None]:
        """A code per text, or None where no language explains it."""
        best = _CODES[self.scores.argmax(axis=1)].tolist()
        is_prose = self.scores.max(axis=1) > _PROSE * self.lengths
        return [code if prose else None for code, prose in zip(best, is_prose, strict=True)]

    def languages(self, main: str | None) -> list[str | None]:
        """A code per text. With no main language, None where the answer would depend on it."""
        ranked = np.sort(self.scores, axis=1)
        rival = self.scores[:, list(LANGUAGES).index(main)] if main else ranked[:, -2]
        pairs = zip(self.likeliest(), ranked[:, -1] - rival >= _MARGIN, strict=True)
        return [code if code and is_clear else main for code, is_clear in pairs]


def weigh_evidence(texts: Sequence[tuple[str, bytes]]) -> Evidence:
    """For titles with their bodies."""
    words = split([_sample(*text).encode() for text in texts])
    hashes, table = _table()
    rows = find(hash_lines(fold(tidy(words.spellings))), hashes)[words.numbers]
    scores = np.zeros((len(texts), len(LANGUAGES)), np.float32)
    _add_rows(words.offsets, rows, table, scores)
    is_hangul = np.isin(words.spellings.values[words.spellings.offsets[:-1]], _HANGUL_LEADS)
    scores[:, _KOREAN] += _HANGUL_ODDS * row_sums(words.offsets, is_hangul[words.numbers])
    return Evidence(scores, np.diff(words.offsets))


def spaceless_language(title: str, body: bytes) -> str | None:
    """The language, if the text is mainly in a script that has no spaces between words."""
    # These scripts' characters start with the bytes E0, E1 and E3 to E9.
    if not (body[:SAMPLE_BYTES] or title.encode()).translate(None, _OTHER_BYTES):
        return None
    sample = _sample(title, body)
    if 3 * len(_ANY_SPACELESS.findall(sample)) <= len(_LETTER.findall(sample)):
        return None
    return next(code for code, script in _SPACELESS.items() if script.search(sample))


_OTHER_BYTES = bytes([*range(0xE0), 0xE2, *range(0xEA, 0x100)])


def _sample(title: str, body: bytes) -> str:
    return f"{title} {body[:SAMPLE_BYTES].decode(errors='ignore')}"  # The cut may split a letter.


@cache
def _table() -> tuple[Array, Array]:
    """Form hashes, and for each a row of log odds by language."""
    lists = [read_list(list_path(language, "small"), _FLOOR) for language in LANGUAGES]
    latin, frequencies = lists[_SERBIAN]
    lists[_SERBIAN] = [*latin, *map(_in_cyrillic, latin)], np.tile(frequencies, 2)
    forms = [form for listed, _ in lists for form in listed]
    hashes = hash_lines(Lines.of(forms))
    rows, firsts = number(hashes)
    columns = np.repeat(np.arange(len(lists)), [len(listed) for listed, _ in lists])
    odds = np.log(joined([frequencies for _, frequencies in lists], np.float32) / _FLOOR)
    # Digits, and Latin letters on their own, turn up in any language.
    odds[[not form[0].isalpha() or (len(form) == 1 and form.isascii()) for form in forms]] = 0
    table = np.zeros((len(firsts), len(lists)), np.float32)
    table[rows, columns] = odds
    return hashes[firsts], table


def _in_cyrillic(form: str) -> str:
    """Serbian is written in two scripts, and listed in one."""
    return form.replace("lj", "љ").replace("nj", "њ").replace("dž", "џ").translate(_CYRILLIC)


@kernel
def _add_rows(offsets: Array, rows: Array, table: Array, scores: Array) -> None:
    """A word counts once a text, so that a list which repeats one does not pass for prose."""
    last_text = np.full(len(table), -1)
    for text in range(len(offsets) - 1):
        for word in range(offsets[text], offsets[text + 1]):
            if rows[word] >= 0 and last_text[rows[word]] != text:
                last_text[rows[word]] = text
                for language in range(table.shape[1]):
                    scores[text, language] += table[rows[word], language]
