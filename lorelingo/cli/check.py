"""`check`"""

import json
from argparse import Namespace
from collections import Counter
from dataclasses import asdict

from lorelingo.checks import files
from lorelingo.cli import options as shared

_SHOWN = 300
"""Characters of each text. `--json` has them whole."""


def check(options: Namespace) -> int:
    reading = shared.reading(options)
    checker = files.Checker(reading.target, shared.glossary(options), shared.markup(options))
    found = files.check(options.inputs, reading, checker, [flag for one in options.ignore for flag in one.split(",")])
    if options.json:
        print(json.dumps({"rows": list(map(asdict, found.rows))}, ensure_ascii=False))
    for row in () if options.json else found.rows:
        place = row.file if row.source in row.key else f"{row.file}: {row.key}"
        print(f"{_line(place)}: {', '.join(row.flags)}", f"  {_line(row.source)}", f"  {_line(row.target)}", sep="\n")
    counts = Counter(flag for row in found.rows for flag in row.flags)
    summary = f"Flagged: {len(found.rows):,} of {found.checked:,} translations"
    summary += f" ({shared.tally(counts)})." if counts else "."
    shared.say(summary + f" Not yet translated: {found.empty:,}." * bool(found.empty))
    return int(bool(found.rows))


def _line(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    shown = "".join(
        char if char.isprintable() or char in "\u3000\u00a0" else ascii(char)[1:-1] for char in text[:_SHOWN]
    )
    return shown + "…" * (len(text) > _SHOWN)
