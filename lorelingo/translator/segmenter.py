"""Takes a line apart into sentences for the model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import regex

from lorelingo import languages, sentences
from lorelingo.markup import Code, Node, Span, parser
from lorelingo.markup.nodes import raw
from lorelingo.orthography import HELD
from lorelingo.terms.glossary import Match
from lorelingo.translator.passages import ANY_HELD, LETTER, Kind, Passage, Slot, has_words, sentence_of

_LINE_END = regex.compile(r"(?<![ \u3000])[ \u3000]*+[\r\n\t\u2028]\s*+")
_RUNS_ON = regex.compile(r"[,、，\p{Hiragana}]$")
_ORNAMENTS = r"(?:[\p{So}--[°©®™℠№℃─]][\p{Sk}\p{Mn}\u200d]*+)++"
_FACE = r"[(（](?=[^()（）]{0,9}[_^ω∀д´・])(?:[^\p{L}\p{N}\p{Co}()（）]|[oOTω∀д](?!\p{L})){3,10}+[)）]"
_CONTROL_TEXT = r"</?(?:s|pad|unk|extra_id_\d++)>|>>\w++<<"
_RAISED = r"(?<![A-Za-z0-9])[A-Za-z0-9]*+[²³¹⁰-⁹₀-₉™℠]++"
"""Tokenizers would flatten these, so that 10⁶ became 106."""
_SPECIAL = regex.compile(rf"(?V1)(?<soft>{_ORNAMENTS}|{_FACE})|{_CONTROL_TEXT}|{_RAISED}")
_ORNAMENT = regex.compile(r"[\p{So}~～]")
_STOPS_SENTENCE = regex.compile(rf"(?<=\p{{Ll}})[{HELD}]++(?= \p{{Lu}})")
_MAY_BE_SPECIAL = regex.compile(r"[<_^\x80-\U0010ffff]")
_SIGN = regex.compile(r"[\p{Sm}\p{Sc}\p{N}^]")
_PAIRS = dict(zip('「『“„«（(【"', '」』”“»）)】"', strict=True))
_BULLET = regex.compile(r"\s*+(?:[-*•・·>#]++\s++|[•・※](?=\S))?")
_PHRASE = regex.compile(rf"[{languages.ALPHABETS}][^.!?\n]*[{languages.ALPHABETS}]")
_INITIAL = regex.compile(r"[\p{Lu}\p{Ll}]")
_KINDS: dict[str, Kind] = {"break": "barrier", "branch": "barrier", "style": "soft"}


@dataclass(frozen=True)
class Segmenter:
    unreadable: Callable[[str], set[str]]
    match: Callable[[str], list[Match]]
    language: str
    apart: bool = False
    """Whether to translate only between the codes."""

    def passage(self, nodes: Sequence[Node]) -> Passage:
        passage = Passage(self.language)
        masked = self._hold_line_ends(self._hold_codes(nodes, passage), passage)
        masked = self._hold_unreadable(self._hold_terms(masked, passage), passage)
        _end_at_ornaments(masked, passage.slots)
        silent = "".join(char for char, slot in passage.slots.items() if slot.kind == "soft")
        for stretch in _between_barriers(masked, passage.slots):
            for piece in sentences.split(stretch, self.language, silent):
                before, core, after = _peel(piece, passage.slots)
                worded = has_words(core, passage.slots)
                passage.parts += [before, sentence_of(core, passage.slots, self.language), after] if worded else [piece]
        return passage

    def _hold_codes(self, nodes: Sequence[Node], passage: Passage) -> str:
        pieces = [""]
        for node in _with_implied_spans(nodes):
            if isinstance(node, str):
                pieces.append(node)
                continue
            slot, last = self._slot(node), passage.slots.get(pieces[-1])
            if last and {last.kind, slot.kind} <= {"code", "soft"}:  # codes that touch travel together
                last.text, last.ordered = last.text + slot.text, last.ordered or slot.ordered
                last.kind = "code" if "code" in (last.kind, slot.kind) else "soft"
            else:
                pieces.append(passage.hold(slot))
        for slot in passage.slots.values() if self.apart else ():
            slot.kind = "barrier"
        return "".join(pieces)

    def _slot(self, node: Code | Span) -> Slot:
        if isinstance(node, Code):
            return Slot(_KINDS.get(node.role, "code"), "", node.raw, node.role != "named")
        if not LETTER.search(parser.words(node.inner)):
            return Slot("barrier" if node.shape == "aside" else "code", "", node.raw, True)
        inner, shown = self.passage(node.inner), parser.plain([node]).strip()
        branches = 1 + sum(isinstance(one, Code) and one.role == "branch" for one in node.inner)
        is_whole = node.shape == "aside" or len(inner.sentences) > branches or sentences.ends_sentence(shown)
        return Slot("barrier" if is_whole else "span", shown, "", True, span=(node, inner))

    def _hold_line_ends(self, masked: str, passage: Passage) -> str:
        def hold(end: "regex.Match[str]") -> str:
            return passage.hold(
                Slot("soft" if _is_wrap(end) else "barrier", languages.gap(self.language), end[0], True)
            )

        return masked if masked.isprintable() else _LINE_END.sub(hold, masked)

    def _hold_terms(self, masked: str, passage: Passage) -> str:
        pieces, position = [], 0
        for found in self.match(masked):
            slot = Slot("term", masked[found.start : found.end], found.term.target, match=found)
            pieces += [masked[position : found.start], passage.hold(slot)]
            position = found.end
        return "".join(pieces) + masked[position:]

    def _hold_unreadable(self, masked: str, passage: Passage) -> str:
        if _MAY_BE_SPECIAL.search(masked):
            masked = _SPECIAL.sub(
                lambda one: passage.hold(Slot("soft" if one["soft"] else "carried", "", one[0])), masked
            )
        if not (lost := self.unreadable(masked).difference(passage.slots)):
            return masked

        def hold(found: "regex.Match[str]") -> str:
            # An ornament may land anywhere near its place. A sign says something, and stays with its numbers.
            is_inside = found.start() and LETTER.match(masked, found.start() - 1) and LETTER.match(masked, found.end())
            matters = LETTER.search(found[0]) or _SIGN.search(found[0]) or is_inside
            is_last = not found[0].strip("~～") and not is_inside
            return passage.hold(Slot("carried" if matters and not is_last else "soft", "", found[0]))

        chars, letter = f"[{regex.escape(''.join(lost))}]", rf"[{languages.ALPHABETS}\p{{Mn}}]"
        word = rf"(?<!{letter})(?={letter}*(?={letter}){chars}){letter}++"
        number = r"\d++(?:[.,]\d++)*+"
        return regex.sub(rf"{word}|(?:(?<![\d.,]){number})?(?:(?!{letter}){chars}(?:{number})?)++", hold, masked)


def _with_implied_spans(nodes: Sequence[Node]) -> Iterator[Node]:
    """Two codes that hug a phrase, as in `the <x/>old<x/> key`, wrap it, though nothing in them says so."""
    index = 0
    while index < len(nodes):
        opener, phrase, closer, after = [*nodes[index : index + 4], "", "", ""][:4]
        before = nodes[index - 1] if index else ""
        if (
            isinstance(opener, Code)
            and isinstance(closer, Code)
            and {opener.role, closer.role} <= {"value", "named"}
            and isinstance(phrase, str)
            and _PHRASE.fullmatch(phrase)
            and isinstance(before, str)
            and isinstance(after, str)
            and not (before[-1:] + after[:1]).strip(" ,.!?:;").strip()
        ):
            yield Span(opener.raw, (phrase,), closer.raw)
            index += 3
        elif isinstance(opener, Span) and isinstance(phrase, str) and _begins_word(opener, phrase):
            yield from (Code(opener.open, "style"), *opener.inner, Code(opener.close, "style"))
            index += 1
        else:
            yield opener
            index += 1


def _begins_word(span: Span, rest: str) -> bool:
    """Whether it only marks an initial, as in `<b>F</b>ire`. The word is then translated whole."""
    return bool(_INITIAL.fullmatch(raw(span.inner)) and rest[:1].islower())


def _end_at_ornaments(masked: str, slots: dict[str, Slot]) -> None:
    """One that stands where a stop would ends its sentence, as in "Stop♪ Go home♪"."""
    for held in _STOPS_SENTENCE.findall(masked) if slots else ():
        if (slot := slots[held[-1]]).kind == "soft" and _ORNAMENT.match(slot.text):
            slot.kind = "barrier"


def _between_barriers(masked: str, slots: dict[str, Slot]) -> Iterator[str]:
    """The text between them, and each barrier by itself."""
    position = 0
    for held in ANY_HELD.finditer(masked) if slots else ():
        if slots[held[0]].kind == "barrier":
            yield from (masked[position : held.start()], held[0])
            position = held.end()
    yield masked[position:]


def _is_wrap(end: "regex.Match[str]") -> bool:
    """Whether a line break only wraps a sentence that runs on."""
    before, after = end.string[max(0, end.start() - 1) : end.start()], end.string[end.end() : end.end() + 1]
    runs_on = bool(_RUNS_ON.search(before)) or (after.islower() and before not in ".!?:")
    return runs_on and bool(after) and end[0].count("\n") == 1 and "\t" not in end[0]


def plain_sentences(text: str, language: str) -> list[str]:
    """The sentences of a text without codes, as a passage would show them to the model."""
    lines = _LINE_END.sub(lambda end: languages.gap(language) if _is_wrap(end) else "\n", text).split("\n")
    return [piece.strip() for line in lines for piece in sentences.split(line, language) if piece.strip()]


_CODES_AFTER_STOP = regex.compile(rf"(?r)(?<=[\p{{Sentence_Terminal}}…][\p{{Pf}}\p{{Pe}}\"']*)[{HELD}\s]++\Z")


def _peel(piece: str, slots: dict[str, Slot]) -> tuple[str, str, str]:
    """Set aside what stands around a sentence: spaces, a bullet, soft slots, quotes, and codes after its stop."""
    start, end = _BULLET.match(piece).end(), len(piece)  # type: ignore[union-attr]
    trailing = _CODES_AFTER_STOP.match(piece) if slots else None
    if trailing and not any(slots[char].match or slots[char].span for char in ANY_HELD.findall(trailing[0])):
        end = max(start, trailing.start())
    while start < end:
        first, last = piece[start], piece[end - 1]
        if first.isspace() or (first in slots and slots[first].kind == "soft"):
            start += 1
        elif last.isspace() or (last in slots and slots[last].kind == "soft"):
            end -= 1
        elif first in _PAIRS and piece.find(_PAIRS[first], start + 1, end - 1) < 0:
            start += 1
        elif last in _OPENERS and all(piece.find(opener, start, end - 1) < 0 for opener in _OPENERS[last]):
            end -= 1
        else:
            break
    return piece[:start], piece[start:end], piece[end:]


_OPENERS = {closer: [opener for opener in _PAIRS if _PAIRS[opener] == closer] for closer in _PAIRS.values()}
