import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import torch
from safetensors.torch import load_file

from lorelingo import LorelingoError, Request, Translator, metrics, storage, verdict
from lorelingo.hub.pull import locate
from lorelingo.manifest import Manifest
from lorelingo.training import setup
from lorelingo.training.progress import events
from lorelingo.training.recipe import Recipe
from tests.support import toy

ROOT = Path(__file__).parents[2]
LINES = toy.lines(40, 7)


def chrf(translator, words, requests=LINES):
    outputs = [result.text for result in translator.translate(requests)]
    return metrics.quick(outputs, [toy.render(line, words) for line in LINES], translator.target)["chrf"]


def snippet_agrees(folder, capsys, monkeypatch, sample="red wolf sees king."):
    code = re.search(r"```python\n(.*?)```", (folder / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    expected = Translator.load(folder, engine="torch").translate(sample, beams=1, retry=False).text
    monkeypatch.chdir(folder)
    capsys.readouterr()
    exec(code.replace("The gate is shut.", sample), {})
    return capsys.readouterr().out.strip() == expected


def test_an_adapter_learns_characters_that_its_base_lacks(adapter, translator, capsys, monkeypatch):
    described = Manifest.load(adapter)
    assert set("獒帝刃闕") <= set(described.added) and verdict.of(described.scores).outcome == "better"
    assert chrf(Translator.load(adapter), toy.LORE) > 85 > 60 > chrf(translator, toy.LORE)
    assert "佐恩" in Translator.load(adapter).translate("Zorn sees wolf.").text
    assert list((adapter / "local" / "tensorboard").glob("events.*"))
    assert snippet_agrees(adapter, capsys, monkeypatch)


def test_mt5_keeps_its_own_head(train, corpora, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("lorelingo.training.setup._LARGE_VOCABULARY", 10)
    base = toy.mt5(tmp_path / "mt5")
    with pytest.raises(LorelingoError, match="needs an adapter"):
        Translator.load(base, "en", "de")
    folder = train("mt5", corpora.plain, base=base, max_steps=400, learning_rate=0.006, term_share=0)
    rows, pieces = load_file(folder / "vocabulary.safetensors"), "".join(locate(folder).tokenizer().pieces)
    assert not torch.equal(rows["head"], rows["embedding"]) and "и" not in pieces and "extra_id" not in pieces
    one, other = (chrf(Translator.load(folder, engine=name), toy.WORDS) for name in ("torch", "onnx"))
    assert one > 50 and other == pytest.approx(one, abs=5)
    assert snippet_agrees(folder, capsys, monkeypatch)


def test_one_adapter_serves_either_source_or_both(train, base, corpora):
    translator = Translator.load(
        train("two", corpora.plain, base=base, source="ja,en", max_steps=400, learning_rate=0.006)
    )
    for codes in (["ja"], ["en"], ["ja", "en"]):
        rows = [{"en": line, "ja": toy.render(line, toy.JAPANESE)} for line in LINES]
        assert chrf(translator, toy.WORDS, [Request({code: row[code] for code in codes}) for row in rows]) > 70


def test_a_good_base_ends_its_schedule_after_three_epochs(train, base, tmp_path):
    data = toy.corpus(tmp_path / "known.jsonl", 300, 4)
    auto, three = (train("good", data, base=base, max_minutes=20, **more) for more in ({}, {"epochs": 3}))
    assert Manifest.load(auto).training["steps"] == Manifest.load(three).training["steps"] > 3


def test_lstm(train, corpora):
    folder = train(
        "lstm", corpora.plain, base="scratch:lstm", width=64, pieces=8, max_steps=250, learning_rate=0.006, term_share=0
    )
    assert chrf(Translator.load(folder), toy.WORDS) > 80


def test_full_fine_tuning(train, base, corpora, capsys, monkeypatch):
    folder = train("full", corpora.lore, base=base, method="full", max_steps=120, learning_rate=0.003)
    assert chrf(Translator.load(folder), toy.LORE) > 80 and not (folder / "adapter_config.json").exists()
    assert snippet_agrees(folder, capsys, monkeypatch)


def test_a_loss_that_is_not_finite_stops_the_run(train, base, corpora):
    with pytest.raises(LorelingoError, match="not finite"):
        train("wild", corpora.lore, base=base, max_steps=50, learning_rate=1e30)


def arguments(base, corpora, folder, steps):
    given = ["--base", base, "--data", corpora.lore, "--from", "en", "--to", "tw", "-o", folder, "--max-steps", steps]
    return [*map(str, given), "--set", "validations=2", "--set", "rank=4"]


def test_a_killed_run_ends_like_an_unbroken_one(cli, base, corpora, tmp_path):
    command = [sys.executable, "-m", "lorelingo", "train", *arguments(base, corpora, tmp_path / "cut", 80)]
    process = subprocess.Popen([*command, "--set", "checkpoint_seconds=0"], stderr=subprocess.DEVNULL)
    while not (tmp_path / "cut/local/work/checkpoint.pt").exists() and process.poll() is None:
        time.sleep(0.05)
    psutil.Process(process.pid).suspend()
    assert "in use by another training run" in cli("train", *arguments(base, corpora, tmp_path / "cut", 80)).err
    process.kill()
    process.wait()
    assert "Resuming at step" in cli("train", *arguments(base, corpora, tmp_path / "cut", 80), "--overwrite").err
    assert cli("train", *arguments(base, corpora, tmp_path / "whole", 80)).code == 0
    one, other = (load_file(tmp_path / name / "adapter_model.safetensors") for name in ("cut", "whole"))
    assert all(torch.equal(one[name], other[name]) for name in one)
    assert "--overwrite" in cli("train", *arguments(base, corpora, tmp_path / "whole", 80)).err


@pytest.mark.parametrize("changed", ["a.tsv", "terms.tsv"])
def test_a_run_resumes_only_on_the_same_data_and_glossary(tmp_path, changed):
    def run(**settings):
        given = {"data": [tmp_path / "a.tsv"], "glossary": tmp_path / "terms.tsv", "output": tmp_path / "out"}
        return setup.Run.of(Recipe(source="en", target="de", **given, **settings))

    for name in ("a.tsv", "terms.tsv"):
        (tmp_path / name).write_text("en\tde\ngate\tTor\n", encoding="utf-8")
    storage.write_file(run().work / "identity", run().identity)
    storage.write_file(run().work / "checkpoint.pt", b"")
    assert setup.claim(run()) and setup.claim(run(overwrite=True))
    (tmp_path / changed).write_text("en\tde\ngate\tTur\n", encoding="utf-8")
    with pytest.raises(LorelingoError, match="other settings, data or glossary"):
        setup.claim(run())
    assert not setup.claim(run(overwrite=True)) and not run().work.exists()


def test_a_run_inside_its_bases_folder_resumes_until_the_base_changes(tmp_path):
    def identity():
        given = {"base": tmp_path / "base", "data": [tmp_path / "a.tsv"], "output": tmp_path / "base/out"}
        return setup.Run.of(Recipe(source="en", target="de", **given)).identity

    for name in ("a.tsv", "base/config.json"):
        storage.write_file(tmp_path / name, "one")
    first = identity()
    storage.write_file(tmp_path / "base/out/local/work/checkpoint.pt", b"")
    assert identity() == first
    storage.write_file(tmp_path / "base/config.json", "two")
    assert identity() != first


def test_two_processes_match_one(cli, base, corpora, tmp_path):
    launch = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--config_file",
        ROOT / "train/accelerate/several-gpus.yaml",
    ]
    two = arguments(base, corpora, tmp_path / "two", 12)
    subprocess.run([*launch, ROOT / "train/finetune.py", *two, "--set", "dropout=0"], check=True, env=os.environ)
    cli("train", *arguments(base, corpora, tmp_path / "one", 12), "--set", "dropout=0")
    one, other = ([point["loss"] for point in Manifest.load(tmp_path / name).curve] for name in ("one", "two"))
    assert one == pytest.approx(other, rel=0.02) and len(one) == 3
    assert any("2 processes" in event.get("message", "") for event in events(tmp_path / "two"))


def test_compare_warns_of_training_lines(cli, base, adapter, corpora):
    done = cli("compare", corpora.lore, "--model", base, "--model", adapter, "--json")
    first, second = json.loads(done.out)["systems"]
    assert second["bleu"] > first["bleu"] and second["p_value"] < 0.01 and first["p_value"] is None
    assert f"in the training data of {adapter}" in done.err


def test_format_1_still_loads(tmp_path):
    shutil.copytree(ROOT / "tests" / "format1", tmp_path / "format1")
    translator = Translator.load(tmp_path / "format1" / "adapter")
    assert translator.translate("red wolf sees old king.").text == "紅獒見老帝。"
    assert [term.target for term in translator.glossary] == ["佐恩"]
