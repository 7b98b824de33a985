"""Every setting of a training run."""

import difflib
import types
import typing
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import yaml

from lorelingo import storage
from lorelingo.errors import LorelingoError, first_line
from lorelingo.formats import Reading

SCRATCH = "scratch:"
_SPELLINGS = {"from": "source", "to": "target"}
_PRIVATE = ("data", "glossary", "output", "push", "public", "overwrite", "columns", "encoding")
"""Settings that may hold a local path, and stay out of the recipe that is shared."""


@dataclass
class Recipe:
    """docs/training.md describes each setting. None means that the data and the device decide."""

    base: str | None = None
    data: list[str] = field(default_factory=list)
    source: str | None = None
    target: str | None = None
    output: str | None = None
    glossary: str | None = None
    push: str | None = None
    public: bool = False
    overwrite: bool = False

    encoding: str | None = None
    columns: str | None = None
    patterns: list[str] = field(default_factory=list)
    dialects: list[str] = field(default_factory=list)
    max_length: int = 2000
    expand_contractions: bool = False
    min_similarity: float | None = None

    method: Literal["lora", "full"] = "lora"
    rank: int = 32
    grow_vocabulary: bool = True
    term_share: float = 0.3
    width: int = 256
    encoder_layers: int = 3
    decoder_layers: int = 2
    pieces: int = 6000

    max_minutes: float | None = None
    max_steps: int | None = None
    epochs: float | None = None
    batch_tokens: int | None = None
    learning_rate: float | None = None
    dropout: float | None = None
    validations: int = 6
    patience: int = 3
    checkpoint_seconds: float = 60.0
    seed: int = 0

    def __post_init__(self) -> None:
        hints = typing.get_type_hints(Recipe)
        for name, hint in hints.items():
            setattr(self, name, _checked(name, getattr(self, name), hint))
        if not 0 <= self.term_share <= 1 or not 0 <= (self.dropout or 0) < 1:
            raise LorelingoError("term_share and dropout must be between 0 and 1.")

    @classmethod
    def load(cls, name: str | None = None, **overrides: Any) -> "Recipe":
        """`name` is a YAML file or a built-in recipe. Overrides that are None are left out."""
        settings = {_SPELLINGS.get(key, key): value for key, value in (_read(name) if name else {}).items()}
        settings |= {_SPELLINGS.get(key, key): value for key, value in overrides.items() if value is not None}
        known = [setting.name for setting in fields(cls)]
        if unknown := next((str(key) for key in settings if key not in known), None):
            hint = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(unknown, known, 1))
            raise LorelingoError(f"A recipe has no setting {unknown!r}.{hint}")
        if isinstance(settings.get("source"), list):
            settings["source"] = ",".join(map(str, settings["source"]))
        return cls(**settings)

    @property
    def reading(self) -> Reading:
        return Reading.of(self.source, self.target, self.encoding, self.columns)

    @property
    def from_scratch(self) -> bool:
        return (self.base or "").startswith(SCRATCH)

    def shared(self, base: str) -> str:
        """As YAML, with nothing about this machine."""
        settings = {key: value for key, value in asdict(self).items() if key not in _PRIVATE and value is not None}
        return yaml.safe_dump(settings | {"base": base}, sort_keys=False, allow_unicode=True)


def built_in() -> dict[str, Path]:
    """A wheel holds the recipes in the package, and a checkout beside it."""
    folders = (storage.DATA / "recipes", storage.DATA.parents[1] / "train" / "recipes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.yaml"))}


def _read(name: str) -> dict[str, Any]:
    path = Path(name) if Path(name).is_file() else built_in().get(name)
    if not path:
        raise LorelingoError(f"There is no recipe {name}. The built-in ones are {', '.join(built_in())}.")
    try:
        settings = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise LorelingoError(f"{path.name} is not valid YAML: {first_line(error)}") from error
    if not isinstance(settings, dict):
        raise LorelingoError(f"{path.name} must hold lines of the form `setting: value`.")
    return settings


def _checked(name: str, value: Any, hint: Any) -> Any:
    kinds = typing.get_args(hint) if isinstance(hint, types.UnionType) else (hint,)
    kind = typing.get_origin(kinds[0]) or kinds[0]
    if value is None and type(None) in kinds:
        return None
    if kind is Literal and value in typing.get_args(hint):
        return value
    if kind is list:
        return [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
    if kind is str and isinstance(value, str | Path):
        return str(value)
    if kind is bool and isinstance(value, bool):
        return value
    if kind in (int, float) and not isinstance(value, bool):
        try:
            number = float(value)  # YAML reads 1e-3 as text
        except (TypeError, ValueError):
            number = -1.0
        may_be_zero = name in ("seed", "dropout", "term_share", "pieces", "checkpoint_seconds", "min_similarity")
        if (0 < number < float("inf") or (may_be_zero and number == 0)) and (kind is float or number.is_integer()):
            return kind(number)
    expected = {
        Literal: " or ".join(map(str, typing.get_args(hint))),
        str: "text",
        bool: "true or false",
        int: "a positive whole number",
    }
    raise LorelingoError(f"The setting {name} must be {expected.get(kind, 'a positive number')}, not {value!r}.")
