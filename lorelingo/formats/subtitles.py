"""SRT. Cues of two languages are joined by their times."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping

import srt

from lorelingo.errors import LorelingoError, first_line
from lorelingo.formats.document import Document, Entry, Reading, Shape, unique
from lorelingo.formats.files import File, Splice, line_end
from lorelingo.formats.rules import Rules

_NUMBER, _START, _SETTINGS, _CONTENT = 1, 2, 4, 5
"""The groups of `srt.SRT_REGEX`."""


def read(file: File, reading: Reading, language: str | None, shape: Shape) -> Document:
    return Subtitles(file, reading, language or reading.sources[0])


class Subtitles(Document):
    def __init__(self, file: File, reading: Reading, language: str) -> None:
        super().__init__(file, reading, language)
        self._text = file.text(reading)
        try:
            starts = [srt.timedelta_to_srt_timestamp(cue.start) for cue in srt.parse(self._text)]
        except srt.SRTParseError as error:
            raise LorelingoError(f"{file.name} is not valid SRT: {first_line(error)}") from error
        seen: dict[str, int] = {}
        found = zip(starts, srt.SRT_REGEX.finditer(self._text), strict=True)
        self._cues: dict[str, re.Match[str]] = {unique(start, seen): cue for start, cue in found}

    def entries(self) -> Iterator[Entry]:
        for key, cue in self._cues.items():
            texts = {self.language or "": cue[_CONTENT].replace("\r\n", "\n").rstrip("\r\n")}
            yield Entry(key, texts, name=key.partition("#")[0], rules=Rules("blank line"))

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        end, splices = line_end(self._text), []
        written = {key: text.replace("\r\n", "\n").replace("\n", end) for key, text in texts.items()}
        for key, cue in self._cues.items():
            if key in written:
                start, old = cue.start(_CONTENT), cue[_CONTENT].rstrip("\r\n")
                splices.append(Splice(start, start + len(old), written[key]))
        if isinstance(source, Subtitles):
            new = {key: cue for key, cue in source._cues.items() if key in written and key not in self._cues}
            splices += self._added(new, written, end) if new else []
        return self.file.splice(splices, self.reading)

    def _added(self, new: Mapping[str, re.Match[str]], written: Mapping[str, str], end: str) -> list[Splice]:
        """Each goes in at its time. Players expect the cues to be numbered in order, so later ones are renumbered."""
        keys = list(self._cues)
        before: dict[int, list[str]] = {}
        for key in sorted(new):
            before.setdefault(bisect(keys, key), []).append(key)
        splices, number = [], 0
        for place, cue in enumerate([*self._cues.values(), None]):
            start = cue.start(_NUMBER if cue[_NUMBER] else _START) if cue else len(self._text)
            if not cue and place in before and self._text.strip():
                splices.append(Splice(len(self._text.rstrip("\r\n")), start, end * 2))
            for key in before.get(place, ()):
                number += 1
                times = new[key].string[new[key].start(_START) : new[key].end(_SETTINGS)]
                splices.append(Splice(start, start, end.join((str(number), times, written[key], "", ""))))
            number += 1
            if cue and cue[_NUMBER]:
                splices.append(Splice(*cue.span(_NUMBER), str(number)))
        return splices
