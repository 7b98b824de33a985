"""What every family of models says of itself: its files, its input, its layers, and how it is run."""

import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lorelingo.families.anatomy import Anatomy
from lorelingo.families.vocabulary import Vocabulary

if TYPE_CHECKING:
    from torch import Tensor

    from lorelingo.families.spec import Spec
    from lorelingo.families.tokenizer import Tokenizer

Model = Any
"""A transformers model of one of the families."""


class Family(ABC):
    name: str
    """As manifests store it."""
    model_type: str
    title: str
    stock_class: str | None
    """The class of transformers that loads it, if one does."""
    engines: tuple[str, ...] = ("onnx", "torch")
    """Those that can run it, the quickest on a CPU first."""
    translates_untrained = True
    """Whether a base that names no languages may be taken for a translator."""
    has_target_pieces = False
    """Whether the target has a SentencePiece model of its own, which then lists all that an output needs."""
    pad_is_last = False
    """Whether `<pad>` is the embedding's last row, and stays zero."""
    caches_attention = True

    # Files

    @abstractmethod
    def vocabulary(self, spec: "Spec") -> Vocabulary: ...

    @abstractmethod
    def save_tokenizer(self, tokenizer: "Tokenizer", folder: Path, whole_model: bool) -> None:
        """Write a grown tokenizer for stock transformers.

        Beside an adapter, added ids follow the base's last row. A whole model has the tokenizer's own ids.
        """

    # Input

    @abstractmethod
    def pairs(self, spec: "Spec") -> list[tuple[str, str]]:
        """The directions that the files name. Empty if they name none, or a group of languages."""

    def prefix(self, source: str, target: str, tags: list[str]) -> str:
        """What stands before each input to ask for this direction. `tags` are the vocabulary's language tags."""
        return ""

    # The torch model

    def model_class(self) -> Any:
        import transformers

        return getattr(transformers, str(self.stock_class))

    def settings(self, config: dict[str, Any], dropout: float) -> dict[str, Any]:
        """What to build its config from."""
        return config | {"dropout": dropout}

    def output_scale(self, model: Model) -> float:
        """What the decoder's states are multiplied by before the output layer."""
        return 1.0

    def hidden_states(self, model: Model, inputs: "Tensor", mask: "Tensor", previous: "Tensor") -> "Tensor":
        """What the output layer would be given, so that the loss can spend it on only the rows that it needs."""
        encoded = model.get_encoder()(input_ids=inputs, attention_mask=mask).last_hidden_state
        states = model.get_decoder()(
            input_ids=previous, encoder_hidden_states=encoded, encoder_attention_mask=mask, use_cache=False
        ).last_hidden_state
        return states * self.output_scale(model)

    def lora_targets(self, model: Model) -> list[str]:
        """Every linear layer but the encoder's lowest third, which spares the backward pass through it."""
        from torch import nn

        names = [name for name, layer in model.named_modules() if isinstance(layer, nn.Linear) and name != "lm_head"]
        depths = {name: int(found[1]) for name in names if (found := re.search(r"encoder\.\w+\.(\d+)\.", name))}
        layers = len(set(depths.values()))
        lowest = layers // 3 if layers > 3 else 0
        return [name for name in names if depths.get(name, lowest) >= lowest]

    def anatomy(self, model: Model, tables: dict[str, Any], most_tokens: int) -> Anatomy:
        """For the ONNX engine, with every constant factor already in the weights. `tables` are NumPy arrays."""
        raise NotImplementedError(f"{self.title} runs only on {', '.join(self.engines)}.")
