"""`fill`: translates what is missing, and leaves all else as it was."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from lorelingo import storage
from lorelingo.checks.files import Checker
from lorelingo.errors import LorelingoError
from lorelingo.formats import Reading, drafts
from lorelingo.project import inputs, output_edits
from lorelingo.project.account import Account
from lorelingo.project.checking import check_corrections
from lorelingo.project.drafting import Drafter
from lorelingo.project.migration import Migration
from lorelingo.project.output import Output
from lorelingo.project.rendering import render
from lorelingo.project.review import Review
from lorelingo.project.snapshots import Snapshots, digest
from lorelingo.project.store import Project
from lorelingo.terms.glossary import Glossary
from lorelingo.translator import Translator

_ATTEMPTS = 5
"""To write files that someone keeps saving. Each takes moments, so a person seldom spoils even one."""


class Fill:
    def __init__(
        self,
        source: Path,
        output: Path,
        translator: Translator,
        reading: Reading | None = None,
        beams: int | None = None,
    ) -> None:
        self.translator, self.beams = translator, beams
        self.reading = replace(reading or Reading(translator.sources, translator.target), filling=True)
        self.output = Output(source, output, self.reading)
        self.workbook, self._store = self.output.beside(drafts.WORKBOOK), self.output.beside(drafts.PROJECT)
        self.account: Account | None = None
        """Set when a run ends."""
        source_of = partial(inputs.Source, reading=self.reading, drafts=drafts.unreviewed(source))
        self._sources = {name: partial(source_of, bundle) for name, bundle in self.output.bundles.items()}

    def project(self) -> Project:
        return Project.open(self._store, self.reading.target)

    def run(self) -> Generator[tuple[int, int], None, None]:
        """Yields how many distinct lines are translated, of how many."""
        self.account = None
        with self._opened() as project:
            with project.transaction():
                review = self._begin(project)
                left_over = self._settle(project)
                self._harvest(project, review, with_input=True)
            self.output.discard(left_over)
            own = project.terms(own_only=True)
            translator = self.translator.using(Glossary(own) + self.translator.glossary) if own else self.translator
            drafter = Drafter(project, translator, self.reading.sources, self.beams)
            yield from drafter.run()
            checker = Checker(self.reading.target, translator.glossary, translator.markup)
            for _ in range(_ATTEMPTS):
                with project.transaction():
                    self._harvest(project, review)  # what a person saved while the model worked
                    check_corrections(project, checker, self.reading.sources)
                if self._write(project) and review.write():
                    break
            else:
                raise LorelingoError(f"{self.output.path.name} or its workbook keeps changing. Run `fill` again.")
            self.account = Account.of(project, list(self._sources), self.output.skipped)
            self.account.translated = drafter.translated

    def summary(self) -> list[str]:
        return self.account.lines(self.output.path.name, self.workbook.name) if self.account else []

    @contextmanager
    def _opened(self) -> Iterator[Project]:
        path = self.output.path
        try:
            with storage.locked(path.with_name(f".{path.name}.lock"), f"{path.name} is in use by another `fill`."):
                try:
                    with Project(self._store, self.reading.target) as project, project.explained():
                        yield project
                finally:
                    if self._store.is_file() and not self._store.stat().st_size:  # it was refused before it began
                        self._store.unlink()
        except OSError as error:
            name = Path(error.filename).name if error.filename and ".partial" not in error.filename else path.name
            raise LorelingoError(f"{name} cannot be read or written: {error.strerror or error}.") from error

    def _begin(self, project: Project) -> Review:
        project.check()
        if (stored := project.stored_format()) is None:
            project.create()
        elif stored == 1:
            Migration(project, self.output, self.reading, self._sources).run(self.workbook)
        project.set("patterns", self.translator.markup.patterns)
        project.set("dialects", self.translator.markup.dialects)
        project.keep_given_terms(list(self.translator.glossary))
        return Review(project, self.workbook, self.reading, self.output.source.name * self.output.single)

    def _harvest(self, project: Project, review: Review, with_input: bool = False) -> None:
        """People's changes come before the input's, since they were made to the units as they were."""
        snapshots = Snapshots(project)
        known = snapshots.digests()
        for name, content in self.output.contents(known):
            if digest(content) != known[name]:
                output_edits.harvest(project, name, snapshots.load(name), content, self.output.shown(name))
        review.harvest()
        if with_input:
            inputs.synchronize(project, self._sources)
            if not inputs.has_source_text(project, self._sources):
                raise LorelingoError(f"The input holds no {' or '.join(self.reading.sources)} text.")
        for name, content in self.output.contents(self._sources.keys() - known.keys()):
            guess = render(project, name, self._sources[name](), self.output.shown(name))
            output_edits.harvest(project, name, [guess], content, self.output.shown(name), is_guess=True)

    def _write(self, project: Project) -> bool:
        """False if a person has saved a file since it was harvested. That file is left as it is."""
        snapshots, output = Snapshots(project), self.output
        known, changed = snapshots.digests(), []
        present = {name: digest(content) for name, content in output.contents([*self._sources, *output.copies])}
        copies, copied = {name: file.digest() for name, file in output.copies.items()}, project.get("copies", {})

        def files() -> Iterator[tuple[str, bytes]]:
            for name in sorted(self._sources.keys() - (snapshots.up_to_date() & present.keys())):
                snapshot = render(project, name, self._sources[name](), output.shown(name))
                if name in present and digest(snapshot.content) == known.get(name):
                    snapshots.keep(name, snapshot)
                else:
                    snapshots.propose(name, snapshot)
                    changed.append(name)
                    yield name, snapshot.content
            for name in copies:  # one that a person has changed in the output stays
                if present.get(name) != copies[name] and present.get(name) in (None, copied.get(name)):
                    changed.append(name)
                    yield name, output.copies[name].read()

        try:
            with project.transaction():
                output.stage(files())
            is_whole = output.replace(changed, {name: present[name] for name in copies.keys() & present} | known)
            project.set("copies", copies if is_whole else copied)
            return is_whole
        finally:
            self._settle(project)
            output.discard(changed)

    def _settle(self, project: Project) -> list[str]:
        """A new version is in its place once its staged file is gone, even after a kill. Returns those pending."""
        snapshots = Snapshots(project)
        with project.transaction():
            pending, known = snapshots.digests(pending=True), snapshots.digests()
            held = {name: digest(content) for name, content in self.output.contents(pending)}
            for name in pending:
                if self.output.is_staged(name) or held.get(name) in (None, known.get(name)):
                    snapshots.withdraw(name)
                else:
                    snapshots.confirm(name)
        return list(pending)
