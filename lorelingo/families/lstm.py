"""The LSTM, a baseline for students. It has Marian's tokenizer files, and the network in `recurrent`."""

from typing import TYPE_CHECKING, Any

from lorelingo.families.family import Model
from lorelingo.families.marian import Marian

if TYPE_CHECKING:
    from torch import Tensor


class Lstm(Marian):
    name, model_type = "lstm", "lorelingo_lstm"
    title = "small LSTM"
    stock_class = None
    engines = ("torch",)
    caches_attention = False

    def model_class(self) -> Any:
        from lorelingo.families.recurrent import LstmModel

        return LstmModel

    def hidden_states(self, model: Model, inputs: "Tensor", mask: "Tensor", previous: "Tensor") -> "Tensor":
        return model.decode(model.encoder(inputs, mask).last_hidden_state, mask, previous)
