"""The sample game, "The Lantern of Veyrmoor". Its script, translations and glossary are model-written."""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from lorelingo import languages, orthography, storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry, Reading
from lorelingo.terms.glossary import Term

SCRIPT, TEST, GLOSSARY = (storage.DATA / "sample" / f"{name}.tsv" for name in ("script", "test", "glossary"))
_LANGUAGES = ("en", "ja", "de", "zh-Hant")


@cache
def _table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def _rows(path: Path, codes: Sequence[str]) -> list[dict[str, str]]:
    columns = {code: column for code in codes if (column := languages.closest(code, _LANGUAGES))}
    return [
        {
            code: row[column] if code == column else orthography.to_script(row[column], code)
            for code, column in columns.items()
        }
        for row in _table(path)
    ]


def test_rows(reading: Reading) -> list[Entry]:
    if not all(languages.closest(code, _LANGUAGES) for code in (reading.sources[0], reading.target)):
        raise LorelingoError("The sample game is in English, Japanese, German and Chinese. Upload a test set.")
    return [Entry(str(number), row) for number, row in enumerate(_rows(TEST, reading.languages))]


def terms(reading: Reading) -> list[Term]:
    rows = _rows(GLOSSARY, reading.languages)
    return [Term(row[code], row[reading.target]) for row in rows for code in reading.sources if code in row]


def examples(language: str) -> list[str]:
    return [row[language] for row in _rows(TEST, [language])[:4] if row]
