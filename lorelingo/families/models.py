"""Loading a torch model of any family, with its adapter and its vocabulary."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file
from torch import nn

from lorelingo import manifest
from lorelingo.errors import LorelingoError, first_line
from lorelingo.families.family import Model
from lorelingo.families.files import read_json
from lorelingo.families.spec import Spec
from lorelingo.families.tokenizer import Tokenizer

# These settings can make the libraries import or fetch code, so they are never taken from a repo.
_UNTRUSTED_SETTINGS = ("auto_map", "quantization_config", "attn_implementation", "transformers_weights")
_DERIVED = ("embed_positions.weight", "embed_tokens.weight", "final_logits_bias")
_LORA_SETTINGS = (
    *("r", "lora_alpha", "target_modules", "exclude_modules", "use_rslora", "use_dora", "rank_pattern"),
    *("alpha_pattern", "layers_to_transform", "layers_pattern", "modules_to_save", "bias"),
)

os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles a plan for each new shape, and every batch has one
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_stock(spec: Spec, dropout: float = 0.0) -> Model:
    """The model as its files hold it, in float32."""
    model_class = spec.family.model_class()
    trusted = {key: value for key, value in spec.config.items() if key[0] != "_" and key not in _UNTRUSTED_SETTINGS}
    try:
        config = model_class.config_class(**spec.family.settings(trusted, dropout))
        model, found = model_class.from_pretrained(
            spec.folder, config=config, dtype=torch.float32, weights_only=True, output_loading_info=True
        )
        if absent := [key for key in found["missing_keys"] if not key.endswith(_DERIVED)]:
            raise ValueError(f"there is no {min(absent)}")
        return model.eval()
    except Exception as error:  # each weight format fails in its own way
        raise LorelingoError(f"The weights of {spec.name} are missing or damaged: {first_line(error)}") from error


def load(tokenizer: Tokenizer, adapter: Path | None = None, dropout: float = 0.0) -> Model:
    """The tokenizer's model, with any adapter merged in, and one row for each of the tokenizer's ids."""
    model = load_stock(tokenizer.spec, dropout)
    if adapter:
        model = _merge(model, adapter)
    _select_rows(model, tokenizer)
    if adapter and tokenizer.added:
        write_rows(model, tokenizer.added_ids, load_file(adapter / manifest.ADDED_ROWS))
    return model.requires_grad_(False)


def _merge(model: Model, adapter: Path) -> Model:
    import peft

    settings = read_json(adapter / manifest.ADAPTER_CONFIG)
    if settings.get("peft_type") != "LORA":
        raise LorelingoError(f"Only LoRA adapters are supported, and this one is {settings.get('peft_type')}.")
    try:
        config = peft.LoraConfig(**{key: settings[key] for key in _LORA_SETTINGS if key in settings})
        adapted = peft.get_peft_model(model, config)
        outcome = peft.set_peft_model_state_dict(adapted, load_file(adapter / manifest.ADAPTER_WEIGHTS))
        if wrong := outcome.unexpected_keys + [key for key in outcome.missing_keys if "lora_" in key]:
            raise ValueError(wrong[0])
    except Exception as error:  # peft, safetensors and torch each have their own
        raise LorelingoError(f"The adapter is damaged or does not fit its base: {first_line(error)}") from error
    with warnings.catch_warnings(action="ignore"):  # peft remarks on mT5's own head
        return adapted.merge_and_unload()


def embeddings(model: Model) -> list[nn.Embedding]:
    """The modules that look tokens up. They share one weight."""
    return [module for name, module in model.named_modules() if name.endswith(("embed_tokens", "shared"))]


def tables(model: Model) -> dict[str, torch.Tensor]:
    """Each tensor with a row per token: the embedding, and where the family has them, its own head and a bias."""
    found = {"embedding": embeddings(model)[0].weight}
    if model.lm_head.weight.data_ptr() != found["embedding"].data_ptr():
        found["head"] = model.lm_head.weight
    if hasattr(model, "final_logits_bias"):
        found["bias"] = model.final_logits_bias[0]
    return found


@torch.no_grad()
def write_rows(model: Model, ids: Sequence[int], rows: dict[str, torch.Tensor]) -> None:
    for name, table in tables(model).items():
        table[list(ids)] = rows[name].to(table)


@torch.no_grad()
def _select_rows(model: Model, tokenizer: Tokenizer) -> None:
    """Trim, grow and reorder by hand: `resize_token_embeddings` would overwrite mT5's own head."""
    rows = torch.tensor(tokenizer.rows).clamp(min=0)
    selected = {name: table[rows] for name, table in tables(model).items()}
    weight = nn.Parameter(selected["embedding"])
    for module in embeddings(model):
        module.weight, module.num_embeddings = weight, len(rows)
        module.padding_idx = tokenizer.pad if tokenizer.spec.family.pad_is_last else None
    model.lm_head.weight = nn.Parameter(selected["head"]) if "head" in selected else weight
    model.lm_head.out_features = len(rows)
    if "bias" in selected:
        model.final_logits_bias = selected["bias"][None]
        model.config.decoder_vocab_size = len(rows)
    special = {"pad_token_id": tokenizer.pad, "decoder_start_token_id": tokenizer.pad, "eos_token_id": tokenizer.eos}
    model.config.update({"vocab_size": len(rows), **special})
    model.generation_config = transformers.GenerationConfig(**special, use_cache=tokenizer.spec.family.caches_attention)


def pad(rows: Sequence[Sequence[int]], value: int, device: torch.device) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows], device=device)


def has_bf16(device: torch.device) -> bool:
    """Whether the device multiplies bfloat16 natively. No family runs in float16, where mT5 overflows."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def fastest_type(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bf16(device) else torch.float32
