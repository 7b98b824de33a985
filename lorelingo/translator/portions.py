"""A long text in portions that can be translated apart, and their translations as one."""

from collections.abc import Iterator

from lorelingo import languages, sentences
from lorelingo.markup import Markup
from lorelingo.translator.records import Translation

_FIRST, _LARGEST = 400, 3200
"""By `languages.length`: a paragraph, and enough to fill the engine's batch."""


def split(text: str, language: str, markup: Markup) -> Iterator[str]:
    """Cut between sentences, and never inside markup. The first portion is small, so that it comes soon."""
    portion, size = "", _FIRST
    for node in markup.parse(text):
        *whole, rest = sentences.split(node, language) if isinstance(node, str) else [node.raw]
        for sentence in whole:
            portion += sentence
            if languages.length(portion, language) >= size and sentences.ends_sentence(sentence):
                yield portion
                portion, size = "", min(2 * size, _LARGEST)
        portion += rest
    yield portion


def join(one: Translation, other: Translation, target: str) -> Translation:
    text = one.text
    if languages.is_cjk(target):
        text = text.rstrip(" ") if text.rstrip(" ")[-1:] in "。！？」…" else text
    elif text[-1:].strip() and other.text[:1].strip():
        text += " "
    terms, flags = list(dict.fromkeys(one.terms + other.terms)), list(dict.fromkeys(one.flags + other.flags))
    return Translation(text + other.text, terms, flags, min(one.confidence, other.confidence))
