"""Uploads a trained folder in one commit."""

import shlex
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token

from lorelingo import manifest
from lorelingo.errors import LorelingoError
from lorelingo.families.spec import Spec
from lorelingo.hub import card
from lorelingo.hub.client import REPO, explained
from lorelingo.hub.pull import BASE_FILES, CARD, SHARED_FILES, locate


def open_repo(repo: str, public: bool = False, token: str | None = None, **kind: Any) -> HfApi:
    """Create the repo if it is new, and prove that the token can write to it."""
    if not REPO.fullmatch(repo) or "/" not in repo or "@" in repo:
        raise LorelingoError(f"{repo!r} is not a repo name such as owner/name.")
    if not (token or get_token()):
        raise LorelingoError("There is no Hub token. Run `hf auth login`, or set HF_TOKEN.")
    api = HfApi(token=token)
    with explained(f"write to {repo} on"):
        api.create_repo(repo, private=not public, exist_ok=True, **kind)
        api.preupload_lfs_files(repo, [CommitOperationAdd(manifest.MANIFEST, b"{}")], repo_type=kind.get("repo_type"))
    return api


def model_files(folder: Path, scratch: Path) -> dict[str, Path]:
    """What may leave the machine. A base that exists only in a folder goes along, or nobody could load the adapter."""
    model = locate(folder)
    files = {name: folder / name for name in SHARED_FILES if (folder / name).is_file()}
    if not model.adapter:
        return files if "model.safetensors" in files else files | _in_safetensors(model.spec, scratch)
    if model.manifest and model.manifest.base and not model.manifest.base.commit:
        files |= {
            f"{manifest.BUNDLED_BASE}/{name}": path for name, path in _in_safetensors(model.spec, scratch).items()
        }
    return files


def _in_safetensors(spec: Spec, scratch: Path) -> dict[str, Path]:
    from lorelingo.families import models

    models.load_stock(spec).save_pretrained(scratch)
    for name in BASE_FILES:
        if (spec.folder / name).is_file() and not (scratch / name).is_file():
            shutil.copyfile(spec.folder / name, scratch / name)
    return {name: scratch / name for name in BASE_FILES if (scratch / name).is_file()}


def commit(api: HfApi, repo: str, files: Mapping[str, Path | bytes], message: str, kind: str = "model") -> str:
    """Model files that an earlier push left, and that this one lacks, go in the same commit."""
    with explained(f"write to {repo} on"):
        present = (
            [file.path for file in api.list_repo_tree(repo, recursive=True)]
            if kind == "model" and api.file_exists(repo, manifest.MANIFEST)
            else []
        )
        stale = [CommitOperationDelete(name) for name in present if name in SHARED_FILES and name not in files]
        added = [CommitOperationAdd(name, content) for name, content in files.items()]
        return str(api.create_commit(repo, [*stale, *added], commit_message=message, repo_type=kind).oid)


def push(folder: Path, repo: str, public: bool = False, token: str | None = None) -> str:
    """Returns the new commit."""
    if not folder.is_dir() or not (described := manifest.Manifest.load(folder)):
        raise LorelingoError(f"{folder} is not a folder that `lorelingo train` finished.")
    with tempfile.TemporaryDirectory() as scratch:
        files: dict[str, Path | bytes] = {**model_files(folder, Path(scratch))}
        written = (folder / CARD).read_text(encoding="utf-8") if CARD in files else None
        if written in (None, card.render(described, None)):  # else the user has edited it
            files[CARD] = card.render(described, repo).encode()
        try:
            return commit(open_repo(repo, public, token), repo, files, "Upload with Lorelingo")
        except LorelingoError as error:
            retry = shlex.join(["lorelingo", "push", str(folder), repo, *["--public"] * public])
            raise LorelingoError(f"{error} Nothing is lost. To try again: {retry}") from error
