"""Finds the files that belong together in folders and zips with one tree per language, and joins their entries."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from lorelingo import formats, languages
from lorelingo.errors import LorelingoError
from lorelingo.formats.document import Document, Entry, Reading
from lorelingo.formats.files import File, files_in

_SUFFIX = re.compile(r"(.*?[._-])((?:zh[_-])?[A-Za-z]{2,4}(?:[_-][A-Z]{2})?)")


@dataclass
class Bundle:
    """One file that holds both sides, or the same file in each language."""

    pattern: tuple[str, str]
    """The path before and after the part that names the language."""
    files: dict[str | None, File] = field(default_factory=dict)
    labels: dict[str | None, str] = field(default_factory=dict)
    """How the path spells each language."""

    @property
    def name(self) -> str:
        return "*".join(self.pattern) if None not in self.files else self.files[None].name

    def open(self, reading: Reading) -> dict[str | None, Document]:
        """Its documents, the first source's first."""
        order = [code for code in (None, *reading.languages) if code in self.files]
        return {code: formats.open_document(self.files[code], reading, code) for code in order}


def _places(name: str) -> Iterator[tuple[str, str, str]]:
    """Each way to cut a path around a language: a folder's name, the file's, the end of it, or its suffix."""
    for part in re.finditer(r"[^/]+(?=/)", name):
        yield name[: part.start()], part[0], name[part.end() :]
    folder, slash, file = name.rpartition("/")
    stem, dot, suffix = file.rpartition(".")
    yield folder + slash, stem, dot + suffix
    if ending := _SUFFIX.fullmatch(stem):
        yield folder + slash + ending[1], ending[2], dot + suffix
    yield folder + slash + stem + dot, suffix, ""


def bundles(paths: Sequence[Path], reading: Reading) -> list[Bundle]:
    files = []
    for path in paths:
        for file in files_in(path):
            alone = file.name == path.name and path.is_file()
            if len(paths) > 1 and (path.is_dir() or (alone and languages.spelled(path.resolve().parent.name))):
                file.name = f"{(path.resolve() if path.is_dir() else path.resolve().parent).name}/{file.name}"
            if alone or file.suffix in formats.MODULES:
                files.append(file)
    found: dict[tuple[str, str], dict[str, tuple[File, str]]] = defaultdict(dict)
    singles = []
    for file in files:
        place = next((place for place in _places(file.name) if languages.spelled(place[1])), None)
        code = languages.spelled(place[1]) if place else None
        if place and code and len(files) > 1 and code not in found[place[0], place[2]]:
            found[place[0], place[2]][code] = file, place[1]
        else:
            singles.append(Bundle((file.name, ""), {None: file}))
    spelled = {code for offered in found.values() for code in offered}
    chosen = _choose(spelled, reading)
    if (
        len(chosen) < 2
        and not reading.filling
        and len(files) == len(reading.languages) == len(paths)
        and _all_lines(files, reading)
    ):
        return [Bundle((files[0].name, ""), dict(zip(reading.languages, files, strict=True)))]
    joined = []
    for pattern, offered in found.items():
        if members := {language: offered[code] for language, code in chosen.items() if code in offered}:
            joined.append(
                Bundle(
                    pattern,
                    {code: file for code, (file, _) in members.items()},
                    {code: label for code, (_, label) in members.items()},
                )
            )
    if len(chosen) == 1 and not (reading.filling and reading.target not in chosen):
        # One language's tree alone can only hold files with both sides, as PO does.
        joined = [Bundle((file.name, ""), {None: file}) for bundle in joined for file in bundle.files.values()]
    if joined and len(chosen) > 1:
        singles = [
            bundle for bundle in singles if bundle.files[None].suffix not in (".txt", ".json")
        ]  # notes and settings
    if not joined and not singles:
        held = f"it has {', '.join(sorted(spelled))}" if spelled else f"the types are {', '.join(formats.MODULES)}"
        raise LorelingoError(f"{paths[0].name} holds no file in {' or '.join(reading.languages)}: {held}.")
    return joined + singles


def _choose(offered: set[str], reading: Reading) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for least in (3, 2, 1):
        for language in reading.languages:
            free = sorted(offered - set(chosen.values()))
            other_script = least == 1 and reading.filling and language == reading.target
            if language not in chosen and not other_script and (code := languages.closest(language, free, least)):
                chosen[language] = code
    return chosen


def _all_lines(files: Sequence[File], reading: Reading) -> bool:
    from lorelingo.formats.tables import Lines

    return all(file.suffix == ".txt" and isinstance(formats.open_document(file, reading), Lines) for file in files)


def join(documents: dict[str | None, Document]) -> Iterator[Entry]:
    """The first document's entries, with the texts that the others have for the same key."""
    from lorelingo.formats.tables import Lines

    first, *others = documents.values()
    if others and isinstance(first, Lines):
        yield from _join_lines([first, *others])
        return
    tables = [{entry.key: entry for entry in other.entries()} for other in others]
    for entry in first.entries():
        for table in tables:
            if match := table.pop(entry.key, None):
                entry.texts, entry.locked = match.texts | entry.texts, entry.locked or match.locked
        yield entry
    if tables:  # a PO file can hold both sides of an entry that the first file lacks
        yield from (entry for entry in tables[-1].values() if len(entry.texts) > 1)


def _join_lines(documents: Sequence[Document]) -> Iterator[Entry]:
    for row in zip_longest(*(document.entries() for document in documents)):
        present = [entry for entry in row if entry]
        if len(present) == len(row):
            yield Entry(present[0].key, {code: text for entry in present for code, text in entry.texts.items()})
        elif any(text.strip() for entry in present for text in entry.texts.values()):
            counts = " and ".join(
                f"{document.file.name} has {sum(1 for _ in document.entries()):,}" for document in documents
            )
            raise LorelingoError(f"Aligned files must have the same number of lines, but {counts}.")
