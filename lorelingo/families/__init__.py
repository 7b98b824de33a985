"""The one place that knows how Marian, T5, mT5 and the LSTM differ. A family is one file, and a line in `FAMILIES`.

Only `models`, `growth`, `scratch` and `recurrent` import torch as they load.
"""

from lorelingo.families.family import Family
from lorelingo.families.lstm import Lstm
from lorelingo.families.marian import Marian
from lorelingo.families.t5 import MT5, T5

FAMILIES: dict[str, Family] = {family.model_type: family for family in (Marian(), T5(), MT5(), Lstm())}
"""By the `model_type` of a config."""


def named(name: str) -> Family | None:
    """The family that a manifest names."""
    return next((family for family in FAMILIES.values() if family.name == name), None)
