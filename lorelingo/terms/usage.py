"""Tells from the words around it whether a term is used as a noun or as a verb. Most uses show neither."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import regex
import yaml

from lorelingo import languages, lexicon, storage

WordClass = Literal["noun", "verb", ""]

_NAMES: dict[WordClass, str] = {
    "noun": "noun n name proper propernoun substantive nom substantiv 名詞 名词 固有名詞 專有名詞 专有名词",
    "verb": "verb v verbe 動詞 动词",
}
_BEFORE = regex.compile(r"(?r)(?:(\p{L}++(?:'\p{L}++)?)|([^\p{L}\s]))?\s*+\Z")
_AFTER = regex.compile(r" (\p{L}++)")
_CLAUSE_MARKS = '.!?…:;,"“‘(—'
_CONTEXT = 24
"""Characters on each side, which hold any one word that matters."""


@dataclass(frozen=True)
class _Cues:
    noun_after: set[str]
    verb_after: set[str]
    subjects: set[str]
    singular_subjects: set[str]
    relatives: set[str]
    clause_openers: set[str]
    objects: set[str]
    regular_plurals: set[str]
    participle: str
    plural: "regex.Pattern[str]"


@cache
def _cues(code: str) -> _Cues | None:
    if not (own := yaml.safe_load((storage.DATA / "word_classes.yaml").read_bytes()).get(code)):
        return None
    participle, plural = own.pop("participle"), regex.compile(f"(?:{own.pop('plural')})$")
    return _Cues(**{name: set(words.split()) for name, words in own.items()}, participle=participle, plural=plural)


def named(part_of_speech: str) -> WordClass:
    """The class that a glossary's label stands for."""
    key = languages.label_key(part_of_speech).replace("-", "")
    return next((word_class for word_class, names in _NAMES.items() if key in names.split()), "")


def singulars(word: str, language: str) -> list[str]:
    """The word without each regular plural ending that it has."""
    cues = _cues(language)
    return sorted(word.removesuffix(ending) for ending in cues.regular_plurals if word.endswith(ending)) if cues else []


def of(text: str, start: int, end: int, inflected: bool, language: str) -> WordClass:
    word, cues = text[start:end], _cues(languages.base(language))
    if not cues or not word.isalpha():
        return ""
    earlier = _BEFORE.search(text[max(0, start - _CONTEXT) : start].lower().replace("’", "'"))
    before, mark = (earlier[1] or "", earlier[2] or "") if earlier else ("", "")
    after = later[1].lower() if (later := _AFTER.match(text, end, end + _CONTEXT)) else ""
    opens = not before and mark in _CLAUSE_MARKS
    if word[0].isupper() and not (opens or word.isupper()):
        return "noun"
    if inflected and not cues.plural.search(word.lower()):
        seems_verb = True
    elif before in cues.noun_after:
        return "noun"
    elif inflected:
        seems_verb = before in cues.singular_subjects | cues.relatives
    else:
        has_object = after in cues.objects or after.endswith(cues.participle)
        seems_verb = (
            bool({before, "'" + before.partition("'")[2]} & cues.verb_after)
            or (before in cues.subjects | cues.relatives and bool(after))  # but not "you coward!"
            or (opens and after in cues.subjects | cues.singular_subjects)  # "Will he stay?"
            or ((opens or before in cues.clause_openers) and has_object)
        )
    words = lexicon.of(language) if seems_verb else None
    return "verb" if words and _has_participle(word.lower(), cues.participle, words) else ""


def _has_participle(word: str, ending: str, words: lexicon.Lexicon) -> bool:
    """The dictionary has some as forms of the verb, and others, such as "building", as words of their own."""
    stems = (word, word[:-1], word + word[-1])
    return any(form.endswith(ending) for form in words.forms(word)) or any(words.lemma(stem + ending) for stem in stems)
