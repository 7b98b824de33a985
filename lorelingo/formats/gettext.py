"""PO files. The msgid is a language of its own, and the key by which the files of a tree are joined."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from lorelingo import languages
from lorelingo.errors import LorelingoError
from lorelingo.formats import po, printf
from lorelingo.formats.document import Document, Entry, Human, Reading, Shape, Skip, unique
from lorelingo.formats.files import File, Splice, line_end, spliced
from lorelingo.formats.poheader import Header, declared_codec, locale_of, plurals_of
from lorelingo.formats.rules import Rules

_HEADER_BYTES = 1 << 16
_WESNOTH_PREFIX = re.compile(r"[\w :+/-]{1,60}\^(?=\S)")
_DIRECTIVE = re.compile(r"%[^%\s]|[{$]")
_PLURAL = "\x04plural"


def read(file: File, reading: Reading, language: str | None, shape: Shape) -> Document:
    if (codec := declared_codec(file.read(_HEADER_BYTES).decode("ascii", "replace"))) and not codec.startswith("utf"):
        file.saved_as = codec
    return Catalogue(file, reading, language, shape)


def _name(message: po.Message) -> str:
    parts = (message.domain, message.text("msgctxt"), message.text("msgid"))
    return "\x04".join(filter(None, parts))


class Catalogue(Document):
    marks_drafts = True

    def __init__(self, file: File, reading: Reading, language: str | None, shape: Shape = None) -> None:
        super().__init__(file, reading, language)
        self._text = file.text(reading)
        self._end = line_end(self._text)
        messages = list(po.parse(self._text, file.name, file.encoding(reading)))
        headers = [one for one in messages if not one.text("msgid") and "msgctxt" not in one.fields]
        self._header = Header(self._text, self._end, headers[0].forms.get(0) if headers else None)
        self._messages = [message for message in messages if message.text("msgid")]
        stated = languages.declared(self._header.get("Language") or "")
        offered = languages.closest(stated, reading.languages) if stated and not reading.filling else None
        self.own = language or offered or reading.target
        if stated and not languages.closeness(stated, self.own) and any(one.form(0) for one in self._messages):
            raise LorelingoError(f"{file.name} holds {languages.name(stated)}, not {languages.name(self.own)}.")
        self._is_foreign = bool(stated and not languages.closeness(stated, self.own))
        """Whether it is a template whose header speaks of another language, such as the msgids'."""
        others = [code for code in reading.languages if code != self.own]
        self.msgid_language = languages.closest("en", others) or ("" if language else others[0])
        self.shape = self._is_wesnoths() if shape is None else shape

    def _is_wesnoths(self) -> bool:
        """Whether `female^Archer` means "Archer". The engine shows what follows the caret, and translations drop it."""
        prefixed = [one for one in self._messages if _WESNOTH_PREFIX.match(one.text("msgid"))]
        about = [self.file.name, self._header.text]
        return any("wesnoth" in text.lower() for text in about) or any(
            message.text("msgid").startswith(("female^", "race^", "teamname^"))
            or (re.match(r"[\w+]{3,}\^[^\W\d]{3}", message.text("msgid")) and "^" not in (message.form(0) or "^"))
            for message in prefixed
        )

    def _shown(self, msgid: str) -> str:
        prefix = _WESNOTH_PREFIX.match(msgid) if self.shape else None
        return msgid[prefix.end() :] if prefix else msgid

    @cached_property
    def _rule(self) -> str:
        """The header's plural rule, or else the language's."""
        if plurals_of(stated := self._header.get("Plural-Forms") or "") and not self._is_foreign:
            return stated
        own = languages.plural_forms(self.own)
        finished = {len(one.forms) for one in self._messages if "msgid_plural" in one.fields and one.form(0)}
        # Entries that were finished with no rule rely on gettext's default, which is English's.
        return languages.plural_forms("en") if finished == {2} and "nplurals=2" not in own else own

    def _forms(self, message: po.Message, key: str) -> Iterator[tuple[int, str, str, Rules]]:
        """Each form's number, key, source and rules."""
        msgid, plural = message.text("msgid"), message.text("msgid_plural")
        dialects = (flag.removesuffix("-format") for flag in message.flags)
        rules = Rules("gettext separator", dialect=next((name for name in dialects if name in printf.DIALECTS), ""))
        if not plural or not (plurals := plurals_of(self._rule)):
            yield 0, key, msgid, rules
            return
        # Russian's singular serves 21 too, so "One file" cannot be its source.
        is_rare = plurals.singular in plurals.rare
        has_singular = is_rare or len(_DIRECTIVE.findall(msgid)) >= len(_DIRECTIVE.findall(plural))
        has_singular &= not (rules.dialect and printf.mismatch(plural, msgid, rules.dialect, is_rare))
        seen: dict[str, int] = {}
        for form in range(plurals.forms):
            own = rules._replace(plural=plural, may_omit=form in plurals.rare)
            if form == plurals.singular and plurals.forms > 1:
                yield form, key, msgid if has_singular else plural, own
            else:
                yield form, unique(key + _PLURAL, seen), plural, own

    def _keyed(self) -> Iterator[tuple[po.Message, str]]:
        seen: dict[str, int] = {}
        return ((message, unique(_name(message), seen)) for message in self._messages)

    def entries(self) -> Iterator[Entry]:
        for message, name in self._keyed():
            fuzzy = "fuzzy" in message.flags
            for form, key, source, rules in self._forms(message, name):
                # A fuzzy text was written for another msgid, so it is no source.
                texts = {self.own: "" if fuzzy and self.own != self.reading.target else message.form(form)}
                if self.msgid_language:
                    texts[self.msgid_language] = self._shown(source)
                entry = Entry(key, texts, name=name, context=key[len(name) :], rules=rules)
                entry.unreviewed = fuzzy and bool(texts[self.own])
                entry.skip = Skip.BLANKED if texts[self.own].isspace() and not fuzzy else None
                yield entry

    def _changed(self, splices: list[Splice], stated: dict[str, str]) -> Document:
        file = File.of(self.file.name, self._spliced(splices, stated), self.file.legacy_encoding)
        return read(file, replace(self.reading, encoding=None), self.reading.target, self.shape)

    def _emptied(self, message: po.Message, rule: str) -> list[Splice]:
        """What leaves it untranslated, with as many forms as the rule has."""
        plurals = plurals_of(rule) if "msgid_plural" in message.fields else None
        forms = [f'msgstr[{form}] ""' for form in range(plurals.forms)] if plurals else ['msgstr ""']
        start = min(form.keyword for form in message.forms.values())
        return [*self._marking(message, fuzzy=False), Splice(start, message.end, self._end.join(forms))]

    def blank(self) -> Document:
        rule = languages.plural_forms(self.reading.target)
        splices = [splice for message in self._messages for splice in self._emptied(message, rule)]
        splices += [Splice(start, end, "") for start, end, _ in po.obsolete(self._text)]
        stated = {"Language": locale_of(self.reading.target), "Plural-Forms": rule}
        stated |= {name: "" for name in ("Last-Translator", "Language-Team") if self._header.get(name)}
        return self._changed(splices, stated)

    def follow(self, source: Document) -> Document:
        """With the source's messages that it lacks added, untranslated."""
        if not isinstance(source, Catalogue):
            return self
        self.shape = source.shape = self.shape or source.shape
        present = set(map(_name, self._messages))
        if not self.reading.filling or not (new := [one for one in source._messages if _name(one) not in present]):
            return self
        added = "\n" * (not self._text.endswith("\n"))
        for message in new:
            emptied = spliced(source._text, source._emptied(message, self._rule), message.start, message.end)
            added += "\n" + emptied.replace("\r\n", "\n") + "\n"
        splices = [Splice(len(self._text), len(self._text), added.replace("\n", self._end))]
        # gettext refuses a message that is also there as an obsolete one.
        names = set(map(_name, new))
        for start, end, text in po.obsolete(self._text):
            with suppress(LorelingoError):  # a broken one is only a comment
                if names.intersection(map(_name, po.parse(text, self.file.name, "utf-8"))):
                    splices.append(Splice(start, end, ""))
        has_plurals = any("msgid_plural" in message.fields for message in new)
        return self._changed(splices, self._unstated_rule() if has_plurals else {})

    def _unstated_rule(self) -> dict[str, str]:
        return {} if self._header.get("Plural-Forms") == self._rule else {"Plural-Forms": self._rule}

    def write(self, texts: Mapping[str, str], source: Document | None) -> bytes:
        splices: list[Splice] = []
        stated: dict[str, str] = {}
        for message, name in self._keyed():
            forms = {form: texts.get(key) for form, key, _, _ in self._forms(message, name)}
            if not (new := {form: text for form, text in forms.items() if text is not None}):
                continue
            # A message is as finished as its least finished form.
            left = any(form not in new and (not message.form(form) or "fuzzy" in message.flags) for form in forms)
            splices += self._marking(message, left or not all(isinstance(text, Human) for text in new.values()))
            splices += self._translation(message, new, len(forms))
            stated |= self._unstated_rule() if "msgid_plural" in message.fields else {}
        is_template = self._header.get("Language") == "" or (
            self.file.suffix == ".pot" and not self._header.get("Language")
        )
        if splices and (self._is_foreign or is_template):
            stated["Language"] = locale_of(self.own)
        return self._spliced(splices, stated)

    def _translation(self, message: po.Message, new: Mapping[int, str], count: int) -> Iterator[Splice]:
        for form in range(count):
            quoted = po.quote(new.get(form, ""), self._end)
            if form not in message.forms:
                yield Splice(message.end, message.end, f"{self._end}msgstr[{form}] {quoted}")
            elif form in new and new[form] != message.form(form):
                yield Splice(message.forms[form].start, message.forms[form].end, quoted)
        for form, spare in message.forms.items():
            # A template has two forms, and Chinese one.
            if form >= count and not spare.text and form - 1 in message.forms:
                yield Splice(message.forms[form - 1].end, spare.end, "")

    def _marking(self, message: po.Message, fuzzy: bool) -> list[Splice]:
        if fuzzy == ("fuzzy" in message.flags):
            return []
        if fuzzy and message.flag_lines:
            start = message.flag_lines[-1].start("comment")
            return [Splice(start, start + 2, "#, fuzzy,")]
        if fuzzy:
            previous = (line.start("comment") for line in message.comments if line["comment"].startswith("#|"))
            start = min([*previous, *(field.keyword for field in message.fields.values())])
            return [Splice(start, start, "#, fuzzy" + self._end)]
        splices = []
        for line in message.flag_lines:
            others = [flag for flag in line["comment"][2:].split(",") if flag.strip() not in ("fuzzy", "")]
            start, end = line.span("comment")
            next_line = end + len(line_end(self._text[end : end + 2]))
            splices.append(Splice(start, end, "#," + ",".join(others)) if others else Splice(start, next_line, ""))
        return splices

    def _spliced(self, splices: list[Splice], stated: dict[str, str]) -> bytes:
        """With the header changed only as far as the new text needs."""
        new, kind = "".join(splice.text for splice in splices), self._header.get("Content-Type") or ""
        is_needed = not new.isascii() or "CHARSET" in kind or (stated and not self._header.string)
        codec = (self.file.can_hold(new, self.reading) and self.file.legacy_encoding) or "utf-8"
        declared = declared_codec(kind) or ""
        if splices and is_needed and declared != codec and not declared.startswith("utf-16"):
            stated = stated | {"Content-Type": f"text/plain; charset={codec.upper().replace('_', '-')}"}
        return self.file.splice(splices + self._header.splices(stated), self.reading)
