"""Finds a source that is translated in two ways."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import regex

from lorelingo.terms.glossary import fold

_NO_DIFFERENCE = regex.compile(r"\([_&~]\w\)|[\W_]+")
"""Punctuation, spacing and a menu's shortcut."""


def inconsistent(rows: Sequence[tuple[Hashable, str]]) -> set[int]:
    """Of rows of a source and its translation, those that differ from its commonest. In a tie, all differ."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for number, (source, _) in enumerate(rows):
        groups[source].append(number)
    found: set[int] = set()
    for numbers in (numbers for numbers in groups.values() if len(numbers) > 1):
        wordings = {number: _NO_DIFFERENCE.sub("", fold(rows[number][1])) for number in numbers}
        (usual, most), *others = Counter(wordings.values()).most_common(2)
        if others:
            found.update(number for number in numbers if wordings[number] != usual or others[0][1] == most)
    return found
