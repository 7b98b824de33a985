"""The dialects that belong to no engine, and so apply to all text."""

from lorelingo.markup import choices
from lorelingo.markup.rules import NAME, Dialect, Rule, nested
from lorelingo.orthography import HELD

_SIZE = r"[-+#0']*+(?:\d++|\*(?:\d\$)?)?(?:\.(?:\d++|\*(?:\d\$)?))?(?:hh|ll|[hlLjzt])?"
_ANY_TYPE = r"(?:[A-Za-z@]|<PRI\w++>)"
_NOT_A_PERCENTAGE = r"(?!(?<=\d)%[A-Za-z]{2})"  # as in 50%off

PRINTF = Dialect(
    "printf",
    "%",
    (
        Rule("numbered directive", "named", rf"%(?:\d++\$|\({NAME}\)){_SIZE}{_ANY_TYPE}", "%1$d"),
        Rule("environment variable", "named", r"%[A-Z_]{2,}+%", "%PLAYER%"),
        Rule("percent sign", "value", "%%", "%%"),
        Rule("directive", "value", rf"{_NOT_A_PERCENTAGE}%{_SIZE}(?:[sdiufFeEgGxXc@]|<PRI\w++>)", "%-5.2f"),
        Rule("other directive", "value", rf"(?<!\d)%{_SIZE}[A-Za-z](?![A-Za-z])", "%m"),
        Rule("Qt argument", "named", r"(?<!\d)%L?[1-9](?!\d)", "%1"),
    ),
)

VARIABLES = Dialect(
    "variables",
    r"{$%@",
    (
        Rule("empty braces", "value", r"\{(?::[^{}\n]{0,20}+)?\}", "{:.1f}"),
        Rule("braces", "named", rf"[$%]?{nested('{', '}', 4)}", "{{npc.name}}"),
        Rule("formula", "named", rf"\${nested('(', ')', 4)}", "$(gold + 1)"),
        Rule("dollar variable", "named", rf"\${NAME}(?:\.{NAME}|\[\$?\w++\])*+\|?", "$unit.name|"),
        Rule("at variable", "named", rf"(?<![A-Za-z0-9_@])@{NAME}", "@hero"),
    ),
)

_TAG = r"(?<name>[A-Za-z0-9][A-Za-z0-9:_-]*+)"
_VALUE = r"""(?:"[^"<]*+"|'[^'<]*+'|(?:[^\s<>"'/]|/(?!>))++)"""
_ATTRIBUTES = rf"(?:=(?:[^<>\n/]|/(?!>))++|(?:\s++[\w:-]++\s*+=\s*+{_VALUE})++)"

XML = Dialect(
    "xml",
    "<&",
    (
        Rule("line break", "break", r"<[Bb][Rr]\s*+/?>", "<br/>"),
        Rule("empty element", "value", rf"<{_TAG}{_ATTRIBUTES}?\s*+/>", '<x id="1"/>'),
        # Alone, these two are a model's control tokens typed as text.
        Rule("strikethrough", "open", r"<(?<name>s|pad|unk|extra_id_\d++)>", "<s>", alone=None),
        Rule("strikethrough's end", "close", r"</(?<name>s)>", "</s>", alone=None),
        Rule("word in angle brackets", "open", r"<(?<name>[a-z]{2}[\w-]*+|t)>", "<player>", alone="value"),
        Rule("tag", "open", rf"<{_TAG}{_ATTRIBUTES}?>", "<span color='red'>"),
        Rule("end tag", "close", rf"</{_TAG}>", "</span>"),
        Rule("entity", "value", r"&(?:[a-z]{2,8}+|\#\d++|\#x[0-9A-Fa-f]++);", "&amp;"),
    ),
)

_BB_ATTRIBUTES = r"""(?:=[^\[\]\n]++|(?:\ [\w-]++\ ?=\ ?(?:"[^"\[\n]*+"|[^\s\[\]]++))++)"""

