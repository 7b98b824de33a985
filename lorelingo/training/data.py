"""The memory-mapped examples, and the batches that each epoch makes of them."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import datasets
import numpy as np
import pyarrow
from numpy.typing import NDArray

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
_TEXT, _COUNT = pyarrow.string(), pyarrow.int32()
_SCHEMA = pyarrow.schema(
    {"source": _TEXT, "second": _TEXT, "target": _TEXT, "marks": pyarrow.list_(pyarrow.list_(_COUNT))}
    | dict.fromkeys(("language", "source_size", "second_size", "target_size"), _COUNT)
)


def write(
    found: Iterable[Example], path: Path, tokenizer: Tokenizer, scheme: Scheme, glossaries: dict[str, Glossary]
) -> None:
    """Store the examples that fit and that the model can spell, and how often their targets use each token."""
    used: Counter[int] = Counter()
    order = list(glossaries)

    def rows() -> Iterator[dict[str, Any]]:
        for example in found:
            source, target = (
                tokenizer.encode_prompt(Prompt((example.source,)), scheme),
                tokenizer.encode(example.target, "target"),
            )
            if (
                target
                and tokenizer.unk not in target
                and max(len(source), len(target) + 1) <= min(MAX_TOKENS, tokenizer.spec.max_tokens // 2)
            ):
                used.update(target)
                second = len(tokenizer.encode(example.second, "source"))
                yield {
                    **example._asdict(),
                    "marks": examples.marks(example, glossaries[example.language]) if scheme.term_mark else [],
                    "language": order.index(example.language),
                    "source_size": len(source),
                    "second_size": second + 1 if 0 < second < MAX_TOKENS else 0,
                    "target_size": len(target) + 1,
                }

    stream = rows()
    with storage.staged(path) as scratch, pyarrow.ipc.new_stream(str(scratch), _SCHEMA) as writer:
        while chunk := list(islice(stream, 10_000)):
            writer.write_table(pyarrow.Table.from_pylist(chunk, _SCHEMA))
    storage.write_file(path.with_suffix(".json"), json.dumps([used[index] for index in range(len(tokenizer))]))


@dataclass
class Batch:
    inputs: list[Ids]
    labels: list[Ids]


class Examples:
    def __init__(
        self, path: Path, tokenizer: Tokenizer, scheme: Scheme, target: str, term_share: float = 0.0, seed: int = 0
    ) -> None:
        self.table = datasets.Dataset.from_file(str(path))
        self.tokenizer, self.scheme, self.term_share, self.seed = tokenizer, scheme, term_share, seed
        self.counts: list[int] = json.loads(path.with_suffix(".json").read_bytes())
        self._columns = {name: self.table.data.column(name).to_numpy() for name in _SCHEMA.names[4:]}
        sample = self.table[:: max(1, len(self) // 20_000)]["target"] if term_share and len(self) else []
        self._words = examples.words_of(sample, target)

    def __len__(self) -> int:
        return len(self.table)

    def epoch(self, number: int, tokens: int, varied: bool = True) -> list[NDArray[np.int64]]:
        """Batches of like length within the token budget, in a seeded order.

        Each row is an index, and whether it has its second source.
        """
        chance = np.random.default_rng([self.seed, number])
        columns = self._columns
        first = columns["language"] == columns["language"].min()
        rows = chance.permutation(np.flatnonzero(first | (varied & (chance.random(len(self)) < _OTHER_SOURCE))))
        both = (columns["second_size"][rows] > 0) & ((chance.random(len(rows)) < _WITH_SECOND) | (not varied))
        source, target = (
            columns["source_size"][rows] + both * columns["second_size"][rows],
            columns["target_size"][rows],
        )
        order = np.lexsort((target, np.round(np.log(source) * 10)))
        batches, start, widest, longest = [], 0, 0, 0
        for place, (width, length) in enumerate(zip(source[order].tolist(), target[order].tolist(), strict=True)):
            size = place - start
            if size and (size + 1) * (max(widest, width) + max(longest, length)) > tokens:
                batches.append(order[start:place])
                start, widest, longest = place, 0, 0
            widest, longest = max(widest, width), max(longest, length)
        batches.append(order[start:])
        return [np.stack([rows[batches[n]], both[batches[n]]], 1) for n in chance.permutation(len(batches))]

    def prompts(self, rows: NDArray[np.int64], step: int = 0) -> list[tuple[Prompt, str]]:
        chance = random.Random(f"{self.seed} {step}")
        found = []
        for row, both in zip(self.table.data.fast_gather(rows[:, 0]).to_pylist(), rows[:, 1], strict=True):
            second = row["second"] if both else ""
            if row["marks"] and chance.random() < self.term_share:
                found.append(examples.marked(row, second, self._words, chance))
            else:
                found.append((Prompt((row["source"],), second), row["target"]))
        return found

    def batch(self, prompts: Sequence[tuple[Prompt, str]]) -> Batch:
        tokenizer = self.tokenizer
        labels = [
            [index for index in tokenizer.encode(target, "target") if index != tokenizer.unk] + [tokenizer.eos]
            for _, target in prompts
        ]
        return Batch([tokenizer.encode_prompt(prompt, self.scheme) for prompt, _ in prompts], labels)
