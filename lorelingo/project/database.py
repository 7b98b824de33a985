"""The project's SQLite file: opening it, transactions, and its errors in a user's words."""

import json
import sqlite3
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lorelingo.errors import LorelingoError, first_line

FORMAT = 2
_PATIENCE = 120
"""Seconds to wait for another writer. `fill` holds the file while it reads a whole game."""


class Database:
    def __init__(self, path: Path, target: str) -> None:
        self.path, self.target = path, target
        with self.explained():
            self._db = sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False)
        self.execute, self.execute_many = self._db.execute, self._db.executemany

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, zlib.error, json.JSONDecodeError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if isinstance(error, sqlite3.ProgrammingError):
                raise
            if code.startswith("SQLITE_BUSY"):
                raise LorelingoError(f"{self.path.name} is in use by another program.") from error
            if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
                raise LorelingoError(f"{self.path.name} cannot be written: {first_line(error)}.") from error
            raise LorelingoError(
                f"{self.path.name} is damaged. Move it away and run again: "
                "the work is then recovered from the output and the workbook."
            ) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One inside another is part of it."""
        if self._db.in_transaction:
            yield
            return
        with self.explained():
            self.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    def check(self) -> None:
        """Damage is found before a file is written from what is left."""
        with self.explained():
            if (finding := self.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(finding)

    def stored_format(self) -> int | None:
        """None for a new file."""
        with self.explained():
            has_tables = self.execute("SELECT 1 FROM sqlite_master").fetchone()
            stated = self.execute("SELECT format, target FROM about").fetchone() if has_tables else None
            if stated and not isinstance(stated[0], int):
                raise sqlite3.DatabaseError("no format")
        if stated and stated[0] not in (1, FORMAT):
            raise LorelingoError(
                f"{self.path.name} has format {stated[0]}; this release reads up to {FORMAT}. Upgrade Lorelingo."
            )
        if stated and stated[1] != self.target:
            raise LorelingoError(f"This output is in {stated[1]}, not {self.target}. Choose another.")
        return stated[0] if stated else None

    def create(self) -> None:
        """Within a transaction, which `executescript` would end."""
        self.execute("DROP TABLE IF EXISTS files")  # format 1's
        statement = ""
        for line in Path(__file__).with_name("schema.sql").read_text(encoding="utf-8").splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                self.execute(statement)
                statement = ""
        self.execute("DELETE FROM about")
        self.execute("INSERT INTO about VALUES (?, ?)", (FORMAT, self.target))
        self.set("token", uuid.uuid4().hex[:6])

    def get(self, name: str, default: Any = None) -> Any:
        row = self.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, name: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))
