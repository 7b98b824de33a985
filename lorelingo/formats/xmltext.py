"""An XML file as both a tree and a text, so that one element can be changed and every other byte left alone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from lorelingo import languages
from lorelingo.errors import LorelingoError, first_line
from lorelingo.formats.document import Reading
from lorelingo.formats.files import File, Splice, spliced

Element = Any
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_QUOTED = r""" "[^"]*" | '[^']*' """
# Only text that lxml has found well formed gets here, so this need only tell tags from all else that starts with "<".
_MARKUP = re.compile(
    rf"""<!--.*?--> | <!\[CDATA\[.*?\]\]> | <\?.*?\?> | <!(?:[^>\["']++|{_QUOTED})*+[>\[]
    | (?P<close></[^>]*>) | <(?P<name>[^\s/>]+)(?:[^>"']++|{_QUOTED})*+>""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rf"\s+(?P<name>[^\s=]+)\s*=\s*(?P<value>{_QUOTED})", re.VERBOSE)


def parse(file: File) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(file.read(), parser)
    except etree.XMLSyntaxError as error:
        raise LorelingoError(f"{file.name} is not valid XML: {first_line(error)}") from error
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and any(True for _ in declared.iterentities()):
        raise LorelingoError(f"{file.name} declares XML entities, which are refused.")
    return root


def language_of(element: Element) -> str | None:
    return languages.tag(element.get(XML_LANG) or element.get("lang") or "")


def local_name(element: Element) -> str:
    """Empty for a comment or a processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def escaped(text: str) -> str:
    return escape(text, {"\r": "&#13;"})


def attributes(values: Mapping[str, str]) -> str:
    return "".join(f" {name}={quoteattr(value)}" for name, value in values.items())


@dataclass(slots=True)
class Span:
    """Where an element stands in the text. An empty-element tag has no room inside, so its last three are equal."""

    name: str
    start: int
    content_start: int
    content_end: int
    end: int


class XmlText:
    def __init__(self, file: File) -> None:
        self.file, self.root = File(file.name, file.open, file.size), parse(file)
        is_wide = b"\0" in file.read(4)
        self._reading = Reading(encoding="utf-16" if is_wide else self.root.getroottree().docinfo.encoding or "utf-8")

    @cached_property
    def text(self) -> str:
        return self.file.text(self._reading)

    @cached_property
    def spans(self) -> dict[Element, Span]:
        spans, unclosed = [], []
        for tag in _MARKUP.finditer(self.text):
            if tag["name"]:
                spans.append(Span(tag["name"], tag.start(), tag.end(), tag.end(), tag.end()))
                if not tag[0].endswith("/>"):
                    unclosed.append(spans[-1])
            elif tag["close"]:
                span = unclosed.pop()
                span.content_end, span.end = tag.span()
        return dict(zip(self.root.iter(etree.Element), spans, strict=True))

    def raw(self, element: Element) -> str:
        span = self.spans[element]
        return self.text[span.start : span.end]

    def content(self, element: Element, splices: Sequence[Splice]) -> str:
        span = self.spans[element]
        return spliced(self.text, splices, span.content_start, span.content_end)

    def tags(self, element: Element) -> tuple[str, str]:
        """Its opening and closing tags, even where it is written as one."""
        span = self.spans[element]
        if span.content_start == span.end:
            return self.text[span.start : span.end - 2].rstrip() + ">", f"</{span.name}>"
        return self.text[span.start : span.content_start], self.text[span.content_end : span.end]

    def new(self, name: str, like: Element, content: str, values: Mapping[str, str] | None = None) -> str:
        """An element with the namespace prefix of `like`."""
        prefix = f"{like.prefix}:" if like.prefix else ""
        return f"<{prefix}{name}{attributes(values or {})}>{content}</{prefix}{name}>"

    def set_content(self, element: Element, content: str) -> Splice:
        span = self.spans[element]
        if span.content_start == span.end:
            return Splice(span.end - 2, span.end, f">{content}</{span.name}>")
        return Splice(span.content_start, span.content_end, content)

    def append(self, element: Element, content: str) -> Splice:
        span = self.spans[element]
        if span.content_start == span.end:
            return self.set_content(element, content)
        return Splice(span.content_end, span.content_end, content)

    def insert_after(self, element: Element, content: str) -> Splice:
        """Indented as `element` is."""
        span = self.spans[element]
        indent = re.search(r"\r?\n[ \t]*\Z", self.text[self.text.rfind(">", 0, span.start) + 1 : span.start])
        return Splice(span.end, span.end, (indent[0] if indent else "") + content)

    def set_attributes(self, element: Element, values: Mapping[str, str | None]) -> list[Splice]:
        """None removes one."""
        span, splices, new = self.spans[element], [], dict(values)
        position = span.start + 1 + len(span.name)
        while found := _ATTRIBUTE.match(self.text, position, span.content_start):
            position = found.end()
            if found["name"] in new and (value := new.pop(found["name"])) != found["value"][1:-1]:
                splices.append(
                    Splice(*found.span(), "") if value is None else Splice(*found.span("value"), quoteattr(value))
                )
        added = attributes({name: value for name, value in new.items() if value is not None})
        return [*splices, Splice(position, position, added)] if added else splices

    def splice(self, splices: Sequence[Splice]) -> bytes:
        """What the file's encoding cannot hold is written as character references."""
        encoding = self.file.encoding(self._reading)
        held = [one._replace(text=one.text.encode(encoding, "xmlcharrefreplace").decode(encoding)) for one in splices]
        return self.file.splice(held, self._reading)
