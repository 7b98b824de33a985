"""What `prepare` saw, as counts and as a page."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from lorelingo import pages
from lorelingo.families.tokenizer import Tokenizer

_BIN, _BINS, _EXAMPLES = 10, 30, 5


class Report:
    def __init__(self, sources: tuple[str, ...], target: str) -> None:
        self.languages = (*sources, target)
        self.kept: Counter[str] = Counter(train=0, validation=0, test=0)
        self.dropped: Counter[str] = Counter()
        self.examples: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
        self._lengths = {code: [0] * _BINS for code in self.languages}
        self._characters: dict[str, set[str]] = {code: set() for code in self.languages}

    def keep(self, texts: Mapping[str, str]) -> None:
        for code, text in texts.items():
            self._lengths[code][min(len(text) // _BIN, _BINS - 1)] += 1
            self._characters[code].update(text)

    def drop(self, row: Mapping[str, Any], reason: str) -> None:
        self.dropped[reason] += 1
        if self.dropped[reason] <= _EXAMPLES:
            self.examples[reason].append(row)

    def summary(self) -> str:
        kept = ", ".join(f"{count:,} {name}" for name, count in self.kept.items())
        dropped = ", ".join(f"{count:,} {reason}" for reason, count in self.dropped.most_common())
        return f"Kept {kept}. Dropped {dropped or 'nothing'}."

    def html(self, base: Tokenizer | None = None, whole_page: bool = True, locale: str = "en") -> str:
        lost = {
            code: sorted(
                base.unspellable("".join(chars), "target" if code == self.languages[-1] else "source", exactly=True)
            )
            for code, chars in self._characters.items()
            if base
        }
        return pages.render(
            "corpus",
            whole_page,
            locale,
            report=self,
            lengths=self._lengths,
            bin=_BIN,
            base=base and base.spec.name,
            lost=lost,
        )
