import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from lorelingo import LorelingoError, Translator
from lorelingo.cli import main
from tests.support import toy
from tests.support.desk import Desk
from tests.support.hub import TOKEN, Hub

ROOT = Path(__file__).parents[1]
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["LORELINGO_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["GRADIO_TEMP_DIR"] = str(tmp_path_factory.mktemp("uploads"))
    os.environ["PYTHONPATH"] = str(ROOT)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        code = main(list(map(str, arguments)))
        captured = capsys.readouterr()
        return SimpleNamespace(code=code, out=captured.out, err=captured.err)

    return run


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    def run(name, data, **settings):
        from lorelingo.training.recipe import Recipe
        from lorelingo.training.train import train

        folder = tmp_path_factory.mktemp("models") / name
        usual = {"source": "en", "target": "zh-Hant", "validations": 2, "batch_tokens": 512, "dropout": 0}
        train(Recipe.load(data=[data], output=folder, **usual | settings))
        return folder

    return run


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    (folder / "terms.tsv").write_text("en\tzh-Hant\nZorn\t佐恩\n", encoding="utf-8")
    return SimpleNamespace(
        plain=toy.corpus(folder / "plain.jsonl", 2500),
        lore=toy.corpus(folder / "lore.jsonl", 600, 1, toy.LORE),
        test=toy.corpus(folder / "test.jsonl", 40, 2, toy.LORE),
        terms=folder / "terms.tsv",
    )


@pytest.fixture(scope="session")
def base(train, corpora):
    shape = {"width": 64, "encoder_layers": 1, "decoder_layers": 2, "learning_rate": 0.005, "pieces": 8}
    return train("toy", corpora.plain, base="scratch:transformer", max_steps=600, **shape)


@pytest.fixture(scope="session")
def adapter(train, base, corpora):
    return train("lore", corpora.lore, base=base, glossary=corpora.terms, max_steps=160, rank=8, learning_rate=0.005)


@pytest.fixture(scope="session")
def translator(base):
    return Translator.load(base)


@pytest.fixture(scope="session")
def t5():
    try:
        return Translator.load("google-t5/t5-small", "en", "de")
    except LorelingoError as error:
        if "the Hub" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """This process and its children see only the loopback Hub, with an empty cache."""
    from huggingface_hub import constants

    server = Hub()
    values = {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_DISABLE_XET": "1"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setattr(constants, name.replace("HF_END", "END"), value)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def serve(tmp_path):
    """Starts `lorelingo serve`, or another command, and returns its address."""
    processes = []

    def start(*arguments, command=("-m", "lorelingo", "serve"), cwd=tmp_path, **environment):
        line = [sys.executable, *command, *map(str, arguments)]
        processes.append(
            subprocess.Popen(line, stdout=subprocess.PIPE, text=True, cwd=cwd, env=os.environ | environment)
        )
        return next(said.split()[-1] for said in processes[-1].stdout if said.startswith("Lorelingo is at"))

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
