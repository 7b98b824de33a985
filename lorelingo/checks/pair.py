"""What a check is given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lorelingo.formats.rules import NO_RULES, Rules
from lorelingo.markup import MARKUP, Code, Markup
from lorelingo.terms.glossary import Term

_IN_BRACKETS = re.compile(r"[<\[][^\W\d_]{2}[\w -]*[>\]]$")
"""Such as `<none>`, which a person may translate. It is then no code, so it counts as a word on both sides."""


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
        self.source_words, self.words = self._words(self.source), self._words(self.text)

    def _words(self, text: str) -> str:
        words = self.markup.words(text)
        if self.by_model or words == text:
            return words
        nodes = self.markup.parse(text)
        return " ".join([*(one.raw for one in nodes if isinstance(one, Code) and _IN_BRACKETS.match(one.raw)), words])
