"""Entries from files, folders, zips and Hub datasets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lorelingo import formats, languages, orthography, storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry, File, Reading, drafts, trees
from lorelingo.formats.files import files_in
from lorelingo.formats.jsons import Records
from lorelingo.markup import MARKUP
from lorelingo.terms import mine
from lorelingo.terms.glossary import Term

Inputs = Sequence[str | Path]
_DATASET = re.compile(r"(?P<id>\w[\w.-]*/\w[\w.-]*)(?::(?P<config>[\w.-]+))?")


def entries(inputs: Inputs, reading: Reading) -> Iterator[Entry]:
    """Each entry's group is its novel or chapter if the file says, else the file. A draft counts as no translation."""
    paths = [Path(name) for name in inputs if Path(name).exists()]
    for name in (str(name) for name in inputs if not Path(name).exists()):
        dataset = _DATASET.fullmatch(name)
        if not dataset or Path(name).parent.is_dir() or Path(name).suffix.lower() in (*formats.MODULES, ".zip"):
            raise LorelingoError(f"There is no file or folder {name}.")
        yield from _dataset(dataset["id"], dataset["config"], reading)
    known = set().union(*map(drafts.unreviewed, paths))
    for bundle in trees.bundles(paths, reading) if paths else ():
        for entry in trees.join(bundle.open(reading)):
            entry.group = entry.group or bundle.name
            if entry.unreviewed or (known and drafts.is_among(known, entry, reading.target)):
                entry.unreviewed, entry.texts[reading.target] = True, ""
            yield entry


def digest(name: str, reading: Reading, without: Path) -> str:
    """Changes whenever what `entries` reads from this input may. Files in the folder `without` do not count."""
    path, inside = Path(name), without.resolve()
    if not path.exists():
        return storage.digest([storage.number(repr(entry)) for entry in entries([name], reading)])
    files = files_in(path) if path.is_dir() else [File.at(path)]
    if path.is_dir():
        read = (file for file in files if formats.module_of(file, reading))
        files = [file for file in read if not (path / file.name).resolve().is_relative_to(inside)]
    return storage.digest([(file.name, file.digest()) for file in files], sorted(drafts.unreviewed(path)))


def _dataset(name: str, config: str | None, reading: Reading) -> Iterator[Entry]:
    import datasets

    from lorelingo.hub.client import explained

    with explained(f"find {name} on disk, or get it as a dataset from"):
        rows = datasets.load_dataset(name, config, split="train")
    records = Records(reading)
    for number, row in enumerate(rows, 1):
        if entry := records.entry(
            f"row {number}", row.get("translation") if isinstance(row.get("translation"), dict) else row
        ):
            yield entry


def mined_terms(inputs: Inputs, reading: Reading, least: int = 3) -> list[Term]:
    """Names from name sheets as they are, then what the other lines suggest. Each term's note has its counts."""
    source, target = reading.sources[0], reading.target
    pairs: dict[tuple[str, str], None] = {}
    names = []
    for entry in entries(inputs, replace(reading, sources=(source,))):
        one, other = (MARKUP.plain(entry.texts.get(code, "")).strip() for code in (source, target))
        if one and other and not entry.internal and not (languages.KANA.search(other) and target != "ja"):
            pair = one, orthography.to_script(other, target) if orthography.in_other_script(other, target) else other
            if entry.is_name:
                names.append(pair)
            else:
                pairs[pair] = None
    listed = mine.from_names(names, list(pairs), source) if names else []
    known = {name for name, _ in names}
    found = listed + [
        one for one in mine.mine(list(pairs), source, target, least=least) if one.term.source not in known
    ]
    if not found:
        raise LorelingoError(f"No term was found in {len(pairs):,} pairs. A term must come at least {least} times.")
    return [replace(one.term, note=f"{one.agreeing} of {one.lines} lines") for one in found]
