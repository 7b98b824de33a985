"""Two backends, through a third language."""

from collections.abc import Sequence

from lorelingo.backends.interface import Backend, Draft, Question, Score, Search, Segment

_FIRST_STEP = Search(beams=2, lean=True)


class Pivot:
    reads_terms = reads_second = False

    def __init__(self, first: Backend, second: Backend) -> None:
        self._first, self._second, self.size = first, second, first.size + second.size
        self.unreadable, self.words, self.can_write = first.unreadable, first.words, second.can_write

    def _middle(self, segments: Sequence[Segment]) -> list[Segment]:
        found = self._first.generate([segment._replace(opening="") for segment in segments], _FIRST_STEP)
        return [Segment(drafts[0].text, opening=one.opening) for one, drafts in zip(segments, found, strict=True)]

    def generate(self, segments: Sequence[Segment], search: Search) -> list[list[Draft]]:
        return self._second.generate(self._middle(segments), search)

    def score(self, questions: Sequence[Question]) -> list[list[Score]]:
        middle = self._middle([question.segment for question in questions])
        return self._second.score([one._replace(segment=new) for one, new in zip(questions, middle, strict=True)])
