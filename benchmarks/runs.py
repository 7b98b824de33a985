"""Whether time is linear in a run of one character, or of the beginning of a code. Shows the worst growth."""

import string
from contextlib import suppress

from benchmarks.common import row, timed
from lorelingo import LorelingoError, checks
from lorelingo.markup import MARKUP
from lorelingo.terms.glossary import Glossary
from lorelingo.translator.segmenter import Segmenter

_UNITS = [
    *string.punctuation,
    *" \n\ta1Aあ。語§£×…（「\u0301",
    "$(",
    "%0",
    ". ",
    "<a ",
    "[a ",
    "a/",
    "(-",
    "{n, plural, one {",
]
_SHORT, _LONG = 20_000, 200_000


def seconds(unit: str, size: int) -> float:
    text = f"Go {unit * (size // len(unit))} on"

    def work() -> None:
        with suppress(LorelingoError):  # past a stated limit
            Segmenter(lambda _: {"×"}, lambda one: Glossary().match(one, "en"), "en").passage(MARKUP.parse(text))
            checks.flags_of(checks.Pair(text, text + " b", "en", "de"))

    return timed(work)[1]


def main() -> None:
    seconds("<b>", 9)
    found = [(unit, seconds(unit, _SHORT), seconds(unit, _LONG)) for unit in _UNITS]
    row("Run of", f"{_SHORT:,} characters, ms", f"{_LONG:,}, ms")
    for unit, short, long in sorted(found, key=lambda one: -one[2])[:5]:
        row(f"`{unit!r}`", round(1000 * short), round(1000 * long))


if __name__ == "__main__":
    main()
