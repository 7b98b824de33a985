"""The tokens that a translation into one language can need. The output layer is spent on these alone."""

from itertools import islice

import regex

from lorelingo import languages, lexicon
from lorelingo.families.tokenizer import SPACE, Tokenizer

_CASES = (str, str.lower, str.title)
_STARTS = ("", SPACE)
MOST_COPIES = len(_CASES) * len(_STARTS)
_WORD_PIECE = regex.compile(r"\p{L}{3}")


def always(tokenizer: Tokenizer, language: str) -> set[int]:
    """Marian's target pieces, or the pieces of a shared vocabulary that spell the language's words."""
    ids = {index for index, piece in enumerate(tokenizer.pieces) if len(piece) == 1}
    own = {piece: tokenizer.id_of(piece) or 0 for piece in tokenizer.own_pieces("target")}
    if tokenizer.spec.family.has_target_pieces:
        ids.update(own.values())
    else:
        ids.update(index for piece, index in own.items() if not _WORD_PIECE.search(piece))
        spelled = _dictionary_ids(tokenizer, language)
        ids.update(spelled or (index for piece, index in own.items() if languages.letters(language).search(piece)))
    return ids.difference(tokenizer.banned) | {tokenizer.eos, tokenizer.unk}


def copies(tokenizer: Tokenizer, index: int) -> set[int]:
    """What a source token adds for its own sentence: itself, in either case and at any place in a word."""
    word = tokenizer.pieces[index].lstrip(SPACE)
    forms = (start + cased(word) for start in _STARTS for cased in _CASES)
    return {found for form in forms if (found := tokenizer.id_of(form)) is not None}


def _dictionary_ids(tokenizer: Tokenizer, language: str) -> set[int]:
    words = iter(lexicon.of(language) or ())
    ids: set[int] = set()
    while text := " ".join(islice(words, 500)):
        ids.update(tokenizer.encode(text, "target"))
    for index in list(ids):  # any word may open a sentence
        word = tokenizer.pieces[index]
        if word.startswith(SPACE) and (capital := tokenizer.id_of(word.title())) is not None:
            ids.add(capital)
    return ids
