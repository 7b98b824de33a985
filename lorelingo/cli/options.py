"""Options that several commands share."""

import sys
from argparse import Namespace
from collections import Counter
from typing import TYPE_CHECKING

from lorelingo.formats import Reading
from lorelingo.markup import Markup
from lorelingo.terms.glossary import Glossary

if TYPE_CHECKING:
    from lorelingo.translator import Translator


def reading(options: Namespace, translator: "Translator | None" = None) -> Reading:
    source, target = (
        (",".join(translator.sources), translator.target) if translator else (options.source, options.target)
    )
    return Reading.of(source, target, options.encoding, getattr(options, "columns", None))


def markup(options: Namespace) -> Markup:
    return Markup(options.patterns or (), options.dialects or ())


def glossary(options: Namespace) -> Glossary:
    from lorelingo.terms import files

    return (
        files.read(options.glossary, Reading.of(options.source, options.target)).glossary
        if options.glossary
        else Glossary()
    )


def translator(options: Namespace, model: str | None) -> "Translator":
    from lorelingo.translator import Translator

    patterns, dialects = options.patterns or (), options.dialects or ()
    loaded = Translator.load(
        model,
        options.source,
        options.target,
        options.glossary,
        patterns=patterns,
        dialects=dialects,
        engine=options.engine,
    )
    if loaded.system.note:
        say(loaded.system.note)
    return loaded


def tally(flags: Counter[str]) -> str:
    return ", ".join(f"{count:,} {flag.replace('_', ' ')}" for flag, count in flags.most_common())


def say(message: str) -> None:
    print(message, file=sys.stderr)
