"""Vocabulary growth: the first values of added rows."""

import torch

from lorelingo import orthography
from lorelingo.families import models
from lorelingo.families.tokenizer import Tokenizer


def first_rows(model: models.Model, tokenizer: Tokenizer) -> dict[str, torch.Tensor]:
    """A character starts near its variant in the other script if the base has one, else as a random row."""
    twins = []
    for char in tokenizer.added:
        known = (tokenizer.id_of(variant) for variant in orthography.variants(char))
        twins.append(next((index for index in known if index is not None and index not in tokenizer.added_ids), -1))
    twin = torch.tensor(twins)
    rows = {}
    for name, table in models.tables(model).items():
        own = table[: tokenizer.first_added].float()
        noise = torch.randn(len(twin), *own.shape[1:]) * own.std(0)
        has_twin = (twin >= 0).view(-1, *[1] * (own.dim() - 1))
        rows[name] = torch.where(has_twin, own[twin] + 0.1 * noise, own.mean(0) + 0.5 * noise)
    return rows
