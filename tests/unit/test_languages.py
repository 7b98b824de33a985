import pytest

from lorelingo import LorelingoError, languages, orthography


@pytest.mark.parametrize(
    ("spelling", "code"),
    [
        ("zh-TW", "zh-Hant"),
        ("zh_TW", "zh-Hant"),
        ("tw", "zh-Hant"),
        ("jp", "ja"),
        ("chs", "zh-Hans"),
        ("pt_br", "pt-BR"),
        ("zh-Hant-TW", "zh-Hant"),
        ("Finnish", "fi"),
        ("hun", "hu"),
        ("sr@latin", "sr-Latn"),
        ("ca-valencia", "ca-valencia"),
        ("de_DE.UTF-8", "de-DE"),
    ],
)
def test_spellings(spelling, code):
    assert languages.normalize(spelling) == code


@pytest.mark.parametrize(
    ("code", "name", "scripts", "forms"),
    [
        ("el", "Greek", ("Grek",), 2),
        ("sr-Latn", "Serbian", ("Latin",), 3),
        ("cy", "Welsh", ("Latin",), 6),
        ("qaa", "qaa", (), 2),
    ],
)
def test_facts_come_from_cldr(code, name, scripts, forms):
    assert (languages.name(code), languages.scripts(code)) == (name, scripts)
    assert languages.plural_forms(code).startswith(f"nplurals={forms};")


@pytest.mark.parametrize("label", ["id", "to", "No", "key", "new", "bin", "en_text", "en_id", "Fang"])
def test_ordinary_labels_are_no_languages(label):
    assert languages.spelled(label, ("en", "de")) is None


def test_nonsense_is_refused():
    with pytest.raises(LorelingoError, match="not a language"):
        languages.normalize("../etc/passwd")


@pytest.mark.parametrize(
    ("text", "expected"), [("为什么在这里", "為什麼在這裡"), ("爲了家裏", "為了家裡"), ("皇后走了三里", "皇后走了三里")]
)
def test_taiwan_forms(text, expected):
    assert orthography.to_script(text, "zh-Hant") == expected


def test_punctuation_is_full_width_but_for_numbers():
    assert orthography.punctuate('他說:"好,給你1,000.5元!"', "zh-Hant") == "他說：「好，給你1,000.5元！」"
