"""Notices references that do not stand beside the lines that they translate."""

from collections.abc import Sequence
from statistics import StatisticsError, correlation, fmean

from lorelingo import languages

_OFFSETS = (1, -1, 2, -2, 3, -3)
_SAMPLE, _RIVALS = 60, 3000
Grams = frozenset[str]


def _grams(texts: Sequence[str], language: str) -> list[Grams]:
    size = 2 if languages.is_cjk(language) else 4
    squeezed = ("".join(text.lower().split()) for text in texts)
    return [frozenset(text[n : n + size] for n in range(max(1, len(text) - size + 1))) for text in squeezed]


def _likeness(one: Grams, other: Grams) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def fault(name: str, outputs: Sequence[str], references: Sequence[str], language: str) -> str | None:
    """Judged by whether a system's lines are more like other references than like their own."""
    ours, theirs = _grams(outputs, language), _grams(references, language)
    own = list(map(_likeness, ours, theirs))
    gain, start, offset = max((*_best_run(ours, theirs, own, offset), offset) for offset in _OFFSETS)
    if gain > min(1.0, 0.12 * len(own)) and len(own) > 2:
        return (
            f"The references look shifted by {abs(offset)} against {name}, from about line {start + 1}. "
            "A line may be missing or doubled."
        )
    sample = range(0, min(len(own), _RIVALS), 1 + min(len(own), _RIVALS) // _SAMPLE)
    best = [max(_likeness(ours[line], other) for other in theirs[:_RIVALS]) for line in sample]
    astray = sum(found > 0.3 and found > 3 * own[line] for line, found in zip(sample, best, strict=True))
    chance = fmean(map(_likeness, ours, theirs[len(own) // 2 :] + theirs[: len(own) // 2]))
    if len(own) > 3 and astray > 0.35 * len(sample) and fmean(own) < max(2 * chance + 0.02, 0.6 * fmean(best)):
        return f"The references look shuffled: many lines of {name} match another line's reference, not their own."
    return None


def _best_run(ours: list[Grams], theirs: list[Grams], own: list[float], offset: int) -> tuple[float, int]:
    """The stretch that gains most from the offset, as its gain and start. Each line must earn its place."""
    best, total, start = (0.0, 0), 0.0, 0
    for line in range(max(0, -offset), min(len(own), len(own) - offset)):
        if total <= 0:
            total, start = 0.0, line
        total += min(0.4, _likeness(ours[line], theirs[line + offset]) - own[line] - 0.04)
        best = max(best, (total, start))
    return best


def unrelated_lengths(sources: Sequence[str], references: Sequence[str]) -> bool:
    """Long lines have long translations. This holds however weak the systems are."""
    one, other = ([len(text) ** 0.5 for text in side] for side in (sources, references))
    try:
        return len(one) >= 50 and max(one) > 1.6 * min(one) and correlation(one, other) < 0.25
    except StatisticsError:  # all of one length
        return False
