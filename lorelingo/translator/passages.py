"""Takes a line apart into sentences for the model, and puts their translations together again.

Whatever the model must not change is a slot, and one private-use character holds its place in the text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import regex

from lorelingo import languages, orthography, sentences
from lorelingo.errors import LorelingoError
from lorelingo.families.tokenizer import Tokenizer
from lorelingo.markup import Code, Markup, Span
from lorelingo.orthography import HELD
from lorelingo.terms.glossary import Match, Term

Kind = Literal["term", "span", "code", "carried", "soft", "barrier"]
"""`soft` is unseen by the model and put back by position. A `barrier` ends the sentence before it."""

_FIRST_HELD, _LAST_HELD = ord(HELD[0]), ord(HELD[-1])
ANY_HELD = regex.compile(f"([{HELD}])")
LETTER = regex.compile(r"\p{L}")
_LINE_END = regex.compile(r"[^\S\r\n]*+[\r\n\t\u2028]\s*")
_RUNS_ON = regex.compile(r"[,、，\p{Hiragana}]$")
_SYMBOLS = r"(?:[\p{So}--[°©®™№℃─]][\p{Sk}\p{Mn}\u200d]*)+"
_CONTROL_TEXT = r"</?(?:s|pad|unk|extra_id_\d+)>|>>\w+<<"
_SPECIAL = regex.compile(rf"(?V1)(?<symbol>{_SYMBOLS})|{_CONTROL_TEXT}")
_PAIRS = dict(zip('「『“„«（(【"', '」』”“»）)】"', strict=True))
_FORMULA = regex.compile(rf"(?:[A-Za-z]|\d+)(?: ?(?:[\p{{Sm}}*/]+|[{HELD}]) ?(?:[A-Za-z]|\d+))+")
_BULLET = regex.compile(r"\s*(?:[-*•・·>#]+\s+|[•・※](?=\S))?")


@dataclass(eq=False, slots=True)
class Slot:
    kind: Kind
    source: str
    text: str
    """What the translation gets."""
    ordered: bool = False
    """Whether it must keep its place among the other ordered slots."""
    term: Term | None = None
    span: "tuple[Span, Passage] | None" = None
    gist: str = ""
    """The words of a span's translation."""


@dataclass(eq=False, slots=True)
class Sentence:
    text: str
    slots: dict[str, Slot]
    language: str
    second: str = ""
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
    lead: str = ""
    trail: str = ""

    def hold(self, slot: Slot) -> str:
        if _FIRST_HELD + len(self.slots) > _LAST_HELD:
            raise LorelingoError("One text holds more than 65,000 codes, terms and line breaks. Translate it in parts.")
        self.slots[char := chr(_FIRST_HELD + len(self.slots))] = slot
        return char

    @property
    def sentences(self) -> list[Sentence]:
        return [part for part in self.parts if isinstance(part, Sentence)]

    def nested(self, depth: int = 0) -> Iterator[tuple[int, "Passage"]]:
        yield depth, self
        for slot in self.slots.values():
            if slot.span:
                yield from slot.span[1].nested(depth + 1)

    def sentence(self, text: str) -> Sentence:
        return Sentence(
            text, {char: self.slots[char] for char in ANY_HELD.findall(text)} if self.slots else {}, self.language
        )


def has_words(text: str, slots: dict[str, Slot]) -> bool:
    """Whether the model has anything to translate."""
    return bool(LETTER.search(text)) or any(
        (term := slots[char].term) and (term.strength == "prefer" or not term.target) for char in ANY_HELD.findall(text)
    )


