"""All that comes before the first step: the splits, the model's vocabulary, and the stored examples."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from lorelingo import languages, manifest, storage
from lorelingo.backends import catalog
from lorelingo.corpus import sources
from lorelingo.corpus.cleaning import Filters
from lorelingo.corpus.prepare import Prepared, line_key, prepare
from lorelingo.errors import LorelingoError
from lorelingo.families.spec import Spec
from lorelingo.families.tokenizer import Tokenizer
from lorelingo.formats import File, Reading
from lorelingo.hub.pull import SHARED_FILES, locate
from lorelingo.manifest import Manifest, Scheme
from lorelingo.markup import Markup
from lorelingo.terms import files
from lorelingo.terms.glossary import Glossary
from lorelingo.training import data, examples
from lorelingo.training.progress import LOGS, Progress
from lorelingo.training.recipe import SCRATCH, Recipe
from lorelingo.translator.standins import TAUGHT

_TERM_MARK = "|"
_SAMPLE = 60_000
_LARGE_VOCABULARY = 100_000


@dataclass(frozen=True)
class Run:
    """A recipe with nothing left open, and the places of its files."""

    recipe: Recipe
    folder: Path
    reading: Reading
    base: str

    @classmethod
    def of(cls, recipe: Recipe) -> "Run":
        if not recipe.data or not recipe.output:
            raise LorelingoError("Training needs a corpus (--data) and an output folder (-o).")
        reading = recipe.reading
        if stated := Prepared(Path(recipe.data[0])).languages():
            reading = replace(
                reading, sources=reading.sources or stated.sources, target=reading.target or stated.target
            )
        if not reading.sources or not reading.target or reading.target in reading.sources:
            raise LorelingoError("Training needs two different languages (--from and --to).")
        if recipe.from_scratch and recipe.base not in (f"{SCRATCH}transformer", f"{SCRATCH}lstm"):
            raise LorelingoError(f"There is no {recipe.base}. Choose scratch:transformer or scratch:lstm.")
        recipe = replace(recipe, source=",".join(reading.sources), target=reading.target)
        return cls(
            recipe,
            Path(str(recipe.output)),
            reading,
            recipe.base or catalog.base_for(reading.sources[0], reading.target),
        )

    @property
    def work(self) -> Path:
        """Exists only while the run is unfinished."""
        return self.folder / manifest.LOCAL / "work"

    @property
    def corpus(self) -> Prepared:
        given = self.recipe.data
        return Prepared(Path(given[0]) if len(given) == 1 and Prepared.holds(given[0]) else self.work / "corpus")

    @property
    def whole(self) -> bool:
        return self.recipe.from_scratch or self.recipe.method == "full"

    def glossary(self) -> Glossary:
        return (
            files.read(Path(self.recipe.glossary), replace(self.reading, encoding=None)).glossary
            if self.recipe.glossary
            else Glossary()
        )

    def spec(self, described: Manifest | None = None) -> Spec:
        if self.recipe.from_scratch:
            return Spec(self.work / "scratch", self.base)
        pinned = described and described.base and described.base.commit
        return locate(f"{self.base.partition('@')[0]}@{pinned}" if pinned else self.base).spec

    @cached_property
    def identity(self) -> str:
        """What must be the same for a run to resume: its settings, and the content of its data, glossary and base."""
        free = ("max_minutes", "push", "public", "overwrite", "output", "checkpoint_seconds", "data", "glossary")
        settings = {key: value for key, value in asdict(self.recipe).items() if key not in free}
        data = [sources.digest(name, self.reading, without=self.folder) for name in self.recipe.data]
        # Only the model's own files, since the output may lie in a folder below them.
        base = [File.at(path).digest() for path in sorted(Path(self.base).glob("[!.]*")) if path.is_file()]
        return storage.digest(settings, data, list(self.glossary()), base)


def lock(run: Run) -> AbstractContextManager[None]:
    """Two runs in one folder would resume from each other's checkpoints."""
    if run.folder.is_file() or Path(run.base).resolve() == run.folder.resolve():
        raise LorelingoError(f"{run.folder} cannot be the output: it is a file, or the base itself.")
    return storage.locked(run.folder / manifest.LOCAL / "lock", f"{run.folder} is in use by another training run.")


def claim(run: Run) -> bool:
    """Make the output folder ready without losing anything. Returns whether an unfinished run goes on."""
    stamp, identity = run.work / "identity", run.identity  # taken now, before the data is read for training
    if stamp.is_file() and stamp.read_text() == identity:
        return True
    taken = [name for name in SHARED_FILES if (run.folder / name).exists()]
    if taken and not (run.folder / manifest.MANIFEST).is_file() and not stamp.is_file():
        raise LorelingoError(f"{run.folder} holds a {taken[0]} that training did not write. Choose another folder.")
    if not run.recipe.overwrite and (taken or (run.work / "checkpoint.pt").is_file()):
        held = "a trained model" if taken else "an unfinished run with other settings, data or glossary"
        raise LorelingoError(f"{run.folder} holds {held}. Choose another folder, or replace it with --overwrite.")
    for folder in (run.work, run.folder / LOGS):
        shutil.rmtree(folder, ignore_errors=True)
    (run.folder / manifest.PROGRESS).unlink(missing_ok=True)
    return False


