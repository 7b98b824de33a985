"""What a check is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lorelingo.formats.rules import NO_RULES, Rules
from lorelingo.markup import MARKUP, Markup
from lorelingo.terms.glossary import Term


@dataclass(slots=True)
class Pair:
    source: str
    text: str
    """The translation."""
    language: str
    target: str
    terms: Sequence[Term] = ()
    """Those that the source holds."""
    markup: Markup = MARKUP
    rules: Rules = NO_RULES
    by_model: bool = False
    """People leave a foreign word or translate a placeholder on purpose. A model does not, so less is let pass."""
    source_words: str = field(init=False)
    words: str = field(init=False)
    """The two texts without their codes."""

    def __post_init__(self) -> None:
        self.source_words, self.words = self.markup.words(self.source), self.markup.words(self.text)
