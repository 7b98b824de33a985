"""Reads each file type into entries, and splices translations into its bytes, for `fill` and all corpora alike."""

from importlib import import_module

from lorelingo import languages
from lorelingo.errors import LorelingoError
from lorelingo.formats.document import Document, Entry, Reading, Shape
from lorelingo.formats.files import File

__all__ = ["MODULES", "Document", "Entry", "File", "Reading", "module_of", "open_document"]

MODULES = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dic", ".xlsx"), "tables"),
    **dict.fromkeys((".json", ".jsonc", ".jsonl", ".ndjson"), "jsons"),
    **dict.fromkeys((".po", ".pot"), "gettext"),
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff"), "xliff"),
    ".tmx": "tmx",
    ".srt": "subtitles",
}


def module_of(file: File, reading: Reading) -> str | None:
    """None for a type that is not read. A name such as `corpus.de` is text, if that language is in play."""
    if (suffix := file.suffix) in MODULES:
        return MODULES[suffix]
    code = languages.spelled(suffix[1:], reading.languages)
    return "tables" if code and languages.closest(code, reading.languages) else None


def open_document(file: File, reading: Reading, language: str | None = None, shape: Shape = None) -> Document:
    """`language` is given for a file that holds one language of a tree. `shape` is an earlier version's."""
    if not (module := module_of(file, reading)):
        raise LorelingoError(f"{file.name} is not a type that Lorelingo reads: {', '.join(MODULES)}.")
    document: Document = import_module(f"lorelingo.formats.{module}").read(file, reading, language, shape)
    return document
