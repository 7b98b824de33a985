"""How a line is taken apart and put together again. The stub writes each sentence in capitals."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelingo import LorelingoError, Request, Term
from lorelingo.markup import MARKUP
from tests.support.stub import Stub, translator


@pytest.mark.parametrize(
    "text", ["", "  ", "---", "……", "42", "%s: {count}", "a < b", "8×4", "(-_-)", r"C:\Games\save"]
)
def test_lines_without_words_pass_through(text):
    backend = Stub(lacks="×")
    result = translator(backend).translate(text)
    assert (result.text, result.flags, backend.calls) == (text, [], [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Stop!\. Get out!\. I am not he.", r"STOP!\. GET OUT!\. I AM NOT HE."),
        ("Wait.{w=0.5} Go on.{nw}", "WAIT.{w=0.5} GO ON.{nw}"),
        ("You need 3×Potion.", "YOU NEED 3×POTION."),
        (
            "{keys, plural, =0 {No keys.} one {# key.} other {# keys.}}",
            "{keys, plural, =0 {NO KEYS.} one {# KEY.} other {# KEYS.}}",
        ),
        ("{who, select, female {She left.} other {He left.}}", "{who, select, female {SHE LEFT.} other {HE LEFT.}}"),
        ("Take {n} {n}|plural(one=key,other=keys).", "TAKE {n} {n}|plural(one=KEY,other=KEYS)."),
        ("[Player] takes the [weapon!t].", "[Player] TAKES THE [weapon!t]."),
        ("It is [wave amp=50]very cold[/wave] here.", "IT IS [wave amp=50]VERY COLD[/wave] HERE."),
        ("Take the <Rich.Bold>red key</> now.", "TAKE THE <Rich.Bold>RED KEY</> NOW."),
        ("The §cred§r door is shut.", "THE §cRED§r DOOR IS SHUT."),
        ("Gain §Ygold§! for $COUNTRY|Y$.", "GAIN §YGOLD§! FOR $COUNTRY|Y$."),
        (r"Look in %APPDATA%\Castle\notes\today first.", r"LOOK IN %APPDATA%\Castle\notes\today FIRST."),
        ("Open $(item)the iron box$() now.", "OPEN $(item)THE IRON BOX$() NOW."),
        ("Type /help for 20 m² of Quest™.", "TYPE /help FOR 20 m² OF Quest™."),
        ("<b>F</b>ire is hot.", "<b>FIRE</b> IS HOT."),
        ("Hello, [X7X].", "HELLO, [X7X]."),
        ("The <ruby>king<rt>rex</rt></ruby> is here.", "THE <ruby>KING<rt>rex</rt></ruby> IS HERE."),
        ("  Old house.\n\nCold river. ", "  OLD HOUSE.\n\nCOLD RIVER. "),
    ],
)
def test_words_are_translated_and_codes_are_not(text, expected):
    assert translator(Stub(lacks="×")).translate(text).text == expected


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"Stop!\. Get out!\. I am not he.", ["Stop!", "Get out!", "I am not he."]),
        ("Stop♪ Get out♪ I am not he.", ["Stop", "Get out", "I am not he."]),
        ("Stop!Get out!I am not he.", ["Stop!", "Get out!", "I am not he."]),
        ("stop. get out. i am not he.", ["stop.", "get out.", "i am not he."]),
        ("STOP! GET OUT!", ["Stop!", "Get out!"]),
    ],
)
def test_the_model_is_shown_ordinary_sentences(text, shown):
    translator(backend := Stub()).translate(text)
    assert shown in backend.calls


def test_a_line_in_capitals_stays_in_capitals():
    backend = Stub({"Take the SWORD!": "Nimm das Schwert!"})
    assert translator(backend, [Term("sword", "Schwert")]).translate("TAKE THE SWORD!").text == "NIMM DAS SCHWERT!"


def test_a_target_may_look_like_a_code():
    result = translator(terms=[Term("key", "[Dietrich]")]).translate("Find the key. Go.")
    assert (result.text, result.flags) == ("FIND THE [Dietrich]. GO.", [])


def test_half_a_character_is_refused():
    with pytest.raises(LorelingoError, match="surrogate"):
        translator().translate("\ud83d is here")


@pytest.mark.parametrize("name", ["Zorn", "%s", "<b>Zorn</b>"])
def test_a_sentence_may_begin_with_a_term_or_a_code(name):
    translator(backend := Stub(), [Term("Zorn", "Zorn")]).translate(f"Go home! {name} is here. {name} is near.")
    assert any("Go home!" in call and len(call) == 3 for call in backend.calls)


@pytest.mark.parametrize(
    "text", ["<ruby>魔王<rt>まおう</rt></ruby>が来た。", '[ruby text="まおう"]魔王が来た。', "魔王《まおう》が来た。"]
)
def test_a_reading_never_reaches_the_model(text):
    translator(backend := Stub(), source="ja", target="zh-Hant").translate(text)
    asked = "".join(source for call in backend.calls for source in call)
    assert "魔王" in asked and "まおう" not in asked


@pytest.mark.parametrize(
    ("text", "own", "expected", "flags"),
    [
        ("The party starts.", "art", "THE PARTY STARTS.", ["missing_term"]),
        ("Two carpets.", "car", "TWO CARPETS.", ["missing_term"]),
        ("The creation of a rule.", "create", "THE Qux OF A RULE.", []),
        ("Press AddUser.", "user", "PRESS ADD Qux.", ["forced_term"]),
    ],
)
def test_a_rows_own_term_is_never_a_mere_part_of_a_word(text, own, expected, flags):
    result = translator().translate(Request({"en": text}, {own: "Qux"}))
    assert (result.text, result.flags) == (expected, flags)


def test_terms_do_not_chain():
    terms = [Term("wolf", "King"), Term("king", "Drache")]
    assert translator(terms=terms).translate("A wolf saw a king.").text == "A King SAW A Drache."


PIECES = ["red wolf", "king", " ", " ", ".", "!", "\n", "<b>", "</b>", "%s", "%d", "{name}", "$gold", "♪", "×", "3"]
PIECES += [r"\C[2]", r"\C[0]", r"\.", "§c", "§r", "[b]", "[/b]", "{n, plural, one {", "} other {", "}}", "#", "X1"]


class Careless(Stub):
    """Loses the first stand-in of every sentence that has other words."""

    def _drafts(self, segment, search):
        return super()._drafts(segment._replace(source=segment.source.replace("X1 ", "", 1)), search)


@pytest.mark.parametrize("backend", [Stub, Careless])
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_codes_and_line_breaks_survive(backend, text):
    result = translator(backend(lacks="×"), [Term("king", "König")]).translate(text).text
    assert sorted(MARKUP.codes(result)) == sorted(MARKUP.codes(text))
    assert [result.count(char) for char in "\n♪×"] == [text.count(char) for char in "\n♪×"]
