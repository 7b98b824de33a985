"""One way to put a sentence to the model, and what its answer is worth."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import regex

from lorelingo.backends.interface import Draft, Hint, Segment
from lorelingo.checks import language, lengths, repetition
from lorelingo.languages import ALPHABETS
from lorelingo.orthography import GAP, HELD
from lorelingo.terms import renderings
from lorelingo.translator.passages import ANY_HELD, LETTER, Sentence
from lorelingo.translator.standins import ANY_TAUGHT, StandIn

Form = Literal["plain", "hinted"] | StandIn
"""How a slot is shown to the model: as its source text, with its target as a hint, or as a stand-in."""

_WORD = rf"(?:[{ALPHABETS}]{{3}}|[{HELD}])"
_WORD_BEFORE, _WORD_AFTER = regex.compile(rf"(?<={_WORD})"), regex.compile(_WORD)
"""A shorter one is a unit or an ending, as in `%dMB`, and is shown touching its code."""


@dataclass
class Candidate:
    text: str
    """With a slot's character wherever that slot was found."""
    score: float
    spellings: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    """Required slots that were not found."""
    forced: set[str] = field(default_factory=set)
    """Terms that the model wrote only because it was made to."""
    doubted: bool = False
    """Whether a forced term may be wrong where it stands."""
    unpreferred: int = 0
    forbidden: int = 0
    looped: bool = False
    doubled: bool = False
    foreign: bool = False
    echoed: bool = False
    too_short: bool = False
    too_long: bool = False

    @property
    def has_gap(self) -> bool:
        return GAP in self.text

    @property
    def faults(self) -> tuple[bool, int, int]:
        """The fewer the better, and each kind before the next."""
        return (
            self.foreign or self.echoed,
            len(self.missing) + self.forbidden + self.looped,
            self.has_gap + self.too_short + self.too_long + self.doubled,
        )


@dataclass(frozen=True)
class Attempt:
    sentence: Sentence
    forms: Mapping[str, Form]
    target: str

    @cached_property
    def segment(self) -> Segment:
        sentence = self.sentence
        if not sentence.slots:
            return Segment(sentence.text, sentence.second)
        source, hints = "", []
        for piece in ANY_HELD.split(sentence.text):
            form, slot = self.forms.get(piece), sentence.slots.get(piece)
            if isinstance(form, StandIn):
                left, right = self._touches(piece)
                source += " " * (left and not source.endswith(" ")) + form.source + " " * right
            elif slot:
                left, right = self._touches(piece) if slot.match and slot.match.is_parted else (False, False)
                source += " " * left
                hints += [Hint(len(source), len(source + slot.source), slot.wording)] * (form == "hinted")
                source += slot.source + " " * right
            else:
                source += piece
        return Segment(source, sentence.second, tuple(hints))

    def _touches(self, char: str) -> tuple[bool, bool]:
        """Whether a word touches the slot on its left, and on its right. A model would take the two for one name."""
        text, place = self.sentence.text, self.sentence.text.index(char)
        if not text.replace(" ", "").isascii() and " " not in text:
            return False, False
        return bool(_WORD_BEFORE.match(text, place)), bool(_WORD_AFTER.match(text, place + 1))

    def written(self, candidate: Candidate, text: str | None = None) -> str:
        """The candidate, or a part of it, as the model would write it in answer to this attempt."""

        def restore(held: "regex.Match[str]") -> str:
            form = self.forms[held[0]]
            if isinstance(form, StandIn):
                return form.output
            return candidate.spellings.get(held[0]) or self.sentence.slots[held[0]].wording

        return ANY_HELD.sub(restore, candidate.text if text is None else text)

    def closed_up(self, text: str) -> str:
        """Without the spaces that were put around stand-ins for the model."""
        for char in (char for char, form in self.forms.items() if isinstance(form, StandIn)):
            left, right = self._touches(char)
            text = regex.sub(rf"(?<=[\w{HELD}]) {char}", char, text) if left else text
            text = regex.sub(rf"{char} (?=[\w{HELD}])", char, text) if right else text
        return text

    def judge(self, draft: Draft) -> Candidate:
        sentence, source = self.sentence, self.segment.source
        text = ANY_HELD.sub("", draft.text)
        repeat = repetition.kind(source, text)
        found = Candidate(repetition.without_loops(text) if repeat == "loop" else text, draft.score)
        found.looped = repeat == "loop" or not draft.finished or not LETTER.search(text)
        found.doubled = repeat == "doubled"
        ratio = lengths.ratio(source, sentence.language, text, self.target)
        found.too_short, found.too_long = ratio < lengths.RETRY_BELOW, ratio > lengths.RETRY_ABOVE
        if sentence.slots:
            self._find_slots(found)
        if "X" in found.text and not ANY_TAUGHT.search(sentence.text):
            found.text, strays = ANY_TAUGHT.subn("", found.text)  # an adapter may write one unasked
            found.text, found.looped = " ".join(found.text.split()), found.looped or bool(strays)
        found.foreign = language.is_foreign(source, ANY_HELD.sub(" ", found.text), self.target)
        found.echoed = language.echoes(ANY_HELD.sub(" ", sentence.text), ANY_HELD.sub(" ", found.text))
        return found

    def _find_slots(self, found: Candidate) -> None:
        slots = self.sentence.slots
        for char in sorted(
            self.forms, key=lambda one: (not isinstance(self.forms[one], StandIn), -len(slots[one].text))
        ):
            slot = slots[char]
            if self._place(found, char):
                found.forced.update([char] * bool(slot.match and self.forms[char] != "plain"))
            elif slot.is_required:
                found.missing.append(char)
            elif slot.wording:
                found.unpreferred += 1
        self.count_forbidden(found)
        last = -1
        for char in slots:  # an ordered slot that has overtaken another counts as missing
            if slots[char].ordered and (place := found.text.find(char)) >= 0:
                found.missing += [char] * (place < last)
                last = max(last, place)

    def count_forbidden(self, found: Candidate) -> None:
        terms = (slot.term for slot in self.sentence.slots.values())
        found.forbidden = sum(bool(term and renderings.forbidden(term, found.text, self.target)) for term in terms)

    def _place(self, found: Candidate, char: str) -> bool:
        """Put the slot's character where the model wrote it."""
        form, slot, text = self.forms[char], self.sentence.slots[char], found.text
        if isinstance(form, StandIn):
            grown = (one.span() for one in regex.finditer(rf"{regex.escape(form.output)}(?!\d)", text))  # as in X1s
            places = sorted({*renderings.occurrences(form.output, text), *grown})
            for start, end in reversed(places):  # no stand-in may ever show
                found.text = found.text[:start] + char * (start == places[0][0]) + found.text[end:]
            found.looped |= len(places) > 1
            return bool(places)
        place: tuple[int, ...] | None
        if not slot.match:
            place = next(renderings.occurrences(slot.wording, text), None)
        elif rendering := renderings.find(slot.match.term, text, self.target, slot.match.is_own):
            place, found.spellings[char] = (rendering.start, rendering.end), renderings.spelling(rendering, text)
        else:
            return False
        if place:
            found.text = text[: place[0]] + char + text[place[1] :]
        return bool(place)
