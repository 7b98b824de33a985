"""The tokens that a translation into one language can need. The output layer is spent on these alone."""

from itertools import islice

import regex

from lorelingo import languages
from lorelingo.families.tokenizer import SPACE, Tokenizer

MOST_COPIES = 6
_WORD_PIECE = regex.compile(r"\p{L}{3}")


def always(tokenizer: Tokenizer, language: str) -> set[int]:
    """Marian's target pieces, or the pieces of a shared vocabulary that spell the language's words."""
    ids = {index for index, piece in enumerate(tokenizer.pieces) if len(piece) == 1}
    own = {piece: tokenizer.id_of(piece) or 0 for piece in tokenizer.own_pieces("target")}
    if not tokenizer.spec.is_t5:
        ids.update(own.values())
    else:
        ids.update(index for piece, index in own.items() if not _WORD_PIECE.search(piece))
        spelled = _dictionary_ids(tokenizer, language)
        ids.update(spelled or (index for piece, index in own.items() if languages.letters(language).search(piece)))
    return ids.difference(tokenizer.banned)


def copies(tokenizer: Tokenizer, index: int) -> set[int]:
    """What a source token adds for its own sentence: itself, in either case and at any place in a word."""
    word = tokenizer.pieces[index].lstrip(SPACE)
    forms = (space + form for space in ("", SPACE) for form in (word, word.lower(), word.title()))
    return {found for form in forms if (found := tokenizer.id_of(form)) is not None}


def _dictionary_ids(tokenizer: Tokenizer, language: str) -> set[int]:
    from simplemma.strategies import DefaultDictionaryFactory

    try:
        words = iter(DefaultDictionaryFactory(cache_max_size=0).get_dictionary(languages.base(language)))
    except ValueError:  # no dictionary for this language
        return set()
    ids: set[int] = set()
    while text := " ".join(islice(words, 500)):
        ids.update(tokenizer.encode(text, "target"))
    for index in list(ids):  # any word may open a sentence
        word = tokenizer.pieces[index]
        if word.startswith(SPACE) and (capital := tokenizer.id_of(word.title())) is not None:
            ids.add(capital)
    return ids
