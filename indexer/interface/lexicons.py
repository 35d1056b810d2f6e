"""Listing, looking into and replacing lexicons from Python."""

from math import fsum
from typing import Unpack

from indexer import arguments
from indexer.arguments import Location, SourceArguments
from indexer.errors import UsageError
from indexer.languages import LANGUAGES, why_unsupported
from indexer.session import Row, Session
lazy from indexer import lexicons
lazy from indexer.text.lexicon import built_in, list_path, stem, stemmer_of
lazy from indexer.text.words import fold, split, tidy

_FORMS = """
    WITH forms AS NOT MATERIALIZED (SELECT * FROM indexer.lexicon WHERE language = %(language)s)
    SELECT form, frequency, term FROM forms
    WHERE term = coalesce((SELECT term FROM forms WHERE form = %(form)s), %(stem)s)
    ORDER BY frequency DESC, form
"""


class Lexicons(Session):
    def lexicon_list(self) -> list[Row]:
        """Each language with the source of its lexicon, its stemmer, and the forms loaded."""
        loaded = self._loaded_lexicons()
        return [
            {
                "language": language,
                "source": row["version"] if row.get("imported") else f"wordfreq, {size} list",
                "stemmer": stemmer_of(language),
                "loaded_forms": row.get("forms"),
            }
            for language in sorted({*LANGUAGES, *loaded})
            for row in [loaded.get(language, {})]
            for size in ["large" if list_path(language, "large").exists() else "small"]
        ]

    def lexicon_lookup(self, word: str, language: str | None = None) -> list[Row]:
        """A word's term, frequency and other forms, in one language or in all loaded ones.

        The commonest form comes first. An unknown term has the frequency 0.
        """
        loaded = self._loaded_lexicons()
        if not (chosen := [arguments.language(language)] if language else list(loaded)):
            raise UsageError("no lexicon is loaded yet; name one with --language")
        word = arguments.text(word)
        return [row for code in chosen for row in self._look_up(word, code, code in loaded)]

    def lexicon_import(
        self, path: Location, language: str, base_forms: Location | None = None
    ) -> Row:
        """Replace a language's lexicon by a word list. The next run analyses the texts again."""
        return lexicons.import_list(self._database, language, arguments.path(path), base_forms)

    def lexicon_build(
        self,
        *sources: Location,
        language: str,
        base_forms: Location | None = None,
        **given: Unpack[SourceArguments],
    ) -> Row:
        """Replace a language's lexicon by the word counts of any sources, which are not indexed."""
        if not sources and not given.get("query"):
            raise UsageError("name the sources to count, or a --query")
        arguments.refuse_unknown(given, SourceArguments.__annotations__)
        return lexicons.build(self._database, language, self._reading(sources, given), base_forms)

    def lexicon_reset(self, language: str) -> None:
        """Go back to the built-in lexicon."""
        self._require_index(or_older=True)
        lexicons.reset(self._database, arguments.language(language))

    def _loaded_lexicons(self) -> dict[str, Row]:
        try:
            rows = self._call("SELECT * FROM indexer.lexicons ORDER BY language")
        except UsageError:  # There is no index yet.
            return {}
        return {row["language"]: row for row in rows}

    def _look_up(self, word: str, language: str, is_loaded: bool) -> list[Row]:
        if not is_loaded and language not in LANGUAGES:
            raise UsageError(why_unsupported(language))
        forms = fold(tidy(split([word.encode()]).spellings), language).tolist()
        if not forms:
            raise UsageError(f"{word[:60]!r} holds no word that can be looked up")
        rows = []
        for form, term in zip(forms, stem(forms, language).tolist(), strict=True):
            if is_loaded:
                found = self.sql(_FORMS, {"language": language, "form": form, "stem": term})
            else:
                words = built_in(language)
                terms = words.terms.tolist()
                listed = zip(words.forms.tolist(), words.frequencies.tolist(), terms, strict=True)
                found = [{"form": f, "frequency": p, "term": t} for f, p, t in listed if t == term]
            rows.append(
                {
                    "language": language,
                    "form": form,
                    "term": found[0]["term"] if found else term,
                    "frequency": fsum(row["frequency"] for row in found if row["form"] == form),
                    "term_frequency": fsum(row["frequency"] for row in found),
                    "forms": [row["form"] for row in found],
                }
            )
        return rows
