"""A training run in a process of its own."""

import atexit
import os
import subprocess
import sys
from pathlib import Path

from lorelingo import manifest, storage
from lorelingo.training.progress import STOP, events


class Job:
    def __init__(self, arguments: list[str], folder: Path, starter: object) -> None:
        """`arguments` are those of `lorelingo train`."""
        self.folder, self.starter = folder, starter
        self._log = folder / manifest.LOCAL / "log.txt"
        self._log.parent.mkdir(parents=True, exist_ok=True)
        paths = os.pathsep.join(filter(None, (str(storage.DATA.parents[1]), os.environ.get("PYTHONPATH"))))
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "lorelingo", "train", *arguments, f"--output={folder}"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"PYTHONPATH": paths},
            )
        self._stopping = False
        atexit.register(self._process.terminate)

    @property
    def state(self) -> str:
        code = self._process.poll()
        return "running" if code is None else "failed" if code else "finished"

    def stop(self) -> None:
        """Before the first step there is nothing to keep."""
        if any("step" in event for event in events(self.folder)):
            (self.folder / STOP).touch()
        else:
            self._stopping = True
            self._process.terminate()

    @property
    def cause(self) -> str:
        if self.state != "failed":
            return ""
        lines = self._log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
        return (
            "It was stopped before its first step."
            if self._stopping
            else "".join(lines[-1:]).removeprefix("lorelingo: ")
        )
