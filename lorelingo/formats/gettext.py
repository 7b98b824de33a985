"""PO files. The msgid is a language of its own, and the key by which the files of a tree are joined."""

import copy
import re
from collections.abc import Iterator, Mapping

import polib

from lorelingo import languages
from lorelingo.errors import LorelingoError, first_line
from lorelingo.formats.document import Document, Entry, Human, Reading
from lorelingo.formats.files import File

_CONTEXT_PREFIX = re.compile(r"[\w :+/-]{1,60}\^(?=\S)")
_ONE_FORM = ("zh", "ja", "ko", "vi", "th")
_PLURAL = "\x04plural"


def read(file: File, reading: Reading, language: str | None) -> Document:
    return Catalogue(file, reading, language)


def _key(entry: polib.POEntry) -> str:
    return f"{entry.msgctxt}\x04{entry.msgid}" if entry.msgctxt else entry.msgid


def _shown(msgid: str) -> str:
    """Without the `female^` kind of prefix, which translations drop."""
    prefix = _CONTEXT_PREFIX.match(msgid)
    return msgid[prefix.end() :] if prefix else msgid


class Catalogue(Document):
    marks_drafts = True

    def __init__(self, file: File, reading: Reading, language: str | None) -> None:
        super().__init__(file, reading, language)
        try:
            # polib would open a text that happens to be a path, which a leading blank line rules out.
            self.po = polib.pofile("\n" + file.text(reading), encoding="utf-8", wrapwidth=79)
        except (OSError, ValueError) as error:
            raise LorelingoError(f"{file.name} is not a valid PO file: {first_line(error)}") from error
        stated = languages.spelled(self.po.metadata.get("Language", ""))
        self.own = language or (languages.closest(stated, reading.languages) if stated else None) or reading.target
        if stated and not languages.closeness(stated, self.own) and any(entry.translated() for entry in self.po):
            raise LorelingoError(f"{file.name} holds {languages.name(stated)}, not {languages.name(self.own)}.")
        others = [code for code in reading.languages if code != self.own]
        self.msgid_language = languages.closest("en", others) or ("" if language else others[0])

    def entries(self) -> Iterator[Entry]:
        for entry in self.po:
            if entry.obsolete:
                continue
            forms = entry.msgstr_plural
            sides = [(_key(entry), entry.msgid, forms.get(0, "") if entry.msgid_plural else entry.msgstr)]
            if entry.msgid_plural:
                plural = (_key(entry) + _PLURAL, entry.msgid_plural, forms.get(min(1, self._forms - 1), ""))
                sides = [plural] if self._forms == 1 else [*sides, plural]
            for key, msgid, msgstr in sides:
                texts = {self.own: msgstr if self.reading.filling or not entry.fuzzy else ""}
                if self.msgid_language:
                    texts[self.msgid_language] = _shown(msgid)
                yield Entry(key, texts, locked=entry.fuzzy and bool(msgstr) and self.own == self.reading.target)

    @property
    def _forms(self) -> int:
        stated = re.search(r"nplurals\s*=\s*(\d)", self.po.metadata.get("Plural-Forms", ""))
        return max(1, int(stated[1])) if stated else 1 if languages.base(self.own) in _ONE_FORM else 2

    def blank(self) -> Document:
        blank = copy.deepcopy(self.po)
        blank[:] = [_untranslated(entry) for entry in blank if not entry.obsolete]
        for name in ("Language", "Plural-Forms", "Last-Translator", "Language-Team"):
            blank.metadata.pop(name, None)
        document = copy.copy(self)
        document.po, document.own = blank, self.reading.target
        return document

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        if isinstance(source, Catalogue):
            present = {_key(entry) for entry in self.po if not entry.obsolete}
            new = [entry for entry in source.po if not entry.obsolete and _key(entry) not in present]
            names = {_key(entry) for entry in new}
            self.po[:] = [entry for entry in self.po if _key(entry) not in names] + [
                _untranslated(copy.deepcopy(entry)) for entry in new
            ]
        for entry in self.po:
            one, many = (None, None) if entry.obsolete else (texts.get(_key(entry)), texts.get(_key(entry) + _PLURAL))
            if entry.msgid_plural and (one or many):
                drafts = [one or many, *[many or one] * (self._forms - 1)] if self._forms > 1 else [many or one]
                entry.msgstr_plural = {n: entry.msgstr_plural.get(n) or draft for n, draft in enumerate(drafts)}
            elif one:
                entry.msgstr = one
            if one or many:
                entry.fuzzy = not all(isinstance(text, Human) for text in (one, many) if text)
        self._complete_header()
        return str(self.po).replace("\n", self.file.line_end(self.reading)).encode("utf-8", "replace")

    def _complete_header(self) -> None:
        header = self.po.metadata
        header["Content-Type"] = "text/plain; charset=UTF-8"
        if not header.get("Language"):
            header["Language"] = {"zh-Hant": "zh_TW", "zh-Hans": "zh_CN"}.get(self.own, self.own.replace("-", "_"))
        if any(entry.msgid_plural for entry in self.po) and not re.search(
            r"nplurals\s*=\s*\d", header.get("Plural-Forms", "")
        ):
            header["Plural-Forms"] = "nplurals=1; plural=0;" if self._forms == 1 else "nplurals=2; plural=(n != 1);"


def _untranslated(entry: polib.POEntry) -> polib.POEntry:
    entry.msgstr, entry.fuzzy = "", False
    entry.msgstr_plural = {0: ""} if entry.msgid_plural else {}
    return entry
