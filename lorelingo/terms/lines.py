"""Terms that were given for one line. They are known to be in it, so they are sought harder than a glossary's."""

from collections.abc import Iterator, Mapping
from itertools import chain

import regex

from lorelingo import languages, lexicon
from lorelingo.terms.glossary import Glossary, Match, Term, lemma_of

_LETTER = f"[{languages.ALPHABETS}]"
_WORD = regex.compile(f"{_LETTER}+")
_SHORTEST_STEM, _LONGEST_SUFFIX = 4, 6
"""Letters. A shorter word is part of too many others: "art" is not in "article", nor "car" in "carpet"."""
_LONGEST_WORD = 40


class LineTerms:
    """A glossary, behind the line's own terms."""

    def __init__(self, own: Mapping[str, str], glossary: Glossary, language: str) -> None:
        self._own = Glossary(Term(source, target) for source, target in own.items() if source.strip() and target)
        self._glossary, self._language = glossary, language

    def match(self, text: str) -> list[Match]:
        shared = self._glossary.match(text, self._language)
        if not self._own:
            return shared
        taken = [found._replace(is_own=True) for found in self._own.match(text, self._language, any_use=True)]
        unmatched = (term for term in self._own if all(match.term != term for match in taken))
        sought = (found for term in unmatched if (found := _derived(term, text) or self._parted(term, text)))
        for found in chain(sought, shared):
            if not any(found.start < match.end and match.start < found.end for match in taken):
                taken.append(found)
        return sorted(taken, key=lambda match: match.start)

    def _parted(self, term: Term, text: str) -> Match | None:
        """One of two words that are run together, as in "AddUser" or "homepage"."""
        wanted, code = term.source.lower(), languages.base(self._language)
        for word in _WORD.finditer(text):
            for cut in self._joints(word[0]) if wanted in word[0].lower() and len(word[0]) <= _LONGEST_WORD else ():
                for start, end in ((word.start(), word.start() + cut), (word.start() + cut, word.end())):
                    if wanted in (part := text[start:end].lower(), lemma_of(part, code)):
                        return Match(start, end, term, is_own=True, is_parted=True)
        return None

    def _joints(self, word: str) -> Iterator[int]:
        words = lexicon.of(self._language)
        for cut in range(1, len(word)):
            are_long = min(cut, len(word) - cut) >= _SHORTEST_STEM
            are_words = are_long and words and words.lemma(word[:cut]) and words.lemma(word[cut:])
            if are_words or (word[cut - 1].islower() and word[cut].isupper()):
                yield cut


def _derived(term: Term, text: str) -> Match | None:
    """Whole words that are made from the term's, as "creation" is from "create"."""
    words = regex.findall(r"\w+", term.source)
    if _WORD.search(term.source) or term.source.isascii():
        family = r"\W{0,2}".join(_family(word, is_alone=len(words) == 1) for word in words)
        pattern = rf"(?<!{_LETTER}){family}(?!{_LETTER})"
    else:  # CJK text shows no words to keep whole
        pattern = regex.escape(term.source.strip())
    found = regex.search(pattern, text, regex.IGNORECASE) if words else None
    return Match(found.start(), found.end(), term, is_own=True) if found else None


def _family(word: str, is_alone: bool) -> str:
    """A pattern for the word with any suffix. A short one takes a suffix only where other words confirm the match."""
    if len(word) < _SHORTEST_STEM + is_alone:
        return rf"{regex.escape(word)}s?"
    return rf"{regex.escape(word[: max(_SHORTEST_STEM, len(word) - 2)])}\p{{Latin}}{{0,{_LONGEST_SUFFIX}}}+"
