"""`translate`"""

import json
import queue
import sys
import threading
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

from lorelingo.cli import options as shared
from lorelingo.errors import LorelingoError
from lorelingo.formats import jsontext
from lorelingo.translator import Translation
from lorelingo.translator.translator import Line

_BATCH = 2000


def translate(options: Namespace) -> None:
    translator = shared.translator(options, options.model)
    sources = translator.sources
    flagged: Counter[str] = Counter()

    def line_of(number: int, text: str) -> Line:
        if options.jsonl and text.lstrip().startswith("{") and (not options.text or text.lstrip().startswith('{"')):
            return dict(jsontext.parse(text, f"Line {number}"))
        return dict(zip(sources, text.split("\t", len(sources) - 1), strict=False)) if len(sources) > 1 else text

    def show(results: list[Translation]) -> None:
        for result in results:
            flagged.update(result.flags)
            print(json.dumps(result.to_json(), ensure_ascii=False) if options.jsonl else result.text)
        sys.stdout.flush()

    if options.text:
        both = 1 < len(options.text) == len(sources)
        show(
            translator.translate(
                [dict(zip(sources, options.text, strict=True)) if both else line_of(1, " ".join(options.text))],
                beams=options.beams,
            )
        )
    else:
        for batch in _prompted(f"{','.join(sources)}→{translator.target}> ") if sys.stdin.isatty() else _piped():
            show(translator.translate([line_of(*line) for line in batch], beams=options.beams))
    if flagged and not options.jsonl:
        shared.say(f"To check: {shared.tally(flagged)}.")


def _prompted(prompt: str) -> Iterator[list[tuple[int, str]]]:
    while True:
        print(prompt, end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        yield [(1, line.rstrip("\r\n"))]


def _piped() -> Iterator[list[tuple[int, str]]]:
    """Whatever lines have arrived: a file is translated in large batches, and a program that waits gets its answer."""
    lines: queue.Queue[bytes | None] = queue.Queue(2 * _BATCH)

    def read() -> None:
        for line in open(sys.stdin.fileno(), "rb", closefd=False):  # noqa: SIM115
            lines.put(line)
        lines.put(None)

    threading.Thread(target=read, daemon=True).start()
    batch: list[tuple[int, str]] = []
    number = 0
    while True:
        try:
            line = lines.get(timeout=0.01 if batch else None)
        except queue.Empty:
            line = b""
        if line:
            number += 1
            try:
                batch.append((number, line.decode("utf-8-sig").rstrip("\r\n")))
            except UnicodeDecodeError as error:
                raise LorelingoError(
                    f"Line {number} is not UTF-8. `lorelingo fill` reads files in other encodings."
                ) from error
        if batch and (not line or len(batch) == _BATCH):
            yield batch
            batch = []
        if line is None:
            return
