"""`fill` on PO, XLIFF and TMX: only the gaps change, and drafts are marked."""

import gettext
import re
import shutil
import subprocess

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelingo.corpus.sources import entries
from lorelingo.formats import Reading, po
from tests.support.desk import Backwards

HEADER = 'msgid ""\nmsgstr ""\n"Language: de\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
GAP, FILLED = '\nmsgid "The boat."\nmsgstr ""\n', '\n#, fuzzy\nmsgid "The boat."\nmsgstr "ehT taob."\n'
PLURAL = '\n#, c-format\nmsgid "One boat"\nmsgid_plural "%d boats"\nmsgstr[0] ""\nmsgstr[1] ""\n'


def compiles(path):
    command = ["msgfmt", "-c", "--use-fuzzy", "-o", "-", path]
    return not shutil.which("msgfmt") or not subprocess.run(command, capture_output=True).returncode


def pairs(path, target="de"):
    return [(entry.texts["en"], entry.texts.get(target, "")) for entry in entries([path], Reading(("en",), target))]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "finished",
    [
        '\nmsgid "%d oar"\nmsgid_plural "%d oars"\nmsgstr[0]\n"%d Ruder"\nmsgstr[1]\n"%d Ruder"\n',
        '\nmsgid "Bell\\a\\302\\240"\nmsgstr "Glocke\\a\\302\\240"\n',
        f'\n#: a.lua:1\n#: a.lua:2\nmsgid "{"long " * 30}"\nmsgstr "{"lang " * 30}"\n',
        '\n#, fuzzy\n#~| msgid "Mill"\n#~ msgid "The mill"\n#~ msgstr "Mühle"\n',
        '\n#tight\nmsgid "Oar" msgstr "Ruder"\n',
        '\nmsgid "pieces"\nmsgstr " "\n',
    ],
)
def test_only_the_gap_of_a_po_file_changes(desk, finished, end):
    before, after = ((HEADER + finished + entry).replace("\n", end) for entry in (GAP, FILLED))
    assert desk.fill("a.po", before) == after


def test_a_header_that_names_no_language_is_believed_no_further(desk):
    content = HEADER.replace("de", "LL") + '\r\n#, fuzzy\r\nmsgid "Oar"\r\nmsgstr "Ruder"\r\n'
    desk.fill("a.po", content)
    desk.review("Oar", state="ok")
    assert desk.fill() == content.replace("#, fuzzy\r\n", "")


def test_po_escapes_are_read(desk):
    path = desk.put("a.po", HEADER + '\nmsgid "a\\302\\240b\\x41\\a"\nmsgstr\n"x\\\\" "\\"y"\n')
    assert pairs(path) == [("a\u00a0bA\a", 'x\\"y')]


@given(st.text('aä狼 "\\\n\r\t\a0', max_size=12))
def test_po_strings_read_back(text):
    [message] = po.parse(f'msgid "a"\nmsgstr {po.quote(text, chr(10))}\n', "a.po", "utf-8")
    assert message.form(0) == text


@pytest.mark.parametrize(
    ("target", "forms", "singular"),
    [
        ("fr", [0, 0, 1, 1, 1], "enO taob"),
        ("ru", [2, 0, 1, 2, 0], "%d staob"),
        ("ja", [0] * 5, "%d staob"),
        ("ar", [0, 1, 2, 3, 4], "%d staob"),
    ],
)
def test_a_template_gets_its_languages_plural_rule(desk, target, forms, singular):
    desk.translator = Backwards(target=target)
    template = 'msgid ""\nmsgstr ""\n"Language: \\n"\n"Content-Type: text/plain; charset=CHARSET\\n"\n'
    catalogue = polib.pofile(
        desk.fill("a.pot", template + '"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"\n' + PLURAL, "a.po")
    )
    count, rule = re.fullmatch(r"nplurals=(\d); plural=(.*);", catalogue.metadata["Plural-Forms"]).groups()
    assert list(map(gettext.c2py(rule), (0, 1, 2, 5, 21))) == forms and catalogue.metadata["Language"] == target
    assert len(catalogue[0].msgstr_plural) == int(count) and catalogue[0].msgstr_plural[0] == singular
    assert compiles(desk.output)


def test_a_plural_stays_fuzzy_until_every_form_is_settled(desk):
    desk.fill("a.po", HEADER + PLURAL)
    desk.review("One boat", de="Ein Boot")
    assert polib.pofile(desk.fill())[0].fuzzy and desk.states() == ["edited", "draft"]
    desk.review("%d boats", de="%d Boote")
    assert not polib.pofile(desk.fill())[0].fuzzy and compiles(desk.output)


