"""A line as the translator holds it: sentences for the model, and the text around them.

Whatever the model must not change is a slot, and one private-use character holds its place in the text.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import regex

from lorelingo.errors import LorelingoError
from lorelingo.markup import Span
from lorelingo.orthography import HELD
from lorelingo.terms.glossary import Match, Term

Kind = Literal["term", "span", "code", "carried", "soft", "barrier"]
"""What is `carried` is text that the model cannot read. What is `soft` it never sees, and is put back by position.

A `barrier` ends the sentence before it.
"""

_FIRST_HELD, _LAST_HELD = ord(HELD[0]), ord(HELD[-1])
ANY_HELD = regex.compile(f"([{HELD}])")
LETTER = regex.compile(r"\p{L}")
_SHOUTED = regex.compile(r"^(?!.*\p{Lo}).*(?:\p{Lu}{4}|\p{Lu}{2} \p{Lu}{2})")
"""More than an acronym, in a text with no letters that lack case."""


@dataclass(eq=False, slots=True)
class Slot:
    kind: Kind
    source: str
    text: str
    """What the translation gets."""
    ordered: bool = False
    """Whether it must keep its place among the other ordered slots."""
    match: Match | None = None
    span: "tuple[Span, Passage] | None" = None
    inner_words: str = ""
    """A span's translation without its codes. Empty if one of them prints something."""

    @property
    def term(self) -> Term | None:
        return self.match.term if self.match else None

    @property
    def wording(self) -> str:
        """What a model would write for it. Empty where it has to be a stand-in."""
        return self.match.term.target if self.match else self.inner_words

    @property
    def is_required(self) -> bool:
        return self.match.term.is_required if self.match else self.kind != "soft"


@dataclass(eq=False, slots=True)
class Sentence:
    text: str
    slots: dict[str, Slot]
    language: str
    second: str = ""
    in_capitals: bool = False
    """Whether the source is, though `text` is not: models have seldom read such lines."""
    result: str = ""
    """The translation, with the slots' characters in it."""
    score: float = 0.0
    flags: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Passage:
    """A line, or the text inside a pair of tags."""

    language: str
    parts: list[str | Sentence] = field(default_factory=list)
    slots: dict[str, Slot] = field(default_factory=dict)

    def hold(self, slot: Slot) -> str:
        if _FIRST_HELD + len(self.slots) > _LAST_HELD:
            raise LorelingoError("One text holds more than 65,000 codes, terms and line breaks. Translate it in parts.")
        self.slots[char := chr(_FIRST_HELD + len(self.slots))] = slot
        return char

    @property
    def sentences(self) -> list[Sentence]:
        return [part for part in self.parts if isinstance(part, Sentence)]

    @property
    def has_unread_letters(self) -> bool:
        """Whether it holds words that the model cannot read."""
        slots = (slot for _, passage in self.nested() for slot in passage.slots.values())
        return any(slot.kind == "carried" and LETTER.search(slot.text) for slot in slots)

    def nested(self, depth: int = 0) -> Iterator[tuple[int, "Passage"]]:
        yield depth, self
        for slot in self.slots.values():
            if slot.span:
                yield from slot.span[1].nested(depth + 1)


def sentence_of(text: str, slots: dict[str, Slot], language: str) -> Sentence:
    """With those of the `slots` that it holds."""
    sentence = Sentence(text, {char: slots[char] for char in ANY_HELD.findall(text)} if slots else {}, language)
    if text.isupper() and _SHOUTED.match(text):
        sentence.text, sentence.in_capitals = text.capitalize(), True
    return sentence


_FORMULA = regex.compile(rf"(?:[A-Za-z]|\d++)(?: ?(?:[\p{{Sm}}*/]++|[{HELD}]) ?(?:[A-Za-z]|\d++))++")


def has_words(text: str, slots: dict[str, Slot]) -> bool:
    """Whether the model has anything to translate. `a < b` has letters, but no words."""
    if LETTER.search(text):
        return not _FORMULA.fullmatch(text)
    terms = (slots[char].match for char in ANY_HELD.findall(text))
    return any(match and (not match.term.is_required or match.inflected) for match in terms)
