"""Tells the drafts in an output of `fill` from people's text, in the file types that have no mark for them."""

import sqlite3
from collections.abc import Container
from contextlib import closing
from pathlib import Path

from lorelingo.errors import LorelingoError
from lorelingo.formats.document import Entry

PROJECT, WORKBOOK = ".journal", ".review.xlsx"
"""What `fill` adds to its output's name for the two files that it keeps beside it."""


def unreviewed(path: Path) -> set[tuple[str, str]]:
    """Each source with its draft, from the projects of the outputs that `path` is, holds or lies in."""
    path = path.resolve()
    projects = [one.with_name(one.name + PROJECT) for one in (path, *path.parents) if one.name]
    projects += path.rglob("*" + PROJECT) if path.is_dir() else []
    found: set[tuple[str, str]] = set()
    for project in filter(_is_database, projects):
        try:
            with closing(sqlite3.connect(project, timeout=60)) as database:
                if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'unreviewed'").fetchone():
                    found.update(database.execute("SELECT source, text FROM unreviewed"))
        except sqlite3.Error as error:
            raise LorelingoError(
                f"{project.name} cannot be read, so drafts cannot be told from translations."
            ) from error
    return found


def is_among(drafts: Container[tuple[str, str]], entry: Entry, target: str) -> bool:
    """The project may have been filled from another source language than the entry is now read in."""
    return any((source, entry.texts.get(target, "")) in drafts for source in entry.texts.values())


def _is_database(path: Path) -> bool:
    """A game may have a `quest.journal` of its own."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"
