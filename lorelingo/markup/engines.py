"""One dialect for each game engine. Unless the user names an engine, the rules of all apply, if they cannot misfire."""

from lorelingo.markup import choices
from lorelingo.markup.rules import NAME, Dialect, Rule, nested

_HEX = r"(?:[0-9A-F]{2})++"
_ARGUMENTS = nested("(", ")", 10)
_COLOUR = r"UI(?:Foreground|Glow)"
_NOT_A_FACE = r"(?![^\p{Han}\n]-\)|[_.ω∀д]++-\))"  # as in (-_-)

FFXIV = Dialect(
    "ffxiv",
    r"<(\-",
    (
        Rule("colour's end", "close", rf"(?:<{_COLOUR}>01</{_COLOUR}>)++", "<UIGlow>01</UIGlow>", pair="UI"),
        Rule("colour", "open", rf"(?:<{_COLOUR}>(?!01<){_HEX}</{_COLOUR}>)++", "<UIGlow>F201FC</UIGlow>", pair="UI"),
        Rule("speaker", "open", rf"^\(-{_NOT_A_FACE}(?![\d.,]++\))", "(-", pair="(-", shape="aside", alone=None),
        Rule("speaker's end", "close", r"-\)", "-)", pair="(-", alone=None),
        Rule(
            "payload",
            "value",
            rf"<(?!Emphasis|Case|If)(?<name>[A-Z0-9][A-Za-z0-9]*+)(?:{_ARGUMENTS})?>"
            rf"(?:{_HEX}|[A-Z][a-z]++Parameter\(\d++\))</(?P=name)>",
            "<Highlight>ObjectParameter(1)</Highlight>",
        ),
        Rule("else", "branch", "<Else/>", "<Else/>"),
        Rule("call", "value", rf"<[A-Za-z]\w*+{_ARGUMENTS}\s*+/>", "<Sheet(Item,1,0)/>"),
        Rule("condition", "open", rf"<(?<name>If|Switch){_ARGUMENTS}>", "<If(PlayerParameter(4))>", shape="choice"),
        Rule("case", "open", rf"<Case{_ARGUMENTS}>", "<Case(1)>", pair="case", shape="aside"),
        Rule("case", "open", "<Default>", "<Default>", pair="default", shape="aside"),
        Rule("tag with arguments", "open", rf"<(?<name>[A-Za-z]\w*+){_ARGUMENTS}>", "<Color(-1)>"),
    ),
    signs="<(",
)

RPG_MAKER = Dialect(
    "rpgmaker",
    r"\\>",
    (
        Rule("colour's end", "close", r"\\[Cc]\[0\]", r"\C[0]", pair=r"\C"),
        Rule("colour", "open", r"\\[Cc]\[\d++\]", r"\C[2]", pair=r"\C"),
        Rule("pause or size", "style", r"\\[.|!><^{}$]", r"\."),
        Rule("escape", "value", rf"\\[A-Za-z]++{nested('[', ']', 4)}|\\G", r"\N[\V[1]]"),
        Rule("name box", "open", r"\\n<", r"\n<", pair=r"\n<", shape="aside", alone="break", only_if_named=True),
        Rule("name box's end", "close", ">", ">", pair=r"\n<", alone=None, only_if_named=True),
    ),
    signs=r"\\",
)

_EXPRESSION = rf"{NAME}(?:\.{NAME}|\[[^\[\]\n]*+\]|\([^()\n]*+\))*+(?:![a-z]++)?(?::[^\[\]\s]++)?"

RENPY = Dialect(
    "renpy",
    r"\[{",
    (
        Rule("escaped bracket", "value", r"\[\[|\{\{", "[[", only_if_named=True),
        Rule("word in square brackets", "named", r"\[[A-Z]++\]", "[MC]"),
        Rule("interpolation", "named", rf"\[{_EXPRESSION}\]", "[weapon!t]"),
        Rule("expression", "named", nested("[", "]", 3), "[gold + 1]", only_if_named=True),
        Rule("pause", "style", r"\{(?:w|p|nw)(?:=[\d.]++)?\}|\{(?:fast|done|clear|\#[^{}\n]*+)\}", "{w=0.5}"),
        Rule("text tag", "open", r"\{(?<name>[a-z]++)\}", "{b}", alone="named"),
        Rule("text tag with a value", "open", r"\{(?<name>[a-z]++)=[^{}\n]++\}", "{size=+10}"),
        Rule("text tag's end", "close", r"\{/(?<name>[a-z]++)\}", "{/b}"),
    ),
)

UNREAL = Dialect(
    "unreal",
    "<{",
    (
        Rule("style", "open", r"<(?<name>[A-Za-z]\w*+(?:\.\w++)++)>", "<RichText.Bold>"),
        Rule("style's end", "close", "</>", "</>"),
    ),
    scan=choices.unreal,
)

_FORMAT = "[0-9a-fk-orx]"
# `§12` and `§5 of the law` are no colours, unless the line has a code that can be nothing else.
_SURE_FORMAT = r"(?:§[a-fk-ox]|§\d(?![\d\s.,;:)(]|$)|§\d(?=[^§\n]{0,200}+§[a-fk-or]))"

MINECRAFT = Dialect(
    "minecraft",
    "§&$",
    (
        Rule("reset", "close", "§r", "§r", pair="§"),
        Rule("format", "open", rf"{_SURE_FORMAT}(?:§(?!r){_FORMAT})*+", "§c§l", pair="§"),
        Rule("any format", "open", rf"(?:[§&](?!r){_FORMAT})++", "&6", pair="§", only_if_named=True),
        Rule("any reset", "close", "&r", "&r", pair="§", only_if_named=True),
        Rule("book's reset", "close", r"\$\((?:/l)?\)", "$()", pair="$("),
        Rule("book's break", "break", r"\$\((?:br2?|p|li\d?)\)", "$(br)"),
        Rule(
            "book's format", "open", r"\$\((?:[a-z]++(?::[^()\s]++)?|\#?[0-9a-f]++)\)", "$(item)", "$(", alone="named"
        ),
    ),
)

PARADOX = Dialect(
    "paradox",
    r"§$£\[#@",
    (
        Rule("colour's end", "close", "§!", "§!", pair="§"),
        Rule("colour", "open", r"§[A-Z](?![IVX.])|§[A-Za-z](?=[^§\n]{0,400}+§!)", "§Y", pair="§"),
        Rule("key", "named", rf"\${NAME}(?:\|[\w%+=*-]{{0,6}}+)?\$(?![A-Za-z_]\w*+(?!\$))", "$COUNTRY|Y$"),
        Rule("icon", "value", rf"£{NAME}(?:\|\d++)?£", "£gold£"),
        Rule("bare icon", "value", rf"£{NAME}|@{NAME}!", "@gold_icon!", only_if_named=True),
        Rule("scope", "named", r"\[(?:\?[^\[\]\s]++|[A-Za-z][^\[\]\s|]*+\|[A-Z0-9+=%-]{1,4}+)\]", "[?gold|0]"),
        Rule("any scope", "named", nested("[", "]", 2), "[Concept('a', 'b')]", only_if_named=True),
        Rule("format's end", "close", r"\#!", "#!", pair="#", alone=None),
        Rule("format", "open", r"\#[A-Za-z][\w;:]*+\ ", "#bold ", pair="#", alone=None),
    ),
)
