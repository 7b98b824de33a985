"""Proposes terms from a parallel corpus: source phrases, each with the target phrase that comes and goes with it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import ahocorasick
import regex

from lorelingo import languages
from lorelingo.terms import phrases
from lorelingo.terms.glossary import Glossary, Term

_MOST_PHRASES, _MOST_SHARED, _MOST_SUGGESTIONS = 30_000, 200, 12
"""Bounds on time and memory. The most frequent are kept."""
_SAMPLE, _SHARED_BY = 16, 0.35
"""How many of a phrase's lines suggest its translation, and the share of them that must hold a suggestion."""
_FEW_LINES = 5
"""So few lines may be copies of one sentence, and then share much more than the term."""
_LEAST_DICE = 0.4
"""Dice's coefficient is 1 where a source and a target only ever come together, and 0 where they never do."""
_AS_GOOD, _AS_GOOD_IN_CJK = 0.99, 0.9
"""Of the best coefficient. A part of a name scores a little more than the whole wherever a line shortens it."""
_GRAMMAR_SHARE, _GRAMMAR_TIMES = 0.01, 4
"""A word belongs to the grammar if it comes this often for each line, and this many times as often as the phrase."""
_NAME_AGREES, _SURE_DICE = 0.75, 0.7
"""The share of its lines that must hold a name's target, and the coefficient that it needs for `must`."""
_SHORTEST_SHARE = 0.6
"""Of its source's length. A shorter target likely translates only a part."""
_ONLY_A_PART = 0.85
"""The share of a phrase's lines in which it is inside one longer phrase."""
_SELDOM_USED, _MOSTLY_USED, _ENOUGH_USES = 0.25, 0.7, 3
"""For a name sheet's row: the shares of dialogue lines that have its target, and how many lines can refute it."""


class Mined(NamedTuple):
    term: Term
    lines: int
    """How many lines hold the source."""
    agreeing: int
    """How many of those hold the target."""


