"""What only a fluent model can show. These use t5-small, and are skipped if the Hub cannot give it."""

import re

import pytest

from lorelingo import Glossary, Term
from lorelingo.markup import MARKUP


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Give %1$s to {{npc.name}} <b>now</b>", r"<b>(jetzt|nun)</b>"),
        ("<i>Run away!</i>", r"^<i>[^<]+</i>$"),
        ("$name|! You owe $gold gold.", r"^\$name\|!.*\$gold Gold"),
        ("The gate is shut. Find the key. Hurry back.", r"^[^.]*Tor[^.]*\. [^.]*Schlüssel[^.]*\. [^.]+[.!]$"),
        ("Open the gate!", r"^Öffnen Sie das Tor!$"),
        ("Do not open the door!", r"^Öffnen Sie .*Tür"),
        (r"Stop!\. Get out of here!\. I'm not your uncle.", r"^[\w ]+!\\\. [\w ]*hier[\w ]*!\\\. .*Onkel"),
        ("You need 3×Potion.", r"3×\w"),
        ("Open $(item)the iron box$() now.", r"\$\(item\)d.. Eisen"),
        ("a < b", r"^a < b$"),
        ("Sword", r"^\w+$"),
        ("No, no!", r"(?i)^nein, nein!$"),
        ("A kirin ♪ 🐉", r"^[^⁇<]*♪ 🐉$"),
        ("Please type </s> here.", r"hier.*</s>|</s>.*hier"),
        ("  The house is old.\n\nThe river is cold. ", r"^  Das Haus ist alt\.\n\nDer Fluss ist kalt\. $"),
    ],
)
def test_cases(t5, text, pattern):
    result = t5.translate(text).text
    assert re.search(pattern, result) and MARKUP.same_codes(text, result)


def test_three_names_land_inside_the_sentence(t5):
    names = {"Ilsabet": "伊莎蓓", "Corwick": "Korvik", "Drowned Tower": "Flutturm"}
    result = t5.using(Glossary(Term(*pair) for pair in names.items())).translate(
        "Ilsabet and Corwick went to the Drowned Tower because it was raining."
    )
    assert re.search(r"伊莎蓓 und Korvik .*Flutturm.*regn", result.text) and not result.flags


def test_forbidden_and_alternative_targets(t5):
    def translated(term):
        return t5.using(Glossary([term])).translate("The house is old.").text

    assert "Haus" not in translated(Term("house", "Gebäude", forbidden=("Haus",)))
    assert translated(Term("house", "Gebäude", alternatives=("Haus",))) == "Das Haus ist alt."


def test_alternatives_differ(t5):
    assert len({result.text for result in t5.alternatives("We must leave the city before night falls.")}) > 2


@pytest.mark.parametrize(
    ("term", "text", "pattern"),
    [
        (Term("bat", "Fledermaus"), "I see a bat.", "eine Fledermaus"),
        (Term("undead", "Untote"), "We fight the armies of the undead.", "der Untoten"),
        (Term("house", "Gebäude", forbidden=("Haus",)), "The house is by the town hall.", "Gebäude .* Rathaus"),
    ],
)
def test_grammar_at_a_term(t5, term, text, pattern):
    assert re.search(pattern, t5.using(Glossary([term])).translate(text).text)
