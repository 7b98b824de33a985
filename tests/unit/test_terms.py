import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelingo import Glossary, LorelingoError, Term, sample
from lorelingo.corpus.sources import mined_terms
from lorelingo.formats import Reading, workbooks
from lorelingo.terms import files, mine
from lorelingo.terms.check import check

READING = Reading(("en",), "zh-Hant")
PAIRS = [("Potion", "藥水"), ("wolf", "狼"), ("Iron Gate", "鐵門")]


@pytest.mark.parametrize(
    ("sources", "language", "text", "found"),
    [
        (["lock", "unlock"], "en", "Unlock the clock.", ["Unlock"]),
        (["リン"], "ja", "リンはリンゴが好き", ["リン"]),
        (["魔石", "MP"], "ja", "魔石でMPを回復", ["魔石", "MP"]),
        (["MP"], "ja", "ﾃﾞｰﾀとＭＰを回復", ["ＭＰ"]),
        (["Potion"], "en", "POTION, potion", ["POTION", "potion"]),
        (["wolf"], "en", "two wolves; the wolf's den", ["wolves", "wolf"]),
        (["Murloc", "Grox", "new"], "en", "Murlocs and Groxes bring news", ["Murlocs", "Groxes"]),
        (["HP"], "en", "Restores 50HP", ["HP"]),
        (["King's Road"], "en", "the King’s Road", ["King’s Road"]),
        (["椿"], "ja", "椿が来た", ["椿"]),
        (["ミナ", "ミナ様"], "ja", "ミナ様が来た", ["ミナ様"]),
    ],
)
def test_matching(sources, language, text, found):
    matches = Glossary(Term(source, "x") for source in sources).match(text, language)
    assert [text[match.start : match.end] for match in matches] == found


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("Go to the keep.", "Burgfried"),
        ("Let's keep moving.", "behalten"),
        ("Keep it.", "behalten"),
        ("Keep", "Burgfried"),
    ],
)
def test_the_part_of_speech_picks_the_entry(text, target):
    glossary = Glossary(
        [Term("keep", "Burgfried", part_of_speech="noun"), Term("keep", "behalten", part_of_speech="v")]
    )
    assert [match.term.target for match in glossary.match(text, "en")] == [target]


@pytest.mark.parametrize("text", ["They guard it.", "Build the wall!", "Will he stay?"])
def test_a_noun_is_no_match_for_a_verb(text):
    assert not Glossary(Term(word, "Ding") for word in ("guard", "build", "Will")).match(text, "en")


def test_case_sensitive():
    assert [
        match.start for match in Glossary([Term("Will", "威爾", case_sensitive=True)]).match("Will will go.", "en")
    ] == [0]


@given(st.lists(st.text("ab ﬁＡリン", min_size=1, max_size=4), max_size=5), st.text("ab AﬁリンゴＡİ\n", max_size=30))
def test_matches_are_ordered_and_apart(sources, text):
    matches = Glossary(Term(source, "x") for source in sources).match(text, "ja")
    assert all(0 <= match.start < match.end <= len(text) for match in matches)
    assert all(one.end <= other.start for one, other in pairwise(matches))


def table(separator, header="", end="\n"):
    return header + "".join(separator.join(pair) + end for pair in PAIRS)


def tbx(entry, language_set, term):
    sides = (
        "".join(
            f'<{language_set} xml:lang="{code}"><{term}><term>{text}</term></{term}></{language_set}>'
            for code, text in zip(("en", "zh-TW"), pair, strict=True)
        )
        for pair in PAIRS
    )
    return "<martif><body>" + "".join(f"<{entry}>{both}</{entry}>" for both in sides) + "</body></martif>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.tsv", table("\t")),
        ("g.csv", table(",", "English,繁體中文\r\n", "\r\n").encode("utf-8-sig")),
        ("g.CSV", table(";", "My glossary;\n;\n原文;譯文\n")),
        ("g.csv", table(",", "SOURCE,TARGET\n").encode("big5")),
        ("g.txt", table("\t").encode("utf-16")),
        ("g.csv", "zh_TW,en\n" + "".join(f"{b},{a}\n" for a, b in PAIRS)),
        ("g.tsv", "".join(f"{a}\t{b}\ta note on it\n" for a, b in PAIRS)),
        ("g.txt", table("=", "// names\n", " // note\n")),
        ("g.json", json.dumps(dict(PAIRS))),
        ("g.json", json.dumps([{"src": a, "dst": b, "info": "", "case_sensitive": False} for a, b in PAIRS])),
        (
            "g.json",
            json.dumps([{"term": a, "translation": b, "variants": [], "caseSensitive": False} for a, b in PAIRS]),
        ),
        ("g.xlsx", workbooks.new_workbook(["term", "translation"], PAIRS)),
        ("g.tbx", tbx("termEntry", "langSet", "tig")),
        ("g.tbx", tbx("conceptEntry", "langSec", "termSec")),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 8 else "",
)
@pytest.mark.parametrize("reading", [READING, None])
def test_files_that_people_hold(tmp_path, name, content, reading):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    found = [(term.source, term.target) for term in files.read(tmp_path / name, reading).terms]
    assert found == PAIRS or (not reading and [pair[::-1] for pair in found] == PAIRS)


