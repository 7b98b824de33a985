"""A translator's folder, and a stand-in for the model, for tests of `fill` that need no training."""

import csv
import io
import re
import zipfile
from types import SimpleNamespace

import openpyxl

from lorelingo import Glossary, Translation
from lorelingo.markup import MARKUP


def draft(text):
    """The stand-in's translation: each word backwards."""
    return MARKUP.map_text(text, lambda words: re.sub(r"[^\W\d]+", lambda word: word[0][::-1], words))


class Backwards:
    markup = MARKUP

    def __init__(self, sources=("en",), target="de", glossary=None, render=draft, stamp="backwards"):
        self.sources, self.target, self.render = sources, target, render
        self.glossary, self.system = glossary or Glossary(), SimpleNamespace(readable=sources, stamp=stamp)

    def using(self, glossary):
        return Backwards(self.sources, self.target, glossary, self.render, self.system.stamp)

    def translate(self, requests, beams=None):
        texts = (next(text for text in request.texts.values() if text.strip()) for request in requests)
        return [Translation(self._with_terms(text), confidence=0.5) for text in texts]

    def _with_terms(self, text):
        made = self.render(text)
        for match in self.glossary.match(text, self.sources[0]):
            made = made.replace(self.render(text[match.start : match.end]), match.term.target)
        return made


def table(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


class Desk:
    """The last input, its output and the workbook, as a person works on them."""

    def __init__(self, folder):
        self.folder, self.translator = folder, Backwards()
        self.input = self.output = self.job = None

    def put(self, name, content):
        """A dict makes a folder."""
        path = self.folder / name
        for inner, text in content.items() if isinstance(content, dict) else [("", content)]:
            (path / inner).parent.mkdir(parents=True, exist_ok=True)
            (path / inner).write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def start(self, name=None, content=None, output=None):
        from lorelingo.project.fill import Fill

        self.input = self.folder / name if name else self.input
        if content is not None:
            self.put(self.input.name, content)
        self.output = self.folder / output if output else self.output or self.folder / f"out-{name}"
        self.job = Fill(self.input, self.output, self.translator)
        return self.job.run()

    def fill(self, name=None, content=None, output=None):
        """The output's text, if it is a text file."""
        list(self.start(name, content, output))
        return self.text() if self.output.is_file() else None

    def text(self, name=""):
        return (self.output / name).read_bytes().decode(errors="replace")

    def edit(self, old, new, name=""):
        assert old in self.text(name)
        (self.output / name).write_bytes(self.text(name).replace(old, new, 1).encode())

    @property
    def summary(self):
        return "\n".join(self.job.summary())

    @property
    def rows(self):
        """The workbook's."""
        header, *rows = openpyxl.load_workbook(self.job.workbook)["Sheet1"].values
        return [{label: value or "" for label, value in zip(header, row, strict=True)} for row in rows]

    def row(self, source):
        return next(row for row in self.rows if row[self.translator.sources[0]] == source)

    def review(self, source, **cells):
        """Type into the workbook's row for this source."""
        book = openpyxl.load_workbook(self.job.workbook)
        labels = [cell.value for cell in book["Sheet1"][1]]
        row = next(row for row in book["Sheet1"] if row[2].value == source)
        for label, text in cells.items():
            row[labels.index(label)].value = text
        book.save(self.job.workbook)

    def states(self):
        with self.job.project() as project:
            return [unit.state for unit in project.units()]
