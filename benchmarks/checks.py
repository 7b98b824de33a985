"""`check` on people's translations: how many it flags as they are, and how many it finds with a fault put in."""

import random
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import read_mo
from babel.messages.pofile import write_po

from benchmarks.common import parser, row, timed
from lorelingo.checks.files import Checker, check
from lorelingo.formats import Reading
from lorelingo.formats.rules import NO_RULES

Lines = dict[tuple[str, str], str]
"""Each translation, by its package and source."""

_OTHERS = {
    "de": "fr nl sv es ru",
    "ru": "uk bg de pl",
    "ja": "zh_CN zh_TW ko de",
    "th": "vi ja ru de",
    "fi": "et sv de",
}
_CODE = re.compile(r"%(?:\d+\$)?[-\d.]*l{0,2}[sdu]|\{\w*\}|</?[bi]>")
_NUMBER = re.compile(r"(?<![%$\d.<{-])\d+(?![\d$])")
_SENTENCE = 30
"""The characters of the shortest source that is cut, or put into another language. Shorter ones are shown apart."""


def read(folder: Path, language: str, half: int | None) -> dict[str, Catalog]:
    """Every package but the ISO lists, whose names are mostly left as they are. `half` takes every second package."""
    paths = sorted((folder / language / "LC_MESSAGES").glob("*.mo"))
    catalogs = {}
    for path in paths:
        if not path.stem.startswith("iso_") and half in (None, sum(path.stem.encode()) % 2):
            try:
                with path.open("rb") as file:
                    catalogs[path.stem] = read_mo(file)
            except (ValueError, LookupError):  # a date or a charset that Babel cannot read
                continue
    return catalogs


def lines(catalogs: dict[str, Catalog]) -> Lines:
    return {
        (name, message.id): message.string
        for name, catalog in catalogs.items()
        for message in catalog
        if message.id and isinstance(message.id, str) and isinstance(message.string, str) and message.string
    }


def as_they_are(catalogs: dict[str, Catalog], language: str) -> tuple[int, float, float, Counter[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for name, catalog in catalogs.items():
            catalog.charset, catalog.locale, catalog.fuzzy = "utf-8", language, False
            for message in catalog:
                message.flags.clear()  # Babel guesses them, and a .mo file holds none
                message.context = message.context.decode() if isinstance(message.context, bytes) else message.context
            with (Path(folder) / f"package-{name}-messages.po").open("wb") as file:
                write_po(file, catalog)
        found, seconds = timed(lambda: check([Path(folder)], Reading(("en",), language), Checker(language)))
    kinds = Counter(flag for one in found.rows for flag in one.flags)
    return found.checked, found.checked / seconds, 100 * len(found.rows) / found.checked, kinds


def faults(others: list[Lines], chance: random.Random) -> dict[str, Callable[[tuple[str, str], str], str | None]]:
    def code(key: tuple[str, str], text: str) -> str | None:
        if not (found := [one for one in _CODE.finditer(text) if one[0] in key[1]]):
            return None
        one = chance.choice(found)
        return text[: one.start()] + chance.choice(["", one[0] * 2, one[0][1:]]) + text[one.end() :]

    def number(key: tuple[str, str], text: str) -> str | None:
        if not (found := [one for one in _NUMBER.finditer(text) if one[0] in _NUMBER.findall(key[1])]):
            return None
        one = chance.choice(found)
        return text[: one.start()] + str(int(one[0]) + chance.randint(1, 9)) + text[one.end() :]

    def other_language(key: tuple[str, str], text: str) -> str | None:
        found = [other[key] for other in others if other.get(key, key[1]) not in (key[1], text)]
        return chance.choice(found) if found else None

    def long_only(fault: Callable[[tuple[str, str], str], str | None]) -> Callable[[tuple[str, str], str], str | None]:
        return lambda key, text: fault(key, text) if len(key[1]) >= _SENTENCE else None

    def cut(_: tuple[str, str], text: str) -> str | None:
        return text[: len(text) // 3].strip() or None

    return {
        "A code": code,
        "A number": number,
        "Two thirds cut": long_only(cut),
        "Another language": long_only(other_language),
        "Cut, any length": cut,
        "Another language, any length": other_language,
    }


def main() -> None:
    made = parser(__doc__, data=False)
    made.add_argument("--locale", type=Path, default=Path("/usr/share/locale"))
    made.add_argument("--half", type=int, choices=(0, 1), help="the bounds were chosen on half 0")
    options = made.parse_args()
    row("Language", "Lines", "Lines/s", "Flagged, %", *faults([], random.Random()))
    for language, others in _OTHERS.items():
        catalogs, checker = read(options.locale, language, options.half), Checker(language)
        chance = random.Random(0)
        sample = list(lines(catalogs).items())
        chance.shuffle(sample)
        sound = [(key, text) for key, text in sample if not checker.flags({"en": key[1]}, text, {}, NO_RULES)]
        shares = []
        for fault in faults(
            [lines(read(options.locale, one, options.half)) for one in others.split()], chance
        ).values():
            spoilt = [(key[1], new) for key, text in sound if (new := fault(key, text))][:1000]
            shares.append(100 * sum(bool(checker.flags({"en": a}, b, {}, NO_RULES)) for a, b in spoilt) / len(spoilt))
        count, speed, flagged, kinds = as_they_are(catalogs, language)
        row(language, count, round(speed), flagged, *shares, dict(kinds.most_common()))


if __name__ == "__main__":
    main()
