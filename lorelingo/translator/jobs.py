"""A sentence on its way through the retries, and the calls that it may still make."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from lorelingo.backends.interface import Backend, Draft, Question, Score, Search, Segment
from lorelingo.translator.attempts import Attempt, Candidate, Form
from lorelingo.translator.passages import Sentence
from lorelingo.translator.standins import StandIns

BUDGET = 16
"""The most calls that one sentence takes part in. A sound one needs one, and one with a forced term about seven."""
PREFERENCE = 0.15
"""How much mean log-probability a preferred term is worth."""


@dataclass(eq=False)
class Job:
    sentence: Sentence
    plain: Attempt
    """With terms as the source has them, and stand-ins only where nothing else will do."""
    calls_left: int
    candidates: list[Candidate] = field(default_factory=list)
    unmet: set[str] = field(default_factory=set)
    """The slots that the first draft lacked."""
    had_gap: bool = False
    asked: set[tuple[Segment, Search]] = field(default_factory=set)

    @property
    def best(self) -> Candidate:
        return min(self.candidates, key=lambda one: (one.faults, PREFERENCE * one.unpreferred - one.score))

    def worded(self, chars: Collection[str]) -> list[str]:
        """Those of these slots that the model could write out."""
        return [char for char in chars if self.plain.forms[char] == "plain" and self.sentence.slots[char].wording]


class Session:
    """Puts jobs to a backend, many in each call, for as long as their budgets last."""

    def __init__(self, backend: Backend, target: str) -> None:
        self.backend, self.target, self._stand_ins = backend, target, StandIns(backend)

    def attempt(
        self, sentence: Sentence, hinted: bool = False, held: Collection[str] = (), spare: bool = False
    ) -> Attempt:
        """Codes, and the slots in `held`, get stand-ins. Other terms are `hinted`, or shown as they are."""
        forms: dict[str, Form] = {}
        free = self._stand_ins.free(sentence, spare)
        for char, slot in sentence.slots.items():
            if slot.kind == "soft":
                continue
            if not slot.is_required:
                forms[char] = "plain"
            elif slot.wording and char not in held and self._can_word(slot.source, slot.wording):
                forms[char] = "hinted" if hinted else "plain"
            else:
                forms[char] = next(free, "plain")
        return Attempt(sentence, forms, self.target)

    def _can_word(self, source: str, target: str) -> bool:
        return self.backend.can_write(target) and not self.backend.unreadable(source)

    def decode(self, trials: Sequence[tuple[Job, Attempt]], search: Search, skip: int = 0) -> None:
        """Add each attempt's drafts to its job, from the one of rank `skip` on. What was asked before is left out."""
        trials = [(job, attempt) for job, attempt in trials if (attempt.segment, search) not in job.asked]
        found = self.generate([(job, attempt.segment) for job, attempt in trials], search)
        for (job, attempt), drafts in zip(trials, found, strict=True):
            job.asked.add((attempt.segment, search))
            job.candidates += map(attempt.judge, drafts[min(skip, len(drafts) - 1) :])

    def generate(self, asked: Sequence[tuple[Job, Segment]], search: Search) -> list[list[Draft]]:
        """No drafts for a job that has spent its budget."""
        paid = _charge([job for job, _ in asked])
        segments = [segment for job, segment in asked if job in paid]
        found = iter(self.backend.generate(segments, search) if segments else ())
        return [next(found) if job in paid else [] for job, _ in asked]

    def score(self, asked: Sequence[tuple[Job, Question]]) -> list[list[Score]]:
        paid = _charge([job for job, _ in asked])
        questions = [question for job, question in asked if job in paid]
        found = iter(self.backend.score(questions) if questions else ())
        return [next(found) if job in paid else [] for job, _ in asked]


def _charge(jobs: Sequence[Job]) -> set[Job]:
    paid = {job for job in jobs if job.calls_left > 0}
    for job in paid:
        job.calls_left -= 1
    return paid