@pytest.mark.parametrize(("charset", "text", "saved"), [("ISO-8859-1", "Öl", "latin-1"), ("ISO-8859-1", "狼", "utf-8")])
def test_a_po_file_keeps_its_charset_while_that_holds_the_text(desk, charset, text, saved):
    desk.translator = Backwards(render=lambda _: text)
    desk.fill("a.po", (HEADER.replace("UTF-8", charset) + '\nmsgid "Door"\nmsgstr "Tür"\n' + GAP).encode(charset))
    assert "Tür".encode(saved) in desk.output.read_bytes()
    assert [entry.msgstr for entry in polib.pofile(str(desk.output))] == ["Tür", text]


def test_a_caret_is_a_prefix_only_in_wesnoths_files(desk):
    body = '\nmsgid "Enter the area in m^2"\nmsgstr ""\n'
    assert "retnE eht aera ni m^2" in desk.fill("a.po", HEADER + body)
    assert 'msgstr "klofreM"' in desk.fill("wesnoth-dw.po", HEADER + '\nmsgid "team^Merfolk"\nmsgstr ""\n', "b.po")


def test_a_fuzzy_entry_is_listed_for_review(desk):
    content = HEADER + '\n#, fuzzy\n#| msgid "The ship."\nmsgid "The boat."\nmsgstr "Das Schiff."\n'
    assert desk.fill("a.po", content) == content and "Nothing is missing" not in desk.summary
    assert [(row["draft"], row["flags"]) for row in desk.rows] == [("Das Schiff.", "unreviewed")]
    desk.review("The boat.", de="Das Boot.")
    assert [(entry.msgstr, entry.fuzzy) for entry in polib.pofile(desk.fill())] == [("Das Boot.", False)]


def test_a_po_tree_gains_messages_and_files(desk):
    ja = HEADER.replace("de", "ja").replace("UTF-8", "EUC-JP") + '"Plural-Forms: nplurals=1; plural=0;\\n"\n'
    ja += '\nmsgid "Oar"\nmsgstr "かい"\n\nmsgid "%d boat"\nmsgid_plural "%d boats"\nmsgstr[0] "%d ふね"\n'
    ru = HEADER.replace("de", "ru") + '\n#~ msgid "Oar"\n#~ msgstr "Весло"\n'
    desk.translator = Backwards(("ja",), "ru")
    desk.fill("po", {"ja/a.po": ja.encode("euc-jp"), "ja/b.po": ja.encode("euc-jp"), "ru/a.po": ru})
    for name in ("a.po", "b.po"):
        catalogue = polib.pofile(str(desk.output / name))
        assert (catalogue[0].msgstr, catalogue[1].msgstr_plural) == ("いか", dict.fromkeys(range(3), "%d ねふ"))
        assert catalogue.metadata["Language"] == "ru" and compiles(desk.output / name)


XLIFF1 = (
    "<?xml version='1.0'?>\n<!-- <target> -->\n<xliff version='1.2' xmlns='urn:oasis:names:tc:xliff:document:1.2' "
    "xmlns:sdl='http://sdl.com/FileTypes/SdlXliff/1.0' xmlns:mq='MQXliff'>\n"
    "<file source-language='en' target-language='de'><body>{}</body></file></xliff>"
)
XLIFF2 = "<xliff version='2.0' xmlns='urn:oasis:names:tc:xliff:document:2.0' srcLang='en' trgLang='de'><file id='f'>{}</file></xliff>"
DRAFT, INITIAL = ' state="needs-review-translation"', ' state="initial" subState="lorelingo:draft"'
ONE, TWO = "<mrk mtype='seg' mid='1'>", "<mrk mtype='seg' mid='2'>"
SEGMENTED = f"<trans-unit id='a'><source>Late. Go.</source><seg-source>{ONE}Late.</mrk> {TWO}Go.</mrk></seg-source>"


def sides(text):
    """`«old|new»` marks what must change."""
    return (re.sub("«(.*?)\\|(.*?)»", side, text) for side in (r"\1", r"\2"))


@pytest.mark.parametrize(
    "unit",
    [
        f"{SEGMENTED}<target«|{DRAFT}»>{ONE}Spät.</mrk> <mrk mtype='seg' mid='2'«/>|>oG.</mrk>»</target>",
        f"{SEGMENTED}«|<target{DRAFT}>{ONE}etaL.</mrk> {TWO}oG.</mrk></target>»",
        f"{SEGMENTED}<target>Spät. Geh.</target>",
        f"{SEGMENTED}<target«|{DRAFT}»>{ONE}</mrk>{TWO}«|oG.»</mrk></target><sdl:seg-defs><sdl:seg id='1' locked='true'/></sdl:seg-defs>",
        f"<trans-unit id='a'><source>Type <mrk mtype='protected'>a &lt; bc</mrk>.</source>«|<target{DRAFT}>epyT <mrk mtype='protected'>a &lt; bc</mrk>.</target>»",
        "<trans-unit id='a'><source>Go &amp; <g id='7'>on</g></source><target state=«'new'|\"needs-review-translation\"»>«Go|oG» &amp; <g id='7'>«on|no»</g></target>",
        "<trans-unit id='a' translate='no'><source>Go.</source>",
        "<trans-unit id='a' mq:locked='locked'><source>Go.</source><target></target>",
        "<trans-unit id='a'><source>OK</source><target state='translated'>OK</target>",
    ],
)
@pytest.mark.parametrize("name", ["a.xlf", "a.sdlxliff", "a.mqxliff"])
def test_xliff_1(desk, name, unit):
    before, after = sides(XLIFF1.format(unit + "</trans-unit>"))
    assert desk.fill(name, before) == desk.fill() == after


