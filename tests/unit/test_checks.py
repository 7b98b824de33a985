"""For each flag, lines that raise it and lines that must not."""

import json

import pytest

from lorelingo import Glossary, Term, checks
from lorelingo.checks.files import Checker
from lorelingo.formats.rules import NO_RULES
from tests.support.desk import table
from tests.support.lines import GATE, HEADER, KEYED, KING

GLOSSARY = Glossary(
    [Term("undead", "Untote"), Term("house", "Gebäude", forbidden=("Haus",)), Term("keep", "Burgfried")]
)
GLOSSARY += Glossary([Term("attack", "angreifen", part_of_speech="verb")])
PLURAL = "{n, plural, one {# key} other {# keys}}"
LONG = "The gate is shut. Find the key, and hurry back to the old tower."
GERMAN = "Das Tor ist zu. Finde den Schlüssel, und eile zum alten Turm zurück."

FIRES = [
    ("broken_markup", "de", "Give %s to {name}.", "Gib %s an Name."),
    ("broken_markup", "de", "%s has %d coins.", "%d hat %s Münzen."),
    ("broken_markup", "de", "Take the <b>red</b> key.", "Nimm den <b>roten Schlüssel."),
    ("broken_markup", "de", "[Player] is here.", "[Spieler] ist hier."),
    ("broken_markup", "de", "<b>Run</b> away now.", "</b>Lauf<b> jetzt weg."),
    ("broken_markup", "de", "<b><i>Run</i></b> away now.", "<b><i>Lauf</b></i> jetzt weg."),
    ("broken_markup", "de", "Hello {name}, sit.", "Hallo {name}}, setz dich."),
    ("broken_markup", "de", PLURAL, "{n, plural, eins {# Schlüssel} andere {# Schlüssel}}"),
    ("broken_markup", "de", PLURAL, "{n, plural, one {# Schlüssel}}"),
    ("broken_markup", "de", PLURAL, "{n, plural, one {Schlüssel} other {Schlüssel}}"),
    ("untranslated", "de", "The gate is shut. We must find a way.", "Das Tor ist zu. We must find a way."),
    ("untranslated", "de", "Press Any Key", "Press Any Key"),
    ("wrong_language", "zh-Hant", "We must leave the village.", "我们必须离开这个村庄。"),
    ("wrong_language", "zh-Hant", "The gate is shut today.", "今日は門が閉じていて、だれも入れません。"),
    ("changed_number", "de", "Gain +5 strength.", "Erhalte -5 Stärke."),
    ("untranslated", "de", "Open the iron gate.", "Open the iron gate."),
    ("wrong_language", "de", "Do not open the door!", "N'ouvrez pas la porte !"),
    ("wrong_language", "ru", LONG, "Ворота зачинені. Знайди ключ і повертайся до старої вежі."),
    ("wrong_language", "ja", "The gate is shut.", "문이 닫혀 있습니다."),
    ("missing_term", "de", "The undead come.", "Die Toten kommen."),
    ("missing_term", "de", "Go to the keep.", "Geh zur Festung."),
    ("forbidden_term", "de", "The house is old.", "Das Haus ist alt."),
    ("omitted_text", "de", LONG, "Das Tor ist zu."),
    ("omitted_text", "th", LONG, "ประตูปิด"),
    ("omitted_text", "ja", LONG, "門は"),
    ("changed_number", "de", "You need 30 coins.", "Du brauchst 300 Münzen."),
    ("changed_number", "de", "It weighs 1.5 kg.", "Es wiegt 15 kg."),
    ("repetition", "de", "The gate is shut now.", "Das Tor Tor Tor ist zu."),
    ("repetition", "de", "The gate is shut now.", "Das Tor ist zu, ist zu, ist zu."),
    ("repetition", "de", "The old gate is shut now.", "Das Tortortortor ist zu."),
    ("repetition", "zh-Hant", "The old gate of the city is shut now.", "城門關了關了關了。"),
    ("added_text", "de", "The gate is shut.", GERMAN),
    ("source_script", "ru", LONG, "Ворота закрыты. Найди ключ, and hurry back to the old башне."),
    ("odd_length", "de", "Yes", "Jawohl, so soll es wahrhaftig geschehen"),
]
SOUND = [
    ("de", LONG, GERMAN),
    ("ru", LONG, "Ворота закрыты. Найди ключ и скорее возвращайся к старой башне."),
    ("ja", LONG, "門は閉まっている。鍵を見つけて、古い塔へ急いで戻れ。"),
    ("th", LONG, "ประตูปิดอยู่ จงหากุญแจแล้วรีบกลับไปที่หอคอยเก่า"),
    ("fi", LONG, "Portti on kiinni. Etsi avain ja kiirehdi takaisin vanhalle tornille."),
    ("zh-Hant", LONG, "大門關著。找到鑰匙，然後趕回舊塔。"),
    ("de", "%s has %d coins.", "%2$d Münzen hat %1$s."),
    ("de", "Usage: copy [FILE]", "Aufruf: copy [DATEI]"),
    ("de", PLURAL, "{n, plural, =0 {Kein Schlüssel} one {Ein Schlüssel} other {# Schlüssel}}"),
    ("de", PLURAL, "{n, plural, one {# Schlüssel} other {# Schlüssel}}"),
    ("zh-Hant", "Hello $name and welcome.", "你好$name|，歡迎。"),
    ("zh-Hant", "It costs 20,000 gold.", "要花2萬金幣。"),
    ("de", "YES, MASTER!", "JA, MEISTER!"),
    ("de", "coffee shop", "Café"),
    ("de", "They attack the orcs.", "Sie greifen die Orks an."),
    ("ja", PLURAL, "{n, plural, other {鍵#個}}"),
    ("de", "door", "Tür"),
    ("ru", "Not enough memory", "Недостаточно памяти"),
    ("ja", "Selectable", "選択可能"),
    ("ru", "<unknown>", "<неизвестный>"),
    ("de", "Veyrmoor", "Veyrmoor"),
    ("de", "The armies of the undead.", "Die Armeen der Untoten."),
    ("de", "Let's keep moving.", "Gehen wir weiter."),
    ("de", "The house is by the town hall.", "Das Gebäude ist beim Rathaus."),
    ("de", "It costs 1,500.5 coins.", "Es kostet 1.500,5 Münzen."),
    ("zh-Hant", "You need 3 keys.", "你需要三把鑰匙。"),
    ("fr", "We remember it.", "Nous nous en souvenons."),
    ("de", "No, no, no!", "Nein, nein, nein!"),
    ("ru", "Start the git daemon.", "Запустите демон git."),
]


