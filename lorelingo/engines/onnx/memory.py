"""The tokens of the sentences in progress, with their keys and values."""

import numpy as np

from lorelingo.engines.interface import Ids


class Memory:
    """Each token has a place, and points to the token before it. A source or a hypothesis is known by its last place.

    So hypotheses share what they have in common, and nothing is copied or padded as they part, end or begin.
    """

    def __init__(self, layers: int, width: int, room: int) -> None:
        self.pairs: list[np.ndarray] = [np.empty((0, 2, width), np.int16) for _ in range(layers)]
        """For each layer, each place's key and value, as multiples of its `scales`."""
        self.scales: list[np.ndarray] = [np.empty((0, 2), np.float32) for _ in range(layers)]
        self.ids, self.earlier, self.positions, self._owners = np.empty((4, 0), np.int64)
        self._grow(room)

    def add(self, ids: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Places for these tokens, until their owners are released. The caller links them."""
        if len(places := np.flatnonzero(self._owners < 0)[: len(ids)]) < len(ids):
            self._grow(len(self._owners) // 2 + len(ids))
            return self.add(ids, owners)
        self.ids[places], self._owners[places] = ids, owners
        return places

    def extend(self, ends: np.ndarray, ids: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Add a token after each of `ends`, where -1 begins a chain."""
        places = self.add(ids, owners)
        self.earlier[places], self.positions[places] = ends, np.where(ends < 0, 0, self.positions[ends] + 1)
        return places

    def keep(self, owners: np.ndarray) -> None:
        """Release the places of all other owners."""
        self._owners[~np.isin(self._owners, owners, kind="table")] = -1

    def written(self, end: int) -> Ids:
        """A chain's tokens, without the first."""
        ids = []
        while (before := self.earlier.item(end)) >= 0:
            ids.append(self.ids.item(end))
            end = before
        return ids[::-1]

    def _grow(self, more: int) -> None:
        for arrays in (self.pairs, self.scales):
            for layer, old in enumerate(arrays):
                arrays[layer] = np.empty((len(old) + more, *old.shape[1:]), old.dtype)
                arrays[layer][: len(old)] = old
        self.ids, self.earlier, self.positions, self._owners = (
            np.pad(old, (0, more), constant_values=-1) for old in (self.ids, self.earlier, self.positions, self._owners)
        )
