"""Tells codes from text. Each engine's syntax is a dialect, and the user's own patterns add to them."""

from lorelingo.markup.nodes import Code, Node, Span
from lorelingo.markup.parser import MAX_DEPTH, Markup, TooDeep

__all__ = ["MARKUP", "MAX_DEPTH", "Code", "Markup", "Node", "Span", "TooDeep"]

MARKUP = Markup()
"""For text whose engine nobody has named."""
