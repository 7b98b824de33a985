import json
import re
import shutil

import pytest

from lorelingo import LorelingoError, Translator
from lorelingo.hub.pull import adapters_of
from tests.support import toy
from tests.support.hub import READ_TOKEN

LINE = "red wolf sees old king."
EXPECTED = toy.render(LINE, toy.LORE)


def training(base, data, folder, steps=160):
    given = ["train", "--base", base, "--data", data, "--from", "en", "--to", "tw", "-o", folder, "--max-steps", steps]
    return [*given, "--set", "validations=1", "--set", "learning_rate=0.005", "--push", "me/lore"]


def test_train_push_and_pull(cli, hub, base, corpora, tmp_path, capsys):
    commit = hub.add("them/toy", base)
    assert cli(*training("them/toy", corpora.lore, tmp_path / "out")).code == 0
    repo = hub.repos["me/lore"]
    card = repo.files["README.md"].decode()
    assert repo.private and len(repo.commits) == 1 and adapters_of("them/toy") == ["me/lore"]
    assert commit in card and "apache-2.0" in card and "tok:zh" in card and "Training curve" in card
    shared = b"".join(repo.files.values())
    assert str(tmp_path).encode() not in shared and toy.lines(5, 1)[-1].encode() not in shared
    hub.repos["them/toy"].commit({})
    assert Translator.load("me/lore").translate(LINE).text == EXPECTED
    exec(re.search(r"```python\n(.*?)```", card, re.DOTALL)[1].replace("The gate is shut.", LINE), {})
    assert capsys.readouterr().out.strip() == EXPECTED


def test_a_local_base_goes_along_and_the_cache_serves_offline(cli, hub, adapter):
    pinned = cli("push", adapter, "me/lore", "--public").out.strip()
    assert not hub.repos["me/lore"].private and {"glossary.json", "base/lorelingo.json"} < set(
        hub.repos["me/lore"].files
    )
    assert Translator.load("me/lore").translate(LINE).text == EXPECTED
    hub.fault = "drop"
    assert all(Translator.load(name).translate(LINE).text == EXPECTED for name in ("me/lore", pinned))
    hub.fault = 403
    with pytest.raises(LorelingoError, match="403"):
        Translator.load("me/lore")


@pytest.mark.parametrize(
    ("fault", "cause"), [(401, "401"), (403, "403"), (404, "404"), (429, "429"), ("drop", "connection")]
)
def test_faults_are_explained(cli, hub, adapter, fault, cause):
    hub.fault = fault
    pulled, pushed = cli("translate", "hi", "--model", "me/lore"), cli("push", adapter, "me/lore")
    assert all(done.code == 1 and cause in done.err and done.err.count("\n") == 1 for done in (pulled, pushed))
    assert f"lorelingo push {adapter} me/lore" in pushed.err


def test_the_token_is_checked_before_training(cli, hub, base, corpora, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", READ_TOKEN)
    done = cli(*training(base, corpora.lore, tmp_path / "out"))
    assert done.code == 1 and "403" in done.err and "Step" not in done.err


def test_an_adapter_that_is_no_better_is_not_pushed(cli, hub, base, corpora, tmp_path):
    done = cli(*training(base, corpora.plain, tmp_path / "out", 3), "--set", "learning_rate=1")
    assert "not pushed" in done.err and not hub.repos["me/lore"].commits


def test_nothing_in_an_adapter_is_run(cli, hub, adapter, tmp_path):
    cli("push", adapter, "me/lore")
    repo, marker = hub.repos["me/lore"], tmp_path / "ran"
    config = json.loads(repo.files["base/config.json"]) | {"auto_map": {"AutoModelForSeq2SeqLM": "own.Model"}}
    repo.commit(
        repo.files
        | {"base/config.json": json.dumps(config).encode(), "base/own.py": f"open({str(marker)!r}, 'w')".encode()}
    )
    assert Translator.load("me/lore").translate(LINE).text == EXPECTED and not marker.exists()
    repo.commit({name.replace("model.safetensors", "model.bin"): data for name, data in repo.files.items()})
    with pytest.raises(LorelingoError, match="Pickled"):
        Translator.load("me/lore")
    assert not [path for _, path, _ in hub.requests if path.endswith((".py", ".bin"))]


def test_a_later_format_is_refused(adapter, tmp_path):
    path = shutil.copytree(adapter, tmp_path / "later") / "lorelingo.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format": 2}))
    with pytest.raises(LorelingoError, match="Upgrade"):
        Translator.load(path.parent)


def test_a_deployed_space_starts(cli, hub, adapter, serve, tmp_path):
    from libretranslatepy import LibreTranslateAPI

    cli("push", adapter, "me/lore")
    assert cli("deploy", "me/space", "--model", "me/lore").code == 0
    space = hub.repos["me/space"]
    assert space.private and {name.split("/")[0] for name in space.files} == {
        "app.py",
        "README.md",
        "requirements.txt",
        "lorelingo",
    }
    for name, content in space.files.items():
        (tmp_path / "space" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "space" / name).write_bytes(content)
    url = serve(command=["app.py"], cwd=tmp_path / "space", PYTHONPATH="")
    assert LibreTranslateAPI(url).translate(LINE, "en", "zh") == EXPECTED
