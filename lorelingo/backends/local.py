"""A model that runs in this process."""

from collections.abc import Iterable, Sequence

import regex

from lorelingo import orthography
from lorelingo.backends import spelling
from lorelingo.backends.interface import Draft, Question, Score, Search, Segment
from lorelingo.engines.interface import Engine, Hypothesis, Ids
from lorelingo.families.tokenizer import SPACE, Inline, Prompt, Tokenizer
from lorelingo.manifest import Scheme
from lorelingo.orthography import GAP

_TOO_LONG = Draft("", -10.0, False)


class Local:
    def __init__(
        self, tokenizer: Tokenizer, engine: Engine, scheme: Scheme, target: str, simplified: bool = False
    ) -> None:
        """With `simplified`, the model is asked for Simplified Chinese, whatever script the target has."""
        self._tokenizer, self._engine, self._scheme = tokenizer, engine, scheme
        self._target, self._simplified = target, simplified
        self.size, self.reads_terms, self.reads_second = engine.size, bool(scheme.term_mark), scheme.second_source

    def _as_model_writes(self, text: str) -> str:
        return orthography.simplified_chars(text) if self._simplified else text

    def _output(self, text: str) -> Ids:
        return self._tokenizer.encode(self._as_model_writes(text), "target") if text else []

    def _input(self, segment: Segment) -> Ids:
        parts: list[str | Inline] = []
        position = 0
        for start, end, target in segment.terms:
            parts += [segment.source[position:start], Inline(self._as_model_writes(target))]
            position = end
        return self._tokenizer.encode_prompt(Prompt((*parts, segment.source[position:]), segment.second), self._scheme)

    def generate(self, segments: Sequence[Segment], search: Search) -> list[list[Draft]]:
        inputs = {segment: self._input(segment) for segment in dict.fromkeys(segments)}
        fitting = {segment: ids for segment, ids in inputs.items() if len(ids) <= self._tokenizer.spec.max_tokens}
        openings = [self._output(segment.opening) for segment in fitting]
        results = self._engine.generate(list(fitting.values()), search, openings if any(openings) else ())
        drafts = {
            segment: [self._draft(segment, found) for found in hypotheses]
            for segment, hypotheses in zip(fitting, results, strict=True)
        }
        return [drafts.get(segment) or [_TOO_LONG] for segment in segments]

    def _draft(self, segment: Segment, found: Hypothesis) -> Draft:
        text = self._tokenizer.decode(found.ids)
        if (mark := self._scheme.term_mark) and mark in text:  # an adapter that has trained little copies it
            marks = rf"(?:{regex.escape(mark)})+"
            text = " ".join(regex.sub(marks, "", regex.sub(rf"(?<=\p{{Ll}}){marks}(?=\p{{Lu}})", " ", text)).split())
        if GAP in text:
            text = spelling.recovered(text, segment.source, self._target, self._was_known, self._rarity)
        return Draft(orthography.to_script(text, self._target, self._simplified), found.score, found.finished)

    def score(self, questions: Sequence[Question]) -> list[list[Score]]:
        most, end = self._tokenizer.spec.max_tokens - 1, self._tokenizer.eos
        outputs = [
            [self._output(text)[:most] + [end] * question.whole or [end] for text in question.texts]
            for question in questions
        ]
        totals = self._engine.score([self._input(question.segment)[:most] for question in questions], outputs)
        return [list(map(Score, own, map(len, ids))) for own, ids in zip(totals, outputs, strict=True)]

    def unreadable(self, text: str) -> set[str]:
        mark = self._scheme.term_mark
        return self._tokenizer.unspellable(text) | ({mark} if mark and mark in text else set())

    def can_write(self, text: str) -> bool:
        mark = self._scheme.term_mark
        return not (mark and mark in text) and not self._tokenizer.unspellable(self._as_model_writes(text), "target")

    def _was_known(self, char: str) -> bool:
        """A model may go on writing `<unk>` for a character that its adapter added."""
        return self.can_write(char) and char not in self._tokenizer.added

    def _rarity(self, word: str) -> int:
        """A vocabulary spells frequent words in few pieces, and has more letters in lower case."""
        return len(self._output(word.lower()))

    def words(self) -> Iterable[str]:
        return (piece.lstrip(SPACE) for piece in self._tokenizer.own_pieces("source"))
