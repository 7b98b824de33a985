"""One language's strings in a JSON value, known by labels that are the same in every language's version of it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lorelingo.errors import LorelingoError
from lorelingo.formats import columns
from lorelingo.formats.document import Entry, Skip
from lorelingo.formats.jsontext import Path

MAX_DEPTH = 50
_MESSAGE_KEYS = ("message", "defaultMessage")
"""In WebExtension and FormatJS files, an object with one of these is one message, and the rest of it is about that."""
_ABOUT_A_MESSAGE = {"description", "placeholders", "id", "comment", "context", "meaning"}
_SETTING_KEYS = ("id", "key", "type", "$schema")
_LOWER_CASE_PATH = re.compile(r"[a-z]+(?:/[a-z]+)+")


def key_of(path: Path) -> str:
    return "/".join(str(part).replace("~", "~0").replace("/", "~1") for part in path)


def name_of(path: Path) -> str:
    """A place in a list is no name."""
    return "" if any(isinstance(step, int) for step in path) else key_of(path)


def _ids(items: list[Any]) -> list[str | int] | None:
    """Labels for a list of records that each have an id of their own."""
    for field in ("id", "key"):
        ids = [
            n if item is None else isinstance(item, dict) and field in item and f"{field}={item[field]}"
            for n, item in enumerate(items)
        ]
        if not any(label is False for label in ids) and len(set(ids)) == len(ids):
            return ids
    return None


def walk(node: Any, path: Path = (), labels: Path = ()) -> Iterator[tuple[Path, Path, Any]]:
    """Every value, with its path and its labels."""
    if len(path) > MAX_DEPTH:
        raise LorelingoError(f"The JSON is nested more than {MAX_DEPTH} deep.")
    yield path, labels, node
    if isinstance(node, dict):
        for name, child in node.items():
            yield from walk(child, (*path, name), (*labels, name))
    elif isinstance(node, list):
        for place, label in enumerate(_ids(node) or range(len(node))):
            yield from walk(node[place], (*path, place), (*labels, label))


class Strings:
    def __init__(self, node: Any, path: Path = ()) -> None:
        self._nodes = {labels: (place, value) for place, labels, value in walk(node, path)}
        self.texts = {labels: value for labels, (_, value) in self._nodes.items() if isinstance(value, str) and labels}
        self._appended: dict[Path, dict[str, int]] = {}
        self.origins: dict[Path, Path] = {}
        """For the paths that `place` has given out, where the model has the same value."""

    def entries(self, language: str) -> Iterator[tuple[Path, Entry]]:
        messages = {labels for labels, (_, node) in self._nodes.items() if isinstance(node, dict) and _is_message(node)}
        for labels, text in self.texts.items():
            is_aside = any(labels[:n] in messages and labels[n] not in _MESSAGE_KEYS for n in range(len(labels)))
            skip = Skip.NO_MESSAGE if is_aside else Skip.INTERNAL if _is_internal(labels, text) else None
            context = key_of(tuple(step for step in labels if isinstance(step, str)))
            yield labels, Entry(key_of(labels), {language: text}, name=name_of(labels), context=context, skip=skip)

    def _depth(self, labels: Path) -> int:
        """How many of the labels lead to a value here."""
        return next(depth for depth in range(len(labels), -1, -1) if labels[:depth] in self._nodes)

    def has_room(self, labels: Path, model: "Strings") -> bool:
        """False where this language has another structure, such as plural forms for the model's one string."""
        depth = self._depth(labels)
        ours, theirs = self._nodes[labels[:depth]][1], model._nodes[labels[:depth]][1]
        if isinstance(ours, list) and isinstance(theirs, list) and ours:
            return bool(_ids(ours)) == bool(_ids(theirs))
        return ours in (None, "") or type(ours) is type(theirs)

    def place(self, labels: Path, model: "Strings") -> Path:
        """The path for one of the model's strings. A record that a list lacks goes at its end."""
        depth = self._depth(labels)
        (path, node), origin = self._nodes[labels[:depth]], model._nodes[labels[:depth]][0]
        rest = model._nodes[labels][0][len(origin) :]
        self.origins[path] = origin
        # Where ids count the places, as in RPG Maker, the game finds a record by its place.
        if (
            rest
            and isinstance(node, list)
            and isinstance(label := labels[depth], str)
            and not (label.endswith(f"={rest[0]}") and len(node) <= int(rest[0]))
        ):
            appended = self._appended.setdefault(path, {})
            place = appended.setdefault(label, len(node) + len(appended))
            self.origins[*path, place] = (*origin, rest[0])
            return (*path, place, *rest[1:])
        return path + rest


def _is_message(node: Mapping[str, Any]) -> bool:
    texts = [key for key in _MESSAGE_KEYS if isinstance(node.get(key), str)]
    return len(texts) == 1 and node.keys() - texts <= _ABOUT_A_MESSAGE


def _is_internal(labels: Path, text: str) -> bool:
    """`"type": "weapon"` and `ui/icon.png` are settings. `"type": "Type"` and `On/Off` are labels."""
    if str(labels[0]).startswith("@"):  # Flutter's notes
        return True
    if labels[-1] in _SETTING_KEYS and text.isascii() and " " not in text:
        return text != str(labels[-1]).title()
    is_choice = "/" in text and text.replace("/", "").isalpha() and not _LOWER_CASE_PATH.fullmatch(text)
    return columns.is_id(text) and not is_choice
