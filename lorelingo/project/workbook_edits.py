"""Takes what people have typed into the review workbook into the project."""

from lorelingo.formats import Entry
from lorelingo.project import editing, matching, output_edits, sheet
from lorelingo.project.sheet import Book, Row, as_stored
from lorelingo.project.store import Project, Query
from lorelingo.project.units import CORRECTED, OPEN, Change, Event, Origin, State, Unit, fingerprint


class Intake:
    def __init__(self, project: Project, is_single: bool) -> None:
        """`is_single` says that the output is one file, so that the `file` column means nothing."""
        self._project, self._is_single = project, is_single
        self._token, self._markup = project.get("token"), project.markup
        self._units = {unit.id: unit for unit in project.units(Query(for_review=True))}
        """Those loaded so far, so that two rows of one unit change one object."""
        self._claimed: set[int] = set()

    def take(self, book: Book) -> dict[int, int]:
        """Returns the unit of each row that has one."""
        columns = zip(*(row.changes for row in book.rows), strict=True)
        slipped = {text for column in columns for text in matching.slipped(list(filter(None, column)))}
        units, changed = {}, []
        for row in book.rows:
            if unit := self._locate(row):
                is_sealed = bool(row.seal and (row.seal.project, row.seal.unit) == (self._token, unit.id))
                if not is_sealed or row.is_touched:
                    self._take(row, unit, is_sealed, slipped)
                    changed.append(unit)
            elif unit := self._revive(row):
                changed.append(unit)
            if unit:
                units[row.number] = unit
                self._claimed.add(unit.id)
        self._project.save(changed)
        return {number: unit.id for number, unit in units.items()}

    def _file(self, row: Row) -> str:
        return "" if self._is_single else row["file"]

    def _locate(self, row: Row) -> Unit | None:
        """By its seal, or else by its source and place."""
        if (seal := row.seal) and seal.project == self._token:
            found = [self._units[seal.unit]] if seal.unit in self._units else self._project.select("id = ?", seal.unit)
            # An older copy of the project may have given this number to another unit.
            if found and sheet.digest(found[0].source) == seal.source:
                return self._units.setdefault(seal.unit, found[0])

        def fit(unit: Unit) -> tuple[bool, ...]:
            return unit.file == self._file(row), unit.key == row["key"], unit.id not in self._claimed

        found = self._project.select("fingerprint = ?", fingerprint(row.source)) if row.source else []
        best = max(found, key=fit, default=None)
        return self._units.setdefault(best.id, best) if best and any(fit(best)[:2]) else None

    def _take(self, row: Row, unit: Unit, is_sealed: bool, slipped: set[str]) -> None:
        """`is_sealed` says that the row's seal was made for this very unit. `slipped` holds digests."""
        past = self._project.history(unit)
        seen = row.seal.revision if row.seal and is_sealed else 0
        typed = _typed(row, unit, past, is_sealed)
        texts = [editing.mended(unit, text) for text in typed or [row.text or row["draft"]] * row.is_approved if text]
        # A workbook is read again after a kill, and when its owner saves it from a window that was left open.
        taken = [one for one in past if one.revision > seen and one.origin is Origin.WORKBOOK]
        latest = [one for one in taken if one.event is not Event.REMARK][-len(texts) :]
        done = {one.text for one in latest if one.event is Event.APPROVE or not row.is_approved}
        for text in (text for text in texts if text not in done):
            if typed and sheet.digest(text) in slipped:
                unit.set_aside(Event.MISPLACE, Origin.WORKBOOK, text, output_edits.SLIPPED)
            else:
                editing.correct(unit, text, Origin.WORKBOOK, seen, self._markup, row.is_approved)
        if is_sealed and row.new_state == State.DRAFT and not typed and unit.written_at <= seen:
            editing.revert(unit, Origin.WORKBOOK)
        if row.note_is_new or not is_sealed:
            _remark(unit, row["note"], past, may_clear=is_sealed and "note" in row.cells)

    def _revive(self, row: Row) -> Unit | None:
        """A row that the project does not know: added by hand, or a lost project's. The input may yet place it."""
        if (draft_is_new := row.draft_is_new) is None:
            is_added = row.text and (row.source or row["key"])
            entry = Entry(row["key"], {})
            return (
                output_edits.stray(self._file(row), entry, row.source, row.text, Origin.WORKBOOK) if is_added else None
            )
        unit, draft = Unit(self._file(row), row["key"], row.source, fingerprint(row.source)), row["draft"]
        # The draft column may hold the input's own text. Format 1 named no state, but repeated that in the note.
        is_draft = row.seal.state in (*OPEN, *CORRECTED) if row.seal else not row["note"].endswith(draft)
        if draft and is_draft and not draft_is_new:
            unit.apply(Event.DRAFT, Origin.MODEL, draft)
        if row["history"]:
            unit.record(Event.REPLACE, Origin.WORKBOOK, row["history"])
        is_approved = row.is_approved or row["state"] == State.APPROVED
        for text in filter(None, (draft if draft_is_new or (is_approved and not row.text) else "", row.text)):
            editing.correct(unit, text, Origin.WORKBOOK, 0, self._markup, is_approved)
        unit.is_handed_on = False
        _remark(unit, row["note"], [], may_clear=False)
        return unit


def _typed(row: Row, unit: Unit, past: list[Change], is_sealed: bool) -> list[str]:
    """What a person wrote over the draft, and in the target's column. With no seal, that is what the unit never had."""
    drafts = {as_stored(text) for text in (unit.draft, *(one.text for one in past if not one.is_by_a_person))}
    people = {as_stored(one.text) for one in past if one.is_by_a_person}
    known = drafts if row.draft_is_new else drafts | people | {as_stored(unit.given)}
    is_typed_over = row.draft_is_new is not False and row["draft"].strip() and as_stored(row["draft"]) not in known
    is_corrected = row.text and (row.changes[1] if is_sealed else as_stored(row.text) not in people)
    return [row["draft"]] * bool(is_typed_over) + [row.text] * bool(is_corrected)


def _remark(unit: Unit, note: str, past: list[Change], may_clear: bool) -> None:
    if (remark := sheet.remark_in(note, past + unit.unsaved)) != unit.remark and (remark or may_clear):
        unit.remark = remark
        unit.record(Event.REMARK, Origin.WORKBOOK, remark)
