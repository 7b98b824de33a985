"""Proposes terms from a parallel corpus: source phrases, each with the target phrase that comes and goes with it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import ahocorasick
import regex

from lorelingo import languages
from lorelingo.terms.glossary import Glossary, Term

_SAMPLE = 16
"""How many of a phrase's lines suggest its translation."""
_KATAKANA = r"\p{Script=Katakana}[\p{Script=Katakana}ー]+(?:・[\p{Script=Katakana}ー]+)*"
_HAN = r"[\p{Script=Han}々]"
_JAPANESE = [regex.compile(pattern) for pattern in (_KATAKANA, _HAN + "{2,8}", rf"{_HAN}*{_KATAKANA}{_HAN}*")]
_CAPITALS = regex.compile(r"\p{Lu}[\p{L}’'-]*\p{Ll}(?: (?:of |the |of the )?\p{Lu}[\p{L}’'-]+){0,3}")
_WORD = regex.compile(r"\p{L}[\p{L}’'-]*\p{L}")
_CJK_RUN = regex.compile(r"[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}ー々·・‧]+")
_CLAUSE = regex.compile(r"[\p{L}’' -]+")


class Mined(NamedTuple):
    term: Term
    lines: int
    """How many lines hold the source."""
    agreeing: int
    """How many of those hold the target."""


def _phrases(text: str, language: str, common: bool) -> set[str]:
    if language == "ja":
        return {phrase for pattern in _JAPANESE for phrase in pattern.findall(text)}
    if languages.is_cjk(language):
        return set(_grams(text, language, 5))
    names = {name.removesuffix("’s").removesuffix("'s").removeprefix("The ") for name in _CAPITALS.findall(text)}
    return names | {word for word in _WORD.findall(text) if len(word) > 3} if common else names


def _grams(text: str, language: str, longest: int) -> Iterator[str]:
    if languages.is_cjk(language):
        for run in _CJK_RUN.findall(text):
            yield from (run[n : n + size] for size in range(2, longest + 1) for n in range(len(run) - size + 1))
    else:
        for words in map(str.split, _CLAUSE.findall(text)):
            yield from (
                " ".join(words[n : n + size]) for size in range(1, longest + 1) for n in range(len(words) - size + 1)
            )


