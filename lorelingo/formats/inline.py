"""The inline elements of XLIFF and TMX, as numbered tags in plain text.

A source's elements are numbered in order. A translation's get the numbers of their counterparts in the source, so a
code keeps its identity wherever the translation puts it.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from lorelingo.formats.rules import INLINE_CODE, Rules
from lorelingo.formats.xmltext import Element, XmlText, escaped, local_name

_WRAPPERS = ("g", "pc", "mrk", "hi")
"""These hold text to translate. All other elements are codes through and through."""


@dataclass
class Translate:
    """Whether text is to be translated, as XLIFF 2's marks switch it on and off across the segments of a unit."""

    default: bool = True
    marks: dict[Hashable, bool] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return next(reversed(self.marks.values()), self.default)


def _translate_of(element: Element) -> bool | None:
    if element.get("mtype") == "protected":
        return False
    return {"yes": True, "no": False}.get(element.get("translate"))


def _identity(code: Element | str) -> Hashable:
    if isinstance(code, str):
        return code
    name, content = local_name(code), "".join(code.itertext())
    # TMX matches codes across languages by `x`. Its `i` only pairs a `bpt` with its `ept` within one segment.
    if name == "ept" and code.get("i"):
        opener = next((one for one in code.getparent().iter("{*}bpt") if one.get("i") == code.get("i")), None)
        return name, None if opener is None else _identity(opener)
    label = next((code.get(key) for key in ("id", "startRef", "x", "mid") if code.get(key)), None)
    return name, label or (code.get("mtype", code.get("type")) if name in _WRAPPERS else content)


class Segment:
    """A source and its translation, if any."""

    def __init__(self, source: Element, target: Element | None, translate: Translate | None = None) -> None:
        translate = Translate() if translate is None else translate
        before = Translate(translate.default, dict(translate.marks))
        self.codes: list[Element | str] = []
        """Elements, and stretches of protected text."""
        self._unmatched: dict[Hashable, list[int]] = defaultdict(list)
        self._literals: list[str] = []
        self._protects = False
        self.source = self._flatten(source, translate)
        self.is_protected = bool(self.source.strip()) and not "".join(self._literals).strip() and self._protects
        self.is_ambiguous = bool(self.codes) and any(map(INLINE_CODE.search, self._literals))
        for number, code in enumerate(self.codes, 1):
            self._unmatched[_identity(code)].append(number)
        self.target = "" if target is None else self._flatten(target, before)

    @property
    def rules(self) -> Rules:
        return Rules("control character", inline_codes=len(self.codes))

    def _number(self, code: Element | str) -> int:
        if self._unmatched and (numbers := self._unmatched.get(_identity(code))):
            return numbers.pop(0)
        self.codes.append(code)
        return len(self.codes)

    def _words(self, text: str | None, translate: Translate) -> str:
        if text and text.strip() and not translate:
            self._protects = True
            return f'<x id="{self._number(text)}"/>'
        self._literals.append(text or "")
        return text or ""

    def _flatten(self, parent: Element, translate: Translate) -> str:
        text = self._words(parent.text, translate)
        for child in parent:
            if name := local_name(child):
                number, wanted = self._number(child), _translate_of(child)
                is_closed = wanted is False and not any(map(_translate_of, child.iterdescendants("{*}*")))
                self._protects |= is_closed
                if wanted is not None:
                    translate.marks[child.get("id") if name == "sm" else child] = wanted
                if name in _WRAPPERS and not is_closed:
                    text += f'<g id="{number}">{self._flatten(child, translate)}</g>'
                else:
                    text += f'<x id="{number}"/>'
                translate.marks.pop(child.get("startRef") if name == "em" else child, None)
            text += self._words(child.tail, translate)
        return text

    def xml(self, text: str, document: XmlText) -> str:
        """`text` with its tags turned back into the elements that they stand for. It must have passed `rules`."""
        if not self.codes:
            return escaped(text)
        parts: list[str] = []
        closers: list[str] = []
        position = 0
        for tag in INLINE_CODE.finditer(text):
            parts.append(escaped(text[position : tag.start()]))
            position = tag.end()
            if tag[0] == "</g>":
                parts.append(closers.pop())
            elif isinstance(code := self.codes[int(tag[1] or tag[2]) - 1], str):
                parts.append(escaped(code))
                closers += [""] * bool(tag[2])
            elif tag[1]:
                parts.append(document.raw(code))
            else:
                opener, closer = document.tags(code)
                parts.append(opener)
                closers.append(closer)
        return "".join(parts) + escaped(text[position:])
