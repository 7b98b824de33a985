"""Teach a small translation model one world's language."""

from importlib import import_module
from typing import TYPE_CHECKING

from lorelingo.errors import LorelingoError

if TYPE_CHECKING:
    from lorelingo.terms.glossary import Glossary, Term
    from lorelingo.translator import Request, Translation, Translator

__version__ = "0.1.0"
__all__ = ["Glossary", "LorelingoError", "Request", "Term", "Translation", "Translator"]


def __getattr__(name: str) -> object:
    """Import on first use, so that `lorelingo --help` starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'lorelingo' has no attribute {name!r}")
    module = "terms.glossary" if name in ("Glossary", "Term") else "translator"
    return getattr(import_module(f"lorelingo.{module}"), name)