@dataclass(frozen=True)
class Segmenter:
    markup: Markup
    tokenizer: Tokenizer
    reserved: str = ""
    """A character that has a meaning to the model."""
    apart: bool = False
    """Whether to translate only between the codes."""

    def passage(self, text: str, language: str, match: Callable[[str], list[Match]]) -> Passage:
        body = text.strip()
        lead = text[: len(text) - len(text.lstrip())]
        passage = Passage(language, lead=lead, trail=text[len(lead) + len(body) :])
        masked = self._hold_line_ends(self._hold_codes(body, passage, match), passage)
        for found in reversed(match(masked)):
            slot = Slot("term", masked[found.start : found.end], found.term.target, term=found.term)
            masked = masked[: found.start] + passage.hold(slot) + masked[found.end :]
        masked = self._hold_unknown(masked, passage)
        barriers = "".join(char for char, slot in passage.slots.items() if slot.kind == "barrier")
        for stretch in re.split(f"([{barriers}])", masked) if barriers else [masked]:
            for piece in sentences.split(stretch):
                before, core, after = _peel(piece, passage.slots)
                worded = has_words(core, passage.slots) and not _FORMULA.fullmatch(core)
                passage.parts += [before, passage.sentence(core), after] if worded else [piece]
        return passage

    def _hold_codes(self, text: str, passage: Passage, match: Callable[[str], list[Match]]) -> str:
        masked = ""
        for node in self.markup.parse(text):
            if isinstance(node, str):
                masked += node
                continue
            if isinstance(node, Span) and LETTER.search(self.markup.words(node.inner)):
                inner = self.passage(node.inner, passage.language, match)
                whole = (
                    node.stands_apart
                    or len(inner.sentences) > 1 + node.is_choice
                    or sentences.ends_sentence(self.markup.plain(node.raw))
                )
                slot = Slot(
                    "barrier" if whole else "span", self.markup.plain(node.raw).strip(), "", True, span=(node, inner)
                )
            else:
                role = node.role if isinstance(node, Code) else "break" if node.stands_apart else "value"
                kinds: dict[str, Kind] = {"break": "barrier", "style": "soft"}
                slot = Slot(kinds.get(role, "code"), "", node.raw, role != "named")
            last = passage.slots.get(masked[-1:])
            if last and {last.kind, slot.kind} <= {"code", "soft"}:  # codes that touch travel together
                last.text, last.ordered = last.text + slot.text, last.ordered or slot.ordered
                last.kind = "code" if "code" in (last.kind, slot.kind) else "soft"
            else:
                masked += passage.hold(slot)
        for slot in passage.slots.values() if self.apart else ():
            slot.kind = "barrier"
        return masked

    def _hold_line_ends(self, masked: str, passage: Passage) -> str:
        def hold(end: "regex.Match[str]") -> str:
            return passage.hold(
                Slot(
                    "soft" if _is_wrap(end) else "barrier",
                    "" if languages.is_cjk(passage.language) else " ",
                    end[0],
                    True,
                )
            )

        return _LINE_END.sub(hold, masked) if not masked.isprintable() else masked

    def _hold_unknown(self, masked: str, passage: Passage) -> str:
        def hold(found: "regex.Match[str]") -> str:
            soft = not LETTER.search(found[0]) and found[0] != self.reserved
            return passage.hold(Slot("soft" if soft else "carried", "", found[0]))

        if "<" in masked or not masked.isascii():
            masked = _SPECIAL.sub(hold, masked)
        lost = {char for char in self.tokenizer.unspellable(masked) if char not in passage.slots}
        if self.reserved and self.reserved in masked:
            lost.add(self.reserved)
        if not lost:
            return masked
        chars = f"[{regex.escape(''.join(lost))}]"
        word = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Mn}]"
        return regex.sub(rf"(?<!{word})(?={word}*(?={word}){chars}){word}+|{chars}+", hold, masked)


def _is_wrap(end: "regex.Match[str]") -> bool:
    """Whether a line break only wraps a sentence that runs on."""
    before, after = end.string[max(0, end.start() - 1) : end.start()], end.string[end.end() : end.end() + 1]
    runs_on = bool(_RUNS_ON.search(before)) or (after.islower() and before not in ".!?:")
    return runs_on and end[0].count("\n") == 1 and "\t" not in end[0]


def plain_sentences(text: str, language: str) -> list[str]:
    """The sentences of a text without codes, as a passage would show them to the model."""
    gap = "" if languages.is_cjk(language) else " "
    lines = _LINE_END.sub(lambda end: gap if _is_wrap(end) else "\n", text).split("\n")
    return [piece.strip() for line in lines for piece in sentences.split(line) if piece.strip()]


def _peel(piece: str, slots: dict[str, Slot]) -> tuple[str, str, str]:
    """Set aside what stands around a sentence: spaces, a bullet, soft slots, and quotes that open or close it."""
    start, end = _BULLET.match(piece).end(), len(piece)  # type: ignore[union-attr]
    while start < end:
        first, last, inside = piece[start], piece[end - 1], piece[start + 1 : end - 1]
        if first.isspace() or (first in slots and slots[first].kind == "soft"):
            start += 1
        elif last.isspace() or (last in slots and slots[last].kind == "soft"):
            end -= 1
        elif first in _PAIRS and _PAIRS[first] not in inside:
            start += 1
        elif last in _PAIRS.values() and not any(_PAIRS.get(char) == last for char in piece[start : end - 1]):
            end -= 1
        else:
            break
    return piece[:start], piece[start:end], piece[end:]


def assemble(passage: Passage, target: str, simplified: bool) -> str:
    """The passage's translation, once its sentences and the passages inside it have theirs."""
    from_cjk, to_cjk = languages.is_cjk(passage.language), languages.is_cjk(target)
    text = ""
    for part in passage.parts:
        if isinstance(part, str):
            text += orthography.narrow(part) if from_cjk and not to_cjk else part
        else:
            follows = from_cjk and not to_cjk and sentences.ends_sentence(text) and not text[-1].isspace()
            text += " " * follows + orthography.to_script(part.result, target, simplified)
    if passage.sentences or any(slot.term or slot.span for slot in passage.slots.values()):
        text = orthography.punctuate(text, target)
    elif from_cjk:
        text = "".join(part for part in passage.parts if isinstance(part, str))

    def restore(held: "regex.Match[str]") -> str:
        slot = passage.slots[held[0]]
        runs_on = (
            slot.text[-1:].isalnum()
            and slot.kind in ("code", "barrier")
            and regex.match(r"\.?[A-Za-z0-9_]", text[held.end() : held.end() + 2])
        )
        return slot.text + " " * bool(runs_on and slot.text.lstrip()[:1] in "$@h")

    return passage.lead + (ANY_HELD.sub(restore, text) if passage.slots else text) + passage.trail
