"""Takes needless work out of a training step. The model computes what it did before."""

from functools import partial
from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from torch import nn

from lorelingo.families import models


def streamline(model: models.Model, device: torch.device) -> None:
    if device.type == "cpu" and hasattr(model.config, "num_attention_heads"):
        model.set_attn_implementation("eager")  # the fused kernel's backward pass is slow on short sentences
    for module in model.modules():
        if isinstance(module, LoraLayer):
            module.forward = partial(_adapted, module)
        elif isinstance(module, nn.Linear) and module is not model.lm_head and not module.weight.requires_grad:
            module.to(models.fastest_type(device))  # once, and not in every step


def _adapted(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    """peft's own forward copies the input twice and the output three times. Ours has a scale of one, and no dropout."""
    rows = inputs.flatten(0, -2).to(layer.base_layer.weight.dtype)
    down, up = layer.lora_A["default"](rows), layer.lora_B["default"].weight
    return layer.base_layer(rows).addmm_(down, up.T.to(down.dtype)).unflatten(0, inputs.shape[:-1])
