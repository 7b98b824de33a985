"""What every format offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from lorelingo import languages
from lorelingo.formats.files import File
from lorelingo.formats.rules import NO_RULES, Rules

Shape = Any
"""What a reader had to work out about a file, such as its columns, in a form that JSON can hold.

A filled or edited copy is opened with it, so that the new text cannot change how the file is read.
"""


@dataclass(frozen=True)
class Reading:
    """What the user has said about their files. A glossary may be read with no languages."""

    sources: tuple[str, ...] = ()
    target: str = ""
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """For a language, its column's header or number."""
    filling: bool = False
    """Whether the target may be absent."""
    glossary: bool = False
    """Whether a third column with no header is a note."""

    @classmethod
    def of(
        cls, sources: str | None, target: str | None, encoding: str | None = None, columns: str | None = None
    ) -> "Reading":
        """From options as users type them. `columns` lists the sources' columns, then the target's."""
        codes = languages.normalize_all(sources) if sources else ()
        code = languages.normalize(target) if target else ""
        names = [name.strip() for name in columns.split(",")] if columns else []
        return cls(codes, code, encoding, dict(zip((*codes, code), names, strict=False)))

    @property
    def languages(self) -> tuple[str, ...]:
        return (*self.sources, self.target) if self.target else self.sources


class Skip(StrEnum):
    """Why an entry is not translated."""

    INTERNAL = "an id or a placeholder"
    NO_MESSAGE = "a note or a setting beside a message"
    SHARED = "a column that is the same in both languages"
    PROTECTED = "locked, or marked as not for translation"
    BLANKED = "translated as white space, which hides it"
    FORMULA = "a formula"
    MERGED = "part of a merged cell"
    KEY_TAKEN = "its row number belongs to another line in the target's file"
    STRUCTURE = "a list or another structure where its translation would go"
    LOOKALIKE = "text that cannot be told from an inline code"

    @property
    def can_be_overruled(self) -> bool:
        """Whether a person's translation can still be written there."""
        return self not in (Skip.FORMULA, Skip.MERGED, Skip.KEY_TAKEN, Skip.STRUCTURE, Skip.LOOKALIKE)


@dataclass(slots=True)
class Entry:
    key: str
    """Its address, unique in this version of the file. It may be a row number."""
    texts: dict[str, str]
    """By language, as the user's options spell it."""
    group: str = ""
    """The file, novel or chapter."""
    terms: dict[str, str] = field(default_factory=dict)
    name: str = ""
    """What the file itself calls it, which stays when rows move. Empty where only its place tells."""
    context: str = ""
    """What tells it from other entries of the same name and source, such as the rest of its row."""
    unreviewed: bool = False
    """Whether its translation is marked as a draft."""
    skip: Skip | None = None
    rules: Rules = NO_RULES
    is_name: bool = False
    """A row of a name sheet."""

    @property
    def internal(self) -> bool:
        """Whether it is no language at all, and so no data either."""
        return self.skip in (Skip.INTERNAL, Skip.NO_MESSAGE, Skip.SHARED)

    def source(self, codes: Iterable[str]) -> str:
        """Its text in the first of these languages that it has."""
        for code in codes:
            if (text := self.texts.get(code, "")).strip():
                return text
        return ""


class Human(str):
    """A translation that a person wrote for this very entry, which is not to be marked as a draft."""


class Document(ABC):
    marks_drafts = False
    """Whether a draft that is written here reads back as `unreviewed`."""
    shape: Shape = None

    def __init__(self, file: File, reading: Reading, language: str | None = None) -> None:
        self.file, self.reading, self.language = file, reading, language
        """`language` is None if the file holds both sides."""

    @abstractmethod
    def entries(self) -> Iterator[Entry]: ...

    @abstractmethod
    def write(self, texts: Mapping[str, str], source: "Document | None") -> bytes:
        """The file's bytes with these translations spliced in. Keys that it lacks are added as `source` has them."""

    def blank(self) -> "Document":
        """What a new target file starts from, where this is its source."""
        return self

    def follow(self, source: "Document") -> "Document":
        """This file of a tree, with its entries lined up with those of the same file in the source language."""
        return self

    def obstacle(self, key: str) -> Skip | None:
        """Why the source's entry with this key cannot be added here."""
        return None

    def remarks(self) -> list[str]:
        """What a user should know of how it was read: the columns, and the sheets that were passed over."""
        return []


def unique(key: str, seen: dict[str, int]) -> str:
    """Number the second and later rows that have the same key."""
    seen[key] = count = seen.get(key, 0) + 1
    return key if count == 1 else unique(f"{key}#{count}", seen)
