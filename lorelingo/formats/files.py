"""Files on disk and in zips, and their text."""

import codecs
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, TYPE_CHECKING

import charset_normalizer

from lorelingo import languages
from lorelingo.errors import LorelingoError, first_line

if TYPE_CHECKING:
    from lorelingo.formats.document import Reading

MAX_BYTES = 4 << 30
"""The most that one file may hold, or one zip may expand to."""
MAX_EXPANSION = 200
MAX_MEMBERS = 500_000
_HEAD = 8 << 20
_ANY_LANGUAGE = ("ja", "zh-Hant", "zh-Hans")


@dataclass
class File:
    name: str
    """Its path within the input."""
    open: Callable[[], IO[bytes]]
    size: int
    _encoding: str | None = field(default=None, repr=False)

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "File":
        if not path.is_file():
            raise LorelingoError(f"There is no file {path}.")
        if (size := path.stat().st_size) > MAX_BYTES:
            raise LorelingoError(f"{path.name} is larger than the limit of {MAX_BYTES >> 30} GB.")
        return cls(name or path.name, lambda: path.open("rb"), size)

    @property
    def suffix(self) -> str:
        suffix = PurePosixPath(self.name).suffix.lower()
        return ".txt" if suffix[1:] and languages.spelled(suffix[1:]) else suffix

    @contextmanager
    def _stream(self) -> Iterator[IO[bytes]]:
        try:
            with self.open() as stream:
                yield stream
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise LorelingoError(f"{self.name} cannot be unzipped: {first_line(error)}") from error
        except UnicodeError as error:
            raise LorelingoError(
                f"{self.name} is not {self._encoding} text. Name its encoding with --encoding."
            ) from error

    def read(self) -> bytes:
        with self._stream() as stream:
            return stream.read()

    def encoding(self, reading: "Reading") -> str:
        """A codec that leaves any byte order mark in the text."""
        if not self._encoding and reading.encoding:
            try:
                self._encoding = codecs.lookup(reading.encoding).name.removesuffix("-sig")
            except LookupError as error:
                raise LorelingoError(
                    f"{reading.encoding!r} is not an encoding. Try utf-8, big5, cp932 or gbk."
                ) from error
        if not self._encoding:
            with self._stream() as stream:
                head = stream.read(_HEAD)
                if rest := stream.readline(_HEAD):
                    head += rest + b"\0" * (len(rest) % 2)
            legacy = (
                languages.encodings(reading.languages)
                if reading.languages
                else [*languages.encodings(_ANY_LANGUAGE), "cp1252"]
            )
            matches = charset_normalizer.from_bytes(head, cp_isolation=["utf_8", "utf_16", "utf_16_le", *legacy])
            if not (best := matches.best()):
                raise LorelingoError(f"{self.name} is not text in a known encoding. Name it with --encoding.")
            self._encoding = (
                "utf_8" if any("utf_8" in match.could_be_from_charset for match in matches) else best.encoding
            )
        return self._encoding

    def lines(self, reading: "Reading") -> Iterator[str]:
        """Each with its line end, and without a byte order mark."""
        encoding = self.encoding(reading)
        with self._stream() as stream:
            lines = io.TextIOWrapper(stream, encoding, newline="")
            if first := lines.readline().removeprefix("\ufeff"):
                yield first
            yield from lines

    def text(self, reading: "Reading") -> str:
        return "".join(self.lines(reading))

    def encode(self, text: str, reading: "Reading") -> bytes:
        """`text` saved as this file is, or in UTF-8 where this file's encoding cannot hold it."""
        with self._stream() as stream:
            encoding = "utf-8-sig" if stream.read(3) == codecs.BOM_UTF8 else self.encoding(reading)
        try:
            return text.encode(encoding)
        except UnicodeEncodeError:
            return text.encode("utf-8-sig" if self.suffix in (".csv", ".tsv") else "utf-8", "replace")

    def line_end(self, reading: "Reading") -> str:
        return "\r\n" if next(self.lines(reading), "").endswith("\r\n") else "\n"


def open_zip(stream: IO[bytes] | Path, name: str, size: int) -> zipfile.ZipFile:
    """A zip that stays in its folder and within the limits. Python never reads past a member's stated size."""
    try:
        archive = zipfile.ZipFile(stream)
    except zipfile.BadZipFile as error:
        raise LorelingoError(f"{name} is damaged, or is not the type that its name says.") from error
    members = archive.infolist()
    limit = min(MAX_BYTES, max(MAX_EXPANSION * size, 32 << 20))
    if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > limit:
        raise LorelingoError(
            f"{name} expands past the limit of {MAX_BYTES >> 30} GB, {MAX_EXPANSION} times its size "
            f"or {MAX_MEMBERS:,} files."
        )
    for member in members:
        path = PureWindowsPath(member.filename)
        if path.anchor or ".." in path.parts:
            raise LorelingoError(f"{name} holds a path that leaves its folder: {member.filename!r}.")
    return archive


def files_in(path: Path) -> list[File]:
    """The file itself, or all that a folder or zip holds but for hidden files."""
    if path.is_dir():
        found = [File.at(file, file.relative_to(path).as_posix()) for file in path.rglob("*") if file.is_file()]
    elif path.suffix.lower() == ".zip":
        archive = open_zip(path, path.name, File.at(path).size)
        members = (member for member in archive.infolist() if not member.is_dir())
        found = [
            File(member.filename.replace("\\", "/"), partial(archive.open, member), member.file_size)
            for member in members
        ]
    else:
        return [File.at(path)]
    shown = (
        file for file in found if not any(part.startswith((".", "__MACOSX", "~$")) for part in file.name.split("/"))
    )
    return sorted(shown, key=lambda file: file.name)
