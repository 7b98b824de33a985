"""The names of a model's files."""

import json
from pathlib import Path
from typing import Any

from lorelingo.errors import LorelingoError

TOKENIZER_FILES = ("source.spm", "target.spm", "vocab.json", "spiece.model", "tokenizer.json", "tokenizer_config.json")
MODEL_FILES = ("config.json", "generation_config.json", "model.safetensors", *TOKENIZER_FILES)
PICKLED_WEIGHTS = "pytorch_model.bin"


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise LorelingoError(f"The model's {path.name} is missing or damaged.") from error
    if not isinstance(content, dict):
        raise LorelingoError(f"The model's {path.name} is damaged.")
    return content
