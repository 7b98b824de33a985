"""Finds which rows of one version of a file are which rows of another. In doubt, it leaves a row unpaired."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from rapidfuzz import fuzz, process

Pairs = dict[int, int]
"""For a place in the new version, its place in the old."""

NEAR = 70
"""The likeness, of 100, from which one text counts as a revision of another. CAT tools offer matches from here up."""
_CLEAR_LEAD = 15
"""How far the likeliest line must lead the next, since a game has many lines that differ in one word."""
_REACH = 200
"""How many changed lines to each side are compared with a changed line. It keeps the time linear."""
_FEW_MOVED = 0.1
"""Above this share of moved lines, a file has been sorted, and a line's place says nothing."""


def pair_off(old: int, new: int, ways: Iterable[tuple[Callable[[int], Hashable], Callable[[int], Hashable]]]) -> Pairs:
    """Each way gives a key for an old place and for a new one, or None. Equal keys pair off in order, way by way."""
    pairs: Pairs = {}
    olds, news = list(range(old)), list(range(new))
    for old_key, new_key in ways:
        if not olds or not news:
            break
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for place in olds:
            waiting[old_key(place)].append(place)
        waiting.pop(None, None)
        for place in news:
            if queue := waiting.get(new_key(place)):
                pairs[place] = queue.popleft()
        taken = set(pairs.values())
        olds, news = [place for place in olds if place not in taken], [place for place in news if place not in pairs]
    return pairs


def nearest(text: str, others: Sequence[str]) -> int | None:
    found = process.extractOne(text, others, scorer=fuzz.ratio, score_cutoff=NEAR)
    return found[2] if found else None


def are_near(one: str, other: str) -> bool:
    return fuzz.ratio(one, other) >= NEAR


def slipped(changes: Sequence[tuple[str, str]]) -> set[str]:
    """Of cells' old and new texts, the new ones that only came from another cell, as when a cell is deleted.

    Where most did, as when one column is sorted, the rest cannot be trusted to be in their rows either.
    """
    gone, arrived = Counter(old for old, _ in changes if old), Counter(new for _, new in changes if new)
    moved = gone & arrived
    return set(arrived if moved.total() > 1 and 2 * moved.total() > arrived.total() else moved)


def align(old: Sequence[str], new: Sequence[str]) -> Pairs:
    """For lines that have only their text and their order to go by.

    A line is its unchanged self wherever it stands. A changed line is the one that it replaced between unchanged
    neighbours, or else the one that it clearly resembles.
    """
    pairs, blocks = _unchanged(old, new)
    taken = set(pairs.values())
    olds = [place for block, _ in blocks for place in block if place not in taken]
    news = [place for _, block in blocks for place in block if place not in pairs]
    same = pair_off(len(olds), len(news), [(lambda n: old[olds[n]], lambda n: new[news[n]])])
    moved = {news[one]: olds[other] for one, other in same.items()}
    taken = set(moved.values())
    alike = _alike({n: old[n] for n in olds if n not in taken}, {n: new[n] for n in news if n not in moved})
    if len(moved) > _FEW_MOVED * len(new):
        return pairs | moved | alike
    elsewhere = {*moved, *alike}, {*moved.values(), *alike.values()}
    for block in blocks:
        pairs |= _within(*block, alike, elsewhere)
    claims = Counter((pairs := pairs | moved).values())
    return {one: other for one, other in pairs.items() if claims[other] == 1}


def _unchanged(old: Sequence[str], new: Sequence[str]) -> tuple[Pairs, list[tuple[range, range]]]:
    """The lines that kept their text and their order, and the stretches of each version between them."""
    pairs = dict(_landmarks(old, new))
    posts, blocks = [(-1, -1), *pairs.items(), (len(new), len(old))], []
    for (new_start, old_start), (new_end, old_end) in pairwise(posts):
        all_olds, all_news = range(old_start + 1, old_end), range(new_start + 1, new_end)
        if not all_olds and not all_news:
            continue
        matcher = SequenceMatcher(None, old[old_start + 1 : old_end], new[new_start + 1 : new_end])
        for tag, *edges in matcher.get_opcodes():
            olds, news = all_olds[edges[0] : edges[1]], all_news[edges[2] : edges[3]]
            if len(olds) == len(news):  # difflib passes over very common lines, so a changed block may hold equal ones
                pairs |= {one: other for one, other in zip(news, olds, strict=True) if new[one] == old[other]}
            if tag != "equal":
                blocks.append((olds, news))
    return pairs, blocks


def _landmarks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The most lines that stand once in each version and in the same order, as in patience diff.

    difflib alone takes quadratic time where many lines have changed.
    """
    counts, places = (Counter(old), Counter(new)), {line: place for place, line in enumerate(old)}
    shared = [(n, places[line]) for n, line in enumerate(new) if counts[0][line] == counts[1][line] == 1]
    ends: list[int] = []  # of the best rising run of each length, as indexes of `shared`
    before: dict[int, int | None] = {}
    for index, (_, place) in enumerate(shared):
        length = bisect_left(ends, place, key=lambda end: shared[end][1])
        before[index], ends[length : length + 1] = ends[length - 1] if length else None, [index]
    run, last = [], ends[-1] if ends else None
    while last is not None:
        run.append(shared[last])
        last = before[last]
    return run[::-1]


def _within(olds: range, news: range, alike: Pairs, elsewhere: tuple[set[int], set[int]]) -> Pairs:
    """Pair one stretch by likeness, and between two such pairs by place. `elsewhere` are lines that suit another."""
    pairs = {one: alike[one] for one in news if one in alike}
    if len(olds) == len(news):  # here one likeness is not enough to overrule a line's place
        shifts = Counter(other - one for one, other in pairs.items())
        shifts[olds.start - news.start] = len(news) + 1
        pairs = {one: other for one, other in pairs.items() if shifts[other - one] > 1}
    inside = [(one, other) for one, other in pairs.items() if other in olds]
    posts = [(news.start - 1, olds.start - 1), *inside, (news.stop, olds.stop)]
    for (new_start, old_start), (new_end, old_end) in pairwise(posts):
        ones, others = range(new_start + 1, new_end), range(old_start + 1, old_end)
        if len(ones) == len(others) and elsewhere[0].isdisjoint(ones) and elsewhere[1].isdisjoint(others):
            pairs |= dict(zip(ones, others, strict=True))
    return pairs


def _alike(old: dict[int, str], new: dict[int, str]) -> Pairs:
    """Where an old line and a new one are each other's clear best match."""
    forth, back = _clear_best(new, old), _clear_best(old, new)
    return {one: other for one, other in forth.items() if back.get(other) == one}


def _clear_best(lines: dict[int, str], others: dict[int, str]) -> Pairs:
    found, places, texts = {}, list(others), list(others.values())
    for number, (place, line) in enumerate(lines.items()):
        start = max(0, number * len(texts) // len(lines) - _REACH)
        near = texts[start : start + 2 * _REACH]
        best = process.extract(line, near, scorer=fuzz.ratio, limit=2, score_cutoff=NEAR - _CLEAR_LEAD)
        if best and best[0][1] >= NEAR and (len(best) < 2 or best[0][1] - best[1][1] >= _CLEAR_LEAD):
            found[place] = places[start + best[0][2]]
    return found
