"""`prepare`: streams a corpus through the filters into three splits, with every dropped pair and a report."""

import json
import tempfile
from array import array
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
from tqdm import tqdm

from lorelingo import storage
from lorelingo.corpus import sources, splits
from lorelingo.corpus.cleaning import Cleaner, Filters
from lorelingo.corpus.report import Report
from lorelingo.errors import LorelingoError
from lorelingo.families.tokenizer import Tokenizer
from lorelingo.formats import Entry, Reading

DESCRIPTION = "corpus.json"
DROPPED = "dropped.jsonl"
REPORT = "report.html"
_FILES = (*(f"{name}.jsonl" for name in splits.NAMES), DROPPED)
_encode = json.JSONEncoder(ensure_ascii=False).encode
_Judged = tuple[Entry, dict[str, str], str | None]


@dataclass(frozen=True)
class Prepared:
    folder: Path

    @staticmethod
    def holds(path: str | Path) -> bool:
        return all((Path(path) / f"{name}.jsonl").is_file() for name in splits.NAMES[:2])

    def path(self, split: str) -> Path:
        return self.folder / f"{split}.jsonl"

    def rows(self, split: str, reading: Reading) -> Iterator[Entry]:
        if self.path(split).is_file():
            yield from sources.entries([self.path(split)], replace(reading, encoding="utf-8", columns={}))

    def languages(self) -> Reading | None:
        if not (self.folder / DESCRIPTION).is_file():
            return None
        described = json.loads((self.folder / DESCRIPTION).read_bytes())
        return Reading(tuple(described["sources"]), described["target"])


def line_key(text: str) -> int:
    """The same for lines that differ only in case and spacing, in every process and release."""
    return storage.number("".join(text.lower().split()))


def prepare(
    inputs: sources.Inputs,
    reading: Reading,
    folder: Path,
    filters: Filters | None = None,
    seed: int = 0,
    base: Tokenizer | None = None,
) -> Report:
    """With a `base`, the report lists the characters that it cannot spell."""
    _check_output(inputs, folder)
    report = Report(reading.sources, reading.target)
    with ExitStack() as stack:
        files = [stack.enter_context(_writer(stack.enter_context(storage.staged(folder / name)))) for name in _FILES]
        spool = stack.enter_context(
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n", dir=folder)
        )
        groups, keys = array("q"), array("q")
        numbers: dict[str, int] = {}
        for entry, texts, reason in _judge(inputs, reading, filters or Filters()):
            if reason and any(texts.values()):
                _drop(files[-1], report, {**texts, "file": entry.group, "key": entry.key}, reason)
            elif not reason:
                spool.write(_encode(texts | ({"terms": entry.terms} if entry.terms else {})) + "\n")
                groups.append(splits.TRAIN_ONLY if entry.is_name else numbers.setdefault(entry.group, len(numbers)))
                first = next(iter(texts.values()))
                keys.extend(line_key(texts.get(code, first)) for code in reading.sources)
                report.keep(texts)
        if not groups:
            causes = (
                ", ".join(f"{count:,} {reason}" for reason, count in report.dropped.most_common(3)) or "it is empty"
            )
            raise LorelingoError(
                f"The corpus has no usable {','.join(reading.sources)}→{reading.target} pair: {causes}."
            )
        lines = np.frombuffer(keys, np.int64).reshape(len(groups), -1)
        sides = splits.assign(np.frombuffer(groups, np.int64), lines[:, 0], seed)
        seen = np.zeros(len(sides), bool)
        for split in (1, 2):
            seen[sides == split] = np.isin(lines[sides == split], lines[sides < split]).any(1)
        spool.seek(0)
        for line, side, leaked in zip(spool, sides.tolist(), seen.tolist(), strict=True):
            if leaked:
                _drop(files[-1], report, json.loads(line), "held out, but also in training")
            else:
                files[side].write(line)
                report.kept[splits.NAMES[side]] += 1
    description = {
        "format": 1,
        "sources": reading.sources,
        "target": reading.target,
        "seed": seed,
        **report.kept,
        "dropped": report.dropped,
    }
    storage.write_file(folder / DESCRIPTION, json.dumps(description, indent=1) + "\n")
    storage.write_file(folder / REPORT, report.html(base))
    return report


def _check_output(inputs: sources.Inputs, folder: Path) -> None:
    if folder.is_file():
        raise LorelingoError(f"{folder} is a file. The output must be a folder.")
    if any(
        folder.resolve().is_relative_to(path) or (path.parent == folder.resolve() and path.name in _FILES)
        for path in (Path(name).resolve() for name in inputs)
    ):
        raise LorelingoError("The output would mix with the input. Choose another folder.")
    if not (folder / DESCRIPTION).is_file() and (
        taken := [name for name in (*_FILES, REPORT) if (folder / name).exists()]
    ):
        raise LorelingoError(f"{folder} holds a {taken[0]} that `prepare` did not write. Choose another folder.")


def _writer(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8", errors="replace", newline="\n")


def _drop(file: IO[str], report: Report, row: dict[str, Any], reason: str) -> None:
    file.write(_encode({**row, "reason": reason}) + "\n")
    report.drop(row, reason)


def _judge(inputs: sources.Inputs, reading: Reading, filters: Filters) -> Iterator[_Judged]:
    cleaner = Cleaner(reading.sources, reading.target, filters)
    entries = tqdm(
        sources.entries(inputs, reading), "Reading", unit=" rows", leave=False, disable=None, mininterval=0.5
    )
    judged = ((entry, *cleaner.clean(entry)) for entry in entries)
    if filters.min_similarity is None:
        yield from judged
        return
    from lorelingo.corpus.similarity import Similarity

    similarity = Similarity()
    while batch := list(islice(judged, 1024)):
        kept = [texts for _, texts, reason in batch if not reason]
        scores = iter(
            similarity([next(iter(texts.values())) for texts in kept], [texts[reading.target] for texts in kept])
        )
        for entry, texts, reason in batch:
            yield entry, texts, reason or ("dissimilar" if next(scores) < filters.min_similarity else None)
