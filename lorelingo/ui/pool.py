"""The systems that a server offers, and those of them that are in memory."""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from lorelingo import languages, manifest
from lorelingo.backends import catalog, loading
from lorelingo.errors import LorelingoError
from lorelingo.hub.client import OWNER, Access
from lorelingo.hub.pull import Located, locate
from lorelingo.translator import Translator
from lorelingo.ui.settings import Settings

_OVERHEAD = 2
"""A loaded model takes about this many times its weights."""


@dataclass(frozen=True)
class Offer:
    model: str
    trusted: bool = True
    """Whether it is loaded with the owner's token and folders."""


@dataclass(frozen=True)
class Directions:
    pairs: list[tuple[str, str]]
    """Empty if the model does not say."""
    together: tuple[str, ...] = ()
    """The sources that it reads at once."""


class Pool:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.offers: dict[str, Offer] = {}
        """By the name that visitors see, which is never a path."""
        for model in settings.models or [name for name, listing in catalog.CATALOG.items() if listing.pairs]:
            if Offer(model) not in self.offers.values():
                name = Path(model).resolve().name if Path(model).exists() else model
                self.offers[name if name not in self.offers else f"{name} ({len(self.offers) + 1})"] = Offer(model)
        self._loaded: OrderedDict[tuple[Offer, tuple[str, ...], str], Translator] = OrderedDict()
        self._lock, self._loading = threading.Lock(), threading.RLock()
        self._spent = 0
        self._admitted: set[tuple[Path, str]] = set()
        self._opening: tuple[str | None, list[str]] | None = None
        self.directions = lru_cache(maxsize=256)(self._directions)

    def offer(self, name: str) -> Offer:
        if name in self.offers or self.settings.public:
            return self.offers.get(name) or Offer(name, trusted=False)
        return Offer(str(self.settings.adapters / name) if name in self.local_adapters() else name)

    def local_adapters(self) -> list[str]:
        found = [] if self.settings.public else self.settings.adapters.glob(f"*/{manifest.MANIFEST}")
        return sorted(path.parent.name for path in found)

    def access(self, offer: Offer) -> Access:
        return OWNER if offer.trusted else Access(False, self._spend)

    def _spend(self, name: str, size: int) -> None:
        with self._lock:
            if self._spent + size > self.settings.limits.disk_bytes:
                raise LorelingoError(
                    f"{name} needs {size >> 20} MB, more than this server has left for visitors' models."
                )
            self._spent += size

    def locate(self, offer: Offer) -> Located:
        return locate(offer.model, self.access(offer))

    def adapter(self, offer: Offer) -> Located | None:
        """Its files, if it is an adapter that Lorelingo trained."""
        return found if self.directions(offer).together and (found := self.locate(offer)).adapter else None

    def _admit(self, offer: Offer, target: str) -> None:
        """A visitor's model must fit in memory, and its converted copy on the disk."""
        found = self.locate(offer)
        if 4 * found.spec.parameters > self.settings.memory << 20:
            raise LorelingoError(f"{offer.model} is larger than this server's memory for models.")
        if (found.folder, target) not in self._admitted:
            self._spend(offer.model, 2 * found.spec.parameters)
            self._admitted.add((found.folder, target))

    def _directions(self, offer: Offer) -> Directions:
        if (listing := catalog.CATALOG.get(offer.model)) and listing.pairs:
            return Directions([(source, target) for source, target in listing.pairs])
        found = self.locate(offer)
        if found.manifest:
            return Directions(loading.directions(found), tuple(found.manifest.sources))
        return Directions([(a, b) for a, either in loading.directions(found) for b in languages.varieties(either)])

    def direction(self, offer: Offer, source: str | None = None, target: str | None = None) -> tuple[str, str]:
        """The pair nearest to the one wanted, or else to the owner's."""
        source = languages.normalize_all(source or self.settings.source or "en")[0]
        target = languages.normalize(target or self.settings.target or "zh-Hant")
        return max(
            self.directions(offer).pairs or [(source, target)],
            key=lambda pair: languages.closeness(source, pair[0]) + languages.closeness(target, pair[1]),
        )

    def translator(self, offer: Offer, source: str, target: str) -> Translator:
        """With the model's own glossary. The least recently used models make room."""
        source, target = languages.normalize(source), languages.normalize(target)
        together = self.directions(offer).together
        key = offer, together if source in together else (source,), target
        if found := self._recall(key):
            return found
        with self._loading:
            if found := self._recall(key):
                return found
            if not offer.trusted and offer.model not in catalog.CATALOG:
                self._admit(offer, target)
            found = Translator.load(offer.model, key[1], target, access=self.access(offer))
            with self._lock:
                self._loaded[key] = found
                while len(self._loaded) > 1 and self.bytes_used() > self.settings.memory << 20:
                    self._loaded.popitem(last=False)
        return found

    def _recall(self, key: tuple[Offer, tuple[str, ...], str]) -> Translator | None:
        with self._lock:
            if key in self._loaded:
                self._loaded.move_to_end(key)
            return self._loaded.get(key)

    def bytes_used(self) -> int:
        return _OVERHEAD * sum(translator.system.backend.size for translator in self._loaded.values())

    def forget(self, offer: Offer) -> None:
        """So that a folder that was trained again, or a repo's new commit, is read afresh."""
        with self._lock:
            self.directions.cache_clear()
            for key in [key for key in self._loaded if key[0] == offer]:
                del self._loaded[key]

    def opening(self) -> tuple[str | None, list[str]]:
        """The first system that loads, and why each one before it did not."""
        if self._opening and self._opening[0]:
            return self._opening
        with self._loading:
            if not self._opening or not self._opening[0]:
                self._opening = self._first_that_loads()
            return self._opening

    def _first_that_loads(self) -> tuple[str | None, list[str]]:
        names, refusals = list(self.offers), []
        if self.settings.compare_first:
            names.reverse()
        elif not self.settings.models and self.settings.source and self.settings.target:
            fit = catalog.for_pair(
                languages.normalize_all(self.settings.source)[0], languages.normalize(self.settings.target)
            )
            names.sort(key=lambda name: not fit or name != fit.model)
        for name in names:
            try:
                self.translator(self.offers[name], *self.direction(self.offers[name]))
            except LorelingoError as error:
                refusals.append(str(error))
            else:
                return name, list(dict.fromkeys(refusals))
        return None, list(dict.fromkeys(refusals))
