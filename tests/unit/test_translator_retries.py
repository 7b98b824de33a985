"""What the translator does when a draft has a fault, and which flag it raises when nothing helps."""

import pytest

from lorelingo import Term
from lorelingo.backends.interface import Draft
from lorelingo.orthography import GAP
from lorelingo.translator.jobs import BUDGET
from tests.support.stub import Stub, translator

SOURCE, GOOD = "The old king opens the gate of the city.", "Der alte König öffnet das Tor der Stadt."
FRENCH = "Le vieux roi ouvre la porte de la ville."
LOOP = "Der alte König öffnet das Tor Tor Tor Tor Tor."


def translated(script, source=SOURCE, terms=(), likes=(), **options):
    result = translator(Stub(script, likes), terms, **options).translate(source)
    return result.text, result.flags


def test_a_sound_line_costs_one_call():
    backend = Stub({SOURCE: GOOD})
    result = translator(backend, [Term("gate", "Tor")]).translate(SOURCE)
    assert (result.text, result.flags, backend.times_asked(SOURCE)) == (GOOD, [], 1)


@pytest.mark.parametrize("bad", [FRENCH, LOOP, "Der.", SOURCE])
def test_a_faulty_draft_gives_way_to_a_sound_one(bad):
    assert translated({SOURCE: [bad, GOOD]}) == (GOOD, [])


@pytest.mark.parametrize(
    ("answer", "flag"),
    [
        (FRENCH, "wrong_language"),
        (LOOP, "repetition"),
        ("Der.", "omitted_text"),
        (f"{GOOD} Dann geht er nach Hause, und legt sich dort in sein Bett.", "added_text"),
        (SOURCE, "untranslated"),
        (GOOD.replace("ö", GAP), "unknown_character"),
    ],
)
def test_a_fault_that_stays_is_flagged(answer, flag):
    text, flags = translated({SOURCE: answer})
    assert flag in flags and GAP not in text


def test_one_sentence_of_several_that_is_left_as_it_was_is_flagged():
    assert translated({SOURCE: GOOD, "Bring me his head.": "Bring me his head."}, f"{SOURCE} Bring me his head.")[
        1
    ] == ["untranslated"]


def test_an_unsure_line_is_flagged():
    backend = Stub()
    backend.generate = lambda segments, search: [[Draft(GOOD, -2.0)] for _ in segments]
    assert translator(backend).translate(SOURCE).flags == ["low_confidence"]


def test_a_doubled_word_that_grammar_needs_stays():
    french = "Nous nous souvenons de la guerre."
    assert translated({"We remember the war.": french}, "We remember the war.", target="fr") == (french, [])


def test_what_was_left_out_is_translated_in_parts():
    first, second = "The old king opens the gate,", "and all the people come in."
    script = {f"{first} {second}": "Der König.", first: "Der alte König öffnet das Tor.", second: "und alle kommen."}
    assert translated(script, f"{first} {second}") == ("Der alte König öffnet das Tor, und alle kommen.", ["pieced"])


def test_a_sentence_keeps_to_its_budget():
    backend = Stub()
    backend.script = type("Stubborn", (), {"get": lambda self, source, usual: LOOP if "king" in source else usual})()
    translator(backend, [Term("gate", "Pforte"), Term("city", "Burg")]).translate(SOURCE + " %s")
    assert 3 < sum(any("opens" in source for source in call) for call in backend.calls) <= 2 * BUDGET


def test_without_retries_a_term_is_only_reported():
    backend = Stub({SOURCE: GOOD})
    result = translator(backend, [Term("gate", "Pforte")]).translate(SOURCE, retry=False)
    assert (result.text, result.flags, result.terms[0].applied) == (GOOD, ["missing_term"], False)


def test_a_form_that_the_model_chose_is_kept():
    source, own = "The armies of the undead come.", "Die Armeen der Untoten kommen."
    backend = Stub({source: ["Die Armeen der Toten kommen.", own]})
    result = translator(backend, [Term("undead", "Untote")]).translate(source)
    assert (result.text, result.flags, result.terms[0].applied) == (own, [], True)


BAT = {"I see a bat.": "Ich sehe einen Schläger.", "I see a |Fledermaus|.": "Ich sehe einen Fledermaus."}


def test_the_article_is_made_to_agree_with_the_head_of_a_forced_term():
    found = translated(BAT, "I see a bat.", [Term("bat", "Fledermaus")], likes=["sehe eine Maus"])
    assert found == ("Ich sehe eine Fledermaus.", [])


def test_a_forced_term_is_flagged_where_the_model_can_only_guess():
    assert translated(BAT, "I see a bat.", [Term("bat", "Fledermaus")])[1] == ["forced_term"]


def test_a_term_joins_the_noun_beside_it():
    script = {"Take the wolf spear.": "Nimm den Speer.", "Take the |Warg| spear.": "Nimm den Warg Speer."}
    assert translated(script, "Take the wolf spear.", [Term("wolf", "Warg")], ["den"])[0] == "Nimm den Warg-Speer."
    apart = translated(
        script, "Take the wolf spear.", [Term("wolf", "Warg")], ["Nimm den Warg ", "Nimm den Warg Speer"]
    )
    assert apart == ("Nimm den Warg Speer.", ["forced_term"])


def test_an_entrys_own_forms_are_used():
    script = {"We fear the zorks.": "Wir fürchten die Leute.", "We fear the |Zork|.": "Wir fürchten die Zork."}
    text, _ = translated(script, "We fear the zorks.", [Term("zork", "Zork", forms=("Zörke",))], likes=["die Zörke"])
    assert text == "Wir fürchten die Zörke."


@pytest.mark.parametrize("part", ["", "noun"])
def test_a_noun_is_not_forced_on_a_verb(part):
    source, own = "Let's keep moving.", "Gehen wir weiter."
    assert translated({source: own}, source, [Term("keep", "Burgfried", part_of_speech=part)]) == (own, [])


def test_the_noun_is_still_enforced():
    text, _ = translated({"Go to the keep.": "Geh zum Halten."}, "Go to the keep.", [Term("keep", "Burgfried")])
    assert "Burgfried" in text


def test_a_forbidden_word_inside_another_stays():
    source, own = "The house is by the town hall.", "Das Gebäude ist beim Rathaus."
    assert translated({source: own}, source, [Term("house", "Gebäude", forbidden=("Haus",))]) == (own, [])
