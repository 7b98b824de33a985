"""Which file of the input becomes which file of the output, and writing them whole."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from lorelingo import storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import File, Reading, trees
from lorelingo.formats.files import files_in


class Output:
    """One file for one file. For a folder or a zip, a folder, or a zip if its name says so."""

    def __init__(self, source: Path, path: Path, reading: Reading) -> None:
        if not source.exists():
            raise LorelingoError(f"There is no file or folder {source}.")
        self.single = source.is_file() and source.suffix.lower() != ".zip"
        self.path = (path / source.name if self.single and path.is_dir() else path).resolve()
        self._zipped = not self.single and self.path.suffix.lower() == ".zip"
        self.bundles, self.copies = _arrange(source, reading)
        """By their names in the output: what is filled, and what goes along as it is."""
        places = [self.path] if self.single or self._zipped else [self.path / name for name in self.bundles]
        if any(place.resolve().is_relative_to(source.resolve()) for place in places) or (
            self.path.exists() and self.path.samefile(source)
        ):
            raise LorelingoError("The output would overwrite the input, or lie inside it. Choose another.")
        if (
            self.single
            and self.path.suffix.lower() in (".xlsx", ".zip")
            and self.path.suffix.lower() != source.suffix.lower()
        ):
            raise LorelingoError(f"The output has the type of the input, so its name must end in {source.suffix}.")
        if not self.single and not self._zipped and self.path.is_file():
            raise LorelingoError(f"{self.path.name} is a file. The output must be a folder or a zip.")

    def beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)

    def earlier(self) -> dict[str, File]:
        """What the output holds now."""
        if not self.path.exists() or (self.path.is_file() and not self.path.stat().st_size):
            return {}
        if self.single:
            return {name: File.at(self.path, name) for name in self.bundles}
        return {file.name: file for file in files_in(self.path)}

    def write(self, filled: Iterable[tuple[str, bytes]]) -> None:
        """Files that the output already holds, and that are not filled, stay as they are."""
        earlier = self.earlier()
        if not self._zipped:
            for name, content in filled:
                storage.write_file(self.path if self.single else self.path / name, content)
            for name in self.copies.keys() - earlier.keys():
                storage.write_file(self.path / name, self.copies[name].read())
            return
        kept = {name: file.read() for name, file in (self.copies | earlier).items() if name not in self.bundles}
        del earlier
        with storage.staged(self.path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
            for files in (filled, kept.items()):
                for name, content in files:
                    archive.writestr(name, content)


def _arrange(source: Path, reading: Reading) -> tuple[dict[str, trees.Bundle], dict[str, File]]:
    found = trees.bundles([source], reading)
    joined = [bundle for bundle in found if None not in bundle.files]
    label = next(
        (bundle.labels[reading.target] for bundle in joined if reading.target in bundle.labels), reading.target
    )
    named = {
        bundle.name if None in bundle.files else bundle.labels.get(reading.target, label).join(bundle.pattern): bundle
        for bundle in found
    }
    if any(not name.lower().endswith(".txt") for name in named):
        named = {name: bundle for name, bundle in named.items() if not _is_notice(name)}
    root = ""
    if joined:
        if len({bundle.pattern[0] for bundle in joined}) > 1 or not joined[0].pattern[1].startswith("/"):
            return named, {}
        root = f"{joined[0].pattern[0]}{label}/"
    bundles = {name.removeprefix(root): bundle for name, bundle in named.items() if name.startswith(root)}
    files = {file.name.removeprefix(root): file for file in files_in(source) if file.name.startswith(root)}
    return bundles, {name: file for name, file in files.items() if name not in bundles}


def _is_notice(name: str) -> bool:
    return name.rpartition("/")[2].lower().startswith(("readme.", "license.", "licence.", "copying.", "changelog."))
