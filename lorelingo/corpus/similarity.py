"""How close two sides are in meaning, by a multilingual sentence encoder."""

from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer

from lorelingo.engines.pytorch import best_device
from lorelingo.hub.client import explained

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Similarity:
    def __init__(self, model: str = MODEL) -> None:
        with explained(f"get {model} from"):
            self._tokenizer = AutoTokenizer.from_pretrained(model)
            self._model = AutoModel.from_pretrained(model, use_safetensors=True).to(best_device()).eval()

    @torch.no_grad()
    def _embed(self, texts: Sequence[str]) -> torch.Tensor:
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        vectors = torch.empty(len(texts), self._model.config.hidden_size)
        for start in range(0, len(order), 32):
            rows = order[start : start + 32]
            batch = self._tokenizer(
                [texts[row] for row in rows], padding=True, truncation=True, max_length=128, return_tensors="pt"
            )
            batch = batch.to(self._model.device)
            vectors[rows] = (self._model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1).cpu()
        return vectors

    def __call__(self, ones: Sequence[str], others: Sequence[str]) -> list[float]:
        return list(torch.cosine_similarity(self._embed(ones), self._embed(others)).tolist())
