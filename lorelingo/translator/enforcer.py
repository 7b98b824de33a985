"""Decodes sentences, verifies them, and retries only those with a fault."""

from collections.abc import Sequence
from typing import NamedTuple

from lorelingo import languages, sentences
from lorelingo.backends.interface import USUAL, Backend, Search
from lorelingo.orthography import GAP
from lorelingo.terms.glossary import Match
from lorelingo.translator import placing, strategies
from lorelingo.translator.jobs import BUDGET, Job, Session
from lorelingo.translator.passages import ANY_HELD, Sentence, has_words, sentence_of


class Effort(NamedTuple):
    beams: int | None = None
    retry: bool = True
    rank: int = 0
    """Asks for that runner-up of the beam."""
    budget: int = BUDGET


class Enforcer:
    def __init__(self, backend: Backend, target: str) -> None:
        self._session, self._target = Session(backend, target), target

    def translate(self, batch: Sequence[Sentence], effort: Effort) -> None:
        """Give each sentence its result."""
        session = self._session
        jobs = [Job(sentence, session.attempt(sentence), max(1, effort.budget)) for sentence in batch]
        hinted = session.backend.reads_terms and not effort.retry  # else the model first gets to choose a term itself
        firsts = [
            (job, session.attempt(job.sentence, True) if hinted and job.sentence.slots else job.plain) for job in jobs
        ]
        session.decode(firsts, Search(effort.beams, effort.rank + 1, gaps=True) if effort.beams else USUAL, effort.rank)
        for job in jobs:
            job.unmet, job.had_gap = set(job.best.missing), job.best.has_gap
        faulty = [job for job in jobs if any(job.best.faults) or job.best.unpreferred or job.best.forced]
        for strategy in strategies.of(session.backend) if effort.retry else ():
            if needy := [job for job in faulty if strategy.is_needed(job)]:
                strategy.run(session, needy)
        plans = {job: plan for job in faulty if (plan := _parts(job, effort.retry))}
        for job in jobs:
            if job not in plans:
                self._settle(job)
        if plans:
            self._in_parts(plans, effort._replace(rank=0))

    def _settle(self, job: Job) -> None:
        sentence, best = job.sentence, job.best
        text = job.plain.closed_up(best.text).replace(GAP, "")
        for char, slot in sentence.slots.items():
            slot.text = best.spellings.get(char, slot.text)
            if sentence.in_capitals and slot.match and slot.text.upper().lower() == slot.text.lower():  # not ß
                slot.text = slot.text.upper()
            if slot.kind in ("soft", "carried") and char not in text:
                text = placing.put_back(sentence, text, char, bool(languages.gap(self._target)))
                sentence.flags.update(["pieced"] * (slot.kind == "carried"))
        sentence.result, sentence.score = text, best.score
        forced = (sentence.slots[char].match for char in best.forced)
        raised = {
            "repetition": best.looped or best.doubled,
            "wrong_language": best.foreign,
            "untranslated": best.echoed,
            "omitted_text": best.too_short,
            "unknown_character": job.had_gap,
            "forced_term": best.doubted or any(match and _is_risky(match) for match in forced),
        }
        sentence.flags.update(flag for flag, is_raised in raised.items() if is_raised)
        if not best.text.strip(GAP + " "):
            sentence.result, sentence.flags = sentence.text, {"untranslated"}

    def _in_parts(self, plans: dict[Job, list[str]], effort: Effort) -> None:
        """The last strategy: translate the parts of a sentence apart."""
        parts = {
            job: [
                sentence_of(text.strip(), job.sentence.slots, job.sentence.language)
                if has_words(text, job.sentence.slots) and text not in job.best.missing
                else text.strip()
                for text in texts
            ]
            for job, texts in plans.items()
        }
        batch = [part for own in parts.values() for part in own if isinstance(part, Sentence)]
        self.translate(batch, effort._replace(budget=effort.budget // 2))
        gap = languages.gap(self._target)
        for job, own in parts.items():
            whole = job.sentence
            for part in own:
                text = part if isinstance(part, str) else part.result
                if isinstance(part, Sentence):
                    if not sentences.ends_sentence(part.text):
                        text = text.rstrip(".。!?！？,，、") + (part.text[-1] if part.text[-1] in ",;:，、；：" else "")
                    whole.score, whole.flags = min(whole.score, part.score), whole.flags | part.flags
                whole.result += gap * bool(whole.result and text and text[0] not in ",.!?;:") + text
            whole.result = job.plain.closed_up(whole.result)
            whole.flags.add("pieced")


def _is_risky(match: Match) -> bool:
    """A verb needs another word order as well as another form, and that is not repaired."""
    return match.is_verb_use or match.is_parted or match.term.word_class == "verb"


def _parts(job: Job, retry: bool) -> list[str]:
    """Cut around each slot that would not come through, or in two where much was left out. Empty for no cut."""
    best, sentence = job.best, job.sentence
    slots = sentence.slots
    if lost := {char for char in best.missing if slots[char].kind != "carried" and (retry or not slots[char].match)}:
        parts = [""]
        for piece in ANY_HELD.split(sentence.text):
            if piece in lost:
                parts += [piece, ""]
            else:
                parts[-1] += piece
        return parts
    return sentences.clauses(sentence.text) if retry and best.too_short and job.calls_left else []
