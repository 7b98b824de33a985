"""Repairs a pair where it can, and else gives the reason to drop it."""

import re
from dataclasses import dataclass, field

import regex

from lorelingo import languages, orthography
from lorelingo.formats import Entry
from lorelingo.markup import MARKUP, Markup

_ASIDE = re.compile(
    r"\s*[(（\[【]\s*(?:applause|laughter|laughs|music|cheers|cheering|sighs|video|audio|inaudible|"
    r"applause ends|music ends|beifall|applaus|lachen|gelächter|musik|"
    r"掌[声聲]|鼓掌|笑[声聲]?|众笑|眾笑|观众笑声|音[乐樂]|欢呼声?|歡呼聲?|拍手|音楽|歓声)\s*[)）\]】]",
    re.IGNORECASE,
)
_QUOTE = re.compile('["“”„«»「」『』]')
_NOT_ASKING = r"(?! (?:I|you|he|she|it|we|they|there)\b)"
"""Else "isn't it?" would become "is not it?"."""
_CONTRACTIONS = [
    (re.compile(pattern.replace("'", "['’]") + _NOT_ASKING * (r"'t\b" in pattern), re.IGNORECASE), long)
    for pattern, long in (
        (r"\b(w)on't\b", r"\1ill not"),
        (r"\b(can)'t\b", r"\1not"),
        (r"\b(sha)n't\b", r"\1ll not"),
        (r"\b(let)'s\b", r"\1 us"),
        (r"\b(do|does|did|is|are|was|were|has|have|had|could|should|would|must|need)n't\b", r"\1 not"),
        (r"\b(he|she|it|that|there|here|what|who|where)'s(?= (?:been|got|had)\b)", r"\1 has"),
        (r"\b(he|she|it|that|there|here|what|who|where)'s\b", r"\1 is"),
        (r"\b(I)'m\b", r"\1 am"),
        (r"\b(you|we|they|who|what)'re\b", r"\1 are"),
        (r"\b(I|you|we|they|who|could|should|would)'ve\b", r"\1 have"),
        (r"\b(I|you|he|she|it|we|they|that|who)'ll\b", r"\1 will"),
    )
]
_NOT_LETTERS = regex.compile(r"\P{L}+")
_LEAST_OWN_SCRIPT = 0.3
"""Names and loanwords may make up most of a line."""


@dataclass(frozen=True)
class Filters:
    max_length: int = 2000
    """In characters, without codes."""
    max_ratio: float = 3.0
    """Of the two sides' lengths, by what is usual for their languages."""
    expand_contractions: bool = False
    min_similarity: float | None = None
    markup: Markup = field(default=MARKUP, repr=False)


class Cleaner:
    def __init__(self, sources: tuple[str, ...], target: str, filters: Filters) -> None:
        self.sources, self.target, self.filters = sources, target, filters
        self._seen: set[int] = set()

    def clean(self, entry: Entry) -> tuple[dict[str, str], str | None]:
        """The texts to keep, or the entry's own with a reason. A faulty source is left out if another is sound."""
        written = entry.texts.get(self.target, "")
        present = [code for code in self.sources if entry.texts.get(code, "").strip()]
        if entry.unreviewed:
            return entry.texts, "unreviewed draft"
        if not present or not written.strip():
            return entry.texts, "empty"
        if entry.internal:
            return entry.texts, "untranslated"
        target = self._repaired(written, self.target)
        target_words = self.filters.markup.words(target)
        if reason := self._own_fault(target_words, self.target):
            return entry.texts, "untranslated" if written == entry.texts[present[0]] else reason
        texts, reasons = {}, []
        for code in present:
            text = self._repaired(entry.texts[code], code)
            words = self.filters.markup.words(text)
            if fault := self._own_fault(words, code) or self._pair_fault(text, words, code, target, target_words):
                reasons.append(fault)
            else:
                texts[code] = text
        if not texts:
            return entry.texts, reasons[0]
        if (key := hash((next(iter(texts.values())), target))) in self._seen:
            return entry.texts, "duplicate"
        self._seen.add(key)
        return texts | {self.target: target}, None

    def _repaired(self, text: str, language: str) -> str:
        text = _ASIDE.sub("", text).strip().replace("\r\n", "\n")
        if len(_QUOTE.findall(text)) % 2:
            first, last = bool(_QUOTE.match(text)), bool(_QUOTE.match(text[-1]))
            if first and not (last and _QUOTE.match(text[-2:])):
                text = text[1:].lstrip()
            elif last:
                text = text[:-1].rstrip()
        if self.filters.expand_contractions and languages.base(language) == "en":
            for short, long in _CONTRACTIONS:
                text = short.sub(long, text)
        if language == self.target and orthography.in_other_script(text, language):
            return self.filters.markup.map_text(
                text, lambda words: orthography.to_script(words, language, simplified=True)
            )
        return text

    def _own_fault(self, words: str, language: str) -> str | None:
        if not (letters := _NOT_LETTERS.sub("", words)):
            return "empty"
        if len(words) > self.filters.max_length:
            return "length"
        if "\\" in words:
            return "stray backslash"
        if len(_QUOTE.findall(words)) % 2:
            return "unbalanced quotes"
        kana = language.startswith("zh") and 5 * len(languages.KANA.findall(letters)) > len(letters)
        return "wrong script" if kana or languages.script_share(letters, language) < _LEAST_OWN_SCRIPT else None

    def _pair_fault(self, text: str, words: str, language: str, target: str, target_words: str) -> str | None:
        is_name = (
            len(words) <= 8
            if languages.is_cjk(language)
            else len(words.split()) == 1 and words[:1].isupper() and words[-1].isalpha()
        )
        if text == target and not is_name:
            return "untranslated"
        ratio = languages.length_ratio(words, language, target_words, self.target)
        if max(ratio, 1 / ratio) > self.filters.max_ratio:
            return "ratio"
        same = (words == text and target_words == target) or self.filters.markup.same_codes(text, target)
        return None if same else "mismatched markup"
