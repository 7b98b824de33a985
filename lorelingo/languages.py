"""Language codes and their spellings. Names, scripts, plural rules and text length come from CLDR, through Babel."""

import gettext
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from statistics import fmean
from typing import Any

import regex
from babel import Locale, localedata
from babel.core import get_global

from lorelingo.errors import LorelingoError

COMMON = (
    *("en", "zh-Hant", "zh-Hans", "zh-HK", "zh", "ja", "ko", "de", "fr", "es", "it", "pt"),
    *("nl", "sv", "ro", "pl", "cs", "tr", "vi", "ru", "uk", "ar", "th"),
)
"""What the app offers in its lists. Any other language can be typed."""
KANA = regex.compile(r"[ぁ-ゖァ-ヺ]")
ALPHABETS = r"\p{Latin}\p{Cyrillic}\p{Greek}"
CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ー々"
_NOT_LETTERS = regex.compile(r"\P{L}+")

_CUSTOMARY = {
    "zh-Hant": "zh-hant tw tc cht zht zh-tw zh-cht cmn-hant zho-hant tchinese traditional traditional-chinese "
    "chinese-traditional chinese-taiwan 繁體中文 繁体中文 正體中文 繁中 繁體 繁体 繁体字 中文-繁體 中文-繁体 "
    "中文-台灣 中国語-繁体字 中国語-繁体",
    "zh-Hans": "zh-hans cn chs zhs zh-cn zh-sg zh-chs cmn-hans zho-hans schinese simplified simplified-chinese "
    "chinese-simplified 简体中文 簡體中文 簡体中文 简中 簡中 简体 簡體 簡体字 中文-简体 中文-簡體 "
    "中国語-簡体字 中国語-簡体",
    "zh-HK": "hk zh-hk zh-mo zh-hant-hk zh-hant-mo hong-kong-chinese",
    "zh": "mandarin 汉语 漢語 華語",
    "ja": "jp 日語 日本语",
    "ko": "kr 韩文",
    "de": "德語",
    "fr": "法語",
}
"""Spellings that games and translators use, and that CLDR lacks or gives to another language (`tw` is Twi)."""
_SPELLINGS = {spelling: code for code, spellings in _CUSTOMARY.items() for spelling in spellings.split()}
_NAMES = {"zh-Hant": "Traditional Chinese", "zh-Hans": "Simplified Chinese", "zh-HK": "Hong Kong Chinese"}
_ALSO_WORDS = {"am", "an", "as", "be", "id", "io", "is", "my", "na", "no", "or", "ps", "se", "sh", "so", "to", "ts"}
"""Codes that more often mean something else in a header or a path. They count only where the user asks for them."""
_NAMED_IN = ("en", "ja", "zh", "zh_Hant", "de", "fr")
"""A header may name a language in these, or in that language itself."""
_TAG = re.compile(
    r"(?P<language>[a-z]{2,3})(?:-(?P<script>[a-z]{4}))?(?:-(?P<region>[a-z]{2}|\d{3}))?"
    r"(?P<variants>(?:-(?:[a-z\d]{5,8}|\d[a-z\d]{3}))*(?:-[a-z](?:-[a-z\d]{1,8})+)?)"
)
_POSIX_SCRIPTS = {"-latin": "latn", "-cyrillic": "cyrl"}
"""As in gettext's `sr@latin`."""
_UNICODE_SCRIPTS = {
    **{"Jpan": ("Han", "Hiragana", "Katakana"), "Kore": ("Hangul",), "Hans": ("Han",), "Hant": ("Han",)},
    **{"Latn": ("Latin",), "Cyrl": ("Cyrillic",), "Arab": ("Arabic",)},
}
"""CLDR's composite scripts, and the names that adapters store. Regular expressions know the other codes as they are."""
_CODE_PAGES = {
    "zh-HK": "big5hkscs gb18030",
    "Hant": "cp950 gb18030",
    "Hans": "gb18030 cp950",
    "Jpan": "cp932 euc_jp",
    **{"Kore": "cp949", "Cyrl": "cp1251", "Grek": "cp1253", "Hebr": "cp1255", "Arab": "cp1256", "Thai": "cp874"},
    **dict.fromkeys(("bs", "cs", "hr", "hu", "pl", "ro", "sk", "sl", "sq", "sr-Latn"), "cp1250"),
    **dict.fromkeys(("et", "lt", "lv"), "cp1257"),
    **{"az": "cp1254", "tr": "cp1254", "vi": "cp1258"},
}
"""What Windows saves text in, by language or script."""


