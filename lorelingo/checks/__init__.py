"""What may be wrong with a translation. Each flag is one function of a `Pair`, for drafts and people's text alike."""

from collections.abc import Callable, Iterable

from lorelingo.checks import codes, language, lengths, numbers, repetition, terms
from lorelingo.checks.flags import SEVERITY, doubt, ordered
from lorelingo.checks.pair import Pair

__all__ = ["CHECKS", "SEVERITY", "Pair", "distinct", "doubt", "flags_of", "ordered"]

CHECKS: dict[str, Callable[[Pair], bool]] = {
    "broken_markup": codes.differ,
    "untranslated": language.is_untranslated,
    "wrong_language": language.is_wrong,
    "missing_term": terms.is_missing,
    "forbidden_term": terms.is_forbidden,
    "omitted_text": lengths.omits,
    "changed_number": numbers.differ,
    "repetition": repetition.repeats,
    "added_text": lengths.adds,
    "source_script": language.has_leftovers,
    "odd_length": lengths.is_odd,
}
_EXPLAINS = {
    "untranslated": {"source_script", "odd_length"},
    "wrong_language": {"source_script"},
    "added_text": {"odd_length"},
}
"""A flag that says more takes the place of these."""


def flags_of(pair: Pair) -> list[str]:
    return distinct(flag for flag, check in CHECKS.items() if check(pair))


def distinct(flags: Iterable[str]) -> list[str]:
    """The gravest first, and without those that another explains."""
    found = set(flags)
    return ordered(found.difference(*(_EXPLAINS.get(flag, ()) for flag in found)))
