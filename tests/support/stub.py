"""A backend with no model, for the translator's tests."""

from lorelingo import Glossary, Translator
from lorelingo.backends.interface import Draft, Score
from lorelingo.backends.loading import System
from lorelingo.markup import MARKUP


class Stub:
    """Answers from a script, and writes any other source in capitals.

    An answer is a text, a list of which a plain search gets only the first, or a function of the segment and search.
    `likes` are stretches of text that it finds more likely than any other.
    """

    size, reads_terms, reads_second = 0, False, False

    def __init__(self, script=None, likes=(), lacks=""):
        self.script, self.likes, self.lacks = script or {}, likes, set(lacks)
        self.calls = []

    def generate(self, segments, search):
        self.calls.append([self.shown(segment) for segment in segments])
        return [self._drafts(segment, search) for segment in segments]

    @staticmethod
    def shown(segment):
        """The source, with each hint in place of its term."""
        text = segment.source
        for start, end, target in reversed(segment.terms):
            text = f"{text[:start]}|{target}|{text[end:]}"
        return text

    def _drafts(self, segment, search):
        answer = self.script.get(self.shown(segment), segment.source.upper())
        answer = answer(segment, search) if callable(answer) else answer
        texts = [answer] if isinstance(answer, str) else answer[: search.count]
        return [Draft(text, -0.1 * rank) for rank, text in enumerate(texts, 1)]

    def score(self, questions):
        self.calls.append([question.segment.source for question in questions])
        return [
            [Score(5.0 * sum(one in text for one in self.likes) - 20, 10) for text in own.texts] for own in questions
        ]

    def unreadable(self, text):
        return self.lacks & set(text)

    def can_write(self, text):
        return not self.lacks & set(text)

    def words(self):
        return []

    def times_asked(self, source):
        return sum(source in call for call in self.calls)


def translator(backend=None, terms=(), source="en", target="de", markup=MARKUP):
    system = System("stub", backend or Stub(), (source,), (source,), target, "stub")
    return Translator(system, Glossary(terms), markup)
