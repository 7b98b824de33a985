"""Random sequences of what people do to an input, an output and a workbook, and of kills at any step of `fill`."""

import csv
import io
import os
import re
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import polib
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from lorelingo import storage
from lorelingo.project.snapshots import Snapshots
from lorelingo.project.store import Project
from lorelingo.project.units import HUMAN
from tests.support.desk import Desk, draft, table

LINES = [
    "Open the gate.",
    "The king is dead.",
    "Where did you hide the key?",
    "Run for your lives!",
    "A cold wind blows.",
    "Nobody sails tonight.",
    "Bring me twelve apples.",
    "Yes.",
]
MARK = re.compile(r"✎\d+;")
PHASES = [Phase.generate]  # shrinking a failure would take minutes
ANY = st.integers(0, 99)


class Csv:
    suffix, has_sources = ".csv", True

    def write(self, rows):
        return table([("en", "de"), *(row[:2] for row in rows)])

    def read(self, text):
        return [[*row, False] for row in csv.reader(io.StringIO(text))][1:]


class Po:
    suffix, has_sources = ".po", True

    def write(self, rows):
        header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
        return header + "".join("\n" + "#, fuzzy\n" * fuzzy + f'msgid "{a}"\nmsgstr "{b}"\n' for a, b, fuzzy in rows)

    def read(self, text):
        return [[entry.msgid, entry.msgstr, entry.fuzzy] for entry in polib.pofile(text)]


class Text:
    suffix, has_sources = ".txt", False

    def write(self, rows):
        return "".join((text or source) + "\n" for source, text, _ in rows)

    def read(self, text):
        return [[None, line, False] for line in text.splitlines()]


