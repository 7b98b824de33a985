"""Runs the checks on people's corrections. A flagged one is still used: only broken codes keep a text out."""

from collections.abc import Hashable, Sequence

from lorelingo import checks
from lorelingo.checks.consistency import inconsistent
from lorelingo.checks.files import Checker
from lorelingo.project.store import Project
from lorelingo.project.units import HUMAN, State, Unit


def check_corrections(project: Project, checker: Checker, sources: Sequence[str]) -> None:
    """Again in every run, since the glossary and the other rows may have changed."""
    related = project.select(
        f"state IN ({', '.join('?' * len(HUMAN))}) AND position IS NOT NULL AND fingerprint IN "
        "(SELECT fingerprint FROM units WHERE doubt IS NOT NULL AND state = ?)",
        *HUMAN,
        State.EDITED,
    )
    differing, changed = inconsistent([(_meaning(unit), unit.text) for unit in related]), []
    for number, unit in enumerate(related):
        if unit.state is not State.EDITED or not unit.source.strip():
            continue
        texts = {code: text for code, text in unit.sources.items() if text.strip()} or {sources[0]: unit.source}
        found = {*checker.flags(texts, unit.text, unit.terms, unit.rules), *["inconsistent"] * (number in differing)}
        # Its codes were judged when it was taken, and against the input's own translation too.
        if (flags := checks.ordered(found - {"broken_markup"})) != unit.edit_flags:
            unit.edit_flags = flags
            changed.append(unit)
    project.save(changed)


def _meaning(unit: Unit) -> Hashable:
    """A catalogue's contexts and plural forms are there to be translated otherwise."""
    is_set_apart = unit.rules.plural or "\x04" in unit.key
    return unit.fingerprint, *unit.sources.values(), unit.key if is_set_apart else ""
