import json
import random
import re
import subprocess
import sys

import pytest
from sacrebleu.metrics import TER

from lorelingo import LorelingoError, metrics, sample, verdict
from lorelingo.evaluation import report
from lorelingo.evaluation.compare import Comparison, Output
from lorelingo.evaluation.testset import TestSet
from lorelingo.formats import Entry, Reading
from lorelingo.metrics.ter import QuickTER


def sample_set(target="zh-Hant"):
    return TestSet.of(sample.test_rows(reading := Reading(("en",), target)), reading)


def spoiled(lines, seed=0):
    chance = random.Random(seed)
    return ["".join(char for char in line if chance.random() > 0.1) for line in lines]


def of(references, *outputs, target="zh-Hant"):
    test = TestSet.of([Entry("", {"en": "x", target: text}) for text in references], Reading(("en",), target))
    return Comparison(test, [Output(f"<b>{n}", lines) for n, lines in enumerate(outputs)])


def test_the_tokenizer_follows_the_target():
    assert of(["我們明天早上出發"], ["我們明天早上出發"]).systems[0]["bleu"] == pytest.approx(100)


def test_short_lines_have_other_scores():
    comparison = of(["New Game"], ["New Game"], target="de")
    assert [comparison.systems[0][key] for key in ("bleu", "chrf", "exact_match")] == [0, 100, 100]
    assert "BLEU is 0" in comparison.warnings[-1]


@pytest.mark.parametrize("seed", range(12))
def test_ter_equals_sacrebleus_on_long_and_lopsided_lines(seed):
    chance = random.Random(seed)
    reference = [f"w{chance.randrange(60)}" for _ in range(chance.choice([0, 6, 70]))]
    cut = chance.randint(0, len(reference))
    output = [word for word in reference[cut:] + reference[:cut] if chance.random() > 0.2] + ["x"] * chance.choice(
        [0, 35]
    )
    pair = [" ".join(output)], [[" ".join(reference)]]
    assert QuickTER().corpus_score(*pair).num_edits == TER().corpus_score(*pair).num_edits


def test_rouge_counts_chinese_characters():
    scores = metrics.details(["我們出發"], ["我們明天出發"], "zh-Hant")
    assert [round(scores[key], 1) for key in ("rouge1_recall", "rouge2_recall", "rougeL")] == [66.7, 40.0, 80.0]


@pytest.mark.parametrize("target", ["de", "zh-Hant", "ja"])
def test_scores_equal_the_sacrebleu_command(tmp_path, cli, target):
    test = sample_set(target)
    for name, lines in (
        ("en.txt", test.sources),
        (f"{target}.txt", test.references),
        ("out", spoiled(test.references)),
    ):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    ours = cli("compare", tmp_path, "--from", "en", "--to", target, "--hypothesis", tmp_path / "out", "--json")
    command = [
        sys.executable,
        "-m",
        "sacrebleu",
        f"{target}.txt",
        "-i",
        "out",
        "-l",
        f"en-{target[:2]}",
        "-b",
        "-w",
        "4",
    ]
    command += ["-m", "bleu", "chrf", "ter", *["--ter-normalized", "--ter-asian-support"] * (target != "de")]
    theirs = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    assert [json.loads(ours.out)["systems"][0][key] for key in ("bleu", "chrf", "ter")] == pytest.approx(
        theirs, abs=1e-4
    )


def test_significance():
    references = sample_set().references
    comparison = of(references, spoiled(references), references, spoiled(references), spoiled(spoiled(references), 1))
    assert [one.outcome for one in comparison.verdicts] == ["better", "unclear", "worse"]


@pytest.mark.parametrize(
    ("bleu", "chrf", "outcome"),
    [
        ((1.0, 0.01), (0.5, 0.3), "better"),
        ((0.0, 1.0), (2.0, 0.01), "better"),
        ((1.0, 0.27), (0.5, 0.27), "unclear"),
        ((-1.0, 0.02), (0.2, 0.4), "worse"),
        ((-1.0, 0.02), (1.0, 0.01), "unclear"),
    ],
)
def test_a_verdict_needs_significance(bleu, chrf, outcome):
    """Each metric's gain, and its p-value."""
    own = {"name": "new", "bleu": 20 + bleu[0], "chrf": 40 + chrf[0], "p_value": bleu[1], "chrf_p_value": chrf[1]}
    assert verdict.of([{"name": "base", "bleu": 20, "chrf": 40}, own]).outcome == outcome
    assert verdict.of([]).words().startswith("Cannot tell")


def test_references_out_of_order_are_noticed():
    references = sample_set().references
    outputs = spoiled(references)
    assert [warning[:20] for warning in of(references, outputs).warnings] == ["The test set is tiny"]
    assert "shifted by 1" in of(references[1:] + references[:1], outputs).warnings[0]
    assert re.search("about line 1[67]", of(references[:15] + references[16:] + ["完"], outputs).warnings[0])
    assert "shuffled" in of(random.Random(0).sample(references, len(references)), outputs).warnings[0]


def test_a_missing_line_is_an_error():
    with pytest.raises(LorelingoError, match="29 lines, but the test set has 30"):
        sample_set().outputs(["x"] * 29, "out")


def test_text_in_a_report_stays_text():
    page = report.page(of(["<script>a</script>"], ["<img src=x>"], ["<script>"]))
    assert "<script" not in page and "<img" not in page and "<b>" not in page and "&lt;script" in page