def label_key(text: str) -> str:
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", text).casefold()).strip("-")


def _current(language: str) -> str:
    """The code that CLDR prefers: `de` for `deu`, `he` for `iw`. In files, Norwegian means Bokmål."""
    return "nb" if language == "no" else str(get_global("language_aliases").get(language, language)).partition("_")[0]


@cache
def _english_names() -> dict[str, str]:
    return dict(Locale("en").languages)


@cache
def _names(code: str) -> set[str]:
    locales = [Locale.parse(name) for name in (*_NAMED_IN, base(code)) if localedata.exists(name)]
    return {label_key(name) for locale in locales if (name := locale.languages.get(base(code)))}


@cache
def _by_name() -> dict[str, str]:
    """Not the three-letter languages, many of whose names are ordinary words: Fang, Bench, Male."""
    english = {label_key(name): code for code, name in _english_names().items() if len(code) == 2}
    return english | {name: code for code in COMMON if code == base(code) for name in _names(code)} | _SPELLINGS


@lru_cache(maxsize=4096)
def tag(text: str) -> str | None:
    """The BCP 47 code for what is known to be a language, as in an option or an `xml:lang`."""
    key = label_key(re.sub(r"\.(?i:utf-?8)\b", "", text))
    if key in _SPELLINGS or not (match := _TAG.fullmatch(key)):
        return _SPELLINGS.get(key) or _by_name().get(key)
    language, script, region, variants = match.groups()
    if variants and re.search(r"[/\\\s]", text.strip()):  # any two words have that shape
        return _by_name().get(key)
    if variants in _POSIX_SCRIPTS:
        script, variants = _POSIX_SCRIPTS[variants], ""
    language = _SPELLINGS.get(language) or (_current(language) if len(language) == 3 else language)
    if base(language) == "zh":
        return _SPELLINGS.get(f"zh-{script}", language)
    return "-".join(filter(None, (language, script and script.title(), region and region.upper()))) + variants


def declared(text: str) -> str | None:
    """The language that a file's header names. None for a template's `LL`, and for `und`, which name none."""
    code = tag(text)
    return code if code and _current(base(code)) in _english_names().keys() - {"und", "mul", "zxx"} else None


def normalize(text: str) -> str:
    """The BCP 47 code for a language as the user spelled it."""
    if code := tag(text):
        return code
    raise LorelingoError(f"{text!r} is not a language code. Use one such as en, ja or zh-Hant.")


def normalize_all(codes: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(normalize, codes.split(",") if isinstance(codes, str) else codes)))


@lru_cache(maxsize=4096)
def spelled(label: str, wanted: tuple[str, ...] = ()) -> str | None:
    """The language that a header, a key or a file's name spells, if it spells one and nothing more.

    Most short words are some language's code, so the doubtful ones count only if they are among the `wanted`.
    """
    key, code = label_key(label), tag(label)
    if code in wanted or key in _SPELLINGS or (key in _by_name() and not _TAG.fullmatch(key)):
        return code
    if named := next((one for one in wanted if key in _names(one)), None):
        return base(named)
    if not code or not (match := _TAG.fullmatch(key)) or not _is_plain_tag(match):
        return None
    if closest(code, wanted) or base(code) in COMMON:
        return code
    language = match["language"]
    return code if len(language) == 2 and language in _english_names() and key not in _ALSO_WORDS else None


