"""What every format offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from lorelingo import languages
from lorelingo.formats.files import File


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


@dataclass(slots=True)
class Entry:
    key: str
    """Unique in its file."""
    texts: dict[str, str]
    """By language, as the user's options spell it."""
    group: str = ""
    """The file, novel or chapter."""
    terms: dict[str, str] = field(default_factory=dict)
    locked: bool = False
    """Not to be filled: it holds an unreviewed draft, or is marked as not for translation."""
    internal: bool = False
    """A placeholder or an id, which is copied and never translated."""
    is_name: bool = False
    """A row of a name sheet."""

    def source(self, codes: Iterable[str]) -> str:
        """Its text in the first of these languages that it has."""
        return next((text for code in codes if (text := self.texts.get(code, "")).strip()), "")


class Human(str):
    """A translation that a person wrote for this very entry, which is not to be marked as a draft."""


class Document(ABC):
    marks_drafts = False
    """Whether a draft that is written here is `locked` until a person accepts it."""

    def __init__(self, file: File, reading: Reading, language: str | None = None) -> None:
        self.file, self.reading, self.language = file, reading, language
        """`language` is None if the file holds both sides."""

    @abstractmethod
    def entries(self) -> Iterator[Entry]: ...

    @abstractmethod
    def write(self, texts: Mapping[str, str], source: "Document | None") -> bytes:
        """The file with these translations put in. Keys that it lacks are added in the likeness of `source`."""

    def blank(self) -> "Document":
        """What a new target file starts from, where this is its source."""
        return self


def unique(key: str, seen: dict[str, int]) -> str:
    """Number the second and later rows that have the same key."""
    seen[key] = count = seen.get(key, 0) + 1
    return key if count == 1 else f"{key}#{count}"
