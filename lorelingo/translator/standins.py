"""Stand-ins: words that hold a code's or a term's place, chosen by trying which ones this model carries through."""

from itertools import islice
from typing import NamedTuple

import regex

from lorelingo import languages
from lorelingo.engines.interface import Search
from lorelingo.families.tokenizer import SPACE, Prompt
from lorelingo.translator.decoder import Decoder

TAUGHT = tuple(f"X{number}" for number in range(1, 10))
"""What adapters learn to carry."""
_OTHERS = tuple(f"{letter}{number}" for letter in "PZ" for number in range(1, 8))
_CARRIERS = {
    "ja": ("{}はどこにいる？", "私は{}と一緒に町へ行くつもりだ。", "これを{}に届けてください。"),
    "zh": ("{}在哪裡？", "我打算和{}一起進城。", "請把這個交給{}。"),
    "en": ("Where is {}?", "I mean to go to town with {} today.", "Please take this to {}."),
}
_NAMES = {"ja": r"[\p{Katakana}ー]{4,}", "zh": r"\p{Han}{3,}", "en": r"\p{Lu}\p{Ll}{4,}"}


class StandIn(NamedTuple):
    source: str
    output: str


def probe(decoder: Decoder, language: str) -> list[StandIn]:
    """The best first. A model that loses `X1` usually carries a name that it knows, in a rendering of its own."""
    code = languages.base(language) if languages.base(language) in _CARRIERS else "en"
    spellable = [StandIn(word, word) for word in (*TAUGHT, *_OTHERS) if not decoder.tokenizer.unspellable(word)]
    losses = _losses(decoder, spellable[: len(TAUGHT)], code)
    if sum(not lost for lost in losses.values()) >= 7:
        return [stand_in for stand_in in spellable if not losses.get(stand_in)]
    words = (piece.lstrip(SPACE) for piece in decoder.tokenizer.own_pieces("source"))
    names = list(islice(dict.fromkeys(word for word in words if regex.fullmatch(_NAMES[code], word)), 60))
    alone = decoder.generate([Prompt((name,)) for name in names], Search())
    rendered = {drafts[0].text.strip(".。!?,"): name for name, drafts in zip(names, alone, strict=True)}
    proxies = [
        StandIn(name, text)
        for text, name in rendered.items()
        if regex.fullmatch(r"\p{Han}{3,6}|[\p{L}--\p{Han}]{4,12}", text, regex.V1)
    ]
    losses |= _losses(decoder, spellable[len(TAUGHT) :] + proxies, code)
    ranked = sorted(losses, key=losses.__getitem__)
    return [one for one in ranked if not any(one != other and one.output in other.output for other in ranked)][:12]


def _losses(decoder: Decoder, stand_ins: list[StandIn], code: str) -> dict[StandIn, int]:
    trials = [(stand_in, carrier.format(stand_in.source)) for stand_in in stand_ins for carrier in _CARRIERS[code]]
    losses = dict.fromkeys(stand_ins, 0)
    for (stand_in, _), drafts in zip(
        trials, decoder.generate([Prompt((text,)) for _, text in trials], Search()), strict=True
    ):
        losses[stand_in] += drafts[0].text.count(stand_in.output) != 1
    return losses
