"""One way to put a sentence to the model, and what its answer is worth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lorelingo.families.tokenizer import Inline, Prompt
from lorelingo.translator import flags, placing
from lorelingo.translator.decoder import Draft
from lorelingo.translator.passages import ANY_HELD, LETTER, Sentence, Slot
from lorelingo.translator.standins import StandIn

Form = Literal["plain", "inline"] | StandIn
"""How a slot is shown to the model: as its source text, as its target, or as a stand-in."""


def wanted(slot: Slot) -> Sequence[str]:
    """What shows in the output that a slot has come through."""
    if slot.term:
        return slot.term.targets
    return [slot.gist] if slot.span else [slot.text] * (slot.kind == "carried")


def is_required(slot: Slot) -> bool:
    return slot.term.strength == "must" and bool(slot.term.target) if slot.term else slot.kind != "soft"


@dataclass
class Candidate:
    text: str
    """With a slot's character wherever that slot was found."""
    score: float
    spellings: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    """Required slots that were not found."""
    unpreferred: int = 0
    forbidden: int = 0
    looped: bool = False
    lopsided: bool = False

    @property
    def faults(self) -> int:
        return len(self.missing) + self.forbidden + self.looped


@dataclass(frozen=True)
class Attempt:
    sentence: Sentence
    forms: Mapping[str, Form]

    @property
    def prompt(self) -> Prompt:
        sentence = self.sentence
        if not sentence.slots:
            return Prompt((sentence.text,), sentence.second)
        parts: list[str | Inline] = [""]
        for piece in ANY_HELD.split(sentence.text):
            form, slot = self.forms.get(piece), sentence.slots.get(piece)
            if slot and form == "inline":
                parts += [Inline(wanted(slot)[0]), ""]
            else:
                parts[-1] = str(parts[-1]) + (
                    form.source if isinstance(form, StandIn) else slot.source if slot else piece
                )
        return Prompt(tuple(parts), sentence.second)

    def judge(self, draft: Draft, prompt: Prompt) -> Candidate:
        source = "".join(part if isinstance(part, str) else part.text for part in prompt.parts)
        text = ANY_HELD.sub("", draft.text)
        looped = flags.repeats(source, text)
        found = Candidate(flags.without_repeats(text) if looped else text, draft.score)
        found.looped = looped or not draft.finished or not LETTER.search(text)
        found.lopsided = flags.odd_length(source, text)
        slots = self.sentence.slots
        for char in sorted(
            self.forms, key=lambda char: (not isinstance(self.forms[char], StandIn), -len(slots[char].text))
        ):
            if self._place(found, char) or (slots[char].term and not slots[char].text):
                continue
            if is_required(slots[char]):
                found.missing.append(char)
            else:
                found.unpreferred += 1
        found.forbidden = sum(
            bool(slot.term and placing.find(slot.term.forbidden, found.text)) for slot in slots.values()
        )
        self._restore_order(found)
        return found

    def _place(self, found: Candidate, char: str) -> bool:
        form, slot, text = self.forms[char], self.sentence.slots[char], found.text
        if isinstance(form, StandIn):
            places = list(placing.occurrences(form.output, text, whole=True)) or placing.glued(form.output, text)
            for start, end in reversed(places):  # no stand-in may ever show
                found.text = found.text[:start] + char * (start == places[0][0]) + found.text[end:]
            found.looped |= len(places) > 1
            return bool(places)
        if not (
            place := placing.find(
                wanted(slot), text, exact=bool(slot.term and slot.term.case_sensitive), whole=bool(slot.span)
            )
        ):
            return False
        start, end, option = place
        if slot.term:
            found.spellings[char] = placing.spelling(option, text, start, end)
        found.text = text[:start] + char + text[end:]
        return True

    def _restore_order(self, found: Candidate) -> None:
        """An ordered slot that has overtaken another counts as missing."""
        slots, last = self.sentence.slots, -1
        for char in slots:
            if slots[char].ordered and (place := found.text.find(char)) >= 0:
                if place < last:
                    found.missing.append(char)
                last = max(last, place)
