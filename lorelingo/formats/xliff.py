"""XLIFF 1.2 and 2, and the dialects of Trados and memoQ. Each segment is an entry."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from lorelingo import languages
from lorelingo.errors import LorelingoError
from lorelingo.formats.document import Document, Entry, Human, Reading, Shape, Skip, unique
from lorelingo.formats.files import File, Splice
from lorelingo.formats.inline import Segment, Translate
from lorelingo.formats.xmltext import Element, XmlText, local_name

_DRAFT = "lorelingo:draft"
"""XLIFF 2 has no state for a draft, but lets tools name their own sub-states."""
_SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_MEMOQ = "{MQXliff}"
_CONFIRMED_IN_TRADOS = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
_CONFIRMED_IN_MEMOQ = ("ManuallyConfirmed", "Reviewer1Confirmed", "Reviewer2Confirmed", "Proofread")


class Standing(Enum):
    """What a file says of a target, in whichever dialect."""

    NEW = auto()
    """Not yet translated, so a copy of the source there is a gap."""
    DRAFT = auto()
    DONE = auto()
    FINAL = auto()
    """Signed off, even if it is empty."""


@dataclass
class Slot:
    key: str
    name: str
    holder: Element
    """The `trans-unit`, or XLIFF 2's `segment`."""
    source: Element
    target: Element | None
    segment: Segment
    standing: Standing
    locked: bool = False

    def entry(self, reading: Reading) -> Entry:
        source, target = self.segment.source, self.segment.target
        if self.standing is Standing.NEW and target == source:
            target = ""
        entry = Entry(self.key, {reading.sources[0]: source, reading.target: target}, name=self.name)
        entry.unreviewed = bool(target.strip()) and self.standing in (Standing.NEW, Standing.DRAFT)
        entry.rules = self.segment.rules
        if self.locked or self.segment.is_protected or (self.standing is Standing.FINAL and not target.strip()):
            entry.skip = Skip.PROTECTED
        elif self.segment.is_ambiguous:
            entry.skip = Skip.LOOKALIKE
        return entry


def read(file: File, reading: Reading, language: str | None, shape: Shape) -> Document:
    xml = XmlText(file)
    if local_name(xml.root) != "xliff":
        raise LorelingoError(f"{file.name} is XML, but not XLIFF.")
    return (Xliff2 if xml.root.get("version", "").startswith("2") else Xliff1)(xml, reading)


def _translate(element: Element) -> bool:
    """The nearest statement decides."""
    return (
        next((one.get("translate") for one in (element, *element.iterancestors()) if one.get("translate")), "") != "no"
    )


def _check_languages(holder: Element, names: tuple[str, str], name: str, reading: Reading) -> None:
    for attribute, wanted in zip(names, (reading.sources, [reading.target]), strict=True):
        if (stated := languages.declared(holder.get(attribute) or "")) and not languages.closest(stated, wanted):
            raise LorelingoError(f"{name} has {stated} where {', '.join(wanted)} is asked for.")


class _Xliff(Document):
    marks_drafts = True

    def __init__(self, xml: XmlText, reading: Reading) -> None:
        super().__init__(xml.file, reading)
        self._xml = xml

    @abstractmethod
    def _slots(self) -> Iterator[Slot]: ...

    def entries(self) -> Iterator[Entry]:
        return (slot.entry(self.reading) for slot in self._slots())

    def _target(self, after: Element, content: str, values: Mapping[str, str | None]) -> list[Splice]:
        """Set the content and attributes of the target that follows `after`, or add one."""
        xml = self._xml
        if (target := after.getparent().find("{*}target")) is not None:
            return [*xml.set_attributes(target, values), xml.set_content(target, content)]
        stated = {name: value for name, value in values.items() if value}
        return [xml.insert_after(after, xml.new("target", after, content, stated))]


def _marks(element: Element | None) -> dict[str, Element]:
    """XLIFF 1.2's segments, by their ids."""
    found = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid", ""): mark for mark in found if mark.get("mtype") == "seg"}


def _has_content(element: Element | None) -> bool:
    return element is not None and bool(len(element) or (element.text or "").strip())


def _standing(unit: Element, target: Element | None, trados: Element | None) -> Standing:
    """A CAT tool's confirmation goes first, because such tools leave `state` as they found it."""
    state, qualifier = ("", "") if target is None else (target.get("state", ""), target.get("state-qualifier", ""))
    confirmation, status = "" if trados is None else trados.get("conf", ""), unit.get(_MEMOQ + "status", "")
    is_confirmed = confirmation in _CONFIRMED_IN_TRADOS or status in _CONFIRMED_IN_MEMOQ
    if is_confirmed or unit.get("approved") == "yes" or state in ("final", "signed-off"):
        return Standing.FINAL
    if state in ("new", "needs-translation"):
        return Standing.NEW
    if state:
        return Standing.DRAFT if state.startswith("needs-") else Standing.DONE
    if status == "NotStarted" or (trados is not None and trados.get("origin") in ("source", "not-translated")):
        return Standing.NEW
    return Standing.DRAFT if confirmation or status or qualifier in ("mt-suggestion", "leveraged-mt") else Standing.DONE


