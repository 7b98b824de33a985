"""Gives each open unit a draft: a person's translation of the same source if there is one, else the model's."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from lorelingo import storage
from lorelingo.markup import TooDeep
from lorelingo.project import editing
from lorelingo.project.store import Project, Query
from lorelingo.project.units import HUMAN, OPEN, Event, Origin, State, Unit
from lorelingo.translator import Request, Translation, Translator
from lorelingo.translator.translator import MAX_CHARACTERS

_CHUNK = 1024
"""Lines between two saves. Chunks ignore what is saved, so a resumed run has the batches of an unbroken one."""


class Drafter:
    def __init__(self, project: Project, translator: Translator, sources: tuple[str, ...], beams: int | None) -> None:
        self._project, self._translator, self._sources, self._beams = project, translator, sources, beams
        self.translated = 0
        """How many distinct lines the model was asked for."""

    def run(self) -> Iterator[tuple[int, int]]:
        """Yields how many distinct lines are translated, of how many."""
        units, memory = self._project.units(Query(states=OPEN)), self._memory()
        results: dict[int, tuple[Origin, Translation]] = {}
        requests: dict[str, Request] = {}
        waiting: dict[int, str] = {}
        for unit in units:
            usable = (
                text for text in memory[unit.fingerprint] if not editing.fault(unit, text, self._translator.markup)
            )
            request = Request(dict(unit.sources) or {self._sources[0]: unit.source}, dict(unit.terms))
            if text := next(usable, None):
                results[unit.id] = Origin.MEMORY, Translation(text)
            elif key := self._key(request):
                requests[key], waiting[unit.id] = request, key
            else:
                results[unit.id] = Origin.MODEL, Translation("", flags=["untranslated"])
        drafts = {key: draft for key in requests if (draft := self._cached(key))}
        self.translated, keys = len(requests) - len(drafts), list(requests)
        yield len(drafts), len(keys)
        for start in range(0, len(keys), _CHUNK):
            if chunk := [key for key in keys[start : start + _CHUNK] if key not in drafts]:
                new = self._translator.translate([requests[key] for key in chunk], beams=self._beams)
                drafts |= self._cache(dict(zip(chunk, new, strict=True)))
                yield len(drafts), len(keys)
        results |= {number: (Origin.MODEL, drafts[key]) for number, key in waiting.items()}
        with self._project.transaction():  # a person may have settled some meanwhile
            still_open = (unit for unit in self._project.units(Query(states=OPEN)) if unit.id in results)
            self._project.save([unit for unit in still_open if _give(unit, *results[unit.id])])

    def _memory(self) -> dict[int, list[str]]:
        """For each open source, what people made of it elsewhere: the commonest first."""
        found = defaultdict(list)
        rows = self._project.execute(
            f"SELECT fingerprint, text FROM units WHERE state IN ({', '.join('?' * len(HUMAN))}) AND text != source "
            "AND position IS NOT NULL AND fingerprint IN (SELECT fingerprint FROM units WHERE doubt IS NOT NULL "
            "AND state IN (?, ?)) GROUP BY fingerprint, text ORDER BY count(*) DESC, min(id)",
            (*HUMAN, *OPEN),
        )
        for mark, text in rows:
            found[mark].append(text)
        return found

    def _key(self, request: Request) -> str | None:
        """All that decides a draft. Of the glossary that is only the line's terms, so a new term redoes few lines.

        None for a line that the model cannot be given.
        """
        translator = self._translator
        if not any(request.texts.get(code, "").strip() for code in translator.system.readable):
            return None
        if any(len(text) > MAX_CHARACTERS for text in request.texts.values()):
            return None
        try:
            terms = [
                replace(match.term, note="")
                for code, text in request.texts.items()
                for match in translator.glossary.match(translator.markup.words(text), code)
            ]
        except TooDeep:
            return None
        codes = (*translator.markup.patterns, *translator.markup.dialects)
        return storage.digest(translator.system.stamp, self._beams, codes, request, terms)

    def _cached(self, key: str) -> Translation | None:
        row = self._project.execute("SELECT result FROM drafts WHERE id = ?", (key,)).fetchone()
        return Translation(**json.loads(row[0])) if row else None

    def _cache(self, drafts: dict[str, Translation]) -> dict[str, Translation]:
        fields = ({"text": one.text, "flags": one.flags, "confidence": one.confidence} for one in drafts.values())
        with self._project.transaction():
            rows = zip(drafts, map(json.dumps, fields), strict=True)
            self._project.execute_many("INSERT OR REPLACE INTO drafts VALUES (?, ?)", rows)
        return drafts


def _give(unit: Unit, origin: Origin, result: Translation) -> bool:
    """Whether that changed anything. A draft that its file would not take is shown, and not written."""
    text, flags = editing.mended(unit, result.text) if result.text.strip() else "", result.flags
    is_usable = bool(text) and not unit.rules.fault(unit.source, text)
    flags = flags if is_usable else [*flags, "broken_markup" if text else "untranslated"]
    was = unit.revision, unit.draft, unit.draft_flags, unit.confidence
    if is_usable and (unit.state, unit.text, unit.origin) != (State.DRAFT, text, origin):
        unit.apply(Event.DRAFT, origin, text)
    elif not is_usable and unit.state is State.DRAFT:
        unit.apply(Event.WITHDRAW, origin, "")
    unit.draft, unit.draft_flags, unit.confidence = text, list(dict.fromkeys(flags)), result.confidence
    return was != (unit.revision, unit.draft, unit.draft_flags, unit.confidence)
