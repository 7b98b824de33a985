"""What became of every unit and file in a run of `fill`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lorelingo.formats.document import Skip
from lorelingo.project import inputs
from lorelingo.project.store import Project
from lorelingo.project.units import CORRECTED, Origin, State

_EXAMPLES = 3
_MOST_LAYOUTS = 8
"""A game with more kinds of table than this gets the commonest named."""


@dataclass
class Account:
    counts: Counter[str] = field(default_factory=Counter)
    """Each unit is in one of drafted, reused, edits, kept, unreviewed, missing and skipped."""
    skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """For each reason, the places of the gaps that were left for it."""
    skipped_files: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    layouts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """For each remark on columns and sheets, the files that it holds for."""
    flagged: int = 0
    flagged_edits: int = 0
    translated: int = 0
    """How many distinct lines the model was asked for."""

    @classmethod
    def of(cls, project: Project, names: Sequence[str], skipped_files: Mapping[str, str]) -> "Account":
        account = cls()
        rows = project.execute(
            "SELECT state, origin, text != '', count(*) FROM units WHERE position IS NOT NULL GROUP BY 1, 2, 3"
        )
        for state, origin, has_text, count in rows:
            account.counts[_kind(State(state), Origin(origin), has_text)] += count
        for file, key, skip in project.execute(
            "SELECT file, key, skip FROM units WHERE position IS NOT NULL AND doubt IS NOT NULL "
            "AND state = ? AND text = '' ORDER BY file, position",
            (State.LOCKED,),
        ):
            account.skipped[Skip[skip].value].append(f"{file}: {key[:40]}" if file else key[:40])
        for name, reason in skipped_files.items():
            account.skipped_files[reason].append(name)
        for name in names:
            for remark in inputs.facts(project, name).remarks:
                account.layouts[remark].append(name)
        account.flagged, account.flagged_edits = project.execute(
            "SELECT count(*), count(*) FILTER (WHERE state = ?) FROM units WHERE doubt IS NOT NULL AND flags != ''",
            (State.EDITED,),
        ).fetchone()
        return account

    def lines(self, output: str, workbook: str) -> list[str]:
        counts = self.counts
        kept = f"{counts['kept']:,} translations kept from the input"
        if counts.total() == counts["kept"] and not self.flagged:
            lines = [f"Nothing is missing. Wrote {output}: {kept}."]
        else:
            parts = [
                f"{counts['drafted']:,} drafts ({self.translated:,} lines newly translated)",
                f"{counts['reused']:,} reused translations",
                f"{counts['edits']:,} kept edits",
                kept,
                *[f"{counts['unreviewed']:,} kept for review"] * bool(counts["unreviewed"]),
                *[f"{counts['missing']:,} that could not be translated"] * bool(counts["missing"]),
            ]
            lines = [f"Wrote {output}: {', '.join(parts)} and {counts['skipped']:,} skipped."]
            among = f" Of them, {self.flagged_edits:,} hold a correction." * bool(self.flagged_edits)
            lines.append(f"{self.flagged:,} rows are flagged in {workbook}.{among}")
        layouts = sorted(self.layouts.items(), key=lambda item: -len(item[1]))
        lines += [f"Read{f' {_some(names)}' * any(names)}: {remark}." for remark, names in layouts[:_MOST_LAYOUTS]]
        lines += [f"{len(layouts) - _MOST_LAYOUTS:,} rarer layouts are not listed."] * (len(layouts) > _MOST_LAYOUTS)
        lines += [f"Skipped {_count(keys, 'row')} ({reason}): {_some(keys)}." for reason, keys in self.skipped.items()]
        lines += [
            f"Skipped {_count(names, 'file')} ({reason}): {_some(names, 10)}."
            for reason, names in self.skipped_files.items()
        ]
        return lines


def _kind(state: State, origin: Origin, has_text: bool) -> str:
    if state is State.DRAFT:
        return "reused" if origin is Origin.MEMORY else "drafted"
    if state in CORRECTED:
        return "edits"
    if state in (State.UNREVIEWED, State.STALE):
        return "unreviewed"
    return "kept" if has_text else "skipped" if state is State.LOCKED else "missing"


def _count(things: Sequence[str], noun: str) -> str:
    return f"{len(things):,} {noun}" + "s" * (len(things) != 1)


def _some(names: Sequence[str], most: int = _EXAMPLES) -> str:
    shown = ", ".join(" ".join(name.split()) if name.isprintable() else repr(name) for name in names[:most])
    return shown + f" and {len(names) - most:,} more" * (len(names) > most)
