"""A small LSTM encoder-decoder with attention."""

from typing import Any

import torch
from torch import nn
from transformers import GenerationMixin, PretrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput


class LstmConfig(PretrainedConfig):
    model_type = "lorelingo_lstm"

    def __init__(self, vocab_size: int = 8000, d_model: int = 256, dropout: float = 0.1, **settings: Any) -> None:
        self.vocab_size, self.d_model, self.dropout = vocab_size, d_model, dropout
        super().__init__(**{**settings, "is_encoder_decoder": True, "use_cache": False, "tie_word_embeddings": True})


class Encoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: LstmConfig) -> None:
        super().__init__()
        self.embed_tokens = nn.Embedding(config.vocab_size, config.d_model)
        self.dropout = nn.Dropout(config.dropout)
        self.ahead, self.back = (nn.LSTM(config.d_model, config.d_model // 2, batch_first=True) for _ in range(2))

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor, **_: Any) -> BaseModelOutput:
        inputs = self.dropout(self.embed_tokens(input_ids) * self.embed_tokens.embedding_dim**0.5)
        # Each row is reversed within its own length, so padding never reaches a real token.
        positions = torch.arange(input_ids.shape[1], device=input_ids.device)
        mirror = (attention_mask.sum(1, keepdim=True) - 1 - positions).clamp(min=0)[..., None]
        backward = self.back(inputs.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        return BaseModelOutput(last_hidden_state=torch.cat([self.ahead(inputs)[0], backward], -1))


class LstmModel(PreTrainedModel, GenerationMixin):
    config_class = LstmConfig
    _tied_weights_keys = {"lm_head.weight": "encoder.embed_tokens.weight"}  # noqa: RUF012

    def __init__(self, config: LstmConfig) -> None:
        super().__init__(config)
        width = config.d_model
        self.encoder = Encoder(config)
        self.decoder = nn.LSTM(2 * width, width, batch_first=True)
        self.query, self.combine = nn.Linear(width, width), nn.Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)
        self.lm_head = nn.Linear(width, config.vocab_size, bias=False)
        self.post_init()

    def get_encoder(self, *_: Any) -> Encoder:
        return self.encoder

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.embed_tokens

    def decode(self, memory: torch.Tensor, mask: torch.Tensor, decoder_input_ids: torch.Tensor) -> torch.Tensor:
        inputs = self.encoder.dropout(self.encoder.embed_tokens(decoder_input_ids) * self.config.d_model**0.5)
        summary = (memory * mask[..., None]).sum(1, keepdim=True) / mask.sum(1)[:, None, None]
        states = self.decoder(torch.cat([inputs, summary.expand_as(inputs).to(inputs.dtype)], -1))[0]
        scores = (self.query(states) @ memory.mT).masked_fill(mask[:, None] == 0, -torch.inf)
        return self.encoder.dropout(self.norm(self.combine(torch.cat([states, scores.softmax(-1) @ memory], -1))))

    def forward(
        self,
        input_ids: torch.Tensor | None = None,
        attention_mask: Any = None,
        decoder_input_ids: Any = None,
        encoder_outputs: BaseModelOutput | None = None,
        **_: Any,
    ) -> Seq2SeqLMOutput:
        memory = (encoder_outputs or self.encoder(input_ids, attention_mask)).last_hidden_state
        return Seq2SeqLMOutput(logits=self.lm_head(self.decode(memory, attention_mask, decoder_input_ids)))
