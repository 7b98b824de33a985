"""The command line. It only parses, calls and shows, and imports what a command needs when it runs."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from lorelingo.cli.parser import build
from lorelingo.errors import LorelingoError


def main(arguments: Sequence[str] | None = None) -> int:
    options = build().parse_args(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    module, _, function = options.run.partition(".")
    try:
        return getattr(import_module(f"lorelingo.cli.{module}"), function)(options) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (LorelingoError, OSError) as error:
        print("lorelingo:", *str(error).split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nlorelingo: interrupted.", file=sys.stderr)
        return 130