def test_no_term_is_an_error(tmp_path):
    (tmp_path / "g.json").write_text('{"wolf": ""}')
    with pytest.raises(LorelingoError, match=r"no term.*no target"):
        files.read(tmp_path / "g.json")


def test_check(tmp_path):
    (tmp_path / "g.tsv").write_text("wolf\t狼\nwolf\t狼\nWolf\t犬\nhouse\thouse\ngate\t\n", encoding="utf-8")
    found = {problem.place: problem.kind for problem in check(files.read(tmp_path / "g.tsv", READING))}
    assert found == {"row 2": "duplicate", "row 3": "conflict", "row 4": "suspect", "row 5": "skipped"}


words = st.text("ab=+@-'\",;\t狼", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "xlsx"])
@given(
    st.lists(
        st.builds(Term, words, words, st.tuples(words), case_sensitive=st.booleans(), note=words),
        min_size=1,
        max_size=3,
    )
)
def test_written_glossaries_read_back(tmp_path_factory, suffix, terms):
    path = tmp_path_factory.getbasetemp() / f"written.{suffix}"
    files.write(terms, path)
    assert files.read(path, READING).terms == terms


def test_a_spreadsheet_would_run_nothing(tmp_path):
    files.write([Term("=1+1", "@x")], tmp_path / "g.csv")
    assert "\n'=1+1,'@x," in (tmp_path / "g.csv").read_text(encoding="utf-8")


def test_examples_load():
    folder = Path(__file__).parents[2] / "glossary"
    assert all(files.read(path).terms for path in folder.iterdir())
    assert files.read(folder / "veyrmoor-de.tbx").terms[0].forbidden == ("Laternenwächter",)


@pytest.mark.parametrize(("source", "name"), [("en", "Veyrmoor"), ("ja", "ヴェイルムーア")])
def test_mining(source, name):
    mined = {term.source: term.target for term in mined_terms([sample.SCRIPT], Reading((source,), "zh-Hant"))}
    assert mined[name] == "霧紗澤"


def test_mining_proposes_whole_names_and_forces_only_the_sure():
    verbs = {
        "see": "sehen",
        "hold": "halten",
        "cross": "queren",
        "guard": "schützen",
        "find": "finden",
        "take": "nehmen",
    }
    pairs = [(f"We {verb} the Ford of Abez.", f"Wir {own} die Furt von Abez.") for verb, own in verbs.items()]
    pairs += [(f"We {verb} the Red Tower.", f"Wir {own} den Rotturm.") for verb, own in list(verbs.items())[:3]]
    pairs += [("Far from the Ford of Abez.", "Fern der Furten von Abez.")]
    pairs += [
        (f"We {verb} the {n} men.", f"Wir {own} die {n} von den Männern.")
        for verb, own in verbs.items()
        for n in range(9)
    ]
    found = {one.term.source: (one.term.target, one.term.strength) for one in mine.mine(pairs, "en", "de")}
    assert found == {"Ford of Abez": ("Furt von Abez", "must"), "Red Tower": ("Rotturm", "prefer")}


def test_a_termbase_in_any_language(tmp_path):
    sets = (
        f'<langSet xml:lang="{code}"><tig><term>{term}</term></tig></langSet>'
        for code, term in (("en", "gate"), ("hu", "kapu"), ("fi", "portti"))
    )
    (tmp_path / "a.tbx").write_text(f"<martif><termEntry>{''.join(sets)}</termEntry></martif>")
    assert files.read(tmp_path / "a.tbx", Reading(("en",), "fi")).terms == [Term("gate", "portti")]