def _suggestions(phrase: str, lines: Sequence[str], language: str, is_grammar: Callable[[str], bool]) -> list[str]:
    """Target phrases that many of these lines share, and that no longer one explains."""
    cjk = languages.is_cjk(language)
    longest = min(10, len(phrase.encode()) // 3 + 3) if cjk else 2 + min(2, phrase.count(" "))
    least = max(2, _SHARED_BY * len(lines))
    if cjk:  # a shared phrase has only shared characters, and most are not
        chars = Counter(chain.from_iterable(map(set, lines)))
        blanks = {ord(char): " " for char, count in chars.items() if count < least}
        lines = [line.translate(blanks) for line in lines]
    counts = Counter(chain.from_iterable(set(phrases.grams(line, language, longest)) for line in lines))
    shared = (gram for gram, count in counts.items() if count >= least and not _is_fragment(gram, phrase, is_grammar))
    kept: list[str] = []
    for gram in sorted(shared, key=lambda gram: (-len(gram), gram))[:_MOST_SHARED]:
        if len(lines) <= _FEW_LINES or not any(gram in longer and counts[longer] >= counts[gram] for longer in kept):
            kept.append(gram)
    return sorted(kept, key=lambda gram: (gram != phrase, -counts[gram]))[:_MOST_SUGGESTIONS]


def _is_fragment(gram: str, phrase: str, is_grammar: Callable[[str], bool]) -> bool:
    """For "Ford of Abez": a part of it ("Abez"), or what begins or ends with a joining word ("von Abez")."""
    if gram.strip("·・‧'’-") != gram or (gram != phrase and f" {gram} " in f" {phrase} "):
        return True
    words = gram.split(" ")
    return len(words) > 1 and (is_grammar(words[0]) or is_grammar(words[-1]))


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
    sources, targets = [text for text, _ in pairs], [text for _, text in pairs]
    lines, plain = _frequent(sources, source, common, least), phrases.lower_case_words(targets, target)

    def suggest(phrase: str, found: list[int]) -> list[str]:
        often = max(_GRAMMAR_SHARE * len(pairs), _GRAMMAR_TIMES * len(found))
        sample = [targets[n] for n in found[:: max(1, len(found) // _SAMPLE)][:_SAMPLE]]
        return _suggestions(phrase, sample, target, lambda word: plain[word] > often)

    suggested = {phrase: suggest(phrase, found) for phrase, found in lines.items()}
    totals, together = _tally(suggested, lines, targets, not languages.is_cjk(target))
    ranked = []
    for phrase, shared in together.items():
        own = lines[phrase]
        dice = {gram: 2 * count / (len(own) + totals[gram]) for gram, count in shared.items()}
        if not (best := _translation(phrase, dice, len(own), source, target)):
            continue
        is_copied = best == phrase and phrase[0].isupper()
        is_name = shared[best] >= _NAME_AGREES * len(own) and (
            is_copied or phrases.is_marked_as_name(phrase, (sources[n] for n in own))
        )
        is_sure = is_copied or (
            shared[best] >= _FEW_LINES
            and dice[best] >= _SURE_DICE
            and (languages.is_cjk(target) or _is_whole_name(phrase, best, shared, [targets[n] for n in own]))
        )
        term = Term(
            phrase, best, case_sensitive=phrase[0].isupper(), strength="must" if is_name and is_sure else "prefer"
        )
        merit = shared[best] ** 0.5 * dice[best] ** 3 * (1 + is_name)  # agreement counts for more than frequency
        ranked.append((merit, Mined(term, len(own), shared[best])))
    ranked.sort(key=lambda item: (-item[0], item[1].term.source))
    return _without_parts([found for _, found in ranked], source)


def _frequent(texts: Sequence[str], language: str, common: bool, least: int) -> dict[str, list[int]]:
    """The lines of each phrase. A name that is often written in lower case is an ordinary word."""
    lines: dict[str, list[int]] = defaultdict(list)
    for number, text in enumerate(texts):
        for phrase in phrases.of(text, language, common):
            lines[phrase].append(number)
    plain = phrases.lower_case_words(() if common else texts, language)

    def is_ordinary(phrase: str, found: list[int]) -> bool:
        if 2 * plain[phrase.lower()] >= len(found):
            return True
        opens_plainly = plain[phrase.partition(" ")[0].lower()] > _GRAMMAR_SHARE * len(texts)  # as "But Kalenz" does
        return opens_plainly and not phrases.is_marked_as_name(phrase, (texts[n] for n in found))

    kept = [
        (phrase, found) for phrase, found in lines.items() if len(found) >= least and not is_ordinary(phrase, found)
    ]
    return dict(sorted(kept, key=lambda item: (-len(item[1]), item[0]))[:_MOST_PHRASES])


def _translation(phrase: str, dice: dict[str, float], lines: int, source: str, target: str) -> str | None:
    """None where no suggestion is good, or two that have nothing in common are equally good."""
    if (top := max(dice.values())) < _LEAST_DICE:
        return None
    cjk = languages.is_cjk(target)
    close = [gram for gram in dice if dice[gram] >= (_AS_GOOD_IN_CJK if cjk else _AS_GOOD) * top]
    if phrase in close and not cjk:
        return phrase
    if lines > _FEW_LINES:
        best = max(close, key=lambda gram: (len(gram), dice[gram]))
    else:
        length = languages.length(phrase, source)
        best = max(close, key=lambda gram: (-abs(languages.length(gram, target) - length), dice[gram]))
    units = set if cjk else lambda gram: set(gram.split())
    longer = [gram for gram in close if units(gram) & units(best)]
    has_rival = any(dice[gram] >= dice[best] and not any(units(gram) & units(one) for one in longer) for gram in close)
    return None if has_rival else best


def _is_whole_name(phrase: str, found: str, shared: dict[str, int], lines: Sequence[str]) -> bool:
    """Whether nothing shows `found` to be a part of the phrase's translation, or the opening of its sentence."""
    is_extended = any(
        f" {found} " in f" {gram} " and gram != found and 2 * shared[gram] >= shared[found] for gram in shared
    )
    is_short = len(found) < _SHORTEST_SHARE * len(phrase)
    return not (is_extended or is_short) and (not found[0].isupper() or phrases.is_marked_as_name(found, lines))


def _without_parts(found: list[Mined], source: str) -> list[Mined]:
    """Chinese phrases are cut blindly, so drop those that are only ever part of a longer one."""
    if not source.startswith("zh"):
        return found
    parts = {
        part: one.lines
        for one in sorted(found, key=lambda one: one.lines)
        for part in (one.term.source[1:], one.term.source[:-1])
    }
    return [one for one in found if parts.get(one.term.source, 0) < _ONLY_A_PART * one.lines]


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
        if len(name) < 2 or (lines[name] >= _ENOUGH_USES and agreeing < _SELDOM_USED * lines[name]):
            continue
        sure = (
            agreeing >= _MOSTLY_USED * lines[name]
            if lines[name]
            else len(name) > 2 and not regex.fullmatch(r"\p{Script=Hiragana}+|\p{Ll}+", name)
        )
        term = Term(name, best, tuple(others), case_sensitive=name[0].isupper(), strength="must" if sure else "prefer")
        found.append(Mined(term, lines[name], agreeing))
    return sorted(found, key=lambda one: -one.agreeing)
