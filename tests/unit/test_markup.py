import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from lorelingo import LorelingoError, sentences
from lorelingo.markup import MARKUP, Markup
from lorelingo.markup.scanner import DIALECTS
from lorelingo.translator import portions

RULES = [(dialect.name, rule) for dialect in DIALECTS.values() for rule in dialect.rules]
PIECES = [rule.example for _, rule in RULES] + [
    *"{}[]<>()$%§\\#|'\" \n.!。؟।",
    "word",
    "語",
    ". A",
    "50%",
    "Dr. ",
    "3. ",
]
PIECES += ["{n, plural, one {", "} other {", "}}", "{n}|plural(one=a,other=", "</If>"]
marked_up = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=16).map("".join)


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Give %1$s to {{npc.name}} <b>now</b>", ["%1$s", "{{npc.name}}", "<b>", "</b>"]),
        (r"\C[2]\N[1]\C[0]は\V[5]G得た", [r"\C[2]", r"\N[1]", r"\C[0]", r"\V[5]"]),
        ("$name|! You owe $gold gold.", ["$name|", "$gold"]),
        (
            "<If(PlayerParameter(4))>姉さん<Else/>兄さん</If>、待って！",
            ["<If(PlayerParameter(4))>", "<Else/>", "</If>"],
        ),
        (
            "<Split(<Highlight>ObjectParameter(1)</Highlight>, ,1)/>",
            ["<Split(<Highlight>ObjectParameter(1)</Highlight>, ,1)/>"],
        ),
        ("<span color='#f00'>Stop</span>", ["<span color='#f00'>", "</span>"]),
        ("(-謎の男-)待て", ["(-", "-)"]),
        ("Press << to go back", []),
        ("type </s> here", []),
        ("a < b, and 50% of it costs $5", []),
        ("(-_-) (-ω-)", []),
        ("See §12 and §5 of the law, and/or R&D at 50%off", []),
        ("[Sigh, again] Q:\\nWhy", ["\\n"]),
        ("{n, plural, one {# key} other {# keys}}", ["{n, plural, one {", "#", "} other {", "#", "}}"]),
        ("[wave amp=50]cold[/wave] <Rich.Bold>x</>", ["[wave amp=50]", "[/wave]", "<Rich.Bold>", "</>"]),
        (r"In C:\Program Files\Castle\notes.txt.", [r"C:\Program Files\Castle\notes.txt"]),
    ],
)
def test_codes(text, codes):
    assert MARKUP.codes(text) == codes


@pytest.mark.parametrize(("dialect", "rule"), RULES, ids=[f"{name}: {rule.name}" for name, rule in RULES])
def test_each_rule_matches_its_example(dialect, rule):
    assert regex.search(rule.pattern, rule.example)
    if rule.kind not in ("open", "close"):
        assert Markup(dialects=[dialect]).codes(rule.example) == [rule.example]


def test_a_named_engine_adds_its_risky_rules_and_drops_the_others():
    text = r"&6Gold&r [gold + 1] \.§!"
    assert MARKUP.codes(text) == [r"\.", "§!"]
    assert Markup(dialects=["minecraft"]).codes(text) == ["&6", "&r"]
    assert Markup(dialects=["renpy"]).codes(text) == ["[gold + 1]"]
    with pytest.raises(LorelingoError, match="no markup dialect 'unity'"):
        Markup(dialects=["unity"])


def test_a_payload_is_not_text():
    assert MARKUP.words("<UIForeground>F201FC</UIForeground>") == ""


def test_own_patterns():
    assert Markup([r"#\w+#"]).codes("Hail, #HERO#! %s") == ["#HERO#", "%s"]
    with pytest.raises(LorelingoError, match="not a regular expression"):
        Markup(["("])


def test_a_runaway_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr("lorelingo.markup.scanner.PATTERN_SECONDS", 0.05)
    with pytest.raises(LorelingoError, match="pattern took over"):
        Markup(["(a|aa)+$"]).parse("a" * 200 + "b")


def test_deep_nesting_is_refused():
    with pytest.raises(LorelingoError, match="nested"):
        MARKUP.parse("<b>" * 500 + "x" + "</b>" * 500)


@settings(max_examples=600)
@given(marked_up, st.sampled_from([MARKUP, Markup(dialects=list(DIALECTS))]))
def test_nodes_join_to_the_text(text, markup):
    assert "".join(node if isinstance(node, str) else node.raw for node in markup.parse(text)) == text
    assert markup.map_text(text, str) == text


@settings(max_examples=300)
@given(marked_up, st.sampled_from(["en", "de", "ja", "ar", "hi", "th"]))
def test_sentences_and_portions_join_to_the_text(text, language):
    assert "".join(found := sentences.split(text * 20, language)) == text * 20 and all(found)
    assert "".join(portions.split(text * 2, language, MARKUP)) == text * 2


@pytest.mark.parametrize(
    ("language", "text", "count"),
    [
        ("en", "The gate is shut. Find the key. Hurry back.", 3),
        ("en", "Dr. Vane paid 3.5 coins.", 1),
        ("en", '"Stop. Go back," he said.', 2),
        ("ja", "待て！誰だ？行こう。", 3),
        ("ja", "「行こう。」と言った。", 1),
        ("de", "Wir kommen am 3. Oktober an.", 1),
        ("ar", "أين المفتاح؟ الباب مغلق.", 2),
        ("hi", "द्वार बंद है। चाबी ढूँढो।", 2),
    ],
)
def test_sentence_count(language, text, count):
    assert len(sentences.split(text, language)) == count
