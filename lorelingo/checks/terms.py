"""Whether a translation follows the glossary."""

from lorelingo.checks.pair import Pair
from lorelingo.terms import renderings
from lorelingo.terms.glossary import Term


def rendering(term: Term, pair: Pair) -> renderings.Rendering | None:
    """A target may itself hold a code, so the whole text is searched too."""
    return renderings.find(term, pair.words, pair.target) or renderings.find(term, pair.text, pair.target, True)


def is_missing(pair: Pair) -> bool:
    return any(term.is_required and not rendering(term, pair) for term in pair.terms)


def is_forbidden(pair: Pair) -> bool:
    return any(renderings.forbidden(term, pair.words, pair.target) for term in pair.terms)
