import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelingo import LorelingoError, sentences
from lorelingo.markup import MARKUP, Markup
from lorelingo.translator import portions

PIECES = [
    "<b>",
    "</b>",
    "<i>",
    "%s",
    "%1$d",
    "{a}",
    "{",
    "}",
    "$x|",
    "\\C[2]",
    "\\C[0]",
    "<Else/>",
    "<If(A(1))>",
    "</If>",
]
PIECES += ["(-", "-)", "<", ">", " ", "\n", "word", "語", "。", ". A", "50%", "&amp;"]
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
    ],
)
def test_codes(text, codes):
    assert MARKUP.codes(text) == codes


def test_a_payload_is_not_text():
    assert MARKUP.words("<UIForeground>F201FC</UIForeground>") == ""


def test_own_patterns():
    assert Markup([r"#\w+#"]).codes("Hail, #HERO#! %s") == ["#HERO#", "%s"]
    with pytest.raises(LorelingoError, match="not a regular expression"):
        Markup(["("])


def test_deep_nesting_is_refused():
    with pytest.raises(LorelingoError, match="nested"):
        MARKUP.parse("<b>" * 500 + "x" + "</b>" * 500)


@given(marked_up)
def test_nodes_join_to_the_text(text):
    assert "".join(node if isinstance(node, str) else node.raw for node in MARKUP.parse(text)) == text


@given(marked_up)
def test_sentences_and_portions_join_to_the_text(text):
    assert "".join(sentences.split(text * 20)) == text * 20
    assert "".join(portions.split(text * 20, MARKUP)) == text * 20


@pytest.mark.parametrize(
    ("text", "count"),
    [("The gate is shut. Find the key. Hurry back.", 3), ("待て！誰だ？行こう。", 3), ("Dr. Vane paid 3.5 coins.", 1)],
)
def test_sentence_count(text, count):
    assert len(sentences.split(text)) == count
