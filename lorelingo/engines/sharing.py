"""Batching across requests: calls that arrive while the engine is busy go to it together."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future

from lorelingo.engines.interface import Engine, Hypothesis, Ids, Search

_SMALL = 32
"""A call with more inputs is a batch already. It goes straight through, unaffected by other callers."""


class SharedEngine:
    def __init__(self, engine: Engine) -> None:
        self._engine, self.size = engine, engine.size
        self._waiting: list[tuple[Sequence[Ids], Search, Future[list[list[Hypothesis]]]]] = []
        self._changed = threading.Condition()
        self._busy = False

    def generate(self, inputs: Sequence[Ids], search: Search, openings: Sequence[Ids] = ()) -> list[list[Hypothesis]]:
        if openings or not 0 < len(inputs) <= _SMALL:
            return self._engine.generate(inputs, search, openings) if inputs else []
        answer: Future[list[list[Hypothesis]]] = Future()
        with self._changed:
            self._waiting.append((inputs, search, answer))
            self._changed.wait_for(lambda: answer.done() or not self._busy)
            if answer.done():
                return answer.result()
            self._busy = True
            calls = [call for call in self._waiting if call[1] == search]
            self._waiting = [call for call in self._waiting if call[1] != search]
        try:
            results = iter(self._engine.generate([ids for call in calls for ids in call[0]], search))
            for theirs, _, future in calls:
                future.set_result([next(results) for _ in theirs])
        except BaseException as error:
            for _, _, future in calls:
                future.set_exception(error)
        finally:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
        return answer.result()

    def score(self, inputs: Sequence[Ids], outputs: Sequence[Sequence[Ids]]) -> list[list[float]]:
        return self._engine.score(inputs, outputs) if inputs else []
