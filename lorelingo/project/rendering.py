"""Makes an output file from the input and the units, and proves it by reading it back."""

from collections.abc import Iterable, Mapping

from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry
from lorelingo.formats.document import Human
from lorelingo.project import inputs
from lorelingo.project.snapshots import Snapshot
from lorelingo.project.store import Project
from lorelingo.project.units import CORRECTED, Origin, State, unix


def render(project: Project, name: str, source: inputs.Source, shown_as: str) -> Snapshot:
    stamp, version = project.execute("SELECT stamp, version FROM files WHERE name = ?", (name,)).fetchone()
    if source.stamp != stamp:
        raise LorelingoError("The input changed while `fill` ran. Run it again: the drafts are kept.")
    rows = project.execute(
        "SELECT key, id, revision, state, CASE WHEN given IS NOT NULL OR (origin != ? AND text != '') "
        "OR state IN (?, ?) THEN text END "
        "FROM units WHERE file = ? AND position IS NOT NULL",
        (Origin.INPUT, *CORRECTED, name),
    ).fetchall()
    places = {key: (number, revision) for key, number, revision, _, _ in rows}
    # A unit with no text, whose input has one, holds an old draft for another source. That is cleared.
    texts = {key: Human(text) if state in CORRECTED else text for key, _, _, state, text in rows if text is not None}
    facts = inputs.facts(project, name)
    if not texts and not facts.lacks_rows and source.own:
        return Snapshot(source.own.read(), places, facts.reader, stamp, version)
    first, own, entries = source.open()
    missing = {key for key, _, _, state, _ in rows if state == State.MISSING}
    for entry in entries if own is not first else ():
        # The game needs its ids and placeholders too.
        if project.target not in entry.texts and entry.key not in missing and not own.obstacle(entry.key):
            texts.setdefault(entry.key, Human(entry.source(source.reading.sources)))
    before = entries if own is first and not own.language else list(own.entries())
    content = own.write(texts, first if own is not first else None) if texts else own.file.read()
    try:
        after = facts.reader.open(content, project.target, shown_as).entries()
        _verify(before, after, texts, own.language or project.target, project.target)
    except LorelingoError as error:
        raise LorelingoError(
            f"{shown_as} was left as it is, because its new version would be faulty: {error}"
        ) from error
    return Snapshot(content, places, facts.reader, stamp, version)


def _verify(before: Iterable[Entry], after: Iterable[Entry], texts: Mapping[str, str], own: str, target: str) -> None:
    """`own` is the language that the translations' places held before: the source's, in a new file of a tree."""
    expected = {entry.key: entry.texts.get(own, "") for entry in before} | dict(texts)
    sources = {entry.key: entry.texts for entry in before}
    found = {entry.key: entry.texts for entry in after}
    for key, text in expected.items():
        read = found.get(key, {})
        others = (code for code in sources.get(key, {}) if code not in (own, target) and code in read)
        if unix(read.get(target, "")) != unix(text) or any(read[code] != sources[key][code] for code in others):
            raise LorelingoError(f"{key[:60]!r} does not read back as it was written.")
