"""The project: paged queries over its units, one-row writes, their history, and the glossary."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Self

from lorelingo import storage
from lorelingo.errors import LorelingoError
from lorelingo.formats.document import Skip
from lorelingo.formats.rules import Rules
from lorelingo.markup import Markup
from lorelingo.project import editing
from lorelingo.project.database import FORMAT, Database
from lorelingo.project.units import Change, Event, Origin, State, Unit
from lorelingo.terms.files import from_rows
from lorelingo.terms.glossary import Term

_MORE = (
    "sources",
    "terms",
    "rules",
    "edit",
    "edit_flags",
    "draft",
    "draft_flags",
    "confidence",
    "asides",
    "remark",
    "is_handed_on",
)
_USUAL = [getattr(Unit("", "", "", 0), name) for name in _MORE]
_ORDERS = {"place": "file, position, id", "doubt": "doubt DESC, file, position, id"}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Query:
    """Which units. Each field that is set narrows them."""

    file: str | None = None
    states: Iterable[State] = ()
    flag: str = ""
    search: str = ""
    """In the key, the source or the translation."""
    for_review: bool = False
    """Those that the review workbook lists, which include corrections whose source is gone."""

    def sql(self) -> tuple[str, list[object]]:
        conditions: list[tuple[str, Sequence[object]]] = []
        conditions.append(("doubt IS NOT NULL" if self.for_review else "position IS NOT NULL", ()))
        if self.file is not None:
            conditions.append(("file = ?", [self.file]))
        if states := list(self.states):
            conditions.append((f"state IN ({', '.join('?' * len(states))})", states))
        if self.flag:
            conditions.append(("instr(' ' || flags || ' ', ?)", [f" {self.flag} "]))
        if self.search:
            pattern = "%" + "".join("\\" * (char in "\\%_") + char for char in self.search) + "%"
            anywhere = " OR ".join(f"{column} LIKE ? ESCAPE '\\'" for column in ("key", "source", "text"))
            conditions.append((f"({anywhere})", [pattern] * 3))
        return " AND ".join(sql for sql, _ in conditions), [value for _, values in conditions for value in values]


class Project(Database):
    @classmethod
    def open(cls, path: Path, target: str) -> Self:
        """One that `fill` has made."""
        if not path.is_file():
            raise LorelingoError(f"There is no project {path}.")
        project = cls(path, target)
        try:
            if project.stored_format() != FORMAT:
                raise LorelingoError(f"{path.name} is from an earlier release. Run `fill` once to upgrade it.")
        except LorelingoError:
            project.close()
            raise
        return project

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def markup(self) -> Markup:
        """With the patterns and dialects of the last run."""
        return Markup(self.get("patterns", ()), self.get("dialects", ()))

    def select(self, condition: str, *values: object) -> list[Unit]:
        with self.explained():
            return list(map(_unit, self.execute(f"SELECT * FROM units WHERE {condition}", values)))

    def units(
        self, query: Query | None = None, order: Literal["place", "doubt"] = "place", offset: int = 0, limit: int = -1
    ) -> list[Unit]:
        condition, values = (query or Query()).sql()
        return self.select(f"{condition} ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?", *values, limit, offset)

    def count(self, query: Query | None = None) -> int:
        condition, values = (query or Query()).sql()
        with self.explained():
            return int(self.execute(f"SELECT count(*) FROM units WHERE {condition}", values).fetchone()[0])

    def unit(self, number: int) -> Unit:
        if not (found := self.select("id = ?", number)):
            raise LorelingoError(f"The project has no unit {number}.")
        return found[0]

    def history(self, unit: Unit) -> list[Change]:
        """The oldest first. The input's first translation enters it once that is replaced."""
        return self.histories("id = ?", unit.id)[unit.id] + unit.unsaved if unit.revision else []

    def histories(self, condition: str, *values: object) -> dict[int, list[Change]]:
        found = defaultdict(list)
        rows = self.execute(
            "SELECT unit, revision, event, origin, text, detail FROM history "
            f"WHERE unit IN (SELECT id FROM units WHERE {condition}) ORDER BY unit, revision",
            values,
        )
        for number, *change in rows:
            found[number].append(_change(change))
        return found

    def save(self, units: Iterable[Unit]) -> None:
        """Units that are new get their ids."""
        if not (units := list(dict.fromkeys(units))):
            return
        with self.transaction():
            last = self.execute("SELECT max(id) FROM units").fetchone()[0] or 0
            for last, unit in enumerate((unit for unit in units if not unit.id), last + 1):  # noqa: B020
                unit.id = last
            self.execute_many(f"INSERT OR REPLACE INTO units VALUES ({', '.join('?' * 19)})", map(_row, units))
            self.execute_many(
                "INSERT INTO history (unit, revision, event, origin, text, detail) VALUES (?, ?, ?, ?, ?, ?)",
                ((unit.id, *change) for unit in units for change in unit.unsaved),
            )
            self.execute_many(
                "INSERT INTO files (name) VALUES (?) ON CONFLICT (name) DO UPDATE SET version = version + 1",
                ((name,) for name in {unit.file for unit in units}),
            )
        for unit in units:
            unit.unsaved.clear()

    @contextmanager
    def _changing(self, number: int) -> Iterator[Unit]:
        with self.transaction():
            yield (unit := self.unit(number))
            self.save([unit])

    def correct(self, number: int, text: str, seen: int, approve: bool = False) -> Unit:
        """`seen` is the revision that the person had before them. A text that is refused is among the unit's asides."""
        if not text.strip() or text != text.encode(errors="replace").decode():
            raise LorelingoError("A correction must hold some text.")
        with self._changing(number) as unit:
            editing.correct(unit, text, Origin.APP, seen, self.markup, approve)
        return unit

    def revert(self, number: int) -> Unit:
        with self._changing(number) as unit:
            editing.revert(unit, Origin.APP)
        return unit

    def terms(self, own_only: bool = False, offset: int = 0, limit: int = -1) -> list[Term]:
        """The project's own, which go first in every run, then those that the last run was given."""
        rows = self.execute(
            "SELECT term FROM terms WHERE is_own >= ? ORDER BY is_own DESC, rowid LIMIT ? OFFSET ?",
            (own_only, limit, offset),
        )
        return from_rows(("", json.loads(row[0])) for row in rows).terms

    def put_term(self, term: Term) -> None:
        with self.transaction():
            self.remove_term(term.source)
            self._add_terms([term], is_own=True)

    def remove_term(self, source: str) -> None:
        with self.transaction():
            self.execute("DELETE FROM terms WHERE source = ? AND is_own", (source,))

    def keep_given_terms(self, terms: Sequence[Term]) -> None:
        with self.transaction():
            if self.get("terms") != (digest := storage.digest(terms)):
                self.execute("DELETE FROM terms WHERE NOT is_own")
                self._add_terms(terms, is_own=False)
                self.set("terms", digest)

    def _add_terms(self, terms: Iterable[Term], is_own: bool) -> None:
        rows = ((term.source, is_own, _encode(asdict(term))) for term in terms)
        self.execute_many("INSERT INTO terms VALUES (?, ?, ?)", rows)


