"""Decodes sentences, verifies their slots, and retries only those that missed, each round in one batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lorelingo import languages, orthography, sentences
from lorelingo.engines.interface import USUAL, Search
from lorelingo.families.tokenizer import Prompt
from lorelingo.translator import placing, standins
from lorelingo.translator.attempts import Attempt, Candidate, Form, is_required, wanted
from lorelingo.translator.decoder import Decoder
from lorelingo.translator.passages import ANY_HELD, Sentence, has_words

PREFERENCE = 0.15
"""How much mean log-probability a preferred term is worth."""
_ALTERNATIVES = Search(beams=4, count=4)
_UNLOOPED = Search(beams=4, count=2, no_repeat=3)


@dataclass
class Job:
    sentence: Sentence
    first: Attempt
    candidates: list[Candidate] = field(default_factory=list)

    @property
    def best(self) -> Candidate:
        return min(
            self.candidates, key=lambda one: (one.faults, one.lopsided, PREFERENCE * one.unpreferred - one.score)
        )


class Enforcer:
    def __init__(self, decoder: Decoder, target: str) -> None:
        self.decoder, self.target = decoder, target
        self._stand_ins: dict[str, list[standins.StandIn]] = {}

    def translate(self, batch: Sequence[Sentence], beams: int | None = None, retry: bool = True, rank: int = 0) -> None:
        """Give each sentence its result. `beams` fixes the search, and `rank` asks for that beam's runner-up."""
        aware = bool(self.decoder.scheme.term_mark)
        jobs = [Job(sentence, self._attempt(sentence, "inline" if aware else "plain")) for sentence in batch]
        self._run([(job, job.first) for job in jobs], Search(beams, rank + 1) if beams else USUAL, skip=rank)
        if retry:
            self._retry([job for job in jobs if job.best.faults or job.best.unpreferred])
        broken = []
        for job in jobs:
            best = job.best
            if any(
                job.sentence.slots[char].kind != "carried" and (retry or not job.sentence.slots[char].term)
                for char in best.missing
            ):
                broken.append(job)
            else:
                self._settle(job.sentence, best)
        if broken:
            self._piece(broken, beams, retry)

    def _attempt(self, sentence: Sentence, way: str, held: Sequence[str] = (), shift: int = 0) -> Attempt:
        """Slots are shown in this `way` where they can be. Codes, and the slots in `held`, get stand-ins."""
        forms: dict[str, Form] = {}
        free = self._free_stand_ins(sentence, shift)
        for char, slot in sentence.slots.items():
            if slot.kind == "soft":
                continue
            spellable = slot.kind in ("term", "span") and not self._unspellable("".join(wanted(slot)[:1]))
            if not is_required(slot):
                forms[char] = "plain"
            elif spellable and char not in held and (slot.term or slot.gist):
                forms[char] = "inline" if way == "inline" else "plain"
            else:
                forms[char] = next(free, "plain")
        return Attempt(sentence, forms)

    def _unspellable(self, text: str) -> bool:
        return bool(
            self.decoder.tokenizer.unspellable(
                orthography.simplified_chars(text) if self.decoder.simplified else text, "target"
            )
        )

    def _free_stand_ins(self, sentence: Sentence, shift: int) -> Iterator[Form]:
        if sentence.language not in self._stand_ins:
            self._stand_ins[sentence.language] = standins.probe(self.decoder, sentence.language)
        known = self._stand_ins[sentence.language]
        visible = (sentence.text + "".join(slot.source + slot.text for slot in sentence.slots.values())).lower()
        shift = min(shift, len(known) // 2)
        yield from (
            one
            for one in known[shift:] + known[:shift]
            if one.source.lower() not in visible and one.output.lower() not in visible
        )

    def _run(self, trials: Sequence[tuple[Job, Attempt]], search: Search, skip: int = 0) -> None:
        prompts = [attempt.prompt for _, attempt in trials]
        for (job, attempt), prompt, drafts in zip(trials, prompts, self.decoder.generate(prompts, search), strict=True):
            job.candidates += [attempt.judge(draft, prompt) for draft in drafts[min(skip, len(drafts) - 1) :]]

    def _retry(self, jobs: list[Job]) -> None:
        if not jobs:
            return
        self._run([(job, job.first) for job in jobs if job.best.looped], _UNLOOPED)
        wide, narrow = [], []
        for job in jobs:
            best, slots = job.best, job.sentence.slots
            if best.missing or best.forbidden or best.unpreferred:
                wide.append((job, job.first))
            if worded := [char for char in best.missing if slots[char].kind in ("term", "span")]:
                if (inline := self._attempt(job.sentence, "inline")) != job.first:
                    wide.append((job, inline))
                narrow.append(
                    (job, self._attempt(job.sentence, "inline" if self.decoder.scheme.term_mark else "plain", worded))
                )
        self._run(wide, _ALTERNATIVES)
        self._run(narrow, USUAL)
        for shift in (0, 9):
            left = (job for job in jobs if job.best.missing)
            trials = [(job, self._attempt(job.sentence, "plain", list(job.sentence.slots), shift)) for job in left]
            self._run([(job, attempt) for job, attempt in trials if attempt != job.first], _ALTERNATIVES)
        self._repair([job for job in jobs if job.best.missing or job.best.forbidden])
        self._rescore([job for job, _ in narrow])

    def _repair(self, jobs: list[Job]) -> None:
        """Put a term where its wrong rendering stands: a forbidden target, or the model's own for the term alone."""
        sources = list(
            {slot.source: None for job in jobs for slot in job.sentence.slots.values() if slot.source.strip()}
        )
        alone = dict(
            zip(sources, self.decoder.generate([Prompt((source,)) for source in sources], _ALTERNATIVES), strict=True)
        )
        for job in jobs:
            for found in job.candidates:
                for char, slot in job.sentence.slots.items():
                    if not slot.term or not slot.text:
                        continue
                    while forbidden := placing.find(slot.term.forbidden, found.text):
                        found.text = found.text[: forbidden[0]] + char + found.text[forbidden[1] :]
                    if char in found.missing and char not in found.text:
                        renderings = [
                            slot.text,
                            slot.source,
                            *(draft.text.strip(".。!?") for draft in alone[slot.source]),
                        ]
                        if place := placing.nearest(renderings, found.text):
                            found.text = found.text[: place[0]] + char + found.text[place[1] :]
                    if char in found.missing and char in found.text:
                        found.missing.remove(char)
                found.forbidden = sum(
                    bool(slot.term and placing.find(slot.term.forbidden, found.text))
                    for slot in job.sentence.slots.values()
                )

    def _rescore(self, jobs: list[Job]) -> None:
        """Candidates come from different prompts. Judge the sound ones as translations of the same, plain source."""
        trials: list[tuple[Candidate, Prompt, str]] = []
        for job in jobs:
            fewest, plain = job.best.faults, self._attempt(job.sentence, "plain")
            rivals: dict[str, Candidate] = {}
            for found in sorted(job.candidates, key=lambda one: -one.score):
                if found.faults == fewest:
                    rivals.setdefault(self._as_written(found, plain), found)
            job.candidates = list(rivals.values())
            trials += [(found, plain.prompt, text) for text, found in rivals.items() if len(rivals) > 1]
        scores = self.decoder.score([prompt for _, prompt, _ in trials], [text for _, _, text in trials])
        for (found, _, _), score in zip(trials, scores, strict=True):
            found.score = (found.score + score) / 2

    @staticmethod
    def _as_written(found: Candidate, plain: Attempt) -> str:
        def written(char: str) -> str:
            form = plain.forms[char]
            return (
                form.output
                if isinstance(form, standins.StandIn)
                else found.spellings.get(char) or "".join(wanted(plain.sentence.slots[char])[:1])
            )

        return ANY_HELD.sub(lambda held: written(held[0]), found.text)

    def _settle(self, sentence: Sentence, best: Candidate) -> None:
        text = best.text
        for char, slot in sentence.slots.items():
            slot.text = best.spellings.get(char, slot.text)
            if slot.kind in ("soft", "carried") and char not in text:
                text = placing.put_back(sentence, text, char, not languages.is_cjk(self.target))
        sentence.result, sentence.score = text, best.score
        if not best.text.strip():
            sentence.result = sentence.text
            sentence.flags.add("untranslated")
        elif best.looped:
            sentence.flags.add("repetition")

    def _piece(self, jobs: list[Job], beams: int | None, retry: bool) -> None:
        """Translate the text on either side of each slot that would not come through."""
        plans: list[list[str | Sentence]] = []
        for job in jobs:
            whole, parts = job.sentence, [""]
            for piece in ANY_HELD.split(whole.text):
                if piece in job.best.missing and whole.slots[piece].kind != "carried":
                    parts += [piece, ""]
                else:
                    parts[-1] += piece
            plans.append([_part(text, whole) for text in parts])
        self.translate([part for plan in plans for part in plan if isinstance(part, Sentence)], beams, retry)
        gap = "" if languages.is_cjk(self.target) else " "
        for job, plan in zip(jobs, plans, strict=True):
            whole = job.sentence
            for part in plan:
                text = part.strip() if isinstance(part, str) else part.result
                if isinstance(part, Sentence):
                    text = text if sentences.ends_sentence(part.text) else text.rstrip(".。!?！？")
                    whole.score, whole.flags = min(whole.score, part.score), whole.flags | part.flags
                whole.result += gap * bool(whole.result and text and text[0] not in ",.!?;:") + text
            whole.flags.add("pieced")


def _part(text: str, whole: Sentence) -> str | Sentence:
    if not has_words(text, whole.slots):
        return text
    return Sentence(text.strip(), {char: slot for char, slot in whole.slots.items() if char in text}, whole.language)
