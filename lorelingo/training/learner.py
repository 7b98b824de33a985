"""The model in training: what is trained, and the loss."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import peft
import torch
from torch import nn
from torch.nn import functional

from lorelingo.families import growth, models
from lorelingo.families.tokenizer import Tokenizer
from lorelingo.training.data import Batch

_LORA_SIZE, _FULL_SIZE = 0.05, 0.025
"""The sizes of weight that get the learning rate as it is."""
_SAMPLED = 1500
"""About how many tokens stand in a step's loss for the whole vocabulary."""


class Learner(nn.Module):
    """With a `rank`, LoRA and the added rows are trained. Without, everything.

    `counts` has each token's uses in the targets.
    """

    def __init__(self, tokenizer: Tokenizer, rank: int | None, dropout: float, counts: Sequence[int]) -> None:
        super().__init__()
        self.tokenizer, self._family = tokenizer, tokenizer.spec.family
        model = models.load(tokenizer, dropout=dropout)
        self.rows = nn.ParameterDict()
        if tokenizer.added:
            models.write_rows(model, tokenizer.added_ids, growth.first_rows(model, tokenizer))
        self.scales = {name: float(table.detach().std()) or 1.0 for name, table in models.tables(model).items()}
        """Each table's usual size, which its learning rate follows."""
        if rank:
            config = peft.LoraConfig(
                r=rank, lora_alpha=rank, target_modules=self._family.lora_targets(model), task_type="SEQ_2_SEQ_LM"
            )
            self.peft = [peft.get_peft_model(model, config)]  # in a list, so that its weights are not registered twice
            self._train_added_rows(model)
        else:
            for name, parameter in model.named_parameters():
                parameter.requires_grad_("embed_positions" not in name)
        self.model = model
        shares = (torch.tensor(counts) + 0.05).sqrt()
        self.chances = (_SAMPLED * shares / shares.sum()).clamp(max=1)
        """For each token, how likely it is to be among a step's wrong answers."""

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
        rows = self.rows[name]
        found[added] = functional.embedding(places[added], rows.view(len(rows), -1)).view(-1, *rows.shape[1:])
        return found

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: parameter for name, parameter in self.named_parameters() if parameter.requires_grad}

    def table_of(self, parameter: nn.Parameter) -> str | None:
        """The name of the table whose rows it holds, if it holds any."""
        return next(
            (name for name, table in [*self.rows.items(), *models.tables(self.model).items()] if table is parameter),
            None,
        )

    def scale_of(self, name: str) -> float:
        """A matrix's learning rate follows the size of the weight that it changes. T5's differ twentyfold."""
        if ".lora_A." in name:
            return 1.0
        layer, is_lora, _ = name.partition(".lora_B.")
        weight = self.get_submodule(layer).base_layer.weight if is_lora else self.get_parameter(name)
        return float(weight.detach().std()) / (_LORA_SIZE if is_lora else _FULL_SIZE) or 1.0

    def settle(self) -> Any:
        """The model, with the added rows written into its own tables."""
        if self.rows:
            models.write_rows(self.model, self.tokenizer.added_ids, dict(self.rows))
        return self.model

    def forward(
        self, batch: Batch, seed: int | None = None, share: slice = slice(None)
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """For a share of the batch, the summed loss and the number of tokens got right.

        With a `seed`, the loss is a sampled softmax (Jean et al. 2015): the batch's own tokens compete with a sample
        of the others, each of which counts for those like it that were not drawn.
        """
        pad, device = self.tokenizer.pad, self.model.device
        inputs, labels = models.pad(batch.inputs[share], pad, device), models.pad(batch.labels[share], pad, device)
        previous = functional.pad(labels[:, :-1], (1, 0), value=pad)
        real = labels != pad
        states = self._family.hidden_states(self.model, inputs, (inputs != pad).long(), previous)[real]
        labels = labels[real]
        chances = torch.ones_like(self.chances) if seed is None else self.chances.clone()
        chances[list(chain.from_iterable(batch.labels))] = 1
        chances[pad] = 0
        drawn = torch.rand(len(chances), generator=torch.Generator().manual_seed(seed or 0)) < chances
        ids, bias = drawn.nonzero()[:, 0].to(device), -chances[drawn].log().to(device)
        tables = models.tables(self.model)
        head = "head" if "head" in tables else "embedding"
        if "bias" in tables:
            bias = bias + self._with_added("bias", ids, tables["bias"][ids])
        logits = functional.linear(
            states, self._with_added(head, ids, functional.embedding(ids, tables[head])), bias
        ).float()
        places = torch.searchsorted(ids, labels)
        loss = functional.cross_entropy(logits, places, reduction="sum")
        return loss, (logits.argmax(1) == places).sum() if seed is None else loss.new_zeros(())
