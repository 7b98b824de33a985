"""Finds a model's files, in a folder or on the Hub. Nothing in an adapter's repo is run or unpickled."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from lorelingo import manifest, storage
from lorelingo.errors import LorelingoError
from lorelingo.families.files import MODEL_FILES, PICKLED_WEIGHTS, read_json
from lorelingo.families.spec import Spec
from lorelingo.families.tokenizer import Tokenizer
from lorelingo.hub.client import OWNER, REPO, TIMEOUT, Access, Unavailable, explained
from lorelingo.manifest import Base, Manifest

CARD = "README.md"
BASE_FILES = (*MODEL_FILES, manifest.MANIFEST)
"""What goes with an adapter whose base is not on the Hub."""
SHARED_FILES = (
    *MODEL_FILES,
    *(f"{manifest.BUNDLED_BASE}/{name}" for name in BASE_FILES),
    manifest.MANIFEST,
    manifest.GLOSSARY,
    manifest.RECIPE,
    manifest.ADAPTER_CONFIG,
    manifest.ADAPTER_WEIGHTS,
    manifest.ADDED_ROWS,
    CARD,
)
"""All that is ever pushed, and but for a base's pickled weights, all that is ever pulled."""


@dataclass(frozen=True)
class Located:
    name: str
    folder: Path
    origin: Base
    """What an adapter trained on this model would record."""
    spec: Spec
    """The whole model: this one, or an adapter's base."""
    manifest: Manifest | None
    adapter: Path | None

    def tokenizer(self) -> Tokenizer:
        grown = self.manifest if self.adapter else None
        return Tokenizer(self.spec, grown.added, grown.scripts) if grown else Tokenizer(self.spec)


def locate(model: str | Path, access: Access = OWNER) -> Located:
    folder, origin = _find(str(model), access)
    name = str(model) if origin.commit else origin.id
    described = Manifest.load(folder)
    if not (folder / manifest.ADAPTER_CONFIG).is_file():
        if not (folder / "config.json").is_file():
            unfinished = "; its training is unfinished" if (folder / manifest.LOCAL).is_dir() else ""
            raise LorelingoError(f"{name} holds neither a model nor an adapter{unfinished}.")
        return Located(name, folder, origin, Spec(folder, name), described, None)
    if not (folder / manifest.ADAPTER_WEIGHTS).is_file():
        raise LorelingoError(f"{name} has no {manifest.ADAPTER_WEIGHTS}. Pickled adapters are never loaded.")
    return Located(
        name, folder, origin, _base(name, folder, described, access, local=not origin.commit), described, folder
    )


def _base(name: str, folder: Path, described: Manifest | None, access: Access, local: bool) -> Spec:
    settings = read_json(folder / manifest.ADAPTER_CONFIG)
    base = (
        described.base
        if described and described.base
        else Base(str(settings.get("base_model_name_or_path")), settings.get("revision") or "main")
    )
    if (folder / manifest.BUNDLED_BASE / "config.json").is_file():
        return Spec(folder / manifest.BUNDLED_BASE, base.id)
    if local:
        noted = folder / manifest.BASE_PATH
        places = [noted.read_text(encoding="utf-8").strip()] if noted.is_file() else []
        places += [base.id] if not described else [] if base.commit else [str(folder.resolve().parent / base.id)]
        if place := next((Path(place) for place in places if (Path(place) / "config.json").is_file()), None):
            return Spec(place, base.id)
    if not base.commit or not REPO.fullmatch(f"{base.id}@{base.commit}"):
        raise LorelingoError(f"The base of {name}, {base.id}, is not found. Put that folder beside the adapter's.")
    found, _ = pull(f"{base.id}@{base.commit}", access)
    if (found / manifest.ADAPTER_CONFIG).is_file():
        raise LorelingoError(f"The base of {name}, {base.id}, is itself an adapter.")
    return Spec(found, base.id)


def _find(model: str, access: Access) -> tuple[Path, Base]:
    path = Path(model).expanduser() if access.owner else None
    if path and model and path.is_dir():
        described = Manifest.load(path)
        return path, Base(path.resolve().name, license=described.base.license if described and described.base else None)
    if not REPO.fullmatch(model) or (path and path.exists()):
        raise LorelingoError(f"{model!r} is not {'a model folder or ' * access.owner}a Hub id such as owner/name.")
    return pull(model, access)


def pull(repo: str, access: Access = OWNER) -> tuple[Path, Base]:
    """One commit's files. If the Hub cannot be reached, the commit that the same name last gave."""
    from huggingface_hub import constants

    name, _, revision = repo.partition("@")

    def record(revision: str) -> Path:
        return (
            storage.cache_folder()
            / "pulled"
            / storage.digest(constants.ENDPOINT, constants.HF_HUB_CACHE, name, revision)
        )

    cached = None
    if access.owner and record(revision).is_file():
        saved = json.loads(record(revision).read_bytes())
        if all((Path(saved["folder"]) / file).is_file() for file in saved["files"]):
            cached = Path(saved["folder"]), Base(name, saved["commit"], saved["license"])
    if cached and re.fullmatch(r"[0-9a-f]{40}", revision):
        return cached
    try:
        with explained(f"get {repo} from"):
            from huggingface_hub import HfApi

            info = HfApi(token=access.token).model_info(name, revision=revision or None, timeout=TIMEOUT)
            if cached and cached[1].commit == info.sha:
                return cached
            folder, files = _download(name, str(info.sha), access)
    except Unavailable:
        if cached:
            return cached
        raise
    stated = info.card_data.get("license") if info.card_data else None
    origin = Base(name, info.sha, stated if isinstance(stated, str) else None)
    for key in (revision, str(info.sha)):
        storage.write_file(
            record(key),
            json.dumps({"folder": str(folder), "files": files, "commit": info.sha, "license": origin.license}),
        )
    return folder, origin


def _download(name: str, commit: str, access: Access) -> tuple[Path, list[str]]:
    from huggingface_hub import HfApi, try_to_load_from_cache

    api = HfApi(token=access.token)
    sizes = {file.path: getattr(file, "size", 0) for file in api.list_repo_tree(name, revision=commit, recursive=True)}
    files = [file for file in SHARED_FILES if file in sizes]
    if manifest.ADAPTER_CONFIG not in sizes and "config.json" not in sizes:
        raise LorelingoError(f"{name} holds neither a model nor an adapter.")
    if PICKLED_WEIGHTS in sizes and not {"model.safetensors", manifest.ADAPTER_CONFIG, manifest.MANIFEST} & set(sizes):
        files.append(PICKLED_WEIGHTS)
    new = sum(sizes[file] or 0 for file in files if not try_to_load_from_cache(name, file, revision=commit))
    if access.spend:
        access.spend(name, new)
    for file in files:
        path = Path(api.hf_hub_download(name, file, revision=commit))
        folder = path.parents[file.count("/")]
        if file == "config.json":
            _ = Spec(folder, name).family  # refuse another kind of model before its weights come
    return folder, files


def adapters_of(base: str, access: Access = OWNER) -> list[str]:
    from huggingface_hub import HfApi

    with explained(f"list the adapters of {base} on"):
        return [
            model.id for model in HfApi(token=access.token).list_models(filter=f"base_model:adapter:{base}", limit=50)
        ]
