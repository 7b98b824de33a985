"""From a model's name to a backend and its languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lorelingo import engines, languages, manifest, storage
from lorelingo.backends import catalog
from lorelingo.backends.interface import Backend
from lorelingo.backends.local import Local
from lorelingo.backends.pivot import Pivot
from lorelingo.engines.sharing import SharedEngine
from lorelingo.errors import LorelingoError
from lorelingo.families.files import PICKLED_WEIGHTS
from lorelingo.formats import Reading
from lorelingo.hub.client import Access
from lorelingo.hub.pull import Located, locate
from lorelingo.manifest import Scheme
from lorelingo.terms.glossary import Glossary

_DECISIVE = ("model.safetensors", PICKLED_WEIGHTS, manifest.ADAPTER_WEIGHTS)
_DRAFTS = 2
"""Raise it when a release drafts or flags so much better that projects should have their drafts made again."""


class CannotTranslate(LorelingoError):
    """The model is sound, but not for this pair of languages."""


@dataclass(frozen=True)
class System:
    """A loaded model, set to one direction."""

    name: str
    backend: Backend
    sources: tuple[str, ...]
    """The languages that lines may come in."""
    readable: tuple[str, ...]
    """Those of them that the model reads, in the order that it prefers. The others serve to match terms."""
    target: str
    stamp: str
    """Changes when the model's files do."""
    folder: Path | None = None
    note: str = ""

    def own_glossary(self) -> Glossary:
        if not self.folder or not (self.folder / manifest.GLOSSARY).is_file():
            return Glossary()
        from lorelingo.terms import files

        return files.read(self.folder / manifest.GLOSSARY, Reading(encoding="utf-8")).glossary


def directions(model: Located) -> list[tuple[str, str]]:
    """What the model says that it translates. Empty if it does not say."""
    if model.manifest:
        return [(source, model.manifest.target) for source in model.manifest.sources]
    listing = catalog.CATALOG.get(model.spec.name.partition("@")[0])
    return [(a, b) for a, b in listing.pairs] if listing and listing.pairs else model.spec.pairs


def _direction(
    name: str, pairs: Sequence[Sequence[str]], sources: tuple[str, ...], target: str
) -> tuple[tuple[str, ...], tuple[str, ...], str]:
    """The sources, those of them that are readable, and the target, completed from `pairs` and checked against them."""
    fits = [
        (a, b)
        for a, b in pairs
        if (not sources or languages.closest(a, sources)) and (not target or languages.closeness(target, b))
    ]
    if pairs and not fits:
        offered = ", ".join(f"{a}→{b}" for a, b in pairs)
        raise CannotTranslate(f"{name} translates {offered}, not {','.join(sources) or '?'}→{target or '?'}.")
    if (not sources and not fits) or (not target and len({b for _, b in fits}) != 1):
        raise LorelingoError(f"Say which languages {name} should translate, with --from and --to.")
    sources = sources or tuple(dict.fromkeys(a for a, _ in fits))
    readable = tuple(dict.fromkeys(languages.closest(a, sources) or a for a, _ in fits)) or sources[:1]
    target = target or fits[0][1]
    if target in sources:
        raise LorelingoError(f"The source and the target are both {languages.name(target)}.")
    return sources, readable, target


def load(model: str | Path | None, sources: tuple[str, ...], target: str, engine: str, access: Access) -> System:
    listing = catalog.CATALOG.get(str(model))
    if model is None and not (sources and target and (listing := catalog.for_pair(sources[0], target))):
        raise LorelingoError("Name a model with --model, or a pair that the catalog has with --from and --to.")
    name = listing.model if listing else str(model)
    if listing and listing.steps:
        sources, readable, target = _direction(name, listing.pairs, sources, target)
        first = load(listing.steps[0], readable, listing.through, engine, access)
        second = load(listing.steps[1], (listing.through,), target, engine, access)
        pivot = Pivot(first.backend, second.backend)
        return System(name, pivot, sources, readable, target, first.stamp + second.stamp, note=listing.note)
    untrained = CannotTranslate(
        f"{name} cannot translate until it is trained: it needs an adapter. See `lorelingo train`."
    )
    if listing and not listing.pairs:
        raise untrained
    found = locate(name, access)
    if not (found.spec.family.translates_untrained or found.adapter or found.manifest or found.spec.pairs):
        raise untrained
    pairs = [] if found.adapter and not found.manifest and sources and target else directions(found)
    sources, readable, target = _direction(found.name, pairs, sources, target)
    tokenizer = found.tokenizer()
    simplified = False
    if found.manifest:
        scheme = found.manifest.scheme
    else:
        if not found.adapter and tokenizer.unspellable(languages.sample_letters(target), "target"):
            raise CannotTranslate(
                f"{found.name} cannot write {languages.name(target)}. Train an adapter, which adds what it lacks."
            )
        # Base models saw far more Simplified than Traditional, and OpenCC converts better than they write.
        simplified = not found.adapter and target.startswith("zh") and bool(tokenizer.tags)
        scheme = Scheme(found.spec.family.prefix(readable[0], "zh-Hans" if simplified else target, tokenizer.tags))
    shared = SharedEngine(engines.load(tokenizer, found.adapter, target, engine))
    files = storage.stamp(folder / name for folder in (found.folder, found.spec.folder) for name in _DECISIVE)
    stamp = storage.digest(files, _DRAFTS)
    local = Local(tokenizer, shared, scheme, target, simplified)
    return System(found.name, local, sources, readable, target, stamp, found.folder)
