"""What `fill` remembers between runs, in a SQLite file beside the output."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lorelingo import storage
from lorelingo.errors import LorelingoError
from lorelingo.translator import Translation

FORMAT = 1
_TABLES = """
CREATE TABLE IF NOT EXISTS about (format INTEGER, target TEXT);
CREATE TABLE IF NOT EXISTS drafts (id TEXT PRIMARY KEY, result TEXT);
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, records TEXT);
"""


def mark(text: str) -> int:
    """Stands for a text in the journal. Editors change line ends, so those do not count."""
    return storage.number(text.replace("\r\n", "\n")) if text else 0


@dataclass(slots=True)
class Record:
    """What is known of one entry."""

    source: int
    given: int = 0
    """The translation that the input had."""
    written: list[int] = field(default_factory=list)
    """What the output was given last, and until that write is known to be done, what it held before."""
    drafted: bool = False
    edit: str = ""
    """A person's translation of this source."""
    note: str = ""


Records = dict[str, Record]


class Journal:
    def __init__(self, path: Path, target: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
        try:
            self._db.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE;" + _TABLES + "COMMIT;")
            about = self._db.execute("SELECT * FROM about").fetchone()
        except sqlite3.Error as error:
            self.close()
            cause = "is in use by another `fill`" if "locked" in str(error) else "is damaged. Move it away"
            raise LorelingoError(f"{path.name} {cause}.") from error
        if about and about != (FORMAT, target):
            self.close()
            raise LorelingoError(
                f"This output is in {about[1]}, not {target}. Choose another."
                if about[0] == FORMAT
                else f"{path.name} has format {about[0]}; this release reads {FORMAT}. Upgrade Lorelingo."
            )
        self._about = None if about else (FORMAT, target)

    def close(self) -> None:
        self._db.close()

    def records(self, name: str) -> Records | None:
        """None for a file that `fill` has never written."""
        row = self._db.execute("SELECT records FROM files WHERE name = ?", (name,)).fetchone()
        return {key: Record(*fields) for key, fields in json.loads(row[0]).items()} if row else None

    def keep_records(self, files: Mapping[str, Records]) -> None:
        def encoded(records: Records) -> str:
            return json.dumps(
                {k: (r.source, r.given, r.written, r.drafted, r.edit, r.note) for k, r in records.items()}
            )

        self._store("files", ((name, encoded(records)) for name, records in files.items()))

    def draft(self, key: str) -> Translation | None:
        row = self._db.execute("SELECT result FROM drafts WHERE id = ?", (key,)).fetchone()
        return Translation(**json.loads(row[0])) if row else None

    def keep_drafts(self, drafts: Mapping[str, Translation]) -> None:
        fields = ({"text": one.text, "flags": one.flags, "confidence": one.confidence} for one in drafts.values())
        self._store("drafts", zip(drafts, map(json.dumps, fields), strict=True))

    def _store(self, table: str, rows: Iterable[tuple[str, str]]) -> None:
        with self._db:
            if self._about:
                self._db.execute("INSERT INTO about VALUES (?, ?)", self._about)
            self._db.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", rows)
        self._about = None
