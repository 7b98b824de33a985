import pytest

from lorelingo.project.matching import align

A, B, C, D, E = "the gate is shut", "nobody sails tonight", "twelve red apples", "a cold wind blows", "where is my key"


@pytest.mark.parametrize(
    ("new", "places"),
    [
        ([A, "x", "y", D, E], [0, 1, 2, 3, 4]),
        (["x", A, B, C, D, "y"], [None, 0, 1, 2, 3, 4]),
        ([A, "x", D, E], [0, None, 3, 4]),
        ([A, C + "!", D, E], [0, 2, 3, 4]),
        ([E, D, "x", B, A + "!"], [4, 3, None, 1, 0]),
        (["x", B + "!", "y", "z", D + "!", "w"], [0, 1, None, None, 3, 4]),
        ([A, C + "!", D + "!", "x", E], [0, 2, 3, None, 4]),
        ([A, D + "!", C, "x", E], [0, None, 2, None, 4]),
        ([A, E, C, D, "x"], [0, 4, 2, 3, None]),
    ],
    ids=[
        "rewritten in place",
        "one added above",
        "two became one",
        "one of two clearly stayed",
        "sorted",
        "all rewritten, and one split",
        "one deleted and one added",
        "place and likeness disagree",
        "one rewritten and swapped",
    ],
)
def test_lines_are_known_by_their_text_and_order(new, places):
    pairs = align([A, B, C, D, E], new)
    assert [pairs.get(place) for place in range(len(new))] == places
