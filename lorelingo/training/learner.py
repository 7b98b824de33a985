"""The model in training: what is trained, and the loss."""

import math
from collections.abc import Sequence
from typing import Any

import peft
import torch
from torch import nn
from torch.nn import functional

from lorelingo.families import growth, models
from lorelingo.families.tokenizer import Tokenizer
from lorelingo.training.data import Batch

_SAMPLED = 512
"""How many of the tokens that no target uses stand in the loss for all of them."""


class Learner(nn.Module):
    """With a `rank`, LoRA and the added rows are trained. Without, everything."""

    def __init__(self, tokenizer: Tokenizer, rank: int | None, dropout: float, target_ids: Sequence[int]) -> None:
        super().__init__()
        self.tokenizer = tokenizer
        model = models.load(tokenizer, dropout=dropout)
        self.rows = nn.ParameterDict()
        if tokenizer.added:
            models.write_rows(model, tokenizer.added_ids, growth.first_rows(model, tokenizer))
        self.scales = {name: float(table.std()) or 1.0 for name, table in models.tables(model).items()}
        """Each table's usual size, which its learning rate follows."""
        if rank:
            config = peft.LoraConfig(
                r=rank, lora_alpha=rank, target_modules=models.adapted_layers(model), task_type="SEQ_2_SEQ_LM"
            )
            self.peft = [peft.get_peft_model(model, config)]  # in a list, so that its weights are not registered twice
            self._train_added_rows(model)
        else:
            for name, parameter in model.named_parameters():
                parameter.requires_grad_("embed_positions" not in name)
        self.model = model
        own = {*target_ids, tokenizer.eos, *tokenizer.added_ids}
        unused = sorted(set(range(len(tokenizer))) - own - {tokenizer.pad})
        self.register_buffer("used", torch.tensor(sorted(own)), persistent=False)
        self.register_buffer("unused", torch.tensor(unused, dtype=torch.long), persistent=False)

    def _train_added_rows(self, model: models.Model) -> None:
        added = self.tokenizer.added_ids
        if not added:
            return
        for name, table in models.tables(model).items():
            self.rows[name] = nn.Parameter(table[added.start : added.stop].clone())

        def substitute(_: nn.Module, inputs: tuple[torch.Tensor], found: torch.Tensor) -> torch.Tensor:
            return self._with_added("embedding", inputs[0], found)

        for module in models.embeddings(model):
            module.register_forward_hook(substitute)

    def _with_added(self, name: str, ids: torch.Tensor, found: torch.Tensor) -> torch.Tensor:
        if name not in self.rows:
            return found
        places = ids - self.tokenizer.first_added
        added = (places >= 0) & (places < len(self.rows[name]))
        rows = functional.embedding(places * added, self.rows[name].view(len(self.rows[name]), -1)).view_as(found)
        return torch.where(added.view(*ids.shape, *[1] * (found.dim() - ids.dim())), rows, found)

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: parameter for name, parameter in self.named_parameters() if parameter.requires_grad}

    def table_of(self, parameter: nn.Parameter) -> str | None:
        """The name of the table whose rows it holds, if it holds any."""
        return next(
            (name for name, table in [*self.rows.items(), *models.tables(self.model).items()] if table is parameter),
            None,
        )

    def settle(self) -> Any:
        """The model, with the added rows written into its own tables."""
        if self.rows:
            models.write_rows(self.model, self.tokenizer.added_ids, dict(self.rows))
        return self.model

    def forward(
        self, batch: Batch, seed: int | None = None, smoothing: float = 0.0
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The summed loss and the number of tokens got right. With a `seed`, the unused tokens are sampled."""
        pad, device = self.tokenizer.pad, self.used.device
        inputs, labels = models.pad(batch.inputs, pad, device), models.pad(batch.labels, pad, device)
        previous = functional.pad(labels[:, :-1], (1, 0), value=pad)
        real = labels != pad
        states, labels = models.hidden_states(self.model, inputs, (inputs != pad).long(), previous)[real], labels[real]
        others = self.unused
        if seed is not None and len(others) > 2 * _SAMPLED:
            others = others[
                torch.randperm(len(others), generator=torch.Generator().manual_seed(seed))[:_SAMPLED].to(device)
            ]
        needed = torch.unique(torch.cat([self.used, labels]))
        others = others[~torch.isin(others, labels)]
        ids = torch.cat([needed, others])
        tables = models.tables(self.model)
        head = "head" if "head" in tables else "embedding"
        bias = (
            self._with_added("bias", ids, tables["bias"][ids])
            if "bias" in tables
            else torch.zeros(len(ids), device=device)
        )
        weight = math.log(len(self.unused) / len(others)) if seed is not None and len(others) else 0.0
        bias = bias + weight * (torch.arange(len(ids), device=device) >= len(needed))
        logits = functional.linear(
            states, self._with_added(head, ids, functional.embedding(ids, tables[head])), bias
        ).float()
        places = torch.searchsorted(needed, labels)
        loss = functional.cross_entropy(logits, places, reduction="sum", label_smoothing=smoothing)
        return loss, (logits.argmax(1) == places).sum() if seed is None else loss.new_zeros(())
