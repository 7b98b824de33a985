"""A language's words and their inflected forms, from simplemma's dictionaries.

simplemma maps a form to its lemma, and takes a second and 100 MB to load. Its lists are copied once into a cached
database, which opens at once and can also be asked for a lemma's forms.
"""

import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

from lorelingo import languages, storage

_FILE = "words.sqlite"
_SHORTEST_PART = 3
"""Of a compound. Shorter stretches are words only by accident."""
_LONGEST_LINK = 2
"""The letters that may join two parts, as the `s` of Arbeitsplatz does."""


class Lexicon:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, check_same_thread=False)
        self._lock = threading.Lock()
        self._ask = lru_cache(maxsize=50_000)(self._column)

    def _column(self, query: str, *values: str) -> tuple[str, ...]:
        with self._lock:
            return tuple(row[0] for row in self._database.execute(query, values))

    def lemma(self, word: str) -> str | None:
        """As it is written, or else with its first letter in the other case. None for an unknown word."""
        for form in (word, word[:1].swapcase() + word[1:]):
            if found := self._ask("SELECT lemma FROM words WHERE form = ?", form):
                return found[0]
        return None

    def forms(self, word: str) -> list[str]:
        """Every form of the word's lemma, with the case of its first letter. Empty for an unknown word."""
        lemma = self.lemma(word)
        found = self._ask("SELECT form FROM words WHERE lemma = ?", lemma) if lemma else ()
        cased = str.upper if word[:1].isupper() else str.lower
        return list(dict.fromkeys(cased(form[0]) + form[1:] for form in found if not form[1:].isupper()))

    def compound_forms(self, word: str) -> list[str]:
        """Its forms or, for an unknown word, those that its longest known ending gives: Meermann, Meermänner."""
        if forms := self.forms(word):
            return forms
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART):
            head = cased_as(word, word[cut:])
            if forms := self.forms(head):
                return [word[: cut + 1] + form[1:] for form in forms if form[0] == head[0]]
        return []

    def head(self, word: str) -> str:
        """The last part of a compound, which gives it its grammar: Kette in Halskette. Else the word itself."""
        forms = {form.lower() for form in self.compound_forms(word)}
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
            first, last = word[:cut], cased_as(word, word[cut:])
            own = {(first + form).lower() for form in self.forms(last)}
            is_miscut = self.begins_compound(first) and not self.lemma(first)  # as Burgf-ried would be
            if self.lemma(last) == last and len(own) > 1 and forms <= own and not is_miscut:
                return last
        return word

    def begins_compound(self, part: str) -> bool:
        """Whether it is a word, but for any letters that link it to the next."""
        stems = (part[: len(part) - link] for link in range(_LONGEST_LINK + 1))
        return any(len(stem) >= _SHORTEST_PART and self.lemma(stem) for stem in stems)

    def ends_compound(self, part: str) -> bool:
        stems = (part[link:] for link in range(_LONGEST_LINK + 1))
        return any(len(stem) > _SHORTEST_PART and self.compound_forms(stem) for stem in stems)

    def knows(self, word: str) -> bool:
        """Whether it is a word, or a compound of words."""
        return bool(self.lemma(word)) or any(
            self.lemma(word[:cut]) and self.ends_compound(word[cut:]) for cut in range(2, len(word) - _SHORTEST_PART)
        )

    def alphabet(self) -> tuple[str, ...]:
        """Its letters, in lower case, the most frequent first."""
        return self._ask("SELECT letter FROM letters ORDER BY uses DESC")

    def __iter__(self) -> Iterator[str]:
        return iter(self._column("SELECT form FROM words"))


def cased_as(word: str, part: str) -> str:
    return part[0].upper() + part[1:] if word[0].isupper() else part


def of(language: str) -> Lexicon | None:
    """None for a language with no dictionary."""
    return _opened(languages.base(language))


def exists(language: str) -> bool:
    """Answers without opening the dictionary."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return languages.base(language) in SUPPORTED_LANGUAGES


@cache
def _opened(code: str) -> Lexicon | None:
    if not exists(code):
        return None
    return Lexicon(storage.cached("words", (code, version("simplemma")), lambda folder: _write(code, folder)) / _FILE)


def _write(code: str, folder: Path) -> None:
    from simplemma.strategies import DefaultDictionaryFactory

    words = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(code)
    letters = Counter("".join(set(words.values())).lower())
    with closing(sqlite3.connect(folder / _FILE)) as database, database:
        database.execute("CREATE TABLE words (form TEXT PRIMARY KEY, lemma TEXT) WITHOUT ROWID")
        database.executemany("INSERT INTO words VALUES (?, ?)", words.items())
        database.execute("CREATE INDEX by_lemma ON words (lemma)")
        database.execute("CREATE TABLE letters (letter TEXT, uses INTEGER)")
        database.executemany("INSERT INTO letters VALUES (?, ?)", (one for one in letters.items() if one[0].isalpha()))
