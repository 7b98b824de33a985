"""What a model is taught, and what is made of its output. No model runs here."""

from collections import Counter
from types import SimpleNamespace

import pytest

from lorelingo import Glossary, Term
from lorelingo.backends.interface import USUAL, Segment
from lorelingo.backends.local import Local
from lorelingo.backends.spelling import recovered
from lorelingo.engines.interface import Hypothesis
from lorelingo.families.tokenizer import Tokenizer
from lorelingo.formats import Entry
from lorelingo.hub.pull import locate
from lorelingo.manifest import Scheme
from lorelingo.markup import MARKUP
from lorelingo.orthography import GAP
from lorelingo.training import examples
from tests.support import toy


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    return locate(toy.mt5(tmp_path_factory.mktemp("bytes") / "mt5", byte_fallback=True)).spec


def test_a_rare_character_never_becomes_the_names_of_its_bytes(spec):
    missing = sorted(Tokenizer(spec).missing_pieces("鱂", "target"))
    grown = Tokenizer(spec, missing)
    assert missing == ["鱂"] and grown.decode(grown.encode("Wolf 鱂", "target")) == "Wolf 鱂"


@pytest.mark.parametrize("written", ["rot| Wolf| sieht", "rot |Wolf| sieht", "rot|Wolf|| sieht"])
def test_an_adapters_mark_never_shows(spec, written):
    tokenizer = Tokenizer(spec, ["|"])
    answer = [[Hypothesis(tokenizer.encode(written, "target"), 0.0, True)]]
    engine = SimpleNamespace(size=0, generate=lambda *_: answer)
    [[draft]] = Local(tokenizer, engine, Scheme("", "|"), "de").generate([Segment("red wolf sees")], USUAL)
    assert draft.text == "rot Wolf sieht"


@pytest.mark.parametrize(
    ("written", "source", "language", "expected"),
    [
        ("_ffnen Sie die _lflasche.", "Open the oil bottle.", "de", "Öffnen Sie die Ölflasche."),
        ("_ltere Xq_zt.", "Older.", "de", "Ältere Xq_zt."),
        ("_來了。", "鱂が来た。", "zh-Hant", "鱂來了。"),
    ],
)
def test_a_character_that_the_model_lacks_is_recovered(written, source, language, expected):
    found = recovered(written.replace("_", GAP), source, language, lambda char: char not in "ÄÖ鱂")
    assert found == expected.replace("_", GAP)


def test_of_two_words_the_commoner_is_recovered():
    assert (
        recovered(f"{GAP}i acum?", "And now?", "ro", lambda char: char not in "ĂȘ", lambda word: word != "Și")
        == "Și acum?"
    )


@pytest.mark.parametrize(
    ("target", "text", "reasons"),
    [
        ("th", "ประตูของเมืองเก่าปิดอยู่", {}),
        ("ru", "Ворота старого города закрыты на замок.", {}),
        ("de", "Ja.", {"lengths too unlike": 1}),
        ("de", "Das Tor der alten Stadt %s ist zu.", {"codes differ or are too many": 1}),
    ],
)
def test_a_pair_is_left_out_only_with_a_reason(target, text, reasons):
    entry, dropped = Entry("1", {"en": "The gate of the old city is shut.", target: text}), Counter()
    assert len(list(examples.of(entry, ["en"], target, MARKUP, dropped))) == (not reasons) and dropped == reasons


@pytest.mark.parametrize(("text", "marked", "lemma"), [("Ein Wolf.", "Wolf", ""), ("Von Wölfen.", "Wölfen", "Wolf")])
def test_an_inflected_term_is_taught_with_its_dictionary_form(text, marked, lemma):
    [mark] = examples.marks(examples.Example("A wolf.", "", text, "en", {}), Glossary([Term("wolf", "Wolf")]), "de")
    assert (text[mark.first : mark.last], mark.lemma) == (marked, lemma)
