"""What a run tells: lines on stderr, a file that the app follows, and TensorBoard logs."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from tqdm import tqdm

from lorelingo import manifest

LOGS = f"{manifest.LOCAL}/tensorboard"
STOP = f"{manifest.LOCAL}/stop"
"""Once this file exists, the run ends with its best weights so far."""


class Progress:
    def __init__(self, folder: Path, shown: bool = True) -> None:
        self._path, self._shown = folder / manifest.PROGRESS, shown
        self._bar: Any = None
        self._written = 0.0

    def record(self, **event: Any) -> None:
        if self._shown:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(event, ensure_ascii=False) + "\n")

    def say(self, message: str) -> None:
        if self._shown:
            tqdm.write(message, sys.stderr)
            self.record(message=message)

    def step(self, step: int, done: float, loss: float) -> None:
        if not self._shown or time.monotonic() - self._written < 1:
            return
        self._written = time.monotonic()
        self.record(step=step, done=done, loss=loss)
        self._bar = self._bar or tqdm(
            total=100, leave=False, disable=None, bar_format="{l_bar}{bar}| {remaining} left{postfix}"
        )
        self._bar.set_postfix_str(f"step {step}, loss {loss:.3f}", refresh=False)
        self._bar.update(min(100, 100 * done) - self._bar.n)

    def validation(self, point: dict[str, float], samples: list[tuple[str, str, str]]) -> None:
        self.record(**point, samples=samples)
        scores = (
            "validation loss {validation_loss:.3f}, token accuracy {accuracy:.1f}, BLEU {bleu:.1f}, chrF {chrf:.1f}"
        )
        self.say(f"Step {point['step']} ({point['minutes']:.1f} min): " + scores.format(**point))
        for source, output, _ in samples[:2] if self._shown else ():
            tqdm.write(f"    {source} → {output}", sys.stderr)

    def close(self) -> None:
        if self._bar:
            self._bar.close()


def events(folder: Path) -> list[dict[str, Any]]:
    path = folder / manifest.PROGRESS
    lines = path.read_bytes().splitlines(keepends=True) if path.is_file() else []
    return [json.loads(line) for line in lines if line.endswith(b"}\n") and line.count(b'{"') == 1]