def build(run: Run, progress: Progress) -> None:
    """Write the examples and a first manifest to the work folder."""
    recipe, reading = run.recipe, run.reading
    glossary, markup = run.glossary(), Markup(recipe.patterns, recipe.dialects)
    base = None if recipe.from_scratch else locate(run.base)
    if base and base.adapter:
        raise LorelingoError(f"{base.name} is an adapter. Train on its base, {base.spec.name}.")
    if run.corpus.folder.is_relative_to(run.work):
        filters = Filters(
            recipe.max_length,
            expand_contractions=recipe.expand_contractions,
            min_similarity=recipe.min_similarity,
            markup=markup,
        )
        progress.say(prepare(recipe.data, reading, run.corpus.folder, filters, recipe.seed).summary())

    dropped: Counter[str] = Counter()

    def found(split: str, every: int = 1) -> Iterator[examples.Example]:
        for entry in islice(run.corpus.rows(split, reading), 0, None, every):
            yield from examples.of(entry, reading.sources, reading.target, markup, dropped)

    characters: dict[str, Counter[str]] = {code: Counter() for code in reading.languages}
    seen, pairs = [], 0
    for entry in run.corpus.rows("train", reading):
        pairs += 1
        for code, text in entry.texts.items():
            characters[code].update(text)
            seen += [line_key(text)] * (code != reading.target)
    if not (sample := list(found("train", 1 + pairs // _SAMPLE))):
        raise LorelingoError(f"The corpus has no usable {recipe.source}→{reading.target} pair to train on.")
    for term in glossary:
        characters[reading.target].update("".join(term.targets))
    characters[reading.target].update("".join(TAUGHT) + _TERM_MARK * bool(recipe.term_share))
    if not base:
        from lorelingo.families import scratch

        lines = [text for example in sample for text in (example.source, example.target)]
        layers = recipe.encoder_layers, recipe.decoder_layers
        scratch.create(
            run.base.removeprefix(SCRATCH),
            lines,
            run.spec().folder,
            vocabulary=recipe.pieces,
            width=recipe.width,
            layers=layers,
            seed=recipe.seed,
        )
    tokenizer = _grown(run, base.spec if base else run.spec(), characters)
    if base and tokenizer.added:
        progress.say(f"Adding {len(tokenizer.added):,} characters that {base.name} cannot spell.")
    marked = recipe.term_share and not tokenizer.unspellable(_TERM_MARK)
    prefix = (
        base.manifest.scheme.prefix
        if base and base.manifest
        else tokenizer.spec.family.prefix(reading.sources[0], reading.target, tokenizer.tags)
    )
    scheme = Scheme(prefix, _TERM_MARK if marked else "", len(reading.sources) > 1)
    glossaries = {
        code: glossary + examples.lexicon(sample, code, reading.target) if marked else glossary
        for code in reading.sources
    }
    stream = tqdm(found("train"), "Encoding", unit=" sentences", leave=False, disable=None, delay=2)
    dropped.clear()  # of the sample
    dropped.update(data.write(stream, run.work / "train.arrow", tokenizer, scheme, glossaries, reading.target))
    if dropped:
        reasons = ", ".join(f"{count:,} ({reason})" for reason, count in dropped.most_common())
        progress.say(f"Sentence pairs left out: {reasons}.")
    data.write(
        found("validation"),
        run.work / "validation.arrow",
        tokenizer,
        replace(scheme, term_mark=""),
        glossaries,
        reading.target,
    )
    np.save(run.work / "seen.npy", np.unique(np.array(seen, np.int64)))
    described = Manifest(
        tokenizer.spec.family.name,
        list(reading.sources),
        reading.target,
        scheme,
        base.origin if base else None,
        not run.whole,
    )
    described.added, described.scripts, described.training = tokenizer.added, tokenizer.scripts, {"pairs": pairs}
    described.save(run.work)
    storage.write_file(run.work / "identity", run.identity)


def _grown(run: Run, spec: Spec, characters: dict[str, Counter[str]]) -> Tokenizer:
    target = run.reading.target
    scripts = [languages.scripts(code) for code in run.reading.languages]
    trimmed = (
        sorted({script for own in scripts for script in own})
        if spec.config["vocab_size"] > _LARGE_VOCABULARY and all(scripts)
        else []
    )
    stock = Tokenizer(spec, scripts=trimmed)
    missing = stock.missing_pieces(characters[target], "target")
    if not run.recipe.grow_vocabulary and not run.recipe.from_scratch:
        if 2 * sum(characters[target][char] for char in missing) > characters[target].total():
            raise LorelingoError(f"{spec.name} cannot write {languages.name(target)} unless grow_vocabulary is on.")
        return stock
    for code in run.reading.sources:  # a character seen once is carried through better than it is learnt
        lost = stock.unspellable("".join(char for char, count in characters[code].items() if count > 1))
        missing |= stock.missing_pieces(lost, "source")
    return Tokenizer(spec, sorted(missing), trimmed) if missing else stock
