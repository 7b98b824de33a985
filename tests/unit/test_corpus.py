import json

import pytest

from lorelingo.corpus.cleaning import Cleaner, Filters
from lorelingo.corpus.prepare import prepare
from lorelingo.formats import Entry, Reading
from tests.support import toy


def clean(source, target, **filters):
    return Cleaner(("en",), "zh-Hant", Filters(**filters)).clean(Entry("", {"en": source, "zh-Hant": target}))


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("(Applause)", "（掌聲）", "empty"),
        ("Open the gate.", "Open the gate.", "untranslated"),
        ("word " * 500, "字" * 800, "length"),
        ("Go.", "我們明天早上就要出發前往遙遠的北方雪山去了。", "ratio"),
        ("Open it.", "もんをあけてください", "wrong script"),
        ("Take %d coins.", "拿走硬幣。", "mismatched markup"),
        ("A \\ gate", "一扇\\門", "stray backslash"),
        ('He said "go now.', "他說走。", "unbalanced quotes"),
    ],
)
def test_reasons(source, target, reason):
    assert clean(source, target)[1] == reason


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (("Thanks. (Applause)", "谢谢。（掌声）"), ("Thanks.", "謝謝。")),
        (('"Go on, <b>nan</b>!', "走吧，<b>奶奶</b>！"), ("Go on, <b>nan</b>!", "走吧，<b>奶奶</b>！")),
        (("It's my mother's, isn't it?", "這是我媽媽的吧？"), ("It is my mother's, isn't it?", "這是我媽媽的吧？")),
    ],
)
def test_repairs(given, kept):
    assert clean(*given, expand_contractions=True) == (dict(zip(("en", "zh-Hant"), kept, strict=True)), None)


def test_splits_are_seeded_grouped_and_apart(tmp_path):
    lines = toy.lines(900, 0)
    rows = [f"novel {n // 30},{line},{toy.render(line)}\n" for n, line in enumerate(lines)]
    (tmp_path / "a.csv").write_text("小说名称,英文翻译,中文原句\n" + "".join(rows), encoding="utf-8")

    def splits(name, seed):
        report = prepare([tmp_path / "a.csv"], Reading(("en",), "zh-Hant"), tmp_path / name, seed=seed)
        assert report.kept.total() + report.dropped.total() == len(lines)
        texts = [(tmp_path / name / f"{split}.jsonl").read_text(encoding="utf-8") for split in report.kept]
        return [{lines.index(json.loads(row)["en"]) // 30 for row in text.splitlines()} for text in texts]

    train, validation, test = splits("one", 0)
    assert test and validation and not train & (test | validation)
    assert splits("two", 0) == [train, validation, test] != splits("three", 1)
    assert '"reason": "duplicate"' in (tmp_path / "one" / "dropped.jsonl").read_text(encoding="utf-8")
    assert "<svg" in (tmp_path / "one" / "report.html").read_text(encoding="utf-8")


def test_a_hub_dataset_and_the_similarity_filter(tmp_path, monkeypatch):
    import datasets

    rows = [{"translation": {"en": line, "zh": toy.render(line)}} for line in ("red wolf.", "old king.", "big gate.")]
    tables = {("them/pairs", "en-zh"): datasets.Dataset.from_list(rows)}
    monkeypatch.setattr(datasets, "load_dataset", lambda *name, split: tables[name])
    monkeypatch.setattr(
        "lorelingo.corpus.similarity.Similarity", lambda: lambda ones, _: [float("king" not in one) for one in ones]
    )
    report = prepare(["them/pairs:en-zh"], Reading(("en",), "zh-Hant"), tmp_path, Filters(min_similarity=0.5))
    assert report.kept.total() == 2 and report.examples["dissimilar"][0]["zh-Hant"] == "老王。"