def _suggestions(phrase: str, lines: Sequence[str], language: str) -> list[str]:
    """Target phrases that many of these lines share, and that no longer one explains."""
    cjk = languages.is_cjk(language)
    longest = min(10, len(phrase.encode()) // 3 + 3) if cjk else 2 + min(2, phrase.count(" "))
    least = max(2, 0.35 * len(lines))
    if cjk:  # a shared phrase has only shared characters, and most are not
        chars = Counter(chain.from_iterable(map(set, lines)))
        blanks = {ord(char): " " for char, count in chars.items() if count < least}
        lines = [line.translate(blanks) for line in lines]
    counts = Counter(chain.from_iterable(set(_grams(line, language, longest)) for line in lines))
    shared = sorted((gram for gram, count in counts.items() if count >= least), key=lambda gram: (-len(gram), gram))[
        :200
    ]
    kept: list[str] = []
    for gram in shared:
        if gram.strip("·・‧'’-") == gram and not any(
            gram in longer and counts[longer] >= counts[gram] and len(lines) > 5 for longer in kept
        ):
            kept.append(gram)
    return sorted(kept, key=lambda gram: -counts[gram])[:12]


def _tally(
    suggested: dict[str, list[str]], lines: dict[str, list[int]], texts: Sequence[str], spaced: bool
) -> tuple[Counter[str], dict[str, dict[str, int]]]:
    """How many texts hold each suggestion: in all, and among the `lines` of each phrase that it is suggested for."""
    automaton, totals = ahocorasick.Automaton(), Counter[str]()
    together = {phrase: dict.fromkeys(grams, 0) for phrase, grams in suggested.items() if grams}
    watching: dict[int, list[dict[str, int]]] = defaultdict(list)
    for phrase, counts in together.items():
        for gram in counts:
            automaton.add_word(gram, gram)
        for number in lines[phrase]:
            watching[number].append(counts)
    automaton.make_automaton()
    for number, text in enumerate(texts if together else ()):
        held = {
            gram
            for end, gram in automaton.iter(text)
            if not (spaced and end >= len(gram) and text[end - len(gram)].isalpha())
        }
        totals.update(held)
        for counts in watching.pop(number, ()):
            for gram in held.intersection(counts):
                counts[gram] += 1
    return totals, together


def mine(
    pairs: Sequence[tuple[str, str]], source: str, target: str, common: bool = False, least: int = 3
) -> list[Mined]:
    """The best first. `common` takes ordinary words too, where the language marks its names."""
    lines: dict[str, list[int]] = defaultdict(list)
    for number, (text, _) in enumerate(pairs):
        for phrase in _phrases(text, source, common):
            lines[phrase].append(number)
    lower = (
        Counter(word for text, _ in pairs for word in _WORD.findall(text) if word.islower())
        if not common and not languages.is_cjk(source)
        else Counter()
    )
    frequent = {
        phrase: found
        for phrase, found in lines.items()
        if len(found) >= least and 2 * lower[phrase.lower()] < len(found)
    }
    frequent = dict(sorted(frequent.items(), key=lambda item: (-len(item[1]), item[0]))[:30_000])
    suggested = {
        phrase: _suggestions(phrase, [pairs[n][1] for n in found[:: max(1, len(found) // _SAMPLE)][:_SAMPLE]], target)
        for phrase, found in frequent.items()
    }
    totals, together = _tally(suggested, frequent, [text for _, text in pairs], not languages.is_cjk(target))
    ranked = []
    for phrase, shared in together.items():
        own = frequent[phrase]
        dice = {gram: 2 * count / (len(own) + totals[gram]) for gram, count in shared.items()}
        if (top := max(dice.values())) < 0.4:
            continue
        # A part of a name scores a little more than the whole wherever a line shortens it.
        close = [gram for gram in dice if dice[gram] >= (0.9 if languages.is_cjk(target) else 0.99) * top]
        best = max(
            close,
            key=lambda gram: (
                len(gram) if len(own) > 5 else -abs(languages.length(gram, target) - languages.length(phrase, source)),
                dice[gram],
            ),
        )
        is_name = bool(regex.match(r"\p{Lu}|.*\p{Script=Katakana}", phrase)) and shared[best] >= 0.75 * len(own)
        term = Term(phrase, best, case_sensitive=phrase[0].isupper(), strength="must" if is_name else "prefer")
        ranked.append((shared[best] ** 0.5 * dice[best] ** 3 * (1 + is_name), Mined(term, len(own), shared[best])))
    ranked.sort(key=lambda item: (-item[0], item[1].term.source))
    return _whole([found for _, found in ranked], source)


def _whole(found: list[Mined], source: str) -> list[Mined]:
    """Chinese phrases are cut blindly, so drop those that are only ever part of a longer one."""
    if not source.startswith("zh"):
        return found
    parts = {
        part: one.lines
        for one in sorted(found, key=lambda one: one.lines)
        for part in (one.term.source[1:], one.term.source[:-1])
    }
    return [one for one in found if parts.get(one.term.source, 0) < 0.85 * one.lines]


def from_names(names: Iterable[tuple[str, str]], pairs: Sequence[tuple[str, str]], source: str) -> list[Mined]:
    """Rows of name sheets. One that the dialogue often translates otherwise is a common word, and is not forced."""
    targets: dict[str, Counter[str]] = defaultdict(Counter)
    for name, translation in names:
        targets[name][translation] += 1
    glossary = Glossary(Term(name, "", case_sensitive=True) for name in targets)
    lines: Counter[str] = Counter()
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for text, translation in pairs:
        for name in {match.term.source for match in glossary.match(text, source)}:
            lines[name] += 1
            uses[name].update(option for option in targets[name] if option in translation)
    found = []
    for name, options in targets.items():
        best, *others = sorted(options, key=lambda option: (-uses[name][option], -options[option], option))
        agreeing = min(lines[name], uses[name].total())
        if len(name) < 2 or (lines[name] >= 3 and agreeing < 0.25 * lines[name]):
            continue
        sure = (
            agreeing >= 0.7 * lines[name]
            if lines[name]
            else len(name) > 2 and not regex.fullmatch(r"\p{Script=Hiragana}+|\p{Ll}+", name)
        )
        term = Term(name, best, tuple(others), case_sensitive=name[0].isupper(), strength="must" if sure else "prefer")
        found.append(Mined(term, lines[name], agreeing))
    return sorted(found, key=lambda one: -one.agreeing)
