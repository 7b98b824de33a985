"""Engines turn token ids into token ids: ONNX Runtime or CTranslate2 on a CPU, torch on a GPU and for the LSTM."""

import os
import platform
import sys
from pathlib import Path

from lorelingo.engines.interface import Engine
from lorelingo.errors import LorelingoError
from lorelingo.families.tokenizer import Tokenizer

ENGINES = ("auto", "onnx", "ctranslate2", "ctranslate2-float32", "torch")


def load(tokenizer: Tokenizer, adapter: Path | None, target: str, engine: str = "auto") -> Engine:
    if engine not in ENGINES:
        raise LorelingoError(f"Unknown engine {engine!r}. Choose from {', '.join(ENGINES)}.")
    if engine == "torch" or not tokenizer.spec.converts or (engine == "auto" and _has_gpu()):
        from lorelingo.engines.pytorch import TorchEngine

        return TorchEngine.load(tokenizer, adapter)
    if engine in ("auto", "onnx"):
        from lorelingo.engines.onnx.engine import OnnxEngine

        return OnnxEngine(tokenizer, adapter, target)
    from lorelingo.engines.ctranslate import CTranslateEngine

    return CTranslateEngine(tokenizer, adapter, target, exact=engine.endswith("float32"))


def _has_gpu() -> bool:
    """Asks torch only where a GPU is likely, because importing it takes seconds."""
    if os.environ.get("SPACES_ZERO_GPU"):
        return True
    if "torch" not in sys.modules and (platform.system(), platform.machine()) != ("Darwin", "arm64"):
        import ctranslate2

        if not ctranslate2.get_cuda_device_count():
            return False
    from lorelingo.engines.pytorch import best_device

    return best_device().type != "cpu"
