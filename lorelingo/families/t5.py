"""T5 and mT5: one vocabulary for all languages, relative positions, and norms before their blocks."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lorelingo import languages
from lorelingo.families import vocabulary
from lorelingo.families.anatomy import Anatomy, Block, Linear, Norm, Stack
from lorelingo.families.family import Family, Model
from lorelingo.families.vocabulary import Vocabulary

if TYPE_CHECKING:
    from lorelingo.families.spec import Spec
    from lorelingo.families.tokenizer import Tokenizer

_NEVER_CHOSEN = -100.0
"""The log-probability of a piece that only fills a row."""


class T5(Family):
    name = model_type = "t5"
    title = "T5 model"
    stock_class = "T5ForConditionalGeneration"

    def vocabulary(self, spec: "Spec") -> Vocabulary:
        if (path := spec.folder / "spiece.model").is_file():
            shared = vocabulary.from_sentencepiece(path)
        else:
            shared = vocabulary.from_tokenizer_json(spec.folder / "tokenizer.json")
        return Vocabulary(shared, shared, shared.pieces)

    def save_tokenizer(self, tokenizer: "Tokenizer", folder: Path, whole_model: bool) -> None:
        from transformers import T5Tokenizer

        stock = json.loads(T5Tokenizer.from_pretrained(tokenizer.spec.folder).backend_tokenizer.to_str())
        size = tokenizer.spec.config["vocab_size"]
        pieces = stock["model"]["vocab"][:size]
        if whole_model:
            pieces = [pieces[row] for row in tokenizer.rows[: tokenizer.first_added]]
        else:
            pieces += [[f"<unused_{row}>", _NEVER_CHOSEN] for row in range(len(pieces), size)]
        stock["model"]["vocab"] = pieces + [[piece, vocabulary.ADDED_PIECE_SCORE] for piece in tokenizer.added]
        stock["added_tokens"] = [token for token in stock["added_tokens"] if "extra_id" not in token["content"]]
        (folder / "tokenizer.json").write_text(json.dumps(stock, ensure_ascii=False), encoding="utf-8")
        (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "T5Tokenizer", "extra_ids": 0}))

    def pairs(self, spec: "Spec") -> list[tuple[str, str]]:
        tasks = [task.split("_") for task in spec.config.get("task_specific_params") or {}]  # translation_en_to_de
        return [(task[1], task[3]) for task in tasks if task[0] == "translation" and len(task) == 4]

    def prefix(self, source: str, target: str, tags: list[str]) -> str:
        return f"translate {languages.name(source)} to {languages.name(target)}: "

    def settings(self, config: dict[str, Any], dropout: float) -> dict[str, Any]:
        # Untying is how T5's config is told not to scale the decoder's output.
        untied = {} if config.get("scale_decoder_outputs", True) else {"tie_word_embeddings": False}
        return config | untied | {"dropout_rate": dropout}

    def output_scale(self, model: Model) -> float:
        return float(model.config.d_model**-0.5) if model.config.scale_decoder_outputs else 1.0

    def anatomy(self, model: Model, tables: dict[str, Any], most_tokens: int) -> Anatomy:
        return Anatomy(
            _stack(model.get_encoder(), most_tokens),
            _stack(model.get_decoder(), most_tokens),
            tables["embedding"],
            np.zeros((most_tokens, model.config.d_model), "f"),
            Linear(tables.get("head", tables["embedding"]) * self.output_scale(model)),
        )


class MT5(T5):
    """It knows no task until it is trained, so it needs no words to ask for one."""

    name = model_type = "mt5"
    title = "mT5 model"
    stock_class = "MT5ForConditionalGeneration"
    translates_untrained = False

    def prefix(self, source: str, target: str, tags: list[str]) -> str:
        return ""

    def output_scale(self, model: Model) -> float:
        return 1.0


def _stack(stack: Any, most_tokens: int) -> Stack:
    def norm(found: Any) -> Norm:
        return Norm(found.weight.numpy(), None, found.variance_epsilon)

    def block(part: Any) -> Block:
        if found := getattr(part, "DenseReluDense", None):
            up = [found.wi_0, found.wi_1] if stack.config.is_gated_act else [found.wi]
            return Block("feed", norm(part.layer_norm), list(map(Linear.of, up)), Linear.of(found.wo))
        own = hasattr(part, "SelfAttention")
        found = part.SelfAttention if own else part.EncDecAttention
        up = [found.q, found.k, found.v]
        return Block("own" if own else "cross", norm(part.layer_norm), list(map(Linear.of, up)), Linear.of(found.o))

    blocks = [block(part) for layer in stack.block for part in layer.layer]
    square = stack.block[0].layer[0].SelfAttention.compute_bias(most_tokens, most_tokens)[0].numpy()
    by_distance = np.concatenate([square[:, 0, :0:-1], square[:, :, 0]], 1).T
    return Stack(blocks, norm(stack.final_layer_norm), stack.config.dense_act_fn, by_distance)
