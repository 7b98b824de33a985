"""A model as the translator sees it: prompts in, text out."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from lorelingo import orthography
from lorelingo.engines.interface import USUAL, Engine, Search
from lorelingo.families.tokenizer import Inline, Prompt, Tokenizer
from lorelingo.manifest import Scheme


class Draft(NamedTuple):
    text: str
    score: float
    finished: bool


class Decoder(Protocol):
    tokenizer: Tokenizer
    """The one that reads the source."""
    scheme: Scheme
    simplified: bool
    """Whether it writes Simplified Chinese, whatever script is wanted."""
    size: int

    def generate(self, prompts: Sequence[Prompt], search: Search) -> list[list[Draft]]: ...

    def score(self, prompts: Sequence[Prompt], texts: Sequence[str]) -> list[float]: ...


class Direct:
    def __init__(self, tokenizer: Tokenizer, engine: Engine, scheme: Scheme, simplified: bool = False) -> None:
        self.tokenizer, self.engine, self.scheme, self.simplified = tokenizer, engine, scheme, simplified
        self.size = engine.size

    def _encode(self, prompt: Prompt) -> list[int]:
        if self.simplified:
            parts = (
                Inline(orthography.simplified_chars(part.text)) if isinstance(part, Inline) else part
                for part in prompt.parts
            )
            prompt = Prompt(tuple(parts), prompt.second)
        return self.tokenizer.encode_prompt(prompt, self.scheme)

    def generate(self, prompts: Sequence[Prompt], search: Search) -> list[list[Draft]]:
        inputs = {prompt: self._encode(prompt) for prompt in dict.fromkeys(prompts)}
        fitting = {prompt: ids for prompt, ids in inputs.items() if len(ids) <= self.tokenizer.spec.max_tokens}
        results = self.engine.generate(list(fitting.values()), search) if fitting else []
        drafts = {
            prompt: [Draft(self.tokenizer.decode(found.ids), found.score, found.finished) for found in hypotheses]
            for prompt, hypotheses in zip(fitting, results, strict=True)
        }
        return [drafts.get(prompt) or [Draft("", -10.0, False)] for prompt in prompts]

    def score(self, prompts: Sequence[Prompt], texts: Sequence[str]) -> list[float]:
        most = self.tokenizer.spec.max_tokens - 1
        written = map(orthography.simplified_chars, texts) if self.simplified else texts
        outputs = [self.tokenizer.encode(text, "target")[:most] for text in written]
        return self.engine.score([self._encode(prompt)[:most] for prompt in prompts], outputs) if prompts else []


class Pivot:
    """Two models, through a third language."""

    def __init__(self, first: Decoder, second: Decoder) -> None:
        self._first, self._second = first, second
        self.tokenizer, self.scheme, self.simplified = first.tokenizer, Scheme(), second.simplified
        self.size = first.size + second.size

    def _middle(self, prompts: Sequence[Prompt]) -> list[Prompt]:
        return [Prompt((drafts[0].text,)) for drafts in self._first.generate(prompts, USUAL)]

    def generate(self, prompts: Sequence[Prompt], search: Search) -> list[list[Draft]]:
        return self._second.generate(self._middle(prompts), search)

    def score(self, prompts: Sequence[Prompt], texts: Sequence[str]) -> list[float]:
        return self._second.score(self._middle(prompts), texts)
