"""Muon for matrices and Adam for the rest, as one optimizer.

torch's own Muon takes one matrix at a time, and always in bfloat16, which is slow on most CPUs.
"""

from collections import defaultdict
from typing import Any

import torch
from torch.optim.adam import adam

from lorelingo.families import models
from lorelingo.training.learner import Learner

_MOMENTUM = 0.9
_ITERATION = (3.4445, -4.7750, 2.0315)
_ROWS, _VECTORS = 15.0, 1.0
"""Learning rates as multiples of the matrices', which for token rows is also relative to their table's size."""


class Muon(torch.optim.Optimizer):
    def __init__(self, learner: Learner, rate: float) -> None:
        matrices, vectors, groups = [], [], []
        self._scales: dict[torch.Tensor, float] = {}
        for name, parameter in learner.trained().items():
            if table := learner.table_of(parameter):
                groups.append({"params": [parameter], "rate": rate * _ROWS * learner.scales[table]})
            elif parameter.dim() == 2 and "relative_attention" not in name:
                matrices.append(parameter)
                self._scales[parameter] = learner.scale_of(name)
            else:
                vectors.append(parameter)
        groups += [{"params": matrices, "rate": rate, "matrices": True}, {"params": vectors, "rate": rate * _VECTORS}]
        super().__init__([group for group in groups if group["params"]], {"lr": 0.0, "matrices": False})

    def schedule(self, share: float) -> None:
        for group in self.param_groups:
            group["lr"] = share * group["rate"]

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:
        for group in self.param_groups:
            parameters = [parameter for parameter in group["params"] if parameter.grad is not None]
            for parameter in parameters:
                if not self.state[parameter]:
                    self.state[parameter]["mean"] = torch.zeros_like(parameter)
                    if not group["matrices"]:
                        self.state[parameter] |= {"square": torch.zeros_like(parameter), "step": torch.zeros(())}
            (self._orthogonal if group["matrices"] else self._adam)(parameters, group["lr"])

    def _adam(self, parameters: list[torch.Tensor], rate: float) -> None:
        means, squares, steps = (
            [self.state[parameter][key] for parameter in parameters] for key in ("mean", "square", "step")
        )
        gradients = [parameter.grad for parameter in parameters]
        adam(
            parameters,
            gradients,
            means,
            squares,
            [],
            steps,
            amsgrad=False,
            beta1=0.9,
            beta2=0.98,
            lr=rate,
            weight_decay=0.0,
            eps=1e-9,
            maximize=False,
        )

    def _orthogonal(self, parameters: list[torch.Tensor], rate: float) -> None:
        by_shape = defaultdict(list)
        for parameter in parameters:
            by_shape[parameter.shape].append(parameter)
        for (rows, columns), alike in by_shape.items():
            means, gradients = (
                [self.state[parameter]["mean"] for parameter in alike],
                [parameter.grad for parameter in alike],
            )
            torch._foreach_lerp_(means, gradients, 1 - _MOMENTUM)
            update = torch.stack(gradients).lerp_(torch.stack(means), _MOMENTUM)
            update = update.mT if rows > columns else update
            update = update / (update.norm(dim=(1, 2), keepdim=True) + 1e-12)
            update = update.to(models.fastest_type(update.device))
            a, b, c = _ITERATION
            for _ in range(4):  # Newton-Schulz steps bring every singular value near one
                gram = update @ update.mT
                update = torch.baddbmm(update, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), update, beta=a)
            update = update.mT if rows > columns else update
            steps = torch._foreach_mul(update.float().unbind(), [self._scales[parameter] for parameter in alike])
            torch._foreach_add_(alike, steps, alpha=-rate * 0.2 * max(rows, columns) ** 0.5)