BBCODE = Dialect(
    "bbcode",
    r"\[",
    (
        Rule("image or link", "value", r"\[(?<name>img|url)\][^\s\[]++\[/(?P=name)\]", "[img]a.png[/img]"),
        Rule("list item", "break", r"\[\*\]", "[*]"),
        Rule("BBCode tag", "open", r"\[(?<name>[a-z][a-z0-9_]*+)\]", "[b]", alone="named"),
        Rule("BBCode attributes", "open", rf"\[(?<name>[A-Za-z][\w]*+){_BB_ATTRIBUTES}\]", "[wave amp=50 freq=2]"),
        Rule("BBCode end tag", "close", r"\[/(?<name>[A-Za-z]\w*+)\]", "[/wave]"),
    ),
)

_KANA = r"[\p{Hiragana}\p{Katakana}ー・]"

RUBY = Dialect(
    "ruby",
    "<{《｜",
    (
        Rule("reading", "style", r"(?:<(?<name>r[tp])>[^<]*+</(?P=name)>)++", "<rt>まおう</rt>"),
        Rule("reading", "style", r"\{(?<name>a?rt)\}[^{]*+\{/(?P=name)\}", "{rt}まおう{/rt}"),
        Rule("ruby base", "open", rf"｜(?=[^｜《\n]{{1,30}}+《{_KANA}++》)", "｜魔王《まおう》", pair="《"),
        Rule("reading", "close", rf"(?<=\p{{Han}}|｜[^｜《\n]{{1,30}})《{_KANA}++》", "魔王《まおう》", pair="《"),
    ),
)

_FILE = r"[A-Za-z0-9_*$%~+-]++(?:\.[A-Za-z0-9_*-]++)*+"
_FOLDER = rf"\.?{_FILE}(?:\ [A-Z(][\w()]*+){{0,3}}"
_STARTS_WORD = r"(?<![A-Za-z0-9_.:/\\%+-])"

PATHS = Dialect(
    "paths",
    r"A-Za-z0-9%\\/~.",
    (
        Rule(
            "Windows path",
            "value",
            # In `%NAME%\nWelcome` and `Q:\nWhy`, the backslash begins a line break.
            rf"{_STARTS_WORD}(?:[A-Za-z]:|%[A-Za-z_]++%|\\\\{_FILE}|\.{{1,2}}(?=\\[A-Za-z]{{2}}[\w.]*+\\))"
            rf"(?!\\[nNt](?![a-z]++[\\.][A-Za-z])|\\[A-Za-z]++\[)(?:\\{_FOLDER}(?=\\))*+\\(?:\.?{_FILE})?",
            r"%APPDATA%\Castle\notes\today",
        ),
        Rule("URL", "value", rf"{_STARTS_WORD}[a-z]{{2,8}}+://[!\#-;=?-Z^-z~]*[A-Za-z0-9/]", "res://ui/gate.png"),
        Rule("mail address", "value", rf"{_STARTS_WORD}[A-Za-z0-9_.+-]++@[a-z0-9-]++(?:\.[a-z]{{2,}}+)++", "a@b.org"),
        Rule(
            "Unix path",
            "value",
            rf"{_STARTS_WORD}(?<![\p{{L}}\p{{M}}>\])}}])(?:(?:~|\.{{1,2}})/|/(?=[a-z]{{2,}}+/[A-Za-z.]))"
            r"(?:\.?[A-Za-z0-9_-]++(?:\.[A-Za-z0-9]++)*+/?)++",
            "/usr/share/games",
        ),
        Rule("command", "value", r"(?<![^\s\"“])/[a-z]{2,}+(?![\w/])", "/help"),
        Rule(
            "relative path",
            "value",
            rf"{_STARTS_WORD}(?:[A-Za-z0-9_-]++/)++[A-Za-z0-9_-]++\.[a-z][a-z0-9]{{1,3}}+(?![A-Za-z])",
            "images/gate.png",
        ),
    ),
    signs=r"/\\@",
)

ESCAPES = Dialect(
    "escapes",
    rf"\\{{{HELD}",
    (
        Rule("escaped line break", "break", r"(?:\\r)?\\n(?![\[<])|\\t|\\N(?![\[<])", r"\n"),
        Rule("subtitle override", "style", r"\{\\[^{}\n]++\}", r"{\an8}"),
        Rule("private character", "value", f"[{HELD}]", HELD[0]),
    ),
)

WEBLATE = Dialect("weblate", r"\[", (Rule("Weblate placename", "named", r"\[X\d++X\]", "[X6X]"),))

ICU = Dialect("icu", "{", scan=choices.icu)
