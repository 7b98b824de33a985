"""Stand-ins: words that hold a code's or a term's place, chosen by trying which ones this model carries through."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import regex

from lorelingo import languages
from lorelingo.backends.interface import Backend, Search, Segment
from lorelingo.translator.passages import Sentence

TAUGHT = tuple(f"X{number}" for number in range(1, 10))
"""What adapters learn to carry."""
ANY_TAUGHT = regex.compile(r"(?<![A-Za-z0-9])X[1-9](?![0-9])")
_OTHERS = tuple(f"{letter}{number}" for letter in "PZ" for number in range(1, 8))
_CARRIERS = {
    "ja": ("{}はどこにいる？", "私は{}と一緒に町へ行くつもりだ。", "これを{}に届けてください。"),
    "zh": ("{}在哪裡？", "我打算和{}一起進城。", "請把這個交給{}。"),
    "en": ("Where is {}?", "I mean to go to town with {} today.", "Please take this to {}."),
}
_NAMES = {"ja": r"[\p{Katakana}ー]{4,}", "zh": r"\p{Han}{3,}", "en": r"\p{Lu}\p{Ll}{4,}"}
_NAME_IN_OUTPUT = regex.compile(r"(?V1)\p{Han}{3,6}|[\p{L}--\p{Han}]{4,12}")
_ENOUGH_TAUGHT = 7
"""If so many come through every carrier sentence, no names are tried."""
_NAMES_TRIED, _KEPT = 60, 12


class StandIn(NamedTuple):
    source: str
    output: str


class StandIns:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._known: dict[str, list[StandIn]] = {}

    def free(self, sentence: Sentence, spare: bool = False) -> Iterator[StandIn]:
        """Those that the sentence does not hold already, the best first. With `spare`, the second half goes first."""
        if sentence.language not in self._known:
            self._known[sentence.language] = self._probe(sentence.language)
        known = self._known[sentence.language]
        visible = (sentence.text + "".join(slot.source + slot.text for slot in sentence.slots.values())).lower()
        first = min(len(TAUGHT), len(known) // 2) if spare else 0
        for one in known[first:] + known[:first]:
            if one.source.lower() not in visible and one.output.lower() not in visible:
                yield one

    def _probe(self, language: str) -> list[StandIn]:
        """A model that loses `X1` usually carries a name that it knows, in a rendering of its own."""
        code = languages.base(language) if languages.base(language) in _CARRIERS else "en"
        readable = [StandIn(word, word) for word in (*TAUGHT, *_OTHERS) if not self._backend.unreadable(word)]
        losses = self._losses(readable[: len(TAUGHT)], code)
        if sum(not lost for lost in losses.values()) >= _ENOUGH_TAUGHT:
            return [stand_in for stand_in in readable if not losses.get(stand_in)]
        words = dict.fromkeys(word for word in self._backend.words() if regex.fullmatch(_NAMES[code], word))
        names = list(islice(words, _NAMES_TRIED))
        rendered = {text.strip(".。!?,"): name for name, text in zip(names, self._translated(names), strict=True)}
        proxies = [StandIn(name, text) for text, name in rendered.items() if _NAME_IN_OUTPUT.fullmatch(text)]
        losses |= self._losses(readable[len(TAUGHT) :] + proxies, code)
        ranked = sorted(losses, key=losses.__getitem__)
        distinct = [one for one in ranked if not any(one != other and one.output in other.output for other in ranked)]
        return distinct[:_KEPT]

    def _losses(self, stand_ins: list[StandIn], code: str) -> dict[StandIn, int]:
        """In how many of the carrier sentences each is lost."""
        trials = [(stand_in, carrier.format(stand_in.source)) for stand_in in stand_ins for carrier in _CARRIERS[code]]
        losses = dict.fromkeys(stand_ins, 0)
        for (stand_in, _), text in zip(trials, self._translated([source for _, source in trials]), strict=True):
            losses[stand_in] += text.count(stand_in.output) != 1
        return losses

    def _translated(self, sources: list[str]) -> list[str]:
        return [drafts[0].text for drafts in self._backend.generate(list(map(Segment, sources)), Search())]
