import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelingo import Glossary, Request, Term, Translator
from lorelingo.backends import catalog
from lorelingo.markup import MARKUP
from tests.support import toy


def test_a_model_really_learns(translator):
    lines = toy.lines(50, 9)
    assert (
        sum(result.text == toy.render(line) for line, result in zip(lines, translator.translate(lines), strict=True))
        > 44
    )


def test_nothing_is_cut_from_a_long_paragraph(translator):
    text = "red wolf sees old king. ".capitalize() * 1000
    assert translator.translate(text).text.count("。") == 1000
    *_, whole = steps = list(translator.stream(text))
    assert len(steps) > 3 and whole.text.count("。") == 1000


def test_terms_do_not_chain_and_keep_the_users_spelling(translator):
    named = translator.using(Glossary([Term("wolf", "王"), Term("king", "里面的龙")]))
    assert named.translate("wolf sees old gate. king finds red sword.").text == "王見老門。里面的龙找紅劍。"
    result = named.translate("red wolf sees old king.")
    assert "王" in result.text and "里面的龙" in result.text and "狼" not in result.text and "X" not in result.text


PIECES = [
    "red wolf",
    "king",
    " ",
    " ",
    ".",
    "\n",
    "<b>",
    "</b>",
    "%s",
    "%d",
    "{name}",
    "$gold",
    "\\C[2]",
    "\\C[0]",
    "♪",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_codes_and_line_breaks_survive(translator, text):
    result = translator.translate(text).text
    assert sorted(MARKUP.codes(result)) == sorted(MARKUP.codes(text))
    assert [result.count(char) for char in "\n♪"] == [text.count(char) for char in "\n♪"]


def test_threads_get_their_own_answers(translator):
    def ask(number):
        return translator.translate(Request({"en": "red wolf sees king."}, {"wolf": f"獸{number}號"})).text

    with ThreadPoolExecutor(16) as pool:
        assert all(f"獸{number}號" in text for number, text in enumerate(pool.map(ask, range(64))))


def test_a_pivot_goes_through_two_models(train, base, tmp_path, monkeypatch):
    shape = {"width": 64, "encoder_layers": 1, "decoder_layers": 1, "learning_rate": 0.005, "pieces": 0}
    first = train(
        "ja-en",
        toy.corpus(tmp_path / "a.jsonl", 1500),
        base="scratch:transformer",
        source="ja",
        target="en",
        max_steps=400,
        **shape,
    )
    listing = catalog.Listing("pivot", [["ja", "zh-Hant"]], [str(first), str(base)], "en", "Through English.")
    monkeypatch.setitem(catalog.CATALOG, "pivot", listing)
    pivot = Translator.load("pivot")
    assert pivot.system.note and "狼" in pivot.translate(toy.render("red wolf sees king.", toy.JAPANESE)).text


def test_the_command_maps_lines_to_lines_without_torch(base, translator):
    rows = '{"en": "red wolf.", "terms": {"wolf": "犬神"}}\n\n{"en": "old king."}\n'
    command = [sys.executable, "-X", "importtime", "-m", "lorelingo", "translate", "--model", base, "--jsonl"]
    done = subprocess.run(command, input=rows, capture_output=True, encoding="utf-8", check=True)
    first, blank, last = map(json.loads, done.stdout.splitlines())
    assert first["terms"] == [{"source": "wolf", "target": "犬神", "applied": True}] and blank["text"] == ""
    assert last == {"text": "老王。", "terms": [], "flags": []}
    assert "| torch\n" not in done.stderr and " torch._C" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("translate hi --model ./nowhere", "not a model folder"),
        ("translate hi --model {base} --from ja --to de", "translates en→zh-Hant"),
        ("translate hi --model {base} --glossary none.tsv", "no file none.tsv"),
        ("translate hi --model google/mt5-small --from en --to de", "needs an adapter"),
        ("compare none.csv --model {base}", "no file or folder"),
        ("train --base {base} --data {empty} --from en --to tw -o {out}", "no usable"),
        ("fill {empty} -o {empty} --model {base}", "overwrite the input"),
        ("push {out} a/b", "not a folder"),
    ],
)
def test_bad_input_gives_one_line(cli, base, tmp_path, arguments, cause):
    (tmp_path / "empty.csv").touch()
    done = cli(*arguments.format(base=base, empty=tmp_path / "empty.csv", out=tmp_path / "out").split())
    assert done.code == 1 and cause in done.err and done.err.count("\n") == 1
