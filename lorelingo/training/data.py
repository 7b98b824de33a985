"""The memory-mapped examples, and the batches that each epoch makes of them."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import datasets
import numpy as np
import pyarrow

from lorelingo import storage
from lorelingo.engines.interface import Ids
from lorelingo.families.tokenizer import Prompt, Tokenizer
from lorelingo.manifest import Scheme
from lorelingo.terms.glossary import Glossary
from lorelingo.training import examples
from lorelingo.training.examples import Example

MAX_TOKENS = 160
_WITH_SECOND, _OTHER_SOURCE = 0.45, 0.35
"""How often an example has its second source beside it, and how often one from a later source is used."""
_ROUND = 30_000
"""The most examples that are encoded and sorted by length together."""
_MARK = pyarrow.struct(dict.fromkeys(examples.Mark._fields, pyarrow.int32()) | {"lemma": pyarrow.string()})
_SCHEMA = pyarrow.schema(
    dict.fromkeys(("source", "second", "target"), pyarrow.string())
    | {"marks": pyarrow.list_(_MARK), "language": pyarrow.int32()}
)


def write(
    found: Iterable[Example],
    path: Path,
    tokenizer: Tokenizer,
    scheme: Scheme,
    glossaries: dict[str, Glossary],
    language: str,
) -> Counter[str]:
    """Store the examples, and how often their targets use each token. Returns how many were left out, by reason."""
    used, dropped = Counter[int](), Counter[str]()
    order = list(glossaries)

    def rows() -> Iterator[dict[str, Any]]:
        for example in found:
            source, target = (
                tokenizer.encode_prompt(Prompt((example.source,)), scheme),
                tokenizer.encode(example.target, "target"),
            )
            if not target or tokenizer.unk in target:
                dropped["characters that the model cannot spell"] += 1
            elif max(len(source), len(target) + 1) > min(MAX_TOKENS, tokenizer.spec.max_tokens // 2):
                dropped["too long"] += 1
            else:
                used.update(target)
                yield {
                    **example._asdict(),
                    "marks": examples.marks(example, glossaries[example.language], language)
                    if scheme.term_mark
                    else [],
                    "language": order.index(example.language),
                }

    stream = rows()
    with storage.staged(path) as scratch, pyarrow.ipc.new_stream(str(scratch), _SCHEMA) as writer:
        while chunk := list(islice(stream, 10_000)):
            writer.write_table(pyarrow.Table.from_pylist(chunk, _SCHEMA))
    storage.write_file(path.with_suffix(".json"), json.dumps([used[index] for index in range(len(tokenizer))]))
    return dropped


class Batch(NamedTuple):
    inputs: Sequence[Ids]
    labels: Sequence[Ids]
    texts: Sequence[tuple[str, str]]
    """Each source and target, before any term was marked."""


class Examples:
    def __init__(
        self, path: Path, tokenizer: Tokenizer, scheme: Scheme, target: str, term_share: float = 0.0, seed: int = 0
    ) -> None:
        self.table = datasets.Dataset.from_file(str(path))
        self.tokenizer, self.scheme, self.term_share, self.seed = tokenizer, scheme, term_share, seed
        self.counts: list[int] = json.loads(path.with_suffix(".json").read_bytes())
        self.rounds = 1 + len(self) // _ROUND
        """How many rounds make an epoch."""
        sample = self.table[:: max(1, len(self) // 20_000)]["target"] if term_share and len(self) else []
        self._words = examples.words_of(sample, target)

    def __len__(self) -> int:
        return len(self.table)

    def round(self, number: int, tokens: int, varied: bool = True) -> list[Batch]:
        """Batches of like length within the token budget, in a seeded order."""
        epoch, part = divmod(number, self.rounds)
        draw, chance = np.random.default_rng([self.seed, epoch]), random.Random(f"{self.seed} {number}")
        language = self.table.data.column("language").to_numpy()
        used = (language == language.min()) | (varied & (draw.random(len(self)) < _OTHER_SOURCE))
        rows = self.table.data.fast_gather(draw.permutation(np.flatnonzero(used))[part :: self.rounds]).to_pylist()
        encoded = [self._encode(row, chance, not varied or chance.random() < _WITH_SECOND) for row in rows]
        encoded.sort(key=lambda one: (round(10 * math.log(len(one[0]))), len(one[1])))
        batches, start, widest, longest = [], 0, 0, 0
        for place, (inputs, labels, _) in enumerate(encoded):
            widest, longest = max(widest, len(inputs)), max(longest, len(labels))
            if place > start and (place + 1 - start) * (widest + longest) > tokens:
                batches.append(Batch(*zip(*encoded[start:place], strict=True)))
                start, widest, longest = place, len(inputs), len(labels)
        batches.append(Batch(*zip(*encoded[start:], strict=True)))
        chance.shuffle(batches)
        return batches

    def _encode(self, row: dict[str, Any], chance: random.Random, both: bool) -> tuple[Ids, Ids, tuple[str, str]]:
        tokenizer, second = self.tokenizer, row["second"] if both else ""
        prompt, target = Prompt((row["source"],), second), row["target"]
        if row["marks"] and chance.random() < self.term_share:
            prompt, target = examples.marked(row, second, self._words, chance)
        labels = [index for index in tokenizer.encode(target, "target") if index != tokenizer.unk]
        return tokenizer.encode_prompt(prompt, self.scheme), [*labels, tokenizer.eos], (row["source"], row["target"])
