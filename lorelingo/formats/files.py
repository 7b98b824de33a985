"""Files on disk and in zips, and their text."""

import codecs
import hashlib
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, TYPE_CHECKING, NamedTuple

from lorelingo import languages
from lorelingo.errors import LorelingoError, first_line

if TYPE_CHECKING:
    from lorelingo.formats.document import Reading

MAX_BYTES = 4 << 30
"""The most that one file may hold, or one zip may expand to."""
MAX_EXPANSION = 200
MAX_MEMBERS = 500_000
_HEAD = 8 << 20
_BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")
_ANY_LANGUAGE = ("ja", "zh-Hant", "zh-Hans")


class Splice(NamedTuple):
    """New text for a stretch of a file's text."""

    start: int
    end: int
    text: str


def _pieces(text: str, splices: Iterable[Splice]) -> Iterator[tuple[str, str, str]]:
    """What stays, what goes and what comes, in turn. Splices at one place keep their order."""
    position = 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        yield text[position:start], text[start:end], new
        position = end
    yield text[position:], "", ""


def spliced(text: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """`text` with the splices made, or a stretch of it that holds them all."""
    moved = (Splice(one.start - start, one.end - start, one.text) for one in splices)
    return "".join(kept + new for kept, _, new in _pieces(text[start:end], moved))


@dataclass
class File:
    name: str
    """Its path within the input."""
    open: Callable[[], IO[bytes]]
    size: int
    saved_as: str | None = None
    """The encoding that it is known to have unless it is Unicode: its header's, or an earlier version's."""
    _encoding: str | None = field(default=None, repr=False)

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "File":
        if not path.is_file():
            raise LorelingoError(f"There is no file {path}.")
        if (size := path.stat().st_size) > MAX_BYTES:
            raise LorelingoError(f"{path.name} is larger than the limit of {MAX_BYTES >> 30} GB.")
        return cls(name or path.name, lambda: path.open("rb"), size)

    @classmethod
    def of(cls, name: str, content: bytes, saved_as: str | None = None) -> "File":
        return cls(name, lambda: io.BytesIO(content), len(content), saved_as)

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.name)[1].lower()

    @property
    def legacy_encoding(self) -> str | None:
        """What it was read as, unless that was Unicode."""
        return None if (self._encoding or "utf").startswith("utf") else self._encoding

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

    def read(self, size: int = -1) -> bytes:
        with self._stream() as stream:
            return stream.read(size)

    def digest(self) -> str:
        with self._stream() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]

    def encoding(self, reading: "Reading") -> str:
        """A codec that leaves any byte order mark in the text."""
        if not self._encoding:
            found = reading.encoding or self._detect(reading)
            try:
                name = codecs.lookup(found).name.removesuffix("-sig")
                "".encode(name)  # some codecs, such as hex, are not for text
            except LookupError as error:
                raise LorelingoError(f"{found!r} is not an encoding. Try utf-8, big5, cp932 or gbk.") from error
            if name in ("utf-16", "utf-32"):
                name += "-be" if self.read(2) in (codecs.BOM_UTF16_BE, b"\0\0") else "-le"
            self._encoding = name
        return self._encoding

    def _detect(self, reading: "Reading") -> str:
        with self._stream() as stream:
            head = stream.read(_HEAD)
            if rest := stream.readline(_HEAD):
                head += rest + b"\0" * (b"\0" in head and len(rest) % 2)
        if b"\0" not in head:  # else it may be UTF-16
            if head.isascii():
                return self.saved_as or "utf-8"
            with suppress(UnicodeDecodeError):  # a statistical guess would take some valid UTF-8 for another
                codecs.getincrementaldecoder("utf-8")().decode(head, final=not rest)
                return "utf-8"
            if self.saved_as:
                return self.saved_as
        import charset_normalizer

        legacy = languages.encodings(reading.languages or _ANY_LANGUAGE) + ["cp1252"] * (not reading.languages)
        best = charset_normalizer.from_bytes(head, cp_isolation=["utf_8", "utf_16", "utf_16_le", *legacy]).best()
        if not best:
            raise LorelingoError(f"{self.name} is not text in a known encoding. Name it with --encoding.")
        return best.encoding

    def lines(self, reading: "Reading") -> Iterator[str]:
        """Each with its line end, and without a byte order mark."""
        encoding = self.encoding(reading)
        with self._stream() as stream:
            lines = io.TextIOWrapper(stream, encoding, newline="")
            if first := lines.readline().removeprefix(_BOM):
                yield first
            yield from lines

    def text(self, reading: "Reading") -> str:
        encoding = self.encoding(reading)
        with self._stream() as stream:
            return stream.read().decode(encoding).removeprefix(_BOM)

    def can_hold(self, text: str, reading: "Reading") -> bool:
        encoding = self.encoding(reading)
        return text.encode(encoding, "replace").decode(encoding) == text

    def splice(self, splices: Sequence[Splice], reading: "Reading") -> bytes:
        """The same bytes but for the splices. If its encoding cannot hold them, all of it becomes UTF-8."""
        content, encoding = self.read(), self.encoding(reading)
        text = content.decode(encoding)
        mark, text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
        if not self.can_hold("".join(splice.text for splice in splices), reading):
            for_excel = _BOM * (self.suffix in (".csv", ".tsv"))
            return (for_excel + spliced(text, splices)).encode()
        if encoding.startswith(("utf", "iso2022")):  # these have one form for each text, or shift states
            return (mark + spliced(text, splices)).encode(encoding)
        # Shift-JIS and Big5 have two codes for some characters, so what stays is copied and not encoded again.
        parts, position = [], len(mark.encode(encoding))
        for kept, old, new in _pieces(text, splices):
            end = position + len(kept.encode(encoding))
            parts += [content[position:end], new.encode(encoding)]
            position = end + len(old.encode(encoding))
        return b"".join([mark.encode(encoding), *parts])


def line_end(text: str) -> str:
    """As the first line has it."""
    found = _LINE_END.search(text)
    return found[0] if found else "\n"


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
