"""Seeded splits that keep each file, novel or chapter on one side."""

import numpy as np
from numpy.typing import NDArray

NAMES = ("train", "validation", "test")
TRAIN_ONLY = -1
"""The group of rows that are never held out, such as those of name sheets."""


def held_out_size(rows: int) -> int:
    return min(1000, max(rows // 20, min(30, rows // 10), int(rows >= 3)))


def assign(groups: NDArray[np.int64], sources: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    """Each row's index in `NAMES`. With fewer than three groups, rows with the same source form a group."""
    eligible = groups != TRAIN_ONLY
    if len(np.unique(groups[eligible])) < 3:
        groups = sources
    _, members, sizes = np.unique(groups[eligible], return_inverse=True, return_counts=True)
    wanted = held_out_size(len(members))
    order = np.random.default_rng(seed).permutation(len(sizes))
    side = np.zeros(len(sizes), np.int64)
    for split in (2, 1):
        total = 0
        for group in order:
            if total >= wanted:
                break
            if not side[group] and total + sizes[group] <= 1.5 * wanted:
                side[group], total = split, total + sizes[group]
        free = order[side[order] == 0]
        if 3 * total < wanted and len(free) > 1:
            side[free[np.argmin(sizes[free])]] = split
    splits = np.zeros(len(groups), np.int64)
    splits[eligible] = side[members]
    return splits
