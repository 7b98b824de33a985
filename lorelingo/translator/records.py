"""What a translator is given, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Request:
    texts: Mapping[str, str]
    """The same line in one or more source languages."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """Terms for this line alone. They go before the glossary."""


@dataclass(frozen=True)
class TermResult:
    source: str
    target: str
    applied: bool
    written: str = ""
    """The source term as the line writes it."""
    required: bool = True
    form: str = ""
    """The target as the translation writes it, which may be inflected."""


@dataclass
class Translation:
    text: str
    terms: list[TermResult] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    confidence: float = 1.0
    """The mean probability of a token in the least certain sentence."""

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        terms = [{"source": term.source, "target": term.target, "applied": term.applied} for term in self.terms]
        return {"text": self.text, "terms": terms, "flags": self.flags}
