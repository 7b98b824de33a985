"""TMX and XLIFF 1.2 and 2. Inline elements appear in the text as the XML that they are, so they count as markup."""

import copy
import re
from collections.abc import Iterator, Mapping
from typing import Any
from xml.sax.saxutils import escape

from lxml import etree

from lorelingo import languages
from lorelingo.errors import LorelingoError, first_line
from lorelingo.formats.document import Document, Entry, Human, Reading, unique
from lorelingo.formats.files import File

Element = Any
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_WRAPPERS = ("g", "pc", "mrk", "hi")
_INLINE = re.compile(r'(<(?:x|g) id="\d+"/?>|</g>)')


def read(file: File, reading: Reading, language: str | None) -> Document:
    return (Tmx if file.suffix == ".tmx" else Xliff)(file, reading)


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
    return languages.spelled(element.get(XML_LANG) or element.get("lang") or "")


def _flatten(segment: Element, inline: list[Element]) -> str:
    """A segment's text, with a numbered tag for each element, which is added to `inline`."""
    text = segment.text or ""
    for child in segment:
        if isinstance(child.tag, str):
            inline.append(child)
            number = len(inline)
            wraps = etree.QName(child).localname in _WRAPPERS
            text += f'<g id="{number}">{_flatten(child, inline)}</g>' if wraps else f'<x id="{number}"/>'
        text += child.tail or ""
    return text


def _text(segment: Element | None) -> str:
    return "" if segment is None else _flatten(segment, [])


def _set(segment: Element, text: str, source: Element) -> None:
    """The reverse of `_flatten`, with the elements of `source`."""
    inline: list[Element] = []
    _flatten(source, inline)
    parts = _INLINE.split(text) if inline else [text]
    try:
        built = etree.fromstring(
            "<s>" + "".join(part if n % 2 else escape(part, {"\r": "&#13;"}) for n, part in enumerate(parts)) + "</s>"
        )
        for element in reversed(list(built.iterdescendants())):
            original = inline[int(element.get("id")) - 1]
            new = copy.deepcopy(original)
            if element.tag == "g":
                new[:], new.text = list(element), element.text
            new.tail = element.tail
            element.getparent().replace(element, new)
    except (etree.XMLSyntaxError, IndexError) as error:
        raise LorelingoError(f"The tags of this translation do not match its source's: {text[:80]!r}") from error
    segment[:], segment.text = list(built), built.text


class _Xml(Document):
    def __init__(self, file: File, reading: Reading) -> None:
        super().__init__(file, reading)
        self.root = parse(file)

    def _bytes(self) -> bytes:
        tree = self.root.getroottree()
        return bytes(etree.tostring(tree, xml_declaration=True, encoding=tree.docinfo.encoding or "UTF-8"))


class Tmx(_Xml):
    def _units(self) -> Iterator[tuple[str, Element, dict[str, Element]]]:
        seen: dict[str, int] = {}
        for number, unit in enumerate(self.root.iter("{*}tu"), 1):
            offered = {language_of(variant) or "": variant.find("{*}seg") for variant in unit.iterfind("{*}tuv")}
            least = 2 if self.reading.filling else 1
            segments = {
                code: offered[best]
                for code in self.reading.languages
                if (best := languages.closest(code, offered, least))
            }
            yield unique(unit.get("tuid") or f"unit {number}", seen), unit, segments

    def entries(self) -> Iterator[Entry]:
        for key, _, segments in self._units():
            yield Entry(key, {language: _text(segment) for language, segment in segments.items()})

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        target = self.reading.target
        for key, unit, segments in list(self._units()):
            if key in texts:
                model = next(segments[code] for code in self.reading.sources if code in segments)
                if segments.get(target) is None:
                    variant = etree.SubElement(unit, model.getparent().tag, {XML_LANG: target})
                    segments[target] = etree.SubElement(variant, model.tag)
                _set(segments[target], texts[key], model)
        return self._bytes()


class Xliff(_Xml):
    def _units(self) -> Iterator[tuple[str, Element, Element]]:
        seen: dict[str, int] = {}
        for unit in self.root.iter("{*}trans-unit", "{*}segment"):
            if (source := unit.find("{*}source")) is not None:
                owner = unit if unit.tag.endswith("trans-unit") else unit.getparent()
                yield unique(owner.get("id") or "unit", seen), unit, source

    def entries(self) -> Iterator[Entry]:
        for holder in (self.root, *self.root.iterfind("{*}file")):
            for names, wanted in (
                (("srcLang", "source-language"), self.reading.sources),
                (("trgLang", "target-language"), [self.reading.target]),
            ):
                stated = languages.spelled(holder.get(names[0]) or holder.get(names[1]) or "")
                if stated and not languages.closest(stated, wanted):
                    raise LorelingoError(f"{self.file.name} has {stated} where {', '.join(wanted)} is asked for.")
        for key, unit, source in self._units():
            target = unit.find("{*}target")
            untouched = (
                target is not None
                and target.get("state") in ("new", "needs-translation")
                and _text(target) == _text(source)
            )
            texts = {self.reading.sources[0]: _text(source), self.reading.target: "" if untouched else _text(target)}
            yield Entry(key, texts, locked=any(node.get("translate") == "no" for node in (unit, *unit.iterancestors())))

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        second = self.root.get("version", "").startswith("2")
        for holder in [self.root] if second else self.root.iterfind("{*}file"):
            name = "trgLang" if second else "target-language"
            holder.set(name, holder.get(name) or self.reading.target)
        for key, unit, original in list(self._units()):
            if key not in texts:
                continue
            if (target := unit.find("{*}target")) is None:
                target = etree.Element(original.tag.removesuffix("source") + "target")
                before = next(unit.iterfind("{*}seg-source"), original)
                before.addnext(target)
                target.tail, before.tail = before.tail, unit.text
            _set(target, texts[key], original)
            if not second:
                target.set("state", "translated" if isinstance(texts[key], Human) else "needs-review-translation")
        return self._bytes()
