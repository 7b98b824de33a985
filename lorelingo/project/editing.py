"""What a person can do to a unit, from whichever place: correct it, approve it, or take a correction back."""

from lorelingo.checks import codes
from lorelingo.formats.rules import with_edge_newlines
from lorelingo.markup import Markup, TooDeep
from lorelingo.project.units import CORRECTED, HUMAN, Event, Origin, State, Unit, unix


def fault(unit: Unit, text: str, markup: Markup, insist: bool = False) -> str | None:
    """Why `text` cannot be its translation. A person may insist on other codes, but not on a file that fails."""
    if unit.skip and not unit.skip.can_be_overruled:
        return f"its place cannot be written ({unit.skip})"
    if (cause := unit.rules.fault(unit.source, text)) or insist:
        return cause
    models = dict.fromkeys(filter(None, (unit.source, unit.rules.plural, *unit.sources.values())))
    if unit.given_as is Event.SUPPLY:  # translators drop some codes on purpose, such as a branch for gender
        models[unit.given] = None
    try:
        causes = [codes.fault(model, text, markup, unit.rules) for model in models]
    except TooDeep as error:
        return str(error).rstrip(".").lower()
    return causes[0] if causes and all(causes) else None


def mended(unit: Unit, text: str) -> str:
    """With the source's kind of line end, and its line breaks at the edges."""
    text = text if "\r" in unit.source + unit.given else unix(text)
    return with_edge_newlines(unit.source, text) if unit.source else text


def correct(unit: Unit, text: str, origin: Origin, seen: int, markup: Markup, approve: bool = False) -> None:
    """Make `text` its translation, or set it aside with the reason. `seen` is the revision that its writer saw."""
    text = mended(unit, text)
    if cause := fault(unit, text, markup, insist=approve):
        unit.set_aside(Event.REFUSE, origin, text, cause)
        return
    unit.asides = [aside for aside in unit.asides if aside.revision > seen and aside.text != text]
    unit.is_handed_on = approve  # which is how a row that is gone is dismissed
    if unit.state in CORRECTED and unit.text == text and (unit.state is State.APPROVED or not approve):
        return
    if unit.state in HUMAN and unit.written_at > seen and unix(unit.text) != unix(text):
        unit.set_aside(Event.CONFLICT, unit.origin, unit.text)
    unit.apply(Event.APPROVE if approve else Event.EDIT, origin, text)


def recheck(unit: Unit) -> None:
    """A correction that has moved to another place must meet that place's rules."""
    if unit.state not in CORRECTED:
        return
    text, origin = mended(unit, unit.text), unit.origin
    if cause := unit.rules.fault(unit.source, text):
        revert(unit, Origin.INPUT)
        unit.set_aside(Event.REFUSE, origin, text, cause)
    elif unix(text) != unix(unit.text):
        unit.apply(Event.EDIT, origin, text)


def revert(unit: Unit, origin: Origin) -> None:
    """Go back to the input's text or the draft. The correction stays in the history."""
    if not unit.allows(Event.REVERT):
        return
    unit.apply(Event.REVERT, origin, "")
    if unit.given_as is not Event.WITHDRAW:
        unit.apply(unit.given_as, Origin.INPUT, unit.given)
    elif unit.draft and not unit.rules.fault(unit.source, unit.draft):
        unit.apply(Event.DRAFT, Origin.MODEL, unit.draft)