class Xliff1(_Xliff):
    def _slots(self) -> Iterator[Slot]:
        seen: dict[str, int] = {}
        for file in self._xml.root.iterfind("{*}file"):
            _check_languages(file, ("source-language", "target-language"), self.file.name, self.reading)
            for unit in file.iter("{*}trans-unit"):
                if (source := unit.find("{*}source")) is not None:
                    yield from self._segments(unit, source, unique(unit.get("id") or "unit", seen))

    def _segments(self, unit: Element, source: Element, key: str) -> Iterator[Slot]:
        target, name = unit.find("{*}target"), unit.get("resname") or unit.get("id") or ""
        sources, targets = _marks(unit.find("{*}seg-source")), _marks(target)
        pairs = {mid: (mark, targets.get(mid)) for mid, mark in sources.items()}
        if not sources or (not targets and _has_content(target)):  # the translation is not segmented
            pairs = {"": (source, target)}
        settings = {one.get("id"): one for one in unit.iter(_SDL + "seg")}
        for mid, (one, other) in pairs.items():
            trados = settings.get(mid)
            locked = not _translate(unit) or unit.get(_MEMOQ + "locked", "false") != "false"
            locked = locked or (trados is not None and trados.get("locked") == "true")
            own, standing = f"{key}/{mid}" if mid else key, _standing(unit, target, trados)
            yield Slot(own, name, unit, one, other, Segment(one, other), standing, locked)

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        units: dict[Element, list[Slot]] = {}
        for slot in self._slots():
            units.setdefault(slot.holder, []).append(slot)
        splices, files = [], set()
        for unit, slots in units.items():
            if any(slot.key in texts for slot in slots):
                splices += self._unit(unit, slots, texts)
                files.add(next(unit.iterancestors("{*}file")))
        for file in (file for file in files if not file.get("target-language")):
            splices += self._xml.set_attributes(file, {"target-language": self.reading.target})
        return self._xml.splice(splices)

    def _unit(self, unit: Element, slots: list[Slot], texts: Mapping[str, str]) -> list[Splice]:
        xml, target, segmented = self._xml, unit.find("{*}target"), unit.find("{*}seg-source")
        # The state is the whole unit's, so it is that of its least finished segment.
        others = [slot.entry(self.reading) for slot in slots if slot.key not in texts]
        is_done = all(isinstance(texts[slot.key], Human) for slot in slots if slot.key in texts) and not any(
            entry.unreviewed or not (entry.texts[self.reading.target] or entry.skip) for entry in others
        )
        state = {"state": "translated" if is_done else "needs-review-translation"}
        contents = {slot.source: slot.segment.xml(texts[slot.key], xml) for slot in slots if slot.key in texts}
        after = unit.find("{*}source") if segmented is None else segmented
        if local_name(slots[0].source) == "source":
            return self._target(after, contents[slots[0].source], state)
        if not _marks(target):  # it gets the source's segment marks, and what stands between them
            inside = [xml.set_content(slot.source, contents.get(slot.source, "")) for slot in slots]
            return self._target(after, xml.content(segmented, inside), state)
        splices, end = xml.set_attributes(target, state), xml.spans[target].content_start
        for slot in slots:
            if slot.target is not None:
                splices += [xml.set_content(slot.target, contents[slot.source])] if slot.source in contents else []
                end = xml.spans[slot.target].end
            elif slot.source in contents:
                opener, closer = xml.tags(slot.source)
                splices.append(Splice(end, end, opener + contents[slot.source] + closer))
        return splices


class Xliff2(_Xliff):
    def _slots(self) -> Iterator[Slot]:
        _check_languages(self._xml.root, ("srcLang", "trgLang"), self.file.name, self.reading)
        seen: dict[str, int] = {}
        for unit in self._xml.root.iter("{*}unit"):
            translate = Translate(_translate(unit))
            for part in unit.iterchildren("{*}segment", "{*}ignorable"):
                if (source := part.find("{*}source")) is None:
                    continue
                target = part.find("{*}target")
                segment = Segment(source, target, translate)  # an ignorable part can switch `translate` too
                if local_name(part) == "segment":
                    key, name = unique(unit.get("id") or "unit", seen), unit.get("name") or unit.get("id") or ""
                    # A segment with nothing to translate shows its text as text, and not as a code.
                    locked = segment.is_protected
                    segment = Segment(source, target) if locked else segment
                    yield Slot(key, name, part, source, target, segment, self._standing(part), locked)

    @staticmethod
    def _standing(segment: Element) -> Standing:
        state = segment.get("state")
        if state == "initial":
            return Standing.DRAFT if segment.get("subState") == _DRAFT else Standing.NEW
        return Standing.FINAL if state == "final" else Standing.DONE

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        xml, splices = self._xml, []
        for slot in (slot for slot in self._slots() if slot.key in texts):
            state, sub_state = ("translated", None) if isinstance(texts[slot.key], Human) else ("initial", _DRAFT)
            splices += xml.set_attributes(slot.holder, {"state": state, "subState": sub_state})
            space = {"xml:space": slot.source.get("{http://www.w3.org/XML/1998/namespace}space")}
            content = slot.segment.xml(texts[slot.key], xml)
            splices += self._target(slot.source, content, space if slot.target is None else {})
        if splices and not xml.root.get("trgLang"):
            splices += xml.set_attributes(xml.root, {"trgLang": self.reading.target})
        return xml.splice(splices)
