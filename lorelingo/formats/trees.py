"""Finds the files that belong together in folders and zips with one tree per language, and joins their entries."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from lorelingo import formats, languages
from lorelingo.errors import LorelingoError
from lorelingo.formats.document import Document, Entry, Reading, Skip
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
        """Its documents, the first source's first. When filling a tree, one is the target's, even if it is new."""
        order = [code for code in (None, *reading.languages) if code in self.files]
        documents = {code: formats.open_document(self.files[code], reading, code) for code in order}
        first = documents[order[0]]
        documents |= {code: documents[code].follow(first) for code in order[1:]}
        if reading.filling and None not in documents and reading.target not in documents:
            documents[reading.target] = first.blank()
        return documents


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


def _named_files(paths: Sequence[Path], reading: Reading) -> list[File]:
    """Those that can be read. Of several inputs, each keeps its folder's name, which may be its language."""
    files = []
    for path in paths:
        for file in files_in(path):
            alone = file.name == path.name and path.is_file()
            folder = path.resolve() if path.is_dir() else path.resolve().parent
            if len(paths) > 1 and (path.is_dir() or (alone and languages.spelled(folder.name, reading.languages))):
                file.name = f"{folder.name}/{file.name}"
            if alone or formats.module_of(file, reading):
                files.append(file)
    return files


class Place(NamedTuple):
    """A path, cut around the part that names its language."""

    before: str
    after: str
    label: str
    code: str

    @property
    def family(self) -> tuple[str, str]:
        """The same for the folders that stand side by side, or for the files whose names differ only in it."""
        return self.before, "/" if self.after.startswith("/") else self.after


def _place(name: str, reading: Reading) -> Place | None:
    """A language that is in play goes first."""
    other = None
    for before, label, after in _places(name):
        if code := languages.spelled(label, reading.languages):
            if languages.closest(code, reading.languages):
                return Place(before, after, label, code)
            other = other or Place(before, after, label, code)
    return other


def places(names: Sequence[str], reading: Reading) -> dict[str, Place]:
    """Of the files whose paths name a language. `bg/` is Bulgarian only beside a language that is in play."""
    found = {name: place for name in names if (place := _place(name, reading))}
    families = {place.family for place in found.values() if languages.closest(place.code, reading.languages)}
    return {
        name: place
        for name, place in found.items()
        if place.family in families or languages.base(place.code) in languages.COMMON
    }


def bundles(paths: Sequence[Path], reading: Reading) -> list[Bundle]:
    files = _named_files(paths, reading)
    named = places([file.name for file in files], reading) if len(files) > 1 else {}
    found: dict[tuple[str, str], dict[str, tuple[File, str]]] = defaultdict(dict)
    singles = []
    for file in files:
        if (place := named.get(file.name)) and place.code not in found[place.before, place.after]:
            found[place.before, place.after][place.code] = file, place.label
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
            labels: dict[str | None, str] = {code: label for code, (_, label) in members.items()}
            joined.append(Bundle(pattern, {code: file for code, (file, _) in members.items()}, labels))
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

    are_text = all(file.suffix == ".txt" or file.suffix not in formats.MODULES for file in files)
    return are_text and all(isinstance(formats.open_document(file, reading), Lines) for file in files)


def join(documents: Mapping[str | None, Document]) -> Iterator[Entry]:
    """The first document's entries, with the texts that the others have for the same key."""
    from lorelingo.formats.gettext import Catalogue
    from lorelingo.formats.tables import Lines

    first, *others = dict.fromkeys(documents.values())
    target = documents.get(first.reading.target)
    if target and not target.language:  # a type that holds both sides, such as XLIFF
        yield from target.entries()
    elif others and isinstance(first, Lines):
        yield from _join_lines([first, *others])
    elif isinstance(target, Catalogue) and target is not first:
        yield from _join_messages([one for one in (first, *others) if one is not target], target)
    else:
        tables = [(other, {entry.key: entry for entry in other.entries()}) for other in others]
        for entry in first.entries():
            for other, table in tables:
                if match := table.get(entry.key):
                    entry.texts = match.texts | entry.texts
                if other is target and first.reading.filling:
                    _take_place(entry, match, other)
                elif other is target and match:
                    entry.unreviewed = match.unreviewed
            yield entry


def _take_place(entry: Entry, match: Entry | None, target: Document) -> None:
    """What can be written is for the target's file to say."""
    if match:
        entry.unreviewed, entry.rules = match.unreviewed, match.rules
    own = match.skip if match else target.obstacle(entry.key)
    if own and (own is Skip.BLANKED or not own.can_be_overruled):
        entry.skip = own
    elif entry.skip is Skip.FORMULA or entry.skip is Skip.MERGED:
        entry.skip = None


def _join_messages(sources: Sequence[Document], target: Document) -> Iterator[Entry]:
    """The target's entries lead, because languages differ in their number of plural forms."""
    tables = []
    for source in sources:
        entries = list(source.entries())
        tables.append(({entry.key: entry for entry in entries}, {entry.name: entry for entry in entries}))
    for entry in target.entries():
        for by_key, last_forms in tables:
            if match := by_key.get(entry.key) or last_forms.get(entry.name):
                entry.texts = match.texts | entry.texts
        yield entry


def _join_lines(documents: Sequence[Document]) -> Iterator[Entry]:
    for row in zip_longest(*(document.entries() for document in documents)):
        present = [entry for entry in row if entry]
        if len(present) == len(row):
            texts = {code: text for entry in present for code, text in entry.texts.items()}
            yield Entry(present[0].key, texts, rules=present[0].rules)
        elif any(text.strip() for entry in present for text in entry.texts.values()):
            counts = " and ".join(
                f"{document.file.name} has {sum(1 for _ in document.entries()):,}" for document in documents
            )
            raise LorelingoError(f"Aligned files must have the same number of lines, but {counts}.")