class Work(RuleBasedStateMachine):
    """`rows` is the output as the person sees it. In a text file only they know which line is which source's."""

    def __init__(self, kind):
        super().__init__()
        self.kind, self.root = kind, Path(tempfile.mkdtemp())
        self.desk, self.name = Desk(self.root / "desk"), 0
        self.owners, self.inputs, self.copies = {}, [], []
        self.saved = set()
        """The marks of the texts that `fill` has had a chance to see."""
        self.latest = {}
        """For each source, the text that must be its translation, where that is beyond doubt."""
        self.pending, self.is_disturbed, self.in_workbook, self.was_killed = {}, False, {}, False

    def teardown(self):
        try:
            if self.inputs:
                self.fill()
        finally:
            shutil.rmtree(self.root)

    @initialize(sources=st.lists(st.sampled_from(LINES), min_size=2, max_size=6, unique=True))
    def begin(self, sources):
        self.set_input(sources)
        self.fill()

    def set_input(self, sources):
        self.sources = sources
        self.inputs.append(sources)
        self.desk.input = self.desk.put(
            f"in{self.name}{self.kind.suffix}", self.kind.write((one, "", False) for one in sources)
        )
        self.desk.output = self.desk.folder / f"out{self.kind.suffix}"

    def look(self):
        self.rows = self.kind.read(self.desk.text())
        for row, source in zip(self.rows, self.sources, strict=True) if not self.kind.has_sources else ():
            row[0] = source

    def save(self):
        self.desk.output.write_text(self.kind.write(self.rows), encoding="utf-8")

    def human(self, source, is_rewritten=False):
        self.owners[mark := f"✎{len(self.owners)};"] = source
        return f"{'※' + storage.digest(mark) if is_rewritten else draft(source)} {mark}"

    # What a person does to the output and the workbook

    @precondition(lambda self: self.rows)
    @rule(place=ANY, is_rewritten=st.booleans())
    def edit(self, place, is_rewritten):
        row = self.rows[place % len(self.rows)]
        # A line of a text file that is both moved and wholly rewritten cannot be known by anyone but its writer.
        is_rewritten = is_rewritten and (self.kind.has_sources or not self.is_disturbed)
        row[1:] = self.human(row[0], is_rewritten), False
        self.pending[row[0]] = row[1]
        self.save()

    def may_move(self):
        return self.rows and (self.kind.has_sources or not any("※" in text for text in self.pending.values()))

    @precondition(may_move)
    @rule(order=st.randoms(use_true_random=True))
    def sort(self, order):
        order.shuffle(self.rows)
        self.is_disturbed = True
        self.save()

    @precondition(may_move)
    @rule(place=ANY)
    def delete(self, place):
        self.pending.pop(self.rows.pop(place % len(self.rows))[0], None)
        self.is_disturbed = True
        self.save()

    @rule(place=ANY)
    def correct_in_workbook(self, place):
        listed = [row["en"] for row in self.desk.rows if row["en"] and row["state"] != "removed"]
        source = listed[place % len(listed)]
        self.in_workbook[source] = self.human(source)
        self.desk.review(source, de=self.in_workbook[source])

    @precondition(lambda self: not self.pending)
    @rule(which=ANY)
    def revert_output(self, which):
        self.rows = [list(row) for row in self.copies[which % len(self.copies)]]
        self.save()
        self.latest = {}  # that may undo a correction, or bring an older one back
        self.fill()

    # What happens to the input

    @rule(place=ANY, ending=st.sampled_from([" Now.", "..", " Please."]))
    def patch(self, place, ending):
        sources = list(self.sources)
        sources[place % len(sources)] += ending
        self.set_input(list(dict.fromkeys(sources)))

    @rule(place=ANY, line=st.sampled_from(LINES))
    def insert(self, place, line):
        place %= len(self.sources) + 1
        self.set_input(list(dict.fromkeys([*self.sources[:place], line, *self.sources[place:]])))

    @precondition(lambda self: len(self.sources) > 1)
    @rule(place=ANY)
    def remove(self, place):
        self.set_input([one for n, one in enumerate(self.sources) if n != place % len(self.sources)])

    @rule()
    def reverse_input(self):
        self.set_input(self.sources[::-1])

    @rule(which=ANY)
    def revert_input(self, which):
        self.set_input(self.inputs[which % len(self.inputs)])

    @rule()
    def rename(self):
        self.desk.input.unlink()
        self.name += 1
        self.set_input(self.sources)

    # Running `fill`

    @rule(step=st.integers(0, 14))
    def kill(self, step):
        """The disk is copied as it stands at one step of the run, and that copy is all that is left of the run."""
        steps, frozen, before = iter(range(step, -99, -1)), self.root / "frozen", self.desk.text()

        def watched(function):
            def call(*arguments):
                for _ in range(next(steps) == 0):
                    shutil.copytree(self.desk.folder, frozen)
                result = function(*arguments)
                for _ in range(next(steps) == 0):
                    shutil.copytree(self.desk.folder, frozen)
                return result

            return call

        with ExitStack() as patches:
            for owner, name in (
                (os, "replace"),
                (Snapshots, "propose"),
                (Snapshots, "confirm"),
                (Snapshots, "up_to_date"),
            ):
                patches.enter_context(mock.patch.object(owner, name, watched(getattr(owner, name))))
            self.desk.fill()
        if frozen.exists():
            shutil.rmtree(self.desk.folder)
            frozen.rename(self.desk.folder)
        self.latest = {one: text for one, text in self.latest.items() if one not in self.pending | self.in_workbook}
        self.was_killed = True
        if self.desk.text() != before:
            self.saved |= set(MARK.findall(before))
            self.pending, self.is_disturbed = {}, False
            self.look()

    @rule()
    def fill(self):
        is_sure = self.kind.has_sources or not self.is_disturbed
        for source, text in (self.pending | self.in_workbook).items():
            self.latest.pop(source, None)
            if is_sure and not (source in self.pending and source in self.in_workbook) and not self.was_killed:
                self.latest[source] = text
        typed = [*self.pending.values(), *self.in_workbook.values()]
        self.saved |= set(MARK.findall(" ".join(typed)))
        self.desk.fill()
        self.pending, self.is_disturbed, self.in_workbook, self.was_killed = {}, False, {}, False
        self.look()
        self.copies.append([list(row) for row in self.rows])

        assert [row[0] for row in self.rows] == self.sources
        for source, text, is_fuzzy in self.rows:
            if marks := MARK.findall(text):
                assert [self.owners[mark] for mark in marks] == [source], "a text landed on another source"
            else:
                assert text == draft(source) and is_fuzzy == isinstance(self.kind, Po)
            assert text == self.latest.get(source, text), "a correction is not in use"
        shown = self.desk.text() + repr(self.desk.rows)
        assert [text for text in (*typed, *self.latest.values()) if text not in shown] == []
        with Project.open(self.desk.folder / f"out{self.kind.suffix}.journal", "de") as project:
            history = " ".join(row[0] for row in project.execute("SELECT text FROM history"))
            assert self.saved <= set(MARK.findall(history)), "a text was lost"
            assert all(MARK.search(unit.text) for unit in project.select("1") if unit.state in HUMAN), (
                "a draft is human"
            )


@pytest.mark.parametrize("kind", [Csv, Po, Text])
def test_no_text_is_lost_or_lands_on_another_source(kind):
    runs = int(os.environ.get("LORELINGO_TEST_RUNS", 25))
    run_state_machine_as_test(
        lambda: Work(kind()), settings=settings(max_examples=runs, stateful_step_count=25, phases=PHASES)
    )