def flags(target, source, text):
    return Checker(target, GLOSSARY).flags({"en": source}, text, {}, NO_RULES)


@pytest.mark.parametrize(("flag", "target", "source", "text"), FIRES)
def test_a_fault_is_flagged(flag, target, source, text):
    assert flag in flags(target, source, text)


@pytest.mark.parametrize(("target", "source", "text"), SOUND)
def test_a_sound_line_is_not(target, source, text):
    assert flags(target, source, text) == []


def test_every_check_has_a_line():
    assert {row[0] for row in FIRES} == set(checks.CHECKS)


@pytest.fixture
def check(cli, desk):
    def run(name, content, *options):
        return cli("check", desk.put(name, content), "--from", "en", "--to", "de", *options)

    return run


def test_the_command_passes_a_sound_file(check):
    done = check("a.csv", table([("en", "de"), (LONG, GERMAN), (GATE, "")]))
    assert (done.code, done.out) == (0, "") and done.err == "Flagged: 0 of 1 translations. Not yet translated: 1.\n"


def test_the_command_prints_findings_as_json(check, desk):
    rows = [("id", "en", "de"), ("a", LONG, GERMAN), ("b", "The undead come.", "Die Toten kommen.")]
    done = check("a.csv", table(rows), "--json", "--glossary", desk.put("g.tsv", "undead\tUntote\n"))
    found = {"file": "a.csv", "key": "b", "source": rows[2][1], "target": rows[2][2], "flags": ["missing_term"]}
    assert (done.code, json.loads(done.out)) == (1, {"rows": [found]})


def test_a_source_that_is_translated_in_two_ways_is_found_across_a_tree(check):
    tree = {
        "en/a.csv": f"id,text\n1,{KING}\n2,{KING}\n",
        "de/a.csv": "id,text\n1,Der König ist tot.\n2,Der König ist tot!\n",
    }
    tree |= {"en/b.csv": f"id,text\n1,{KING}\n", "de/b.csv": "id,text\n1,Der Fürst ist tot.\n"}
    rows = json.loads(check("game", tree, "--json").out)["rows"]
    assert [(row["file"], row["flags"]) for row in rows] == [("de/b.csv", ["inconsistent"])]
    assert check("game", tree, "--ignore", "inconsistent").code == 0


def test_a_context_excuses_another_translation(check):
    messages = (
        f'\nmsgctxt "{key}"\nmsgid "Open"\nmsgstr "{text}"\n' for key, text in [("do", "Öffnen"), ("is", "Offen")]
    )
    assert check("de.po", HEADER + "".join(messages)).code == 0


def test_a_catalogues_last_line_break_is_a_code(check):
    done = check("de.po", HEADER + '\nmsgid "Saved\\n"\nmsgstr "Gespeichert"\n')
    assert done.code == 1 and done.out.startswith("de.po: broken_markup")


def test_a_terminal_obeys_nothing_in_a_finding(check):
    done = check("a.jsonl", json.dumps({"en": "Take 3 keys.", "de": "Nimm 4\x1b[2J Schlüssel.\nSo"}))
    assert done.code == 1 and "\x1b" not in done.out and done.out.count("\n") == 3


@pytest.mark.parametrize(("options", "cause"), [((), "no translated en→de line"), (("--ignore", "typo"), "no check")])
def test_bad_input_gives_one_line(check, options, cause):
    done = check("a.csv", KEYED, *options)
    assert done.code and cause in done.err and done.err.count("\n") == 1


def test_fill_checks_a_correction_and_still_uses_it(desk):
    desk.fill("a.csv", table([("id", "en", "de"), ("a", "You need 30 coins.", "")]))
    desk.review("You need 30 coins.", de="Du brauchst 300 Münzen.")
    assert "300 Münzen" in desk.fill()
    assert "changed_number" in desk.row("You need 30 coins.")["flags"]
    desk.review("You need 30 coins.", de="Du brauchst 30 Münzen.")
    assert "30 Münzen" in desk.fill() and not desk.row("You need 30 coins.")["flags"]
