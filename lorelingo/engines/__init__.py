"""Engines turn token ids into token ids: ONNX Runtime on a CPU, torch on a GPU and for the LSTM."""

import ctypes
import os
import platform
import sys
from pathlib import Path

from lorelingo.engines.interface import Engine
from lorelingo.errors import LorelingoError
from lorelingo.families.tokenizer import Tokenizer

ENGINES = ("auto", "onnx", "torch")


def load(tokenizer: Tokenizer, adapter: Path | None, target: str, engine: str = "auto") -> Engine:
    if engine not in ENGINES:
        raise LorelingoError(f"Unknown engine {engine!r}. Choose from {', '.join(ENGINES)}.")
    if engine == "torch" or "onnx" not in tokenizer.spec.family.engines or (engine == "auto" and _has_gpu()):
        from lorelingo.engines.pytorch import TorchEngine

        return TorchEngine.load(tokenizer, adapter)
    from lorelingo.engines.onnx.engine import OnnxEngine

    return OnnxEngine(tokenizer, adapter, target)


def _has_gpu() -> bool:
    """Asks torch only where a GPU is likely, because importing it takes seconds."""
    if os.environ.get("SPACES_ZERO_GPU"):
        return True
    if not ("torch" in sys.modules or (platform.system(), platform.machine()) == ("Darwin", "arm64") or _has_driver()):
        return False
    from lorelingo.engines.pytorch import best_device

    return best_device().type != "cpu"


def _has_driver() -> bool:
    """Whether NVIDIA's driver is installed, and finds a card."""
    try:
        return bool(ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False
