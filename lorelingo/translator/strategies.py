"""What is tried when a draft has a fault, in order. Each strategy takes all the jobs that need it in one call."""

from collections.abc import Callable
from dataclasses import dataclass

from lorelingo.backends.interface import USUAL, Backend, Question, Search, Segment
from lorelingo.terms import renderings
from lorelingo.translator import agreement, placing
from lorelingo.translator.attempts import Attempt, Candidate
from lorelingo.translator.jobs import Job, Session

Run = Callable[[Session, list[Job]], None]

_WIDE = Search(beams=3, count=3, gaps=True)
_SEVERAL = Search(beams=2, count=2, gaps=True)
_UNLOOPED = Search(beams=4, count=2, no_repeat=3, gaps=True)
_WITHOUT_GAPS = Search(beams=4, count=4)


@dataclass(frozen=True)
class Strategy:
    name: str
    is_needed: Callable[[Job], object]
    run: Run


def _decoding(search: Search, attempt: Callable[[Session, Job], Attempt] = lambda _, job: job.plain) -> Run:
    return lambda session, jobs: session.decode([(job, attempt(session, job)) for job in jobs], search)


def _needs_force(job: Job) -> bool:
    """Whether no draft has the terms by the model's own choice. One that has is inflected best."""
    return bool(job.worded(job.unmet)) and all(one.forced or any(one.faults) for one in job.candidates)


def _hinted(session: Session, job: Job) -> Attempt:
    return session.attempt(job.sentence, hinted=True)


def _unmet_held(session: Session, job: Job) -> Attempt:
    return session.attempt(job.sentence, session.backend.reads_terms, job.unmet)


def _all_held(spare: bool) -> Callable[[Session, Job], Attempt]:
    return lambda session, job: session.attempt(job.sentence, held=job.sentence.slots, spare=spare)


def _substitute(session: Session, jobs: list[Job]) -> None:
    """Put a term where its wrong rendering stands: a forbidden target, or the model's own for the term alone."""
    asked = [(job, char) for job in jobs for char, slot in job.sentence.slots.items() if slot.match and slot.wording]
    found = session.generate([(job, Segment(job.sentence.slots[char].source)) for job, char in asked], _WIDE)
    for (job, char), alone in zip(asked, found, strict=True):
        slot = job.sentence.slots[char]
        wrong = [slot.wording, slot.source, *(draft.text.strip(".。!?") for draft in alone)]
        for candidate in job.candidates:
            places = renderings.forbidden(slot.term, candidate.text, session.target) if slot.term else []
            if char in candidate.missing and not places and (place := placing.nearest(wrong, candidate.text)):
                places, candidate.doubted = [place], True
            for start, end in reversed(places):
                put = slot.wording if char in candidate.text else char
                candidate.text = candidate.text[:start] + put + candidate.text[end:]
            if places:
                candidate.missing = [other for other in candidate.missing if other != char]
                candidate.forced.add(char)
                job.plain.count_forbidden(candidate)


def _rescore(session: Session, jobs: list[Job]) -> None:
    """Candidates come from different inputs. Judge the sound ones as translations of the same, plain source."""
    contests: list[tuple[Job, dict[str, Candidate]]] = []
    for job in jobs:
        fewest, rivals = job.best.faults, dict[str, Candidate]()
        for found in sorted(job.candidates, key=lambda one: -one.score):
            if found.faults == fewest:
                rivals.setdefault(job.plain.written(found), found)
        contests += [(job, rivals)] * (len(rivals) > 1)
    scores = session.score([(job, Question(job.plain.segment, list(rivals))) for job, rivals in contests])
    for (job, rivals), own in zip(contests, scores, strict=True):
        job.candidates = list(rivals.values())
        for found, score in zip(job.candidates, own, strict=False):
            found.score = (found.score + score.mean) / 2  # the mean of both chose better than either alone


def of(backend: Backend) -> list[Strategy]:
    wider = Strategy("wider beam", lambda job: any(job.best.faults) or job.best.unpreferred, _decoding(_WIDE))
    hinted = Strategy("hinted terms", _needs_force, _decoding(_SEVERAL, _hinted))
    # A model that has learnt to follow hints seldom needs more. Any other gains from having rivals to choose among.
    needs_rival = (lambda job: job.worded(job.best.missing)) if backend.reads_terms else _needs_force
    return [
        Strategy("no repeats", lambda job: job.best.looped or job.best.doubled, _decoding(_UNLOOPED)),
        Strategy("other words", lambda job: job.best.has_gap, _decoding(_WITHOUT_GAPS)),
        *((hinted, wider) if backend.reads_terms else (wider, hinted)),
        Strategy("stand-ins for terms", needs_rival, _decoding(USUAL, _unmet_held)),
        Strategy("stand-ins for all", lambda job: job.best.missing, _decoding(_SEVERAL, _all_held(spare=False))),
        Strategy("other stand-ins", lambda job: job.best.missing, _decoding(_SEVERAL, _all_held(spare=True))),
        Strategy("substitution", lambda job: job.best.missing or job.best.forbidden, _substitute),
        Strategy("rescoring", _needs_force, _rescore),
        Strategy("agreement", lambda job: job.best.forced, agreement.repair),
    ]
