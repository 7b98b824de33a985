"""Puts a passage's translations together again."""

import regex

from lorelingo import languages, orthography, sentences
from lorelingo.translator.passages import ANY_HELD, Passage, Sentence

_CONTINUES_NAME = regex.compile(r"\.?[A-Za-z0-9_]")
_OPEN_ENDED = regex.compile(r"(?r)(?:[$@/\\.][\w-]++)\Z")
"""A variable, a path or an address, which would swallow the next word."""


def assemble(passage: Passage, target: str) -> str:
    """The passage's translation, once its sentences and the passages inside it have theirs."""
    if passage.sentences or any(slot.match or slot.span for slot in passage.slots.values()):
        text = _punctuated(passage, target)
    else:
        text = "".join(part for part in passage.parts if isinstance(part, str))

    def restore(held: "regex.Match[str]") -> str:
        slot = passage.slots[held[0]]
        is_code = slot.kind in ("code", "barrier") and not slot.span
        runs_on = is_code and _CONTINUES_NAME.match(text, held.end()) and _OPEN_ENDED.match(slot.text)
        return slot.text + " " * bool(runs_on and slot.text[-2:] not in (r"\n", r"\N", r"\t", r"\G"))

    return ANY_HELD.sub(restore, text) if passage.slots else text


def _punctuated(passage: Passage, target: str) -> str:
    gains_spaces = languages.is_cjk(passage.language) and not languages.is_cjk(target)
    pieces = [""]
    for part in filter(None, passage.parts):
        if isinstance(part, Sentence):
            before = "".join(pieces[-3:])
            follows = gains_spaces and sentences.ends_sentence(before) and not before[-1].isspace()
            pieces.append(" " * follows + (part.result.upper() if part.in_capitals else part.result))
        else:
            pieces.append(orthography.narrow(part) if gains_spaces and not part.isspace() else part)
    text = "".join(pieces)
    body = text.strip()
    lead, _, trail = text.partition(body) if body else (text, "", "")
    return lead + orthography.punctuate(body, target) + trail
