"""Where Lorelingo keeps its files, and writes that happen whole or not at all."""

import hashlib
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lorelingo.errors import LorelingoError

DATA = Path(__file__).parent / "data"
_CHECKSUM = "checksum"


def cache_folder() -> Path:
    """Holds only what can be made again: converted models, word lists, and each repo's last commit."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lorelingo"
    return Path(os.environ.get("LORELINGO_CACHE") or default)


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def stamp(files: Iterable[Path]) -> str:
    """Changes when any of these files does."""
    found = (file for file in files if file.is_file())
    return digest([(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in found])


def number(text: str) -> int:
    """A stable 64-bit hash."""
    return int.from_bytes(hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).digest(), signed=True)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or a new folder, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.partial")
    try:
        yield scratch
        if path.is_file() and scratch.is_file():
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        else:
            scratch.unlink(missing_ok=True)


def cached(kind: str, key: object, write: Callable[[Path], None]) -> Path:
    """A folder of the cache, which `write` fills if it is absent, or no longer holds what was written."""
    from filelock import FileLock

    folder = cache_folder() / kind / digest(key)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / _CHECKSUM).is_file() or (folder / _CHECKSUM).read_bytes() != _checksum(folder):
            shutil.rmtree(folder, ignore_errors=True)
            with staged(folder) as scratch:
                scratch.mkdir()
                write(scratch)
                (scratch / _CHECKSUM).write_bytes(_checksum(scratch))
    return folder


def _checksum(folder: Path) -> bytes:
    """CRC-32, because it runs at every start, and guards only against accidents."""
    total = 0
    for path in sorted(path for path in folder.iterdir() if path.name != _CHECKSUM):
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                total = zlib.crc32(chunk, total)
    return b"%08x" % total


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Hold the lock file `path`, or refuse at once. The system lets go of it when a process is killed."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise LorelingoError(refusal) from error
    try:
        yield
    finally:
        with suppress(OSError):  # Windows deletes no open file
            path.unlink()
        lock.release()


def write_file(path: Path, content: str | bytes) -> None:
    with staged(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
