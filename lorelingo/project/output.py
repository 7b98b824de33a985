"""Which file of the input becomes which file of the output, and replacing those files whole."""

import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from lorelingo import formats, languages, storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import File, Reading, drafts, trees
from lorelingo.formats.files import files_in, open_zip
from lorelingo.project.snapshots import digest

_NOTICES = ("readme.", "license.", "licence.", "copying.", "changelog.")


class Output:
    """One file for one file. For a folder or a zip, a folder, or a zip if its name says so.

    Files go by their names in the output. The one file of a single output has none.
    """

    def __init__(self, source: Path, path: Path, reading: Reading) -> None:
        if not source.exists():
            raise LorelingoError(f"There is no file or folder {source}.")
        self.source, self.single = source, source.is_file() and source.suffix.lower() != ".zip"
        self.path = (path / source.name if self.single and path.is_dir() else path).resolve()
        self._zipped = not self.single and self.path.suffix.lower() == ".zip"
        self.bundles: dict[str, trees.Bundle] = {}
        self.copies: dict[str, File] = {}
        """What goes along as it is."""
        self.skipped: dict[str, str] = {}
        """The input's files that are not filled, with the reason."""
        if self.single:
            self.bundles[""] = trees.bundles([source], reading)[0]
        else:
            self._arrange(reading)
        places = [self.path] if self.single or self._zipped else [self.path / name for name in self.bundles]
        inside = source.resolve()
        if any(place.resolve().is_relative_to(inside) for place in places) or (
            self.path.exists() and self.path.samefile(source)
        ):
            raise LorelingoError("The output would overwrite the input, or lie inside it. Choose another.")
        suffix = self.path.suffix.lower()
        if self.single and suffix in (".xlsx", ".zip") and suffix != source.suffix.lower():
            raise LorelingoError(f"The output has the type of the input, so its name must end in {source.suffix}.")
        if self.path.exists() and not (self.path.is_file() or (self.path.is_dir() and not self._zipped)):
            raise LorelingoError(f"{self.path} cannot be the output, as it is no ordinary file.")
        if not self.single and not self._zipped and self.path.is_file():
            raise LorelingoError(f"{self.path.name} is a file. The output must be a folder or a zip.")

    def _arrange(self, reading: Reading) -> None:
        found, target = trees.bundles([self.source], reading), reading.target
        joined = [bundle for bundle in found if None not in bundle.files]
        label = next((bundle.labels[target] for bundle in joined if target in bundle.labels), target)
        named = {
            bundle.name if None in bundle.files else bundle.labels.get(target, label).join(bundle.pattern): bundle
            for bundle in found
        }
        named = {name: bundle for name, bundle in named.items() if not name.endswith(drafts.WORKBOOK)}
        if any(not name.lower().endswith(".txt") for name in named):
            named = {name: bundle for name, bundle in named.items() if not _is_notice(name)}
        # Where each language has a folder of its own, the output is the target's folder.
        in_folders = len({bundle.pattern[0] for bundle in joined}) == 1 and joined[0].pattern[1].startswith("/")
        root = f"{joined[0].pattern[0]}{label}/" if in_folders else ""
        self.bundles = {name.removeprefix(root): bundle for name, bundle in named.items() if name.startswith(root)}
        used = {file.name for bundle in self.bundles.values() for file in bundle.files.values()}
        files = files_in(self.source)
        places = trees.places([file.name for file in files], reading) if len(files) > len(used) else {}
        for file in (file for file in files if file.name not in used):
            if (in_folders or not joined) and file.name.startswith(root):
                self.copies[file.name.removeprefix(root)] = file
            self.skipped[file.name] = _why_skipped(file, places.get(file.name), reading)

    def beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)

    def shown(self, name: str) -> str:
        return name or self.path.name

    def _place(self, name: str) -> Path:
        """The file on disk that holds it. A link is followed, so that it stays a link."""
        return self.path if self.single or self._zipped else (self.path / name).resolve()

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile | None]:
        size = self.path.stat().st_size if self._zipped and self.path.is_file() else 0
        if not size:
            yield None
            return
        with open_zip(self.path, self.path.name, size) as archive:
            yield archive

    def contents(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """What the output holds now, of those that are there."""
        with self._archive() as archive:
            for name in names:
                if archive and name in archive.NameToInfo:
                    yield name, File(name, lambda name=name: archive.open(name), 0).read()  # type: ignore[misc]
                elif not self._zipped and (place := self.path / name).is_file():
                    yield name, File.at(place).read()

    def _staged(self, name: str) -> Path:
        place = self._place(name)
        return place.with_name(f".{storage.digest(place.name)}.partial")

    def is_staged(self, name: str) -> bool:
        return self._staged(name).exists()

    def stage(self, files: Iterator[tuple[str, bytes]]) -> None:
        """Write each beside its place. In a zip, they go with all else that it holds."""
        if not self._zipped:
            for name, content in files:
                with self._scratch(name) as scratch:
                    scratch.write_bytes(content)
            return
        if not (first := next(files, None)):
            return
        with self._scratch("") as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as new:
            for name, content in chain([first], files):
                new.writestr(name, content)
            with self._archive() as old:
                for member in old.infolist() if old else ():
                    if old and member.filename not in new.NameToInfo:
                        new.writestr(member, old.read(member))

    @contextmanager
    def _scratch(self, name: str) -> Iterator[Path]:
        place, scratch = self._place(name), self._staged(name)
        check_writable(place)
        scratch.parent.mkdir(parents=True, exist_ok=True)
        scratch.unlink(missing_ok=True)
        try:
            scratch.touch()
            if place.exists():
                shutil.copymode(place, scratch)
            yield scratch
        except BaseException:
            scratch.unlink(missing_ok=True)
            raise

    def replace(self, names: Iterable[str], expected: Mapping[str, str]) -> bool:
        """Move what is staged into place, but not over a file whose digest is unexpected. Says whether all moved."""
        names = list(names)
        groups = [[*expected, *names]] if self._zipped else [[name] for name in names]
        is_whole = True
        for group in groups if names else ():
            if all(digest(content) == expected.get(name) for name, content in self.contents(dict.fromkeys(group))):
                os.replace(self._staged(group[0]), self._place(group[0]))
            else:
                is_whole = False
        return is_whole

    def discard(self, names: Iterable[str]) -> None:
        for name in names:
            self._staged(name).unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Replacing a file needs no right to it, so its owner's wish is checked here."""
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise LorelingoError(f"{path.name} is read-only.")


def _is_notice(name: str) -> bool:
    return name.rpartition("/")[2].lower().startswith(_NOTICES)


def _why_skipped(file: File, place: trees.Place | None, reading: Reading) -> str:
    if place and not languages.closest(place.code, reading.languages, 2):
        return "in another language"
    if not formats.module_of(file, reading):
        return "a type that Lorelingo does not read"
    if _is_notice(file.name) or file.name.endswith(drafts.WORKBOOK):
        return "a notice or a review workbook"
    return "outside the languages' folders"
