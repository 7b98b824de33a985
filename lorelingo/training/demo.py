"""Trains on the sample game."""

import sys
from pathlib import Path

from lorelingo import languages, manifest, sample, storage
from lorelingo.backends import catalog
from lorelingo.backends.loading import directions
from lorelingo.errors import LorelingoError
from lorelingo.hub.pull import locate
from lorelingo.training.recipe import Recipe

_PAIRS = (("en", "zh-Hant"), ("ja", "zh-Hant"), ("en", "de"), ("ja", "en"), ("zh-Hant", "en"))


def train_demo(base: str | None, output: Path | None, minutes: float) -> Recipe:
    """A finished demo in the cache is not trained again."""
    base, (source, target) = _base(base)
    folder = output or storage.cache_folder() / "demo" / storage.digest(base, minutes) / "demo-adapter"
    recipe = Recipe(base, [str(sample.SCRIPT)], source, target, str(folder), str(sample.GLOSSARY), max_minutes=minutes)
    if not (folder / manifest.MANIFEST).is_file():
        from lorelingo.training.train import train

        print(f"Teaching {base} the {languages.name(target)} of a model-written sample game.", file=sys.stderr)
        train(recipe)
    return recipe


def _base(given: str | None) -> tuple[str, tuple[str, str]]:
    listings = (catalog.for_pair(*pair) for pair in (_PAIRS[0], _PAIRS[2]))
    *preferred, last = [given] if given else [listing.model for listing in listings if listing]
    for name in preferred:
        try:
            return name, _pair(name)
        except LorelingoError as error:
            print(f"{error} Trying another model.", file=sys.stderr)
    return last, _pair(last)


def _pair(base: str) -> tuple[str, str]:
    offered = directions(locate(base))
    for pair in _PAIRS:
        if any(all(map(languages.closeness, pair, own)) for own in offered):
            return pair
    raise LorelingoError(f"{base} translates none of the sample's pairs: {', '.join(map('→'.join, _PAIRS))}.")
