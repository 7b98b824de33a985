import re
import subprocess
import sys
import tomllib
from dataclasses import fields
from pathlib import Path
from string import Formatter

import pytest
import yaml
from packaging.requirements import Requirement

from lorelingo import LorelingoError, pages
from lorelingo.checks import flags
from lorelingo.training.recipe import Recipe, built_in

ROOT = Path(__file__).parents[2]


def test_requirements_follow_pyproject():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(map(Requirement, (ROOT / "requirements.txt").read_text().split())) == set(map(Requirement, declared))


def test_the_readme_describes_a_space():
    front = yaml.safe_load((ROOT / "README.md").read_text(encoding="utf-8").split("---")[1])
    assert front["sdk"] == "gradio" and front["python_version"] == "3.12.12" and (ROOT / front["app_file"]).is_file()


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "lorelingo", "--help"], capture_output=True, text=True
    )
    assert "translate" in done.stdout and not re.search(r"\b(torch|gradio|numpy)\b", done.stderr)


def test_every_phrase_is_in_every_language():
    for key, english in pages.phrases()["en"].items():
        names = [
            {part[1] for part in Formatter().parse(pages.phrases()[locale][key])} - {None} for locale in pages.LOCALES
        ]
        assert english and all(found == names[0] for found in names)
    assert flags.SEVERITY.keys() <= pages.phrases()["en"].keys()


def test_recipes_load():
    assert set(built_in()) == {"game", "mt5", "scratch-transformer", "terminology", "scratch-lstm"}
    assert all(Recipe.load(name).reading.target for name in built_in())


@pytest.mark.parametrize(
    ("text", "cause"), [("rnak: 8", "Did you mean rank"), ("rank: many", "whole number"), ("- a", "form")]
)
def test_faulty_recipes_are_errors(tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(LorelingoError, match=cause):
        Recipe.load(str(tmp_path / "a.yaml"))


def test_every_setting_and_flag_is_in_the_docs():
    docs = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert [
        name for name in (*(field.name for field in fields(Recipe)), *flags.SEVERITY) if f"`{name}`" not in docs
    ] == []
