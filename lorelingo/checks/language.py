"""Whether a translation is in the target language, wholly and not at all being two kinds of fault."""

import threading
from functools import cache, lru_cache
from typing import Any

import regex

from lorelingo import languages, lexicon, orthography
from lorelingo.checks.pair import Pair
from lorelingo.terms.renderings import WORD

_RIVALS = (
    "en de fr es it pt nl sv da no fi et pl cs sk sl hr hu ro tr vi id ca lt lv "
    "ru uk bg sr be kk mk ar fa ur hi mr ne ja zh"
)
"""The languages that a line may be in by mistake. With all that py3langid knows, rare ones win too often by chance."""
_SURE = 4.0
"""By how much log-probability another language must beat the target."""
_SURE_OF_KIN = 20.0
_KIN = (
    {"no", "nn", "da", "sv"},
    {"hr", "bs", "sr", "sl"},
    {"id", "ms"},
    {"cs", "sk"},
    {"es", "gl", "pt"},
    {"nl", "af"},
)
_ABOUT_A_WORD = regex.compile(rf"[{languages.CJK}]{{1,2}}|[^\s{languages.CJK}]+")
_PLAIN_WORD = regex.compile(r"(?<![^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}，。、])\p{Ll}{2,}+(?![\w=/(_-]|\.\w)")
"""One in lower case that is no part of an option, a path or a quotation."""
_CLAUSE = regex.compile(r"(?<![\w\"'“‘`<-] ?)\p{Lu}\p{Ll}*+(?:,? \p{Ll}[\p{Ll}'’]*+){3,}+")
_KNOWN = 0.9
"""The share of a line's letters. Related languages have many words in common, but not so many."""
_LEAST_LETTERS = 4
_LABEL_WORDS = 3
"""With no dictionary, a label is not judged: a Japanese one in kanji alone looks Chinese."""
_LOADING = threading.Lock()


def prepare(target: str) -> None:
    """Begin to load the identifier, which takes half a second, while the caller loads a model."""
    if _rivals(target):
        threading.Thread(target=_identifier, args=[target]).start()


@cache
def _rivals(target: str) -> list[str]:
    """Other languages that can be written in the target's scripts alone."""
    own = set(languages.scripts(target))
    found = (code for code in _RIVALS.split() if own.issuperset(languages.scripts(code)))
    return [code for code in found if not languages.closeness(code, target)]


def _identifier(target: str) -> tuple[Any, str] | None:
    with _LOADING:
        return _loaded(target)


@cache
def _loaded(target: str) -> tuple[Any, str] | None:
    """With its label for the target. None if it does not know that language."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    if not (label := languages.closest(languages.base(target), identifier.labels)):
        return None
    identifier.set_languages([label, *_rivals(target)])
    return identifier, label


@lru_cache(maxsize=4096)
def is_foreign(source: str, text: str, target: str) -> bool:
    """Judged by the words that are not copied from the source, since names say nothing."""
    copied = set(WORD.findall(source.lower()))
    if languages.is_cjk(target) or not languages.marks_sentences(target):
        text = regex.sub(r"[A-Za-z]+", r" \g<0> ", text)
    own = " ".join(word for word in WORD.findall(text) if word.lower() not in copied)
    if not languages.scripts(target) or len(own.encode()) < _LEAST_LETTERS:
        return False
    if (share := languages.script_share(own, target)) < 0.5:
        return share == 0 or len(_ABOUT_A_WORD.findall(own)) > 3
    if not _rivals(target) or not (loaded := _identifier(target)):
        return False
    identifier, label = loaded
    ranked = identifier.rank(own)
    best, lead = ranked[0][0], ranked[0][1] - dict(ranked)[label]
    is_sure = lead > (_SURE_OF_KIN if any({best, label} <= kin for kin in _KIN) else _SURE)
    return bool(is_sure) and not _may_be_own((own.lower() if own.isupper() else own).split(), source, target)


def _may_be_own(words: list[str], source: str, language: str) -> bool:
    """The identifier goes by runs of letters, and errs on short lines. A dictionary sets it right."""
    if not (known := lexicon.of(language)):
        return len(source.split()) <= _LABEL_WORDS
    return sum(len(word) for word in words if known.knows(word)) >= _KNOWN * sum(map(len, words))


def _without_terms(pair: Pair) -> str:
    text = pair.words
    for target in (target for term in pair.terms for target in term.targets):
        text = text.replace(target, " ")
    return text


def is_wrong(pair: Pair) -> bool:
    text = _without_terms(pair)
    own = "".join(set(text).difference(pair.source_words)) if languages.is_cjk(pair.target) else ""
    return is_foreign(pair.source_words, text, pair.target) or orthography.in_other_script(own, pair.target)


def is_untranslated(pair: Pair) -> bool:
    """A name or a command may well stay as it is. A phrase may not."""
    if pair.words.split() != pair.source_words.split():
        return echoes(pair.source_words, pair.words)
    text = _without_terms(pair)
    if (pattern := leftover(pair.language, pair.target)) and "Latin" not in languages.scripts(pair.language):
        return bool(pattern.search(text))
    is_long = len(text.split()) > 2 - pair.by_model
    return is_long and (
        len(_PLAIN_WORD.findall(text)) >= (1 if pair.by_model else 2) or _is_heading(text, pair.language)
    )


def _is_heading(text: str, language: str) -> bool:
    """Ordinary words with capitals, as in "Press Any Key"."""
    words = [word.lower() for word in text.strip(".!?: \n").split()]
    known = lexicon.of(language) if len(words) > 2 and all(map(str.isalpha, words)) else None
    return bool(known and all((known.lemma(word) or "").islower() for word in words))


def echoes(source: str, text: str) -> bool:
    """Whether four words that begin a sentence or a clause are left as they were. Names and commands look otherwise."""
    return any(clause in text for clause in _CLAUSE.findall(source))


@cache
def leftover(language: str, target: str) -> "regex.Pattern[str] | None":
    """Matches what is left of the source's script, where the target has another."""
    foreign = [script for script in languages.scripts(language) if script not in languages.scripts(target)]
    if foreign == ["Latin"]:
        return regex.compile(r"\b[a-z]{4,}\b", regex.ASCII)
    return regex.compile("[" + "".join(rf"\p{{Script={script}}}" for script in foreign) + "]+") if foreign else None


_LATIN_PHRASE = regex.compile(r"(?<![\w'\"«“`$-])[a-z]{2,}+(?: [a-z]++){3}")
"""People write single Latin words in any language, but not four in a row."""


def has_leftovers(pair: Pair) -> bool:
    if not (pattern := leftover(pair.language, pair.target)):
        return False
    lenient = not pair.by_model and "Latin" in languages.scripts(pair.language)
    return bool((_LATIN_PHRASE if lenient else pattern).search(_without_terms(pair)))
