"""SRT. Cues of two languages are joined by their times."""

from collections.abc import Iterator, Mapping
from typing import Any

import srt

from lorelingo.errors import LorelingoError, first_line
from lorelingo.formats.document import Document, Entry, Reading, unique
from lorelingo.formats.files import File


def read(file: File, reading: Reading, language: str | None) -> Document:
    return Subtitles(file, reading, language or reading.sources[0])


class Subtitles(Document):
    def cues(self) -> dict[str, Any]:
        seen: dict[str, int] = {}
        try:
            cues = list(srt.parse(self.file.text(self.reading)))
        except srt.SRTParseError as error:
            raise LorelingoError(f"{self.file.name} is not valid SRT: {first_line(error)}") from error
        return {unique(srt.timedelta_to_srt_timestamp(cue.start), seen): cue for cue in cues}

    def entries(self) -> Iterator[Entry]:
        return (Entry(key, {self.language or "": cue.content}) for key, cue in self.cues().items())

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        cues = self.cues()
        added = (
            {key: cue for key, cue in source.cues().items() if key in texts and key not in cues}
            if isinstance(source, Subtitles)
            else {}
        )
        for key, cue in (cues | added).items():
            cue.content = texts.get(key, cue.content)
        text = srt.compose((cues | added).values(), reindex=bool(added), eol=self.file.line_end(self.reading))
        return self.file.encode(text, self.reading)