def _change(fields: Sequence[Any]) -> Change:
    revision, event, origin, text, detail = fields
    return Change(revision, Event(event), Origin(origin), text, detail)


def _row(unit: Unit) -> tuple[object, ...]:
    more = {name: value for name, usual in zip(_MORE, _USUAL, strict=True) if (value := getattr(unit, name)) != usual}
    is_plain = unit.state is State.TRANSLATED and not more  # most units of a game, so it pays to be quick
    return (
        *(unit.id, unit.file, unit.position, unit.key, None if unit.name == unit.key else unit.name, unit.context),
        *(unit.source, unit.fingerprint, None if unit.given == unit.text else unit.given, unit.given_as.value),
        *(unit.skip and unit.skip.name, unit.state.value, unit.text, unit.origin.value, unit.revision, unit.written_at),
        *(("", None) if is_plain else (" ".join(unit.flags), unit.doubt)),
        _encode(more) if more else None,
    )


def _unit(row: Sequence[Any]) -> Unit:
    try:
        number, file, position, key, name, context, source, mark, given, given_as, skip = row[:11]
        state, text, origin, revision, written_at, _, _, more = row[11:]
        unit = Unit(file, key, source, mark, number, key if name is None else name, context, position)
        unit.given, unit.given_as, unit.skip = text if given is None else given, Event(given_as), skip and Skip[skip]
        unit.state, unit.text, unit.origin = State(state), text, Origin(origin)
        unit.revision, unit.written_at = revision, written_at
        if more:
            for field, value in json.loads(more).items():
                setattr(unit, field, value)
            unit.rules, unit.asides = Rules(*unit.rules), list(map(_change, unit.asides))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise sqlite3.DatabaseError("a unit cannot be read") from error
    return unit
