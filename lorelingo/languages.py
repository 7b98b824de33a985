"""Language codes, their common spellings, and facts about their scripts."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from lorelingo.errors import LorelingoError


@dataclass(frozen=True)
class Language:
    name: str
    spellings: str
    scripts: tuple[str, ...] = ("Latin",)
    encodings: tuple[str, ...] = ("cp1252",)


_HAN = ("Han",)
LANGUAGES = {
    "en": Language("English", "eng 英文 英语 英語 englisch anglais"),
    "zh-Hant": Language(
        "Traditional Chinese",
        "tw tc cht zht zh-tw zh-cht zh-hant-tw cmn-hant zho-hant tchinese traditional chinese-traditional "
        "chinese-taiwan 繁體中文 繁体中文 正體中文 繁中 繁體 繁体 繁体字 中文-繁體 中文-繁体 中文-台灣 "
        "中国語-繁体字 中国語-繁体",
        _HAN,
        ("cp950", "gb18030"),
    ),
    "zh-Hans": Language(
        "Simplified Chinese",
        "cn chs zhs zh-cn zh-sg zh-chs zh-hans-cn cmn-hans zho-hans schinese simplified chinese-simplified "
        "简体中文 簡體中文 簡体中文 简中 簡中 简体 簡體 簡体字 中文-简体 中文-簡體 中国語-簡体字 中国語-簡体",
        _HAN,
        ("gb18030", "cp950"),
    ),
    "zh-HK": Language("Hong Kong Chinese", "hk zh-mo zh-hant-hk", _HAN, ("big5hkscs", "gb18030")),
    "zh": Language("Chinese", "cmn zho chi mandarin 中文 汉语 漢語 中国語 華語", _HAN, ("gb18030", "cp950")),
    "ja": Language(
        "Japanese", "jp jpn 日本語 日文 日语 日語 日本语", ("Han", "Hiragana", "Katakana"), ("cp932", "euc_jp")
    ),
    "ko": Language("Korean", "kr kor 한국어 韓国語 韩语 韓文 韩文", ("Hangul",), ("cp949",)),
    "de": Language("German", "deu ger deutsch 德文 德语 德語 ドイツ語"),
    "fr": Language("French", "fra fre français 法文 法语 法語 フランス語"),
    "es": Language("Spanish", "spa español 西班牙语 西班牙文 スペイン語"),
    "it": Language("Italian", "ita italiano"),
    "pt": Language("Portuguese", "por português"),
    "nl": Language("Dutch", "nld nederlands"),
    "sv": Language("Swedish", "swe svenska"),
    "ro": Language("Romanian", "ron română", encodings=("cp1250",)),
    "pl": Language("Polish", "pol polski", encodings=("cp1250",)),
    "cs": Language("Czech", "ces čeština", encodings=("cp1250",)),
    "tr": Language("Turkish", "tur türkçe", encodings=("cp1254",)),
    "vi": Language("Vietnamese", "vie", encodings=("cp1258",)),
    "ru": Language("Russian", "rus русский 俄语 俄文 ロシア語", ("Cyrillic",), ("cp1251",)),
    "uk": Language("Ukrainian", "ukr українська", ("Cyrillic",), ("cp1251",)),
    "ar": Language("Arabic", "ara", ("Arabic",), ("cp1256",)),
    "th": Language("Thai", "tha", ("Thai",), ("cp874",)),
}
_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?")
KANA = regex.compile(r"[ぁ-ゖァ-ヺ]")
CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ー々"


def label_key(text: str) -> str:
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", text).casefold()).strip("-")


_SPELLINGS = {
    label_key(spelling): code
    for code, language in LANGUAGES.items()
    for spelling in (code, language.name, *language.spellings.split())
}


def _tag(key: str) -> str | None:
    if not (match := _TAG.fullmatch(key)):
        return None
    code, script, region = match.groups()
    code = _SPELLINGS.get(code, code)
    if code.startswith("zh"):
        return _SPELLINGS.get(f"zh-{script}", code)
    return "-".join(filter(None, (code, script and script.title(), region and region.upper())))


def normalize(text: str) -> str:
    """The BCP 47 code for a language as the user spelled it."""
    if code := _SPELLINGS.get(label_key(text)) or _tag(label_key(text)):
        return code
    raise LorelingoError(f"{text!r} is not a language code. Use one such as en, ja or zh-Hant.")


def normalize_all(codes: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(normalize, codes.split(",") if isinstance(codes, str) else codes)))


@lru_cache(maxsize=4096)
def spelled(label: str) -> str | None:
    """The known language that `label` is a spelling of, and nothing more."""
    key = label_key(label)
    tag = _SPELLINGS.get(key) or (_tag(key) if not key.endswith("-id") else None)
    return tag if tag and base(tag) in LANGUAGES else None


@lru_cache(maxsize=4096)
def named_in(label: str) -> str | None:
    """The known language that a column header or a file or folder name stands for: `zh_TW`, `text_en`, `英文翻译`."""
    key = label_key(label)
    if (code := spelled(label)) or len(key) > 32:
        return code
    for spelling in sorted(_SPELLINGS, key=len, reverse=True):
        if f"-{spelling}-" in f"-{key}-" if spelling.isascii() else spelling in key:
            return _SPELLINGS[spelling]
    return None


def base(code: str) -> str:
    return code.partition("-")[0]


def closeness(one: str, other: str) -> int:
    """3 for the same code, 2 where one may stand for the other, 1 for Chinese in the other script, else 0."""
    if one == other:
        return 3
    if base(one) != base(other):
        return 0
    return 1 if "zh-Hans" in (one, other) and "zh" not in (one, other) else 2


def closest(wanted: str, offered: Iterable[str], least: int = 1) -> str | None:
    best = max(offered, key=lambda code: closeness(wanted, code), default=None)
    return best if best and closeness(wanted, best) >= least else None


def _facts(code: str) -> Language:
    return LANGUAGES.get(code) or LANGUAGES.get(base(code)) or Language(code, "", scripts=())


def name(code: str) -> str:
    return _facts(code).name


def scripts(code: str) -> tuple[str, ...]:
    return _facts(code).scripts


def encodings(codes: Sequence[str]) -> list[str]:
    """The legacy encodings that files in these languages come in. CJK ones hold English too."""
    wide = [code for code in codes if is_cjk(code)]
    return list(dict.fromkeys(encoding for code in wide or codes for encoding in _facts(code).encodings))


def is_cjk(code: str) -> bool:
    """Whether the language is written without spaces, in full-width characters."""
    return code.startswith(("zh", "ja"))


@cache
def letters(code: str) -> "regex.Pattern[str]":
    """Matches a run of letters of the language's scripts."""
    return regex.compile(
        "[" + ("".join(rf"\p{{{script}}}" for script in scripts(code)) or r"\p{L}") + "ー々" * (code == "ja") + "]+"
    )


def sample_letters(code: str) -> str:
    """Letters that any model of the language can write."""
    samples = {"Han": "人大", "Hiragana": "の", "Cyrillic": "ежя", "Hangul": "이", "Arabic": "ال", "Thai": "กา"}
    return "".join(samples.get(script, "") for script in scripts(code))


def resemblance(text: str, code: str, by_words: bool = False) -> float:
    """From 0 to 1, how much a sample looks like the language: by its script and, if asked, by a dictionary."""
    text = text[:4000]
    total = weight("".join(regex.findall(r"\p{L}+", text))) or 1
    share = weight("".join(letters(code).findall(text))) / total
    if is_cjk(code):
        has_kana = weight("".join(KANA.findall(text))) > 0.1 * total
        return share if has_kana == (code == "ja") else share / 2
    if by_words and share and base(code) in LANGUAGES:
        import simplemma

        with suppress(ValueError):  # no dictionary for this language
            return share * simplemma.in_target_language(text, base(code))
    return share


def weight(text: str) -> float:
    """A length that is comparable across scripts: a CJK character says about as much as three Latin ones."""
    return len(text.encode("utf-8", "replace"))
