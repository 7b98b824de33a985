"""Reads and writes each file type once, for corpora, glossaries, test sets and `fill` alike."""

from importlib import import_module

from lorelingo.errors import LorelingoError
from lorelingo.formats.document import Document, Entry, Reading
from lorelingo.formats.files import File

__all__ = ["MODULES", "Document", "Entry", "File", "Reading", "open_document"]

MODULES = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dic", ".xlsx"), "tables"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "jsons"),
    **dict.fromkeys((".po", ".pot"), "gettext"),
    **dict.fromkeys((".tmx", ".xlf", ".xliff"), "exchange"),
    ".srt": "subtitles",
}


def open_document(file: File, reading: Reading, language: str | None = None) -> Document:
    """`language` is given for a file that holds one language of a tree."""
    if file.suffix not in MODULES:
        raise LorelingoError(f"{file.name} is not a type that Lorelingo reads: {', '.join(MODULES)}.")
    document: Document = import_module(f"lorelingo.formats.{MODULES[file.suffix]}").read(file, reading, language)
    return document
