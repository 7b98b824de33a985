"""TMX. A draft's variant says `changeid="MT!"`, as machine translation does in CAT tools."""

from collections.abc import Iterator, Mapping

from lorelingo import languages
from lorelingo.formats.document import Document, Entry, Human, Reading, Shape, Skip, unique
from lorelingo.formats.files import File
from lorelingo.formats.inline import Segment
from lorelingo.formats.xmltext import XML_LANG, Element, XmlText, language_of

_MACHINE = "MT!"


def read(file: File, reading: Reading, language: str | None, shape: Shape) -> Document:
    return Tmx(file, reading)


class Tmx(Document):
    marks_drafts = True

    def __init__(self, file: File, reading: Reading) -> None:
        super().__init__(file, reading)
        self._xml = XmlText(file)

    def _units(self) -> Iterator[tuple[str, Element, dict[str, Element]]]:
        """Each unit with its key, and its `seg` in each of the languages that it has, in their order."""
        seen: dict[str, int] = {}
        for number, unit in enumerate(self._xml.root.iter("{*}tu"), 1):
            segments = unit.findall("{*}tuv/{*}seg")
            offered = {language_of(segment.getparent()) or "": segment for segment in reversed(segments)}
            found = {}
            for code in self.reading.languages:
                if best := languages.closest(code, reversed(offered), 2 if self.reading.filling else 1):
                    found[code] = offered.pop(best)
            yield unique(unit.get("tuid") or f"unit {number}", seen), unit, found

    def _model(self, segments: Mapping[str, Element]) -> Element | None:
        """The source whose codes a translation uses."""
        present = [segments[code] for code in self.reading.sources if code in segments]
        return next((one for one in present if len(one) or (one.text or "").strip()), None)

    def entries(self) -> Iterator[Entry]:
        target = self.reading.target
        for key, unit, segments in self._units():
            model, own = self._model(segments), segments.get(target)
            texts = {code: Segment(one if model is None else model, one).target for code, one in segments.items()}
            entry = Entry(key, texts, name=unit.get("tuid") or "")
            if model is not None:
                pair = Segment(model, own)
                entry.rules, entry.skip = pair.rules, Skip.LOOKALIKE if pair.is_ambiguous else None
            if own is not None and texts[target].strip():
                variant = own.getparent()
                entry.unreviewed = variant.get("changeid", variant.get("creationid")) == _MACHINE
            yield entry

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        xml, splices = self._xml, []
        for key, unit, segments in self._units():
            if key not in texts or (model := self._model(segments)) is None:
                continue
            own = segments.get(self.reading.target)
            content, is_human = Segment(model, own).xml(texts[key], xml), isinstance(texts[key], Human)
            if own is None:
                values = {"xml:lang" if model.getparent().get(XML_LANG) else "lang": self.reading.target}
                values |= {} if is_human else {"changeid": _MACHINE}
                variant = xml.new("tuv", model, xml.new("seg", model, content), values)
                splices.append(xml.insert_after(unit.findall("{*}tuv")[-1], variant))
                continue
            marks = {name: None for name in ("changeid", "creationid") if own.getparent().get(name) == _MACHINE}
            splices += xml.set_attributes(own.getparent(), marks if is_human else {"changeid": _MACHINE})
            splices.append(xml.set_content(own, content))
        return xml.splice(splices)
