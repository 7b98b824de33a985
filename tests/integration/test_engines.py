import json
import os
import shutil
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelingo import LorelingoError, Translator, engines
from lorelingo.engines.interface import USUAL, Search
from lorelingo.hub.pull import locate
from tests.support import toy


def load(model, engine="onnx", target="zh-Hant"):
    found = locate(model)
    return engines.load(found.tokenizer(), found.adapter, target, engine)


def encoded(engine, lines, side="source"):
    return [[*engine.tokenizer.encode(line, side), engine.tokenizer.eos] for line in lines]


def mean_scores(engine, inputs, outputs):
    totals = engine.score(inputs, [[ids] for ids in outputs])
    return np.array([total / len(ids) for [total], ids in zip(totals, outputs, strict=True)])


def with_activation(base, folder, name):
    shutil.copytree(base, folder)
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | {"activation_function": name}))
    return folder


@pytest.fixture(scope="module")
def unsure(tmp_path_factory):
    """Random weights, so that hypotheses part and end all the time."""
    return load(toy.mt5(tmp_path_factory.mktemp("random") / "mt5"), target="de")


def test_int8_translates_as_torch_does(adapter):
    one, other = (Translator.load(adapter, engine=name).translate(toy.lines(60, 5)) for name in ("torch", "onnx"))
    assert sum(mine.text == theirs.text for mine, theirs in zip(one, other, strict=True)) >= 57


@pytest.mark.parametrize("kind", ["adapter", "swish", "gelu", "mt5", "t5"])
def test_onnx_computes_what_torch_does(request, base, tmp_path, monkeypatch, kind):
    monkeypatch.setenv("LORELINGO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("lorelingo.families.shortlist.always", lambda tokenizer, _: set(range(len(tokenizer))))
    model = {
        "adapter": lambda: request.getfixturevalue("adapter"),
        "mt5": lambda: toy.mt5(tmp_path / "mt5"),
        "t5": lambda: request.getfixturevalue("t5").name,
    }.get(kind, lambda: with_activation(base, tmp_path / kind, kind))()
    own, stock = load(model), load(model, "torch")
    lines = [*toy.lines(12, 3), " ".join(toy.lines(8, 4))]
    texts = [toy.render(line.replace(". ", " "), toy.GERMAN if "t5" in kind else toy.LORE) for line in lines]
    pairs = encoded(own, lines), encoded(own, texts, "target")
    expected = mean_scores(stock, *pairs)
    assert np.abs(mean_scores(own, *pairs) - expected).mean() < 0.04 * -expected.mean() + 0.01


def test_an_unknown_activation_names_the_way_out(base, tmp_path):
    with pytest.raises(LorelingoError, match="tanh, needs --engine torch"):
        load(with_activation(base, tmp_path / "tanh", "tanh"))


@given(st.integers(0, 999), st.integers(1, 9), st.sampled_from([USUAL, Search(), Search(3, 3), Search(4, 2, 2)]))
def test_a_sentence_is_unaffected_by_its_batch(unsure, seed, count, search):
    inputs = encoded(unsure, toy.lines(count, seed))
    with patch("lorelingo.engines.onnx.flow._ROWS", 4):  # so that some begin while others are under way
        together, alone = unsure.generate(inputs, search), unsure.generate(inputs[-1:], search)[0]
    assert [len(found) for found in together] == [search.count] * count
    assert together[-1] == alone
    for one in (one for found in together for one in found):
        assert one.ids and not set(one.ids) & set(unsure.tokenizer.banned)
        runs = list(zip(one.ids, one.ids[1:], strict=False))
        assert not search.no_repeat or len(set(runs)) == len(runs)


@pytest.mark.parametrize("search", [USUAL, Search(4, 4)])
def test_each_hypothesis_has_its_own_past(adapter, search):
    engine = load(adapter)
    inputs = encoded(engine, [*toy.lines(20, 8), " ".join(toy.lines(4, 8))])
    found = [(ids, one) for ids, own in zip(inputs, engine.generate(inputs, search), strict=True) for one in own]
    found = [(ids, one) for ids, one in found if one.finished]
    scores = mean_scores(engine, [ids for ids, _ in found], [[*one.ids, engine.tokenizer.eos] for _, one in found])
    assert len(found) >= 20 and scores == pytest.approx([one.score for _, one in found], abs=0.02)


def test_the_longest_input_and_output_fit(unsure):
    longest = encoded(unsure, [" ".join(toy.lines(300, 1))])[0][-unsure.tokenizer.spec.max_tokens :]
    assert len(longest) == 512 and -50 < mean_scores(unsure, [longest], [longest])[0] < 0


def test_a_token_outside_the_shortlist_is_copied(t5):
    assert "Wolverhampton" in t5.translate("We met in Wolverhampton.").text


def test_new_and_cached_kernels_agree_to_the_last_bit(t5, tmp_path):
    text = "We must leave the old city before night falls, and take the horses, the maps and the wounded with us."
    code = f"import lorelingo; print(lorelingo.Translator.load({t5.name!r}, 'en', 'de').translate({text!r}).confidence)"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    new, cached = (subprocess.check_output([sys.executable, "-c", code], env=environment) for _ in range(2))
    assert 0 < float(new) == float(cached) and list(tmp_path.rglob("*.nbc"))


def test_onnx_runtime_keeps_no_record_of_its_use(base, translator, tmp_path):
    kept = {name: os.environ[name] for name in ("LORELINGO_CACHE", "PYTHONPATH")}
    command = [sys.executable, "-m", "lorelingo", "translate", "old king.", "--model", base]
    done = subprocess.run(command, env=kept | {"HOME": str(tmp_path)}, capture_output=True, check=True)
    assert done.stdout and not done.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", [lambda content: bytes(len(content)), lambda content: content[:100]])
def test_a_damaged_conversion_is_made_again(base, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("LORELINGO_CACHE", str(tmp_path))
    expected = Translator.load(base).translate("red wolf sees king.")
    largest = max(tmp_path.rglob("*.onnx"), key=lambda path: path.stat().st_size)
    largest.write_bytes(damage(largest.read_bytes()))
    assert Translator.load(base).translate("red wolf sees king.") == expected


@pytest.mark.parametrize("engine", ["onnx", "torch"])
def test_an_output_begins_with_its_opening(adapter, engine):
    own = load(adapter, engine)
    opening = own.tokenizer.encode("塔河", "target")
    [[found]] = own.generate(encoded(own, ["red wolf sees king."]), USUAL, [opening])
    assert found.ids[: len(opening)] == opening
