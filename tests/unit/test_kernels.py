import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers.activations import ACT2FN

from lorelingo.engines.onnx import kernels
from lorelingo.engines.onnx.convert import _CURVES, quantized


def random(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype("f")


def restored(rounded, zero=kernels.SIGNED):
    return (rounded[0].astype("f") - zero) * rounded[1][:, None]


@given(st.integers(0, 999), st.integers(1, 70), st.sampled_from([0, 1e-9, 1, 1e9]))
def test_rounding_loses_half_a_step_at_most(seed, width, size):
    rows = random(seed, 3, width) * np.float32(size)
    assert (np.abs(restored(kernels.rounded(rows)) - rows) <= np.abs(rows).max(1, keepdims=True) / 253).all()


@pytest.mark.parametrize("gated", [False, True])
@pytest.mark.parametrize("name", _CURVES)
def test_activations(name, gated):
    product, steps, bias = random(0, 4, 37 * (1 + gated)), np.float32([0.1, 1, 3, 90]), random(1, 37 * (1 + gated))
    given, zero = torch.tensor(product * steps[:, None] + bias), kernels.SIGNED * (gated or name != "relu")
    expected = (ACT2FN[name](given[:, :37]) * (given[:, 37:] if gated else 1)).numpy()
    found = kernels.activated(product, steps, bias, np.float32(_CURVES[name]), 37, zero)
    assert (np.abs(restored(found, zero) - expected) <= 0.55 * found[1][:, None]).all()


def test_norms():
    rows, gain, bias = random(0, 5, 50) + 2, random(1, 50), random(2, 50)
    given = torch.tensor(rows), [50], torch.tensor(gain)
    layer, rms = torch.layer_norm(*given, torch.tensor(bias), 0.1), torch.rms_norm(*given, 0.1)
    assert kernels.normed(rows, gain, bias, 0.1, True) == pytest.approx(layer.numpy(), abs=1e-5)
    assert kernels.normed(rows, gain, 0 * bias, 0.1, False) == pytest.approx(rms.numpy(), abs=1e-5)


@given(st.integers(0, 999), st.integers(1, 40))
def test_attention_follows_a_scattered_chain(seed, length):
    parts, bias = 2 * random(seed, length, 3, 24), random(seed + 1, 99, 3)
    places, earlier = np.random.default_rng(seed).permutation(50)[:length], np.full(50, -1)
    earlier[places[1:]] = places[:-1]
    kept = np.empty((50, 2, 24), np.int16), np.empty((50, 2), "f")
    kernels.store(parts, 1, places, *kept)
    found = kernels.attend(parts, places, earlier, *kept, bias, np.full(length, 7))
    apart = np.arange(length)[:, None] - np.arange(length)
    mask = torch.tensor(np.where(apart < 0, -np.inf, bias.T[:, 7 + apart]))
    by_head = torch.tensor(parts).view(length, 3, 3, 8).permute(1, 2, 0, 3)
    expected = torch.nn.functional.scaled_dot_product_attention(*by_head, mask, scale=1).transpose(0, 1).flatten(1)
    assert found == pytest.approx(expected.numpy(), abs=0.005)


def test_no_pair_of_weights_overflows_without_vnni():
    weight = random(0, 1200, 64)
    small, scales = quantized(weight)
    assert 255 * np.abs(small.astype(int).reshape(1200, -1, 2).sum(2)).max() < 2**15
    assert np.abs(small * scales[:, None] - weight).max() < 0.03
