"""Three lines in several file types, for the tests of corrections."""

from lorelingo.corpus.sources import entries
from lorelingo.formats import Reading
from tests.support.desk import table

GATE, KING, KEY = SOURCES = "Open the gate.", "The king is dead.", "Where is my key?"
PAIRS = table([("en", "de"), *((source, "") for source in SOURCES)])
KEYED = table([("id", "en", "de"), *zip("abc", SOURCES, ["", "", ""], strict=True)])
TEXT = "".join(f"{source}\n" for source in SOURCES)
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nPlural-Forms: nplurals=2; plural=(n != 1);\\n"\n'
PO = HEADER + "".join(f'\nmsgid "{source}"\nmsgstr ""\n' for source in SOURCES)
TOR = "Öffne das Tor."


def rewrite(desk, change):
    desk.output.write_text("".join(change(desk.text().splitlines(keepends=True))), encoding="utf-8")


def trained_on(path):
    return {entry.texts["en"]: text for entry in entries([path], Reading(("en",), "de")) if (text := entry.texts["de"])}
