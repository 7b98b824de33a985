"""What the benchmarks share."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from lorelingo.evaluation.testset import TestSet
from lorelingo.formats import Reading

T5 = "google-t5/t5-small"
COMMAND = [sys.executable, "-m", "lorelingo"]
Result = TypeVar("Result")


def parser(description: str | None, data: bool = True) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    if data:
        made.add_argument("data", type=Path, help="the folder of public test data")
    return made


def read(path: Path, source: str, target: str) -> TestSet:
    return TestSet.read([path], Reading.of(source, target))


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


@contextmanager
def served(*arguments: str) -> Iterator[tuple[str, int]]:
    """The address and the process id of `lorelingo serve`."""
    with subprocess.Popen([*COMMAND, "serve", *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(iter(server.stdout or ())).split()[-1], server.pid
        finally:
            server.kill()


def command(name: str, *arguments: object) -> None:
    """Shows a command's seconds, and its peak of memory in MB."""
    started = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL).pid, 0)
    row(name, "failed" if status else time.monotonic() - started, usage.ru_maxrss >> 10)
