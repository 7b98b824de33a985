"""One line's way: set markup aside, match terms, split sentences, decode, verify, restore, and flag."""

from lorelingo.translator.records import Request, TermResult, Translation
from lorelingo.translator.translator import Translator

__all__ = ["Request", "TermResult", "Translation", "Translator"]
