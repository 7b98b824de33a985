"""Every flag, whether a check, the translator or a project raises it."""

from collections.abc import Iterable

SEVERITY = {
    "broken_markup": 9.0,
    "conflict": 8.0,
    "unplaced": 7.0,
    "source_changed": 5.0,
    "untranslated": 5.0,
    "wrong_language": 5.0,
    "missing_term": 4.0,
    "forbidden_term": 4.0,
    "omitted_text": 3.5,
    "changed_number": 3.0,
    "repetition": 3.0,
    "unknown_character": 3.0,
    "unreviewed": 2.5,
    "added_text": 2.5,
    "source_script": 2.0,
    "odd_length": 2.0,
    "inconsistent": 2.0,
    "forced_term": 1.5,
    "pieced": 1.5,
    "low_confidence": 1.0,
}
"""What breaks a game or loses work comes first, then what is surely wrong, then what may be."""


def ordered(flags: Iterable[str]) -> list[str]:
    return sorted(set(flags), key=lambda flag: (-SEVERITY.get(flag, 0), flag))


def doubt(flags: Iterable[str], confidence: float) -> float:
    """For sorting: the more, the sooner a person should look."""
    return sum(SEVERITY.get(flag, 1.0) for flag in flags) + 1 - confidence
