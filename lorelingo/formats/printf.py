"""Which arguments a format string takes, by the rules that `msgfmt -c` applies."""

import re
import string
from collections.abc import Callable

Arguments = dict[int | str, str]
"""The type of each argument, by its position or name."""

_C = re.compile(
    r"%(?:(?P<position>[1-9]\d*)\$)?[-+ #0'I]*(?P<width>\*(?:\d+\$)?|\d*)(?:\.(?P<precision>\*(?:\d+\$)?|\d*))?"
    r"(?:<(?P<macro>PRI\w+)>|(?P<size>hh|ll|[hlLqjzZt]?)(?P<letter>.?))",
    re.DOTALL,
)
_PYTHON = re.compile(
    r"%(?:\((?P<name>[^)]*)\))?[-+ #0]*(?P<width>\*|\d*)(?:\.(?P<precision>\*|\d*))?[hlL]?(?P<letter>.?)", re.DOTALL
)
_C_TYPES = {"di": "int", "ouxX": "unsigned", "aAeEfFgG": "float", "c": "char", "s": "string", "CSpn@": ""}
_PYTHON_TYPES = {"diuoxX": "int", "eEfFgG": "float", "c": "char", "sr": "string"}


class Invalid(ValueError):
    """It is no format string of this dialect."""


def _type(letter: str, types: dict[str, str], directive: str) -> str:
    for letters, kind in types.items():
        if letter and letter in letters:
            return kind or letter
    raise Invalid(f"{directive.strip()} is not a valid directive (a percent sign is written %%)")


def _collect(found: list[tuple[int | str | None, str]]) -> Arguments:
    if len({name is None for name, _ in found}) > 1:
        raise Invalid("it mixes numbered or named directives with plain ones")
    arguments: Arguments = {}
    for position, (name, kind) in enumerate(found, 1):
        if arguments.setdefault(position if name is None else name, kind) != kind:
            raise Invalid(f"it uses argument {name} in two ways")
    return arguments


def _c(text: str) -> Arguments:
    found: list[tuple[int | str | None, str]] = []
    for match in _C.finditer(text):
        stars = (part for part in match.group("width", "precision") if part and part[0] == "*")
        found += [(int(star[1:-1]) if star[1:] else None, "int") for star in stars]
        if match["letter"] not in ("%", "m"):
            kind = match["macro"] or match["size"] + _type(match["letter"], _C_TYPES, match[0])
            found.append((int(match["position"]) if match["position"] else None, kind))
    arguments = _collect(found)
    if any(position not in arguments for position in range(1, len(arguments) + 1)):
        raise Invalid("it leaves out a numbered argument")
    return arguments


def _python(text: str) -> Arguments:
    found: list[tuple[int | str | None, str]] = []
    for match in _PYTHON.finditer(text):
        found += [(None, "int") for part in match.group("width", "precision") if part == "*"]
        if match["letter"] != "%":
            found.append((match["name"], _type(match["letter"], _PYTHON_TYPES, match[0])))
    return _collect(found)


def _braces(text: str) -> Arguments:
    try:
        return {f"{name}:{style}": "" for _, name, style, _ in string.Formatter().parse(text) if name is not None}
    except ValueError as error:
        raise Invalid("it has a brace without its partner (a plain one is doubled)") from error


BRACE_DIALECTS = ("python-brace", "csharp")
DIALECTS: dict[str, Callable[[str], Arguments]] = {
    **dict.fromkeys(("c", "objc", "awk", "javascript", "java-printf", "lua", "perl", "php", "ruby", "tcl"), _c),
    "python": _python,
    **dict.fromkeys(BRACE_DIALECTS, _braces),
}
"""By their names in a PO entry's flags. The languages that borrowed C's printf share its rules."""


def arguments(text: str, dialect: str) -> Arguments | None:
    """None for a text that is no format string."""
    try:
        return DIALECTS[dialect](text)
    except Invalid:
        return None


def mismatch(source: str, text: str, dialect: str, may_omit: bool = False) -> str | None:
    """Why a program would fail on `text` in the place of `source`. An invalid source demands nothing."""
    if (expected := arguments(source, dialect)) is None:
        return None
    try:
        found = DIALECTS[dialect](text)
    except Invalid as error:
        return str(error)
    if any(name not in expected for name in found):
        return "it takes an argument that the source lacks"
    if any(expected[name] != kind for name, kind in found.items()):
        advice = ". To change their order, number them: %2$s … %1$d" * (DIALECTS[dialect] is _c)
        return f"its directives differ from the source's in type or order{advice}"
    # Python hands over a tuple, all of which must be used.
    if len(found) < len(expected) and (not may_omit or (dialect == "python" and 1 in expected)):
        return "it lacks one of the source's directives"
    return None
