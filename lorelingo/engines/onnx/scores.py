"""The log-probabilities of the next token."""

import numpy as np

from lorelingo.engines.onnx import kernels

HIDDEN = -1e30
"""The score of what may not be chosen."""


class Scores:
    """For each row, the `logits` of the tokens that are `always` allowed, and those of its own `extras`."""

    def __init__(self, always: np.ndarray, logits: np.ndarray, extras: np.ndarray, extra_logits: np.ndarray) -> None:
        self._always, self._logits, self._extras, self._rows = always, logits, extras, np.arange(len(logits))
        self._extra_logits = np.where(extras < 0, np.float32(HIDDEN), extra_logits)
        tops = np.maximum(logits.max(1), self._extra_logits.max(1))
        self._shift = tops + np.log(kernels.exp_sums(logits, tops) + kernels.exp_sums(self._extra_logits, tops))

    def _places(self, rows: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Whether each token is always allowed, its column if so, and its column among the extras if not."""
        columns = np.searchsorted(self._always, ids).clip(max=len(self._always) - 1)
        return self._always[columns] == ids, columns, (self._extras[rows] == ids[:, None]).argmax(1)

    def of(self, rows: np.ndarray, ids: np.ndarray) -> np.ndarray:
        listed, columns, extra = self._places(rows, ids)
        return np.where(listed, self._logits[rows, columns], self._extra_logits[rows, extra]) - self._shift[rows]

    def force(self, rows: np.ndarray, ids: np.ndarray) -> None:
        """Leave each of these rows one token, which costs nothing."""
        listed, columns, extra = self._places(rows, ids)
        self._logits[rows] = self._extra_logits[rows] = HIDDEN
        self._logits[rows[listed], columns[listed]] = self._shift[rows[listed]]
        self._extra_logits[rows[~listed], extra[~listed]] = self._shift[rows[~listed]]

    def ban(self, rows: np.ndarray, ids: np.ndarray) -> None:
        self._hide(rows, *self._places(rows, ids))

    def _hide(self, rows: np.ndarray, listed: np.ndarray, columns: np.ndarray, extra: np.ndarray) -> None:
        self._logits[rows[listed], columns[listed]] = self._extra_logits[rows[~listed], extra[~listed]] = HIDDEN

    def pop(self) -> tuple[np.ndarray, np.ndarray]:
        """Take out each row's best token and its score. A few of these are far quicker than a partial sort."""
        rows, columns, extra = self._rows, self._logits.argmax(1), self._extra_logits.argmax(1)
        one, other = self._logits[rows, columns], self._extra_logits[rows, extra]
        self._hide(rows, listed := one >= other, columns, extra)
        return np.where(listed, self._always[columns], self._extras[rows, extra]), np.maximum(one, other) - self._shift
