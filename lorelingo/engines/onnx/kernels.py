"""All the work between two products, a row at a time. It is one file because Numba's cache watches only one.

A product takes rows of bytes, each with a scale of its own, so that no sentence affects another.
"""

import numba
import numpy as np

from lorelingo import storage

numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(storage.cache_folder() / "compiled")
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "nnan", "arcp"}}
_kernel = numba.njit(cache=True, nogil=True, **_OPTIONS)
_inlined = numba.njit(inline="always", **_OPTIONS)
"""A function that is called sums in one order when newly compiled, and in another when read from the cache."""

Rounded = tuple[np.ndarray, np.ndarray]
"""Rows of bytes, and what a step of one is worth in each."""
SIGNED = 128
"""The byte that stands for zero, in rows that may be negative."""
_ZERO, _ONE = np.float32(0), np.float32(1)
_POWER = tuple(np.float32(term) for term in (0.6930186, 0.2414047, 0.0520739, 0.0134935))
"""A polynomial within 0.001% of 2**x, from 0 to 1."""


@_inlined
def _exp(power: np.float32) -> np.float32:
    """For powers up to zero. Unlike the C library's, it is vectorised."""
    twos = max(power, np.float32(-80)) * np.float32(1 / np.log(2))
    whole = np.floor(twos)
    x, (a, b, c, d) = twos - whole, _POWER
    return (_ONE + x * (a + x * (b + x * (c + x * d)))) * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@_inlined
def _largest(row: np.ndarray) -> np.float32:
    """Without their signs, floats sort as their bits do, and a maximum of integers is vectorised."""
    top = np.float32(1e-20).view(np.int32)
    for n in range(len(row)):
        top = max(top, np.int32(np.float32(row[n]).view(np.int32) & 0x7FFFFFFF))
    return np.int32(top).view(np.float32)


@_inlined
def _round(row: np.ndarray, into: np.ndarray, zero: int) -> np.float32:
    step, middle = _largest(row) / np.float32(np.iinfo(into.dtype).max - zero), np.float32(zero)
    for n in range(len(row)):
        into[n] = np.int32(np.rint(row[n] / step + middle))
    return step


@_kernel
def rounded(rows: np.ndarray) -> Rounded:
    small, steps = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        steps[row] = _round(rows[row], small[row], SIGNED)
    return small, steps


@_kernel
def rescale(product: np.ndarray, steps: np.ndarray, bias: np.ndarray) -> None:
    for row in range(len(product)):
        step = steps[row]
        for n in range(len(bias)):
            product[row, n] = product[row, n] * step + bias[n]


@_kernel
def activated(
    product: np.ndarray, steps: np.ndarray, bias: np.ndarray, curve: np.ndarray, width: int, zero: int
) -> Rounded:
    """`x * sigmoid(a * x + b * x**3)` for a `curve` of a and b, or else ReLU. Columns past `width` are a gate."""
    small, sizes = np.empty((len(product), width), np.uint8), np.empty(len(product), np.float32)
    a, b, inner = curve[0], curve[1], np.empty(width, np.float32)
    for row in range(len(product)):
        given, step = product[row], steps[row]
        for n in range(width):
            inner[n] = given[n] * step + bias[n]
        if a:
            for n in range(width):
                x = inner[n]
                tail = _exp(-abs(x * (a + b * x * x)))
                inner[n] = x * (_ONE if x > 0 else tail) / (_ONE + tail)
        else:
            for n in range(width):
                inner[n] = max(inner[n], _ZERO)
        gate, gate_bias = given[width:], bias[width:]
        for n in range(len(gate)):
            inner[n] *= gate[n] * step + gate_bias[n]
        sizes[row] = _round(inner, small[row], zero)
    return small, sizes


@_kernel
def add(rows: np.ndarray, product: np.ndarray, steps: np.ndarray, bias: np.ndarray) -> None:
    for row in range(len(rows)):
        step = steps[row]
        for n in range(len(bias)):
            rows[row, n] += product[row, n] * step + bias[n]


@_kernel
def normed(rows: np.ndarray, gain: np.ndarray, bias: np.ndarray, epsilon: float, centred: bool) -> np.ndarray:
    found, width = np.empty_like(rows), np.float32(len(gain))
    for row in range(len(rows)):
        mean = squares = _ZERO
        for n in range(len(gain) * centred):
            mean += rows[row, n]
        mean /= width
        for n in range(len(gain)):
            squares += (rows[row, n] - mean) * (rows[row, n] - mean)
        factor = _ONE / np.sqrt(squares / width + np.float32(epsilon))
        for n in range(len(gain)):
            found[row, n] = (rows[row, n] - mean) * factor * gain[n] + bias[n]
    return found


@_kernel
def store(rows: np.ndarray, part: int, places: np.ndarray, pairs: np.ndarray, scales: np.ndarray) -> None:
    """Keep each row's key, which is its `part`, and the value after it, as 16-bit multiples of a scale."""
    for row in range(len(rows)):
        for side in range(2):
            scales[places[row], side] = _round(rows[row, part + side], pairs[places[row], side], 0)


@_inlined
def _fetch(token: int, earlier: np.ndarray, pairs: np.ndarray, chain: np.ndarray) -> int:
    """List a chain's places, and return how many they are. Each cache line is read, so that the waits overlap."""
    length = touched = 0
    while token >= 0:
        for n in range(0, pairs.shape[2], 32):
            touched += pairs[token, 0, n] + pairs[token, 1, n]
        chain[length], length, token = token, length + 1, earlier[token]
    chain[length] = touched  # or the compiler would leave the reads out
    return length


@_inlined
def _softmax(scores: np.ndarray) -> None:
    most, total = scores[0], _ZERO
    for n in range(len(scores)):
        most = max(most, scores[n])
    for n in range(len(scores)):
        scores[n] = _exp(scores[n] - most)
        total += scores[n]
    for n in range(len(scores)):
        scores[n] /= total


@_kernel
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


@_kernel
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


@_kernel
def exp_sums(rows: np.ndarray, tops: np.ndarray) -> np.ndarray:
    """For each row, the sum of the exponentials of its values less its top."""
    sums = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        total, top = _ZERO, tops[row]
        for n in range(rows.shape[1]):
            total += _exp(rows[row, n] - top)
        sums[row] = total
    return sums
