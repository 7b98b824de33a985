"""How the model does on lines that it is not trained on, quickly enough to ask several times a run."""

from itertools import accumulate

import torch

from lorelingo import metrics, orthography
from lorelingo.engines.interface import Search
from lorelingo.engines.pytorch import TorchEngine
from lorelingo.training.data import Examples
from lorelingo.training.learner import Learner

_SCORED, _TRANSLATED = 256, 64


class Validator:
    def __init__(self, examples: Examples, target: str, scale: int = 1) -> None:
        """`scale` multiplies the number of examples, for a model or a device that is quick."""
        self._target = target
        batches = examples.round(0, 512, varied=False)
        totals = accumulate((len(batch.inputs) for batch in batches), initial=0)
        self._batches = [batch for batch, total in zip(batches, totals, strict=False) if total < _SCORED * scale]
        flat = [row for batch in self._batches for row in zip(batch.inputs, batch.texts, strict=True)]
        self._inputs, self._pairs = zip(*flat[:: max(1, len(flat) // (_TRANSLATED * scale))], strict=True)

    @torch.no_grad()
    def __call__(self, learner: Learner) -> tuple[dict[str, float], list[tuple[str, str, str]]]:
        """The scores, and a few sources with their translations and references."""
        learner.eval()
        loss, right = (float(sum(column)) for column in zip(*map(learner, self._batches), strict=True))
        tokens = sum(len(labels) for batch in self._batches for labels in batch.labels)
        found = TorchEngine(learner.settle(), learner.tokenizer).generate(self._inputs, Search())
        learner.train()
        outputs = [orthography.punctuate(learner.tokenizer.decode(best.ids), self._target) for best, *_ in found]
        references = [target for _, target in self._pairs]
        scores = {
            "validation_loss": loss / tokens,
            "accuracy": 100 * right / tokens,
            **metrics.quick(outputs, references, self._target),
        }
        samples = [(source, output, target) for (source, target), output in zip(self._pairs, outputs, strict=True)]
        return scores, samples[:: max(1, len(samples) // 4)][:4]
