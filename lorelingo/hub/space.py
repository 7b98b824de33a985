"""The files of a Space that serves some models."""

import json
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from lorelingo import storage
from lorelingo.errors import LorelingoError
from lorelingo.hub import push
from lorelingo.hub.client import REPO

_APP = '''"""The entry point of this Space."""

from lorelingo.ui.app import launch
from lorelingo.ui.settings import Settings

launch(Settings(tuple({models})))
'''
_README = """---
title: Lorelingo
emoji: 🏮
sdk: gradio
sdk_version: {gradio}
python_version: "3.12.12"
app_file: app.py
license: apache-2.0
---

Translates with a glossary, and compares systems side by side.

- For a private model, add a read token as the secret `HF_TOKEN`.
- To ask for a login, add the secret `LORELINGO_AUTH` as `USER:PASSWORD`.
"""


def requirements() -> str:
    """The package's own dependencies. A Space installs them before it has the code."""
    return "".join(f"{line}\n" for line in metadata.requires("lorelingo") or () if "extra ==" not in line)


def files(models: Sequence[str]) -> dict[str, Path | bytes]:
    for model in models:
        if Path(model).exists() or not REPO.fullmatch(model):
            raise LorelingoError(f"A Space loads models from the Hub, and {model} is not a Hub id. Push it first.")
    package = storage.DATA.parent
    code = (path for path in package.rglob("*") if path.suffix == ".py" or storage.DATA in path.parents)
    return {
        "app.py": _APP.format(models=json.dumps(list(models))).encode(),
        "README.md": _README.format(gradio=metadata.version("gradio")).encode(),
        "requirements.txt": requirements().encode(),
        **{path.relative_to(package.parent).as_posix(): path for path in sorted(code) if path.is_file()},
    }


def write(folder: Path, models: Sequence[str]) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise LorelingoError(f"{folder} is not empty. Choose another folder.")
    for name, content in files(models).items():
        storage.write_file(folder / name, content.read_bytes() if isinstance(content, Path) else content)


def deploy(space: str, models: Sequence[str], public: bool = False, hardware: str | None = None) -> str:
    """Returns the Space with its new commit."""
    content = files(models)
    api = push.open_repo(space, public, repo_type="space", space_sdk="gradio", space_hardware=hardware)
    return f"{space}@{push.commit(api, space, content, 'Deploy Lorelingo', 'space')}"
