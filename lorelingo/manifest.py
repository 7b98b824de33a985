"""`lorelingo.json`, and the names of the files beside it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lorelingo import languages, storage
from lorelingo.errors import LorelingoError

FORMAT = 1
MANIFEST = "lorelingo.json"
GLOSSARY = "glossary.json"
RECIPE = "recipe.yaml"
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
ADDED_ROWS = "vocabulary.safetensors"
BUNDLED_BASE = "base"

LOCAL = "local"
"""The subfolder for all that never leaves the machine."""
BASE_PATH = f"{LOCAL}/base.txt"
SEEN_LINES = f"{LOCAL}/seen.npy"
HELD_OUT = f"{LOCAL}/test.jsonl"
PROGRESS = f"{LOCAL}/progress.jsonl"


@dataclass(frozen=True)
class Scheme:
    """How a model's input is written."""

    prefix: str = ""
    """Stands first: T5's task, or Marian's language tag."""
    term_mark: str = ""
    """Stands on both sides of a target term written into the source. Empty if the model has not learnt it."""
    second_source: bool = False
    """Whether a second source may follow the first, after `</s>`."""


@dataclass(frozen=True)
class Base:
    id: str
    """A Hub id or, for a base in a folder, that folder's name."""
    commit: str | None = None
    """None for a base in a folder."""
    license: str | None = None


@dataclass
class Manifest:
    family: str
    sources: list[str]
    target: str
    scheme: Scheme
    base: Base | None = None
    adapter: bool = True
    """False for a whole model: one trained from scratch, or fully fine-tuned."""
    added: list[str] = field(default_factory=list)
    """Characters added to the vocabulary, in the order of their rows."""
    scripts: list[str] = field(default_factory=list)
    """If given, the vocabulary is trimmed to these scripts."""
    training: dict[str, Any] = field(default_factory=dict)
    curve: list[dict[str, float]] = field(default_factory=list)
    scores: list[dict[str, Any]] = field(default_factory=list)
    """The baseline's scores on held-out lines, then this model's."""

    def save(self, folder: Path) -> None:
        storage.write_file(folder / MANIFEST, self.to_json())

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, ensure_ascii=False, indent=1) + "\n"

    @classmethod
    def load(cls, folder: Path) -> "Manifest | None":
        if not (folder / MANIFEST).is_file():
            return None
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            if (version := fields.pop("format")) != FORMAT:
                raise LorelingoError(
                    f"This model has format {version}; this release reads {FORMAT}. Upgrade Lorelingo."
                )
            fields["scheme"] = Scheme(**fields["scheme"])
            fields["base"] = Base(**fields["base"]) if fields.get("base") else None
            fields["sources"] = list(languages.normalize_all(fields["sources"]))
            fields["target"] = languages.normalize(fields["target"])
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise LorelingoError(f"{MANIFEST} is damaged: {error!r}") from error
