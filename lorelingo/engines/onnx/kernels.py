"""The loops that ONNX Runtime could run only on padded copies, or in several passes. Numba compiles them."""

import numba
import numpy as np

from lorelingo import storage

numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(storage.cache_folder() / "compiled")  # type: ignore[attr-defined]
_compiled = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "nnan", "arcp"}
)
_ZERO, _LEAST, _MOST = np.float32(0), np.float32(1e-20), np.float32(32_000)
_MAGNITUDE = np.int32(0x7FFFFFFF)
_POWER = tuple(np.float32(term) for term in (1.0, 0.6930186, 0.2414047, 0.0520739, 0.0134935))
"""A polynomial within 0.001% of 2**x, from 0 to 1."""


@_compiled
def _exp(power: np.float32) -> np.float32:
    """For powers up to zero. Unlike the C library's, it is vectorised."""
    twos = max(power, np.float32(-80)) * np.float32(1 / np.log(2))
    whole = np.floor(twos)
    x, (a, b, c, d, e) = twos - whole, _POWER
    return (a + x * (b + x * (c + x * (d + x * e)))) * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@_compiled
def store(rows: np.ndarray, part: int, places: np.ndarray, pairs: np.ndarray, scales: np.ndarray) -> None:
    """Keep each row's key, which is its `part`, and the value after it, as 16-bit multiples of a scale."""
    bits = rows.view(np.int32)  # without their signs they sort as the floats do, and their maximum is vectorised
    for row in range(len(rows)):
        for side in range(2):
            place, top = places[row], np.int32(0)
            for n in range(rows.shape[2]):
                top = max(top, np.int32(bits[row, part + side, n] & _MAGNITUDE))
            scales[place, side] = scale = max(np.int32(top).view(np.float32) / _MOST, _LEAST)
            for n in range(rows.shape[2]):
                pairs[place, side, n] = np.int32(rows[row, part + side, n] / scale)


@_compiled
def _fetch(token: int, earlier: np.ndarray, pairs: np.ndarray, chain: np.ndarray) -> int:
    """List a chain's places, and return how many they are. Each cache line is read, so that the waits overlap."""
    length = touched = 0
    while token >= 0:
        for n in range(0, pairs.shape[2], 32):
            touched += pairs[token, 0, n] + pairs[token, 1, n]
        chain[length], length, token = token, length + 1, earlier[token]
    chain[length] = touched  # or the compiler would leave the reads out
    return length


@_compiled
def _softmax(scores: np.ndarray) -> None:
    most, total = scores[0], _ZERO
    for n in range(len(scores)):
        most = max(most, scores[n])
    for n in range(len(scores)):
        scores[n] = _exp(scores[n] - most)
        total += scores[n]
    for n in range(len(scores)):
        scores[n] /= total


@_compiled
def attend(
    rows: np.ndarray,
    ends: np.ndarray,
    earlier: np.ndarray,
    pairs: np.ndarray,
    scales: np.ndarray,
    bias: np.ndarray,
    firsts: np.ndarray,
) -> np.ndarray:
    """Each row's query attends to the chain of tokens that `ends` there, and leads back through `earlier`.

    `bias` has a column for each head. Its rows go to the chain's tokens in turn, from that row's `firsts` on.
    """
    heads = bias.shape[1]
    depth = rows.shape[2] // heads
    found = np.zeros((len(rows), heads, depth), np.float32)
    weights = np.empty((heads, len(bias)), np.float32)
    chain, by_head = np.empty(len(bias) + 1, np.int64), pairs.reshape(len(pairs), 2, heads, depth)
    length = 0
    for row in range(len(rows)):
        if not row or ends[row] != ends[row - 1]:
            length = _fetch(ends[row], earlier, pairs, chain)
        query = rows[row, 0].reshape(heads, depth)
        for place in range(length):
            token = chain[place]
            for head in range(heads):
                dot = _ZERO
                for n in range(depth):
                    dot += query[head, n] * np.float32(by_head[token, 0, head, n])
                weights[head, place] = dot * scales[token, 0] + bias[firsts[row] + place, head]
        for head in range(heads):
            _softmax(weights[head, :length])
        for place in range(length):
            token = chain[place]
            for head in range(heads):
                weight = weights[head, place] * scales[token, 1]
                for n in range(depth):
                    found[row, head, n] += weight * np.float32(by_head[token, 1, head, n])
    return found.reshape(len(rows), heads * depth)


@_compiled
def dots(rows: np.ndarray, table: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Each row times the table's rows that its `ids` name. A negative id gives zero."""
    found = np.zeros(ids.shape, np.float32)
    for row in range(len(rows)):
        for column in range(ids.shape[1]):
            index, dot = ids[row, column], _ZERO
            if index >= 0:
                for n in range(rows.shape[1]):
                    dot += rows[row, n] * np.float32(table[index, n])
                found[row, column] = dot
    return found


@_compiled
def exp_sums(rows: np.ndarray, tops: np.ndarray) -> np.ndarray:
    """For each row, the sum of the exponentials of its values less its top."""
    sums = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        total, top = _ZERO, tops[row]
        for n in range(rows.shape[1]):
            total += _exp(rows[row, n] - top)
        sums[row] = total
    return sums
