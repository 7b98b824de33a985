"""What a new version of the input means for one unit: a translation gained or lost, a lock, or a patched source."""

from lorelingo.formats import Entry
from lorelingo.project import editing
from lorelingo.project.store import Project
from lorelingo.project.units import CORRECTED, HUMAN, OPEN, Change, Event, Origin, State, Unit, unix

_AS_READ = ("file", "key", "source", "name", "context", "position", "sources", "terms", "rules", "skip", "given")


def is_unchanged(unit: Unit, found: Unit, entry: Entry) -> bool:
    """Whether the input says of the unit just what it said last time. `found` is `entry` as a unit with no past."""
    is_marked_alike = not unit.given or bool(unit.skip) or entry.unreviewed == (unit.given_as is Event.SUGGEST)
    return is_marked_alike and all(getattr(unit, name) == getattr(found, name) for name in _AS_READ)


def meaning(unit: Unit, entry: Entry) -> Event:
    if unit.skip:
        return Event.LOCK
    return Event.WITHDRAW if not unit.given else Event.SUGGEST if entry.unreviewed else Event.SUPPLY


def revise(project: Project, unit: Unit, found: Unit, entry: Entry, before: Unit | None, marks_drafts: bool) -> Unit:
    """Give a unit its new place, and what the input now says of it. `before` is what it is a patch of."""
    old, was_marked, was_skipped = unit.given, unit.given_as is Event.SUGGEST, unit.skip
    inherited = project.history(before) if before else []
    for name in _AS_READ:
        setattr(unit, name, getattr(found, name))
    if unix(old) != unix(unit.given) or was_skipped != unit.skip or (old and was_marked != entry.unreviewed):
        if old and old != unit.given:
            unit.record(Event.REPLACE, Origin.INPUT, old)
        _take_given(unit, entry, project.history(unit), before, inherited, marks_drafts)
    elif unit.text == old and unit.state not in CORRECTED:
        unit.text = unit.given  # at most its line ends differ
    unit.asides = [aside for aside in unit.asides if aside.event is not Event.MISPLACE or aside.text != unit.edit]
    editing.recheck(unit)
    if before:
        _inherit(unit, before, inherited)
    return unit


def _is_our_draft(given: str, past: list[Change], before: Unit | None) -> bool:
    """A draft that went into the game is still a draft, through any number of patches."""
    was_draft = before and before.given_as is Event.WITHDRAW and unix(before.given) == given
    return bool(was_draft) or any(one.event is Event.DRAFT and unix(one.text) == given for one in past)


def _take_given(
    unit: Unit, entry: Entry, past: list[Change], before: Unit | None, inherited: list[Change], marks_drafts: bool
) -> None:
    """`past` is the unit's history, and `inherited` that of `before`."""
    given, event = unix(unit.given), meaning(unit, entry)
    may_be_draft = event is Event.SUGGEST or (event is Event.SUPPLY and not marks_drafts)
    if may_be_draft and _is_our_draft(given, past + inherited, before):
        event = Event.WITHDRAW
    elif event is Event.SUPPLY and before and given in map(unix, (before.given, before.edit)):
        event = Event.OUTDATE
    unit.given_as = event
    is_own = unit.state in CORRECTED or (unit.state is State.UNREVIEWED and unit.origin is not Origin.INPUT)
    corrections = {unix(change.text) for change in past if change.event in (Event.EDIT, Event.APPROVE)}
    if not is_own:
        if event is not Event.WITHDRAW or unit.state not in OPEN:
            unit.apply(event, Origin.INPUT, "" if event is Event.WITHDRAW else unit.given)
        if event is Event.SUPPLY:
            unit.asides = [aside for aside in unit.asides if aside.event is not Event.INHERIT]
        elif event is Event.WITHDRAW and unit.edit:  # what had displaced the correction is gone
            unit.asides = [aside for aside in unit.asides if aside.text != unit.edit]
            unit.apply(Event.EDIT, Origin.INPUT, unit.edit)
    elif (event is Event.SUPPLY and given not in corrections) or (unit.skip and not unit.skip.can_be_overruled):
        if given != unix(unit.text):
            unit.set_aside(Event.CONFLICT, unit.origin, unit.text)
        unit.apply(event, Origin.INPUT, unit.given)
    elif event is Event.SUGGEST and given not in corrections and given != unix(unit.text):
        unit.set_aside(Event.CONFLICT, Origin.INPUT, unit.given)


def _inherit(unit: Unit, before: Unit, past: list[Change]) -> None:
    """A text for the old source is shown beside the new one, and never used for it."""
    for text, origin in {change.text: change.origin for change in past if change.is_by_a_person}.items():
        unit.record(Event.REPLACE, origin, text)
    was_translated = before.state in HUMAN or before.state in (State.STALE, State.UNREVIEWED)
    texts = [before.edit] if before.edit else []
    if unit.state is State.STALE or (was_translated and unit.state in OPEN):
        texts.append(unit.given if unit.state is State.STALE else before.text)
    shown = [(aside.text, aside.detail if aside.event is Event.INHERIT else before.source) for aside in before.asides]
    for text, source in [*shown, *((text, before.source) for text in texts)]:
        if source != unit.source and (text != unit.text or unit.state is State.STALE):
            unit.set_aside(Event.INHERIT, before.origin, text, source)
    unit.remark = unit.remark or before.remark
    before.is_handed_on = True
