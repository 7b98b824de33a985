"""Chinese scripts, and the punctuation that each language expects."""

import unicodedata
from functools import cache
from itertools import count

import opencc
import regex

from lorelingo import languages

HELD = "\U000f0000-\U000ffffd"
"""Private-use characters. Inside the translator each holds the place of a code or a term."""
GAP = "\ufffd"
"""Stands where a model wanted a character that its vocabulary lacks."""

_FROM_SIMPLIFIED = {"zh-Hant": "s2tw", "zh-HK": "s2hk"}
_FROM_TRADITIONAL = {"zh-Hant": "t2tw", "zh-HK": "t2hk", "zh-Hans": "t2s"}
_WIDE = rf"[{languages.CJK}{HELD}…—～」』》）！？]"
_MARKS = str.maketrans(",!?:;()~", "，！？：；（）～")
_NARROW = str.maketrans({"「": "“", "」": "”", "『": "“", "』": "”", "。": ".", "、": ",", "・": "·"})
_ELLIPSIS = regex.compile(r"\.{3,}")
_MARK = regex.compile(r"(?<![0-9])[,:]|[,:](?![0-9])|[!?;()]|~(?![0-9A-Za-z])")
_STOP = regex.compile(rf"(?<={_WIDE})\.(?![A-Za-z0-9])|(?<=\w)\.(?=\s*(?:$|[”\"]|\p{{Han}}))")
_GAP = regex.compile(
    rf"(?<=[{languages.CJK}，。！？：；、「」（）…]) +(?=[{languages.CJK}{HELD}，。！？：；、「」（）…])"
    rf"|(?<=[{HELD}]) +(?=[{languages.CJK}，。！？：；、」）])|(?<=[，。！？：；、]) +(?=\S)"
)
_STRAIGHT_QUOTE = regex.compile('"')


@cache
def _converter(config: str) -> opencc.OpenCC:
    return opencc.OpenCC(config)


@cache
def _only_simplified(char: str) -> bool:
    """Whether it has another Traditional form, and is not among Big5's everyday characters."""
    everyday = b"" < char.encode("big5", "ignore") < b"\xc9" and char not in "么几"
    return not everyday and _converter("s2t").convert(char) != char


def in_other_script(text: str, language: str) -> bool:
    if language == "zh-Hans":
        return any(simplified_char(char) != char for char in text)
    return language in _FROM_SIMPLIFIED and any(map(_only_simplified, text))


@cache
def simplified_char(char: str) -> str:
    return _converter("t2s").convert(char)[:1] or char


def simplified_chars(text: str) -> str:
    """A character for each of `text`, so that places in one are places in the other."""
    return text if text.isascii() else "".join(map(simplified_char, text))


def to_script(text: str, language: str, simplified: bool = False) -> str:
    """Bring Chinese to the language's script and regional forms.

    Text counts as Simplified if the caller says so or a character shows it. Converting Traditional
    text as if it were Simplified would spoil characters that both scripts have, such as 里 and 后.
    """
    if language not in _FROM_TRADITIONAL or text.isascii():
        return text
    if language in _FROM_SIMPLIFIED and (simplified or in_other_script(text, language)):
        return _converter(_FROM_SIMPLIFIED[language]).convert(text)
    return _converter(_FROM_TRADITIONAL[language]).convert(text)


def variants(char: str) -> list[str]:
    """Other ways to write a Han character."""
    traditional = _converter("jp2t").convert(char)
    return [simplified_char(traditional), traditional, _converter("s2t").convert(char)]


def punctuate(text: str, language: str) -> str:
    """Give a translation its language's punctuation. Tokenizers make every mark half-width."""
    if not languages.is_cjk(language):
        return text
    text = _ELLIPSIS.sub(lambda dots: "……" if language != "ja" else "…" * (len(dots[0]) // 3), text)
    text = _STOP.sub("。", _MARK.sub(lambda mark: mark[0].translate(_MARKS), text))
    turn = count()
    text = _STRAIGHT_QUOTE.sub(lambda _: "“”"[next(turn) % 2], text)
    if language in ("zh", "zh-Hans"):
        text = text.replace("「", "“").replace("」", "”")
    else:
        text = text.replace("“", "「").replace("”", "」")
    return _GAP.sub("", text.replace("，", "、") if language == "ja" else text)


def narrow(punctuation: str) -> str:
    """CJK punctuation as a language with spaces writes it."""
    return unicodedata.normalize("NFKC", punctuation).translate(_NARROW)
