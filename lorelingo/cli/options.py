"""Options that several commands share."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from lorelingo.formats import Reading

if TYPE_CHECKING:
    from lorelingo.translator import Translator


def reading(options: Namespace, translator: "Translator | None" = None) -> Reading:
    source, target = (
        (",".join(translator.sources), translator.target) if translator else (options.source, options.target)
    )
    return Reading.of(source, target, options.encoding, getattr(options, "columns", None))


def translator(options: Namespace, model: str | None) -> "Translator":
    from lorelingo.translator import Translator

    loaded = Translator.load(
        model, options.source, options.target, options.glossary, patterns=options.patterns or (), engine=options.engine
    )
    if loaded.system.note:
        say(loaded.system.note)
    return loaded


def say(message: str) -> None:
    print(message, file=sys.stderr)
