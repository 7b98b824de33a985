"""What all tabs and routes share: the server's state, and each visitor's own."""

import re
import tempfile
import zipfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from lorelingo.errors import LorelingoError
from lorelingo.evaluation.compare import Comparison
from lorelingo.formats import Reading
from lorelingo.formats.files import open_zip
from lorelingo.project.fill import Fill
from lorelingo.project.units import Unit
from lorelingo.terms import files
from lorelingo.terms.glossary import Glossary, Term
from lorelingo.translator import Translator
from lorelingo.ui.job import Job
from lorelingo.ui.pool import Offer, Pool
from lorelingo.ui.settings import Settings

_PATH = re.compile(r"(?<![\w.:/<-])(?:/[\w.@+-]+)+/(?=[\w.@+-])")


@dataclass(eq=False)
class Visitor:
    """One open page."""

    locale: str = "en"
    glossary: Glossary | None = None
    """None until the visitor changes the owner's."""
    shown_terms: list[Term] = field(default_factory=list)
    offers: dict[str, Offer] = field(default_factory=dict)
    fill: Fill | None = None
    shown_units: list[Unit] = field(default_factory=list)
    comparison: Comparison | None = None

    @cached_property
    def _scratch(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(prefix="lorelingo-", ignore_cleanup_errors=True)

    @property
    def folder(self) -> Path:
        """Goes when the visitor does."""
        return Path(self._scratch.name)


class Studio:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.limits, self.pool = settings, settings.limits, Pool(settings)
        reading = Reading.of(settings.source, settings.target) if settings.source and settings.target else None
        self.glossary = files.read(settings.glossary, reading).glossary if settings.glossary else Glossary()
        self.job: Job | None = None

    def names(self, visitor: Visitor) -> list[str]:
        return list(self.pool.offers | visitor.offers)

    def offer(self, visitor: Visitor, name: str | None) -> Offer:
        if not name or not isinstance(name, str):
            raise LorelingoError("Choose a system first.")
        return visitor.offers.get(name) or self.pool.offer(name)

    def glossary_of(self, visitor: Visitor) -> Glossary:
        return self.glossary if visitor.glossary is None else visitor.glossary

    def translator(
        self, visitor: Visitor, name: str, source: str, target: str, use_glossary: bool = True
    ) -> Translator:
        shared = self.pool.translator(self.offer(visitor, name), source or "", target or "")
        return shared.using(self.glossary_of(visitor) + shared.glossary if use_glossary else Glossary())

    def uploaded(self, name: str | None) -> Path:
        if not name:
            raise LorelingoError("Upload a file first.")
        path = Path(name)
        if zipfile.is_zipfile(path):
            with open_zip(path, path.name, path.stat().st_size) as archive:
                self.limits.check("expanded_bytes", sum(member.file_size for member in archive.infolist()))
        return path

    def told(self, message: object) -> str:
        """A message without the server's folders, unless only the owner can see it."""
        return _PATH.sub("", str(message)) if self.settings.public else str(message)