@pytest.mark.parametrize(
    "unit",
    [
        '<unit id=\'a\'><segment state="initial"«| subState="lorelingo:draft"»><source>Go.</source><target>«Go|oG».</target></segment></unit>',
        f"<group id='g' translate='no'><unit id='a' translate='yes'><segment«|{INITIAL}»><source>Go.</source>«|<target>oG.</target>»</segment></unit>"
        "<unit id='b'><segment><source>Stay.</source></segment></unit></group>",
        f"<unit id='a'><segment«|{INITIAL}»><source>Type <mrk id='m' translate='no'>help</mrk>.</source>«|<target>epyT <mrk id='m' translate='no'>help</mrk>.</target>»</segment></unit>",
        f"<unit id='a'><segment«|{INITIAL}»><source>Type <sm id='m' translate='no'/>help</source>«|<target>epyT <sm id='m' translate='no'/>help</target>»</segment>"
        "<segment><source>me</source></segment>"
        f"<segment«|{INITIAL}»><source>now<em startRef='m'/> twice</source>«|<target>now<em startRef='m'/> eciwt</target>»</segment></unit>",
    ],
)
def test_xliff_2(desk, unit):
    before, after = sides(XLIFF2.format(unit))
    assert desk.fill("a.xlf", before) == desk.fill() == after


def test_reused_codes_keep_their_identity_in_xliff(desk):
    source = "<source><x id='{}'/> lost to <x id='{}'/>.</source>"
    done = f"<trans-unit id='a'>{source.format('L', 'W')}<target><x id='W'/> schlug <x id='L'/>.</target></trans-unit>"
    filled = desk.fill("a.xlf", XLIFF1.format(f"{done}<trans-unit id='b'>{source.format('ann', 'bob')}</trans-unit>"))
    assert "<x id='bob'/> schlug <x id='ann'/>." in filled


def tmx(*units):
    variants = (
        "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in unit.items()) for unit in units
    )
    return '<tmx version="1.4"><body>' + "".join(f"<tu>{unit}</tu>" for unit in variants) + "</body></tmx>"


def test_reused_codes_keep_their_identity_in_tmx(desk):
    loser, winner = '<ph x="1">{0}</ph>', '<ph x="2">{1}</ph>'
    source, target = f"{loser} lost to {winner}.", f"{winner} schlug {loser}."
    assert desk.fill("a.tmx", tmx({"EN-US": source, "de_DE": target}, {"en-GB": source})).count(target) == 2


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "windows-1252"])
def test_xml_keeps_its_encoding(desk, encoding):
    desk.translator = Backwards(render=lambda _: "Öl 狼")
    declared = "\ufeff" * encoding.endswith("be") + f'<?xml version="1.0" encoding="{encoding.removesuffix("-be")}"?>'
    desk.fill("a.tmx", (declared + tmx({"en": "Café"})).encode(encoding))
    expected = declared + tmx({"en": "Café", "de": "Öl 狼"}).replace('"de"', '"de" changeid="MT!"')
    assert desk.output.read_bytes() == expected.encode(encoding, "xmlcharrefreplace")


def test_a_tmx_in_any_language_gains_no_second_variant(desk):
    desk.translator = Backwards(target="hu")
    content = tmx({"en": "The boat.", "hu-HU": "A csónak."})
    assert desk.fill("a.tmx", content) == content and pairs(desk.input, "hu") == [("The boat.", "A csónak.")]


@pytest.mark.parametrize(
    ("name", "content", "mark"),
    [
        ("a.po", HEADER + GAP, "#, fuzzy\n"),
        ("a.xlf", XLIFF1.format("<trans-unit id='a'><source>The boat.</source></trans-unit>"), DRAFT),
        ("b.xlf", XLIFF2.format("<unit id='a'><segment><source>The boat.</source></segment></unit>"), INITIAL),
        ("a.tmx", tmx({"en": "The boat."}), ' changeid="MT!"'),
    ],
)
def test_a_draft_is_no_data_until_its_mark_is_taken_off(desk, name, content, mark):
    desk.fill(name, content)
    assert pairs(desk.put(f"sent-{name}", desk.text())) == [("The boat.", "")]
    desk.edit(mark, "")
    assert pairs(desk.put(f"sent-{name}", desk.fill())) == [("The boat.", "ehT taob.")] and desk.states() == [
        "approved"
    ]


def test_a_catalogue_with_no_text_is_copied(desk):
    assert desk.fill("a.xlf", XLIFF2.format("")) == XLIFF2.format("")