def _is_plain_tag(match: re.Match[str]) -> bool:
    """Not `en_text`, `en_id` or `de_final`, which only have the shape of one."""
    english = Locale("en")
    script, region, variants = match["script"], match["region"], match["variants"]
    return (
        (not script or script.title() in english.scripts)
        and (not region or region.upper() in english.territories or region == "uk")
        and (region != "id" or match["language"] == "id")
        and (not variants or variants in _POSIX_SCRIPTS or variants[1:].upper() in english.variants)
    )


@lru_cache(maxsize=4096)
def named_in(label: str, wanted: tuple[str, ...] = ()) -> str | None:
    """The language that a column header stands for, among other words: `zh_TW`, `text_en`, `英文翻译`."""
    key = label_key(label)
    if (code := spelled(label, wanted)) or len(key) > 32:
        return code
    for spelling, code in _within_labels(wanted):
        if f"-{spelling}-" in f"-{key}-" if spelling.isascii() else spelling in key:
            return code
    return None


@lru_cache(maxsize=64)
def _within_labels(wanted: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each spelling with its language, the longest first."""
    codes = [*COMMON, *wanted, *map(base, wanted)]
    spellings = {label_key(code): code for code in codes if code not in _ALSO_WORDS} | _by_name()
    spellings |= {name: base(code) for code in wanted for name in _names(code)}
    spellings |= {old: new for old, new in get_global("language_aliases").items() if len(old) == 3 and new in codes}
    return sorted(spellings.items(), key=lambda pair: -len(pair[0]))


def base(code: str) -> str:
    return code.partition("-")[0]


@lru_cache(maxsize=4096)
def _script(code: str) -> str:
    """The ISO 15924 code of the script that the tag names or implies. Empty if CLDR does not know the language."""
    language, *rest = code.split("-")
    if rest and len(rest[0]) == 4 and rest[0].istitle():
        return rest[0]
    likely = get_global("likely_subtags")
    full = likely.get("_".join([language, *rest[:1]])) or likely.get(_current(language), "_")
    return str(full.split("_")[1])


@lru_cache(maxsize=4096)
def closeness(one: str, other: str) -> int:
    """3 for the same code, 2 where one may stand for the other, 1 for the same language in another script, else 0."""
    if one == other:
        return 3
    if _current(base(one)) != _current(base(other)):
        return 0
    return 2 if "zh" in (one, other) or _script(one) == _script(other) else 1


def closest(wanted: str, offered: Iterable[str], least: int = 1) -> str | None:
    best = max(offered, key=lambda code: closeness(wanted, code), default=None)
    return best if best and closeness(wanted, best) >= least else None


def varieties(code: str) -> tuple[str, ...]:
    """What a user may choose, where a model names only this language. Its output is converted to either script."""
    return ("zh-Hans", "zh-Hant") if code == "zh" else (code,)


def name(code: str) -> str:
    return _NAMES.get(code) or _english_names().get(base(code), code)


@lru_cache(maxsize=4096)
def scripts(code: str) -> tuple[str, ...]:
    """Unicode's scripts for the language. Empty if it is not known."""
    script = _script(code)
    if not script or script in _UNICODE_SCRIPTS:
        return _UNICODE_SCRIPTS.get(script, ())
    try:
        regex.compile(rf"\p{{Script={script}}}")
    except regex.error:  # a script that Unicode lacks
        return ()
    return (script,)


def encodings(codes: Sequence[str]) -> list[str]:
    """The legacy encodings that files in these languages come in. CJK ones hold English too."""
    wide = [code for code in codes if is_cjk(code)]
    pages = (
        _CODE_PAGES.get(code) or _CODE_PAGES.get(_script(code)) or _CODE_PAGES.get(base(code), "cp1252")
        for code in wide or codes
    )
    return list(dict.fromkeys(" ".join(pages).split()))


def plural_forms(code: str) -> str:
    """The language's rule, as a PO file's `Plural-Forms` states it."""
    from babel.messages.plurals import DEFAULT_PLURAL, PLURALS

    keys = (code.replace("-", "_"), base(code), _current(base(code)))
    count, rule = next((PLURALS[key] for key in keys if key in PLURALS), DEFAULT_PLURAL)
    # CLDR gives Romance languages a third form for whole millions, which gettext's tools and translators leave out.
    if "% 1000000" in rule and count == 3:
        form = gettext.c2py(rule)
        count, rule = 2, "(n > 1)" if form(0) == form(1) else "(n != 1)"
    return f"nplurals={count}; plural={rule};"


def is_cjk(code: str) -> bool:
    """Whether the language is written without spaces, in full-width characters."""
    return base(code) in ("zh", "ja", "yue", "lzh")


def marks_sentences(code: str) -> bool:
    """Whether its sentences end in a stop. In Thai and Lao they end in a space."""
    return _script(code) not in ("Thai", "Laoo")


def gap(code: str) -> str:
    """What stands between two sentences."""
    return "" if is_cjk(code) else " "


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


def script_share(text: str, code: str) -> float:
    """How much of a text's letters is in the language's scripts. A CJK character counts for three Latin ones."""
    return _letter_bytes("".join(letters(code).findall(text))) / (_letter_bytes(text) or 1)


def _letter_bytes(text: str) -> int:
    return len(_NOT_LETTERS.sub("", text).encode())


def resemblance(text: str, code: str, by_words: bool = False) -> float:
    """From 0 to 1, how much a sample looks like the language: by its script and, if asked, by a dictionary."""
    share = script_share(text := text[:4000], code)
    if is_cjk(code):
        has_kana = _letter_bytes("".join(KANA.findall(text))) > 0.1 * _letter_bytes(text)
        return share if has_kana == (code == "ja") else share / 2
    if by_words and share:
        import simplemma

        with suppress(ValueError):  # no dictionary for this language
            return share * simplemma.in_target_language(text, base(code))
    return share


def length(text: str, code: str) -> float:
    """How much a text says, as the characters that English would take for it."""
    if "Latin" in scripts(code):
        return len(text) / _verbosity(code)
    borrowed = len(text.encode("ascii", "ignore")) - text.count(" ") * (not is_cjk(code))  # names, numbers, codes
    return borrowed + (len(text) - borrowed) / _verbosity(code)


def length_ratio(source: str, language: str, text: str, target: str, slack: float = 12) -> float:
    """A translation's length, where 1 is usual for the pair. `slack` is added to both, since short lines vary more."""
    return (length(text, target) + slack) / (length(source, language) + slack)


@lru_cache(maxsize=256)
def _verbosity(code: str) -> float:
    """The language's characters for each of English, from the phrases that CLDR has in both."""
    names = (f"{base(code)}_{_script(code)}", _current(base(code)))
    if not (name := next(filter(localedata.exists, names), None)) or name == "en_Latn":
        return 1.0
    ratios = (
        sum(len(own[key]) for key in shared) / sum(len(english[key]) for key in shared)
        for own, english in zip(_phrases(name), _phrases("en"), strict=True)
        if (shared := own.keys() & english.keys())
    )
    return fmean(list(ratios) or [1.0])


@cache
def _phrases(name: str) -> tuple[dict[Any, str], ...]:
    """Countries, amounts of each unit, and times such as "in 5 days"."""
    data = localedata.LocaleDataDict(localedata.load(name))  # type: ignore[arg-type]
    amounts = {unit: forms.get("long") for unit, forms in data["unit_patterns"].items()}
    times = {(unit, way): ways.get(way) for unit, ways in data["date_fields"].items() for way in ("past", "future")}
    times = {key: forms for key, forms in times.items() if "-" not in key[0]}  # not the abbreviated ones
    spelled = (
        {key: forms["other"].replace("{0}", "") for key, forms in group.items() if forms and "other" in forms}
        for group in (amounts, times)
    )
    return dict(data["territories"]), *spelled
