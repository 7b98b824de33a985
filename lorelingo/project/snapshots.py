"""Each output file as it was last written. What differs from its snapshot, a person has changed."""

import json
import zlib
from dataclasses import dataclass
from typing import NamedTuple

from lorelingo import formats
from lorelingo.formats import Document, File, Reading, Shape
from lorelingo.project.database import Database

Places = dict[str, tuple[int, int]]
"""For an entry's key, its unit and the revision that the file shows."""
_MOST_EARLIER = 22
"""Two for the present input and for each of the last ten patches. Each costs a changed file's size."""


class Reader(NamedTuple):
    """How a file was read, so that each later version of it is read alike, whatever the input becomes."""

    name: str
    sources: list[str]
    columns: dict[str, str]
    has_sources: bool
    marks_drafts: bool
    encoding: str | None
    shape: Shape

    @classmethod
    def of(cls, document: Document) -> "Reader":
        file, reading = document.file, document.reading
        return cls(
            file.name,
            list(reading.sources),
            dict(reading.columns),
            not document.language,
            document.marks_drafts,
            file.legacy_encoding,
            document.shape,
        )

    def open(self, content: bytes, target: str, shown_as: str) -> Document:
        """The file keeps the input's type, whatever its own name ends in."""
        suffix = File.of(self.name, b"").suffix
        suffix = suffix if suffix in formats.MODULES else ".txt"
        file = File.of(shown_as if shown_as.lower().endswith(suffix) else shown_as + suffix, content, self.encoding)
        reading = Reading(tuple(self.sources), target, columns=self.columns, filling=True)
        return formats.open_document(file, reading, None if self.has_sources else target, self.shape)


@dataclass
class Snapshot:
    content: bytes
    places: Places
    reader: Reader
    stamp: str
    """Of the input that it was made from."""
    version: int | None = None
    """Of the file's units. None if it is what a person saved."""


def digest(content: bytes) -> str:
    return File.of("", content).digest()


class Snapshots:
    def __init__(self, database: Database) -> None:
        self._db = database

    def digests(self, pending: bool = False) -> dict[str, str]:
        return dict(self._db.execute("SELECT file, digest FROM snapshots WHERE is_pending = ?", (pending,)))

    def up_to_date(self) -> set[str]:
        """The files whose units have not changed since they were written."""
        rows = self._db.execute("SELECT name FROM files JOIN snapshots s ON file = name AND s.version = files.version")
        return {row[0] for row in rows}

    def load(self, name: str) -> list[Snapshot]:
        """The current one, then those from before the input's latest changes, the newest first."""
        select = "SELECT content, places, reader, stamp FROM {} WHERE file = ? {}"
        rows = [
            *self._db.execute(select.format("snapshots", "AND NOT is_pending"), (name,)),
            *self._db.execute(select.format("earlier_snapshots", "ORDER BY rowid DESC"), (name,)),
        ]
        return [
            Snapshot(
                zlib.decompress(content),
                {key: (unit, revision) for key, unit, revision in json.loads(zlib.decompress(places))},
                Reader(*json.loads(reader)),
                stamp,
            )
            for content, places, reader, stamp in rows
        ]

    def propose(self, name: str, snapshot: Snapshot) -> None:
        """Store it as pending, so that a kill at any moment leaves the project knowing what the file holds."""
        places = json.dumps([(key, *place) for key, place in snapshot.places.items()]).encode()
        packed = (zlib.compress(part, level=1) for part in (snapshot.content, places))
        self._db.execute(
            "INSERT OR REPLACE INTO snapshots VALUES (?, 1, ?, ?, ?, ?, ?, ?)",
            (name, digest(snapshot.content), snapshot.version, snapshot.stamp, json.dumps(snapshot.reader), *packed),
        )

    def confirm(self, name: str) -> None:
        for statement in (
            "INSERT OR REPLACE INTO earlier_snapshots "
            "SELECT file, old.stamp, old.version IS NULL, old.reader, old.content, old.places "
            "FROM snapshots old JOIN snapshots new USING (file) WHERE file = :name AND new.is_pending "
            "AND NOT old.is_pending AND old.digest != new.digest",
            "DELETE FROM earlier_snapshots WHERE file = :name AND rowid NOT IN "
            "(SELECT rowid FROM earlier_snapshots WHERE file = :name ORDER BY rowid DESC LIMIT :most)",
            "DELETE FROM snapshots WHERE file = :name AND NOT is_pending",
            "UPDATE snapshots SET is_pending = 0 WHERE file = :name",
        ):
            self._db.execute(statement, {"name": name, "most": _MOST_EARLIER})

    def withdraw(self, name: str) -> None:
        self._db.execute("DELETE FROM snapshots WHERE file = ? AND is_pending", (name,))

    def keep(self, name: str, snapshot: Snapshot) -> None:
        self.propose(name, snapshot)
        self.confirm(name)
