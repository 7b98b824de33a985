"""What the two CPU engines share: the cores, and the cache of converted models."""

import os
from collections.abc import Callable
from pathlib import Path

import psutil
from filelock import FileLock

from lorelingo import manifest, storage
from lorelingo.families.spec import MODEL_FILES, PICKLED_WEIGHTS
from lorelingo.families.tokenizer import Tokenizer


def workers() -> int:
    cores = psutil.cpu_count(logical=False) or 1
    return min(cores, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else cores, 16)


def converted(tokenizer: Tokenizer, adapter: Path | None, kind: object, write: Callable[[Path], None]) -> Path:
    """Keyed on the files themselves, so that a retrained folder or a new commit is converted again."""
    files = [tokenizer.spec.folder / name for name in (*MODEL_FILES, PICKLED_WEIGHTS)]
    if adapter:
        files += [adapter / name for name in (manifest.ADAPTER_CONFIG, manifest.ADAPTER_WEIGHTS, manifest.ADDED_ROWS)]
    key = storage.digest(kind, storage.stamp(files), tokenizer.added, tokenizer.scripts)
    folder = storage.cache_folder() / "converted" / key
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            with storage.staged(folder) as scratch:
                write(scratch)
    return folder
