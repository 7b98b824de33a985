"""Finds a table's header row and the column of each language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations

from lorelingo import languages
from lorelingo.errors import LorelingoError
from lorelingo.formats.document import Reading

HEAD = 200
"""How many rows are looked at."""
_MOSTLY, _CLEAR_LEAD = 0.6, 0.25
"""Shares of a sample's words that a dictionary knows. Names and loanwords leave related languages closer than this."""
_ROLES = {
    "source": "source src original source-text source-term original-text term input from 原文 源文 原句 "
    "源语言 來源 来源 術語 术语 用語 原語 翻訳元 ソース",
    "target": "target tgt trg dst translation translated target-text target-term translated-text reference output to "
    "译文 譯文 翻译 翻譯 翻訳 訳文 訳語 訳 译名 譯名 目标语言 目標",
    "key": "key id string-id identifier name label キー 編號 编号 键 鍵",
    "text": "text value string message content line dialogue dialog テキスト セリフ 台詞 台词 文本 内容 內容 對話 对话",
    "speaker": "speaker character actor who 話者 キャラ 角色 說話者 说话者",
    "group": "novel book chapter file document doc group scene quest "
    "小说名称 小說名稱 小说 小說 书名 書名 章节 章節 章 作品",
    "note": "note notes info comment comments description context definition 備考 備註 备注 注释 說明 说明 メモ",
    "alternatives": "alternatives alternative synonyms 別譯 别译 別訳",
    "variants": "variants aliases 別名 别名",
    "forbidden": "forbidden avoid 禁用 禁止",
    "case_sensitive": "case-sensitive casesensitive case match-case 区分大小写 區分大小寫",
    "strength": "strength 強度 强度",
    "part_of_speech": "part-of-speech partofspeech pos word-class 詞性 词性 品詞",
    "forms": "forms target-forms inflections 詞形 词形 活用形",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_ID = re.compile(r"[\d.:-]+|[A-Za-z][A-Za-z0-9]*(?:[_./:#][A-Za-z0-9]+)+|[A-Za-z]{1,6}-?\d+")


class NoColumns(LorelingoError):
    """The table does not say which column holds which language."""


@dataclass
class Layout:
    header: int = -1
    """The header's row. Data follows it."""
    columns: dict[str, int] = field(default_factory=dict)
    roles: dict[str, int] = field(default_factory=dict)


def role(label: str) -> str | None:
    return _ROLE_OF.get(languages.label_key(label))


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def _language(labels: Sequence[str], column: int, reading: Reading) -> str | None:
    label, words = labels[column], labels[column].split()
    if not words or len(words) > 3 or re.search(r"[!?。！？，、]|\.$", label):
        return None
    # `id` and `no` head a key where they come first. Later, or as the source, they are Indonesian and Norwegian.
    if (key := languages.label_key(label)) in ("id", "no"):
        later = map(languages.label_key, labels[column + 1 :])
        return key if key in reading.languages and key not in later and (column or key != reading.target) else None
    return None if role(label) or role(words[-1]) in ("note", "key") else languages.named_in(label, reading.languages)


def assign(labels: Sequence[str], reading: Reading) -> dict[str, int]:
    """The column of each language that these labels name. With no languages given: "source" and "target"."""
    named = [_language(labels, column, reading) for column in range(len(labels))]
    roles = [role(label) for label in labels]
    if not reading.languages:
        sides = [index for side in ("source", "target") for index, found in enumerate(roles) if found == side]
        return dict(
            zip(
                ("source", "target"),
                sides if len(sides) > 1 else [n for n, code in enumerate(named) if code] + sides,
                strict=False,
            )
        )
    columns: dict[str, int] = {}
    for language, wanted in reading.columns.items():
        folded = [label.strip().casefold() for label in labels]
        if wanted.casefold() in folded:
            columns[language] = folded.index(wanted.casefold())
        elif wanted.isdigit() and 0 < int(wanted) <= len(labels):
            columns[language] = int(wanted) - 1
    for least in (3, 2, 1):
        for language in reading.languages:
            if (
                language in columns
                or language in reading.columns
                or (least == 1 and reading.filling and language == reading.target)
            ):
                continue
            fits = [
                n
                for n, code in enumerate(named)
                if code and languages.closeness(language, code) == least and n not in columns.values()
            ]
            if (
                len(fits) > 1
                and len(plain := [n for n in fits if languages.spelled(labels[n], reading.languages)]) == 1
            ):
                fits = plain
            if len(fits) > 1:
                raise _unclear(f"More than one column may hold {languages.name(language)}", labels)
            columns.update({language: fits[0]} if fits else {})
    for language, side in ((reading.sources[0], "source"), (reading.target, "target")):
        if (
            language not in columns
            and language not in reading.columns
            and side in roles
            and roles.index(side) not in columns.values()
        ):
            columns[language] = roles.index(side)
    return columns


def _unclear(cause: str, labels: Sequence[str]) -> NoColumns:
    listed = ", ".join(f"{number} {label[:24]!r}" for number, label in enumerate(labels[:20], 1))
    return NoColumns(f"{cause}. The columns are {listed}. Name the source's and the target's with --columns.")


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def with_roles(header: int, columns: dict[str, int], labels: Sequence[str]) -> Layout:
    roles = {
        found: n
        for n, label in reversed(list(enumerate(labels)))
        if (found := role(label)) and n not in columns.values()
    }
    return Layout(header, columns, roles)


def find(head: Sequence[Sequence[str]], reading: Reading) -> Layout:
    """The layout of a table that holds both sides. When filling, the target's column may be one past the last."""
    sources, target = (reading.sources, reading.target) if reading.languages else (("source",), "target")
    widths = sorted(_filled(row) for row in head if _filled(row))
    if not widths:
        return Layout()
    # Above the first row that is about as full as the rest, there are only titles.
    first = next(n for n, row in enumerate(head) if _filled(row) >= min(2, widths[len(widths) // 2]))
    by_number = bool(reading.columns) and all(name.isdigit() for name in reading.columns.values())
    for number, row in enumerate(head[:20]):
        spelled = [languages.spelled(cell, reading.languages) for cell in row]
        plain = sum(
            bool(code or role(cell) or cell in reading.columns.values())
            for cell, code in zip(row, spelled, strict=True)
        )
        titled = all(_filled(above) < _filled(row) for above in head[:number])
        if (plain < 2 and not titled) or (by_number and not plain) or _filled(row) < min(2, widths[-1]):
            continue
        columns = assign(row, reading)
        has_source = any(source in columns for source in sources)
        if has_source and (target in columns or (reading.filling and plain and target not in reading.columns)):
            layout = with_roles(number, columns, row)
            if target not in columns:
                layout.columns[target] = _unheaded_target(head, layout, reading)
            return layout
        if sum(map(bool, spelled)) > 1:
            raise _unclear(f"No column is headed {languages.name(target if has_source else sources[0])}", row)
        if target in columns and reading.languages and plain > 1 and not reading.columns:
            layout = with_roles(number, columns, row)
            if len(others := _text_columns(head[number + 1 :], layout)) != 1:
                raise _unclear(f"No column is headed {languages.name(sources[0])}", row)
            return with_roles(number, {sources[0]: min(others), **columns}, row)
    if reading.columns:
        if not by_number or len(columns := assign([""] * max(map(len, head)), reading)) < 2:
            raise _unclear("The table lacks a column that --columns names", head[first])
        return Layout(first - 1, columns)
    labelled = sum(bool(role(cell)) for cell in head[first]) >= 2
    layout = with_roles(first, {}, head[first]) if labelled else Layout(first - 1)
    layout.columns = _by_content(head[layout.header + 1 :], head[first], reading, layout)
    return layout


def _text_columns(rows: Sequence[Sequence[str]], layout: Layout) -> dict[int, str]:
    """A sample of each column that holds running text and has no part yet."""
    texts = {}
    taken = {*layout.columns.values(), *(layout.roles.get(name) for name in ("key", "note", "group", "speaker"))}
    for column in range(max(map(len, rows), default=0)):
        cells = [row[column].strip() for row in rows if column < len(row) and row[column].strip()]
        boilerplate = len(cells) > 3 and len({cell[:13] for cell in cells}) == 1 and len(cells[0]) > 12
        if cells and 2 * sum(map(is_id, cells)) <= len(cells) and not boilerplate and column not in taken:
            texts[column] = "\n".join(cells)
    return texts


def _unheaded_target(head: Sequence[Sequence[str]], layout: Layout, reading: Reading) -> int:
    """A column that holds the target's language under another header, such as "Final". Else one past the last."""
    labels = head[layout.header]

    def is_target(column: int, text: str) -> bool:
        if column < len(labels) and _language(labels, column, reading):
            return False
        own, *others = (languages.resemblance(text, code, True) for code in (reading.target, *reading.sources))
        return own > _MOSTLY and own - max(others) > _CLEAR_LEAD

    found = [
        column for column, text in _text_columns(head[layout.header + 1 :], layout).items() if is_target(column, text)
    ]
    if len(found) > 1:
        raise _unclear(f"More than one column may hold {languages.name(reading.target)}", labels)
    return found[0] if found else max(map(len, head))


def _by_content(
    rows: Sequence[Sequence[str]], labels: Sequence[str], reading: Reading, layout: Layout
) -> dict[str, int]:
    texts, width = _text_columns(rows, layout), max(map(len, rows), default=0)
    blank = [column for column in range(width) if not any(row[column:] and row[column].strip() for row in rows)]
    wanted = reading.languages or ("source", "target")
    if not reading.languages and len(texts) > 1:
        return dict(zip(wanted, texts, strict=False))
    if reading.filling and len(texts) == 1:
        return {wanted[0]: min(texts), wanted[-1]: next((n for n in blank if n > min(texts)), width)}
    if len(texts) < 2:
        raise _unclear("There are not two columns of text", labels)
    choices = [
        codes for codes in (wanted, *((source, wanted[-1]) for source in wanted[:-1])) if len(codes) <= len(texts)
    ]
    for thorough in (False, True):
        fit = {
            (code, n): languages.resemblance(text, code, thorough)
            for code in wanted
            for n, text in list(texts.items())[:8]
        }
        options = [
            dict(zip(codes, order, strict=True))
            for codes in dict.fromkeys(choices)
            for order in permutations(list(texts)[:8], len(codes))
        ]
        scored = sorted(
            ((sum(map(fit.__getitem__, option.items())), option) for option in options), key=lambda pair: -pair[0]
        )
        if scored[0][0] - scored[1][0] > _CLEAR_LEAD and min(map(fit.__getitem__, scored[0][1].items())) > 0.15:
            return scored[0][1]
    if len(texts) == len(wanted) or (reading.glossary and len(texts) == 3):
        return dict(zip((wanted[0], wanted[-1]) if reading.glossary else wanted, texts, strict=False))
    raise _unclear("It is not clear which column holds which language", labels)
