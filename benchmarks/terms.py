"""Terms and markup: how often they land, what that does to the scores, and how fast a glossary is."""

import random
import tempfile
from pathlib import Path

from benchmarks.common import T5, parser, read, row, timed
from lorelingo import Glossary, Translator, languages, metrics
from lorelingo.corpus import sources
from lorelingo.evaluation.testset import TestSet
from lorelingo.formats import Reading
from lorelingo.markup import MARKUP
from lorelingo.terms import files, mine


def show(label: str, test: TestSet, translator: Translator, terms: bool = True, retry: bool = True) -> None:
    outputs = [result.text for result in translator.translate(test.requests(terms), retry=retry)]
    [scores] = metrics.score([("", outputs)], test.references, test.reading.target)
    row(label, metrics.term_rate(outputs, test.terms(translator.glossary)), scores["bleu"], scores["chrf++"])


def game(data: Path, marian: str) -> None:
    reading, dump = Reading(("ja",), "zh-Hant"), [data / "ffxiv/languages.zip"]
    names: dict[tuple[str, str], None] = {}
    pairs: dict[tuple[str, str], None] = {}
    for entry in sources.entries(dump, reading):
        source, target = (MARKUP.plain(entry.texts.get(code, "")).strip() for code in reading.languages)
        if source and target and not entry.internal:
            (names if entry.is_name else pairs)[source, target] = None
    listed = {name for name, _ in names}
    best = [one.term for one in mine.mine(list(pairs), "ja", "zh-Hant")[:200] if one.term.source in listed]
    agreeing = sum((term.source, term.target) in names for term in best)
    print(f"Of the 200 best mined terms, the name sheets list {len(best)}, and agree with {agreeing}.")
    translator = Translator.load(marian, "ja", "zh-Hant")
    named = translator.using(Glossary(one.term for one in mine.from_names(names, list(pairs), "ja")))
    test = read(data / "ffxiv/test.jsonl", "ja", "zh-Hant")
    show("FFXIV, no glossary", test, translator)
    show("FFXIV, name sheets", test, named)
    marked = read(data / "ffxiv/test-markup.jsonl", "ja", "zh-Hant").sources
    outputs = [result.text for result in named.translate(marked)]
    changed = sum(MARKUP.codes(one) != MARKUP.codes(other) for one, other in zip(marked, outputs, strict=True))
    left = sum(bool(languages.KANA.search(MARKUP.words(text))) for text in outputs)
    print(f"Of {len(marked)} marked-up lines, {changed} have changed codes and {left} have kana left.")


def matching(lines: list[str]) -> None:
    chance = random.Random(0)
    words = sorted({word for line in lines for word in line.split() if word.isalpha()})
    terms = {" ".join(chance.sample(words, 2)) for _ in range(100_000)} | set(words[::20])
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "terms.tsv").write_text("".join(f"{term}\t詞語\n" for term in terms), encoding="utf-8")
        glossary, loading = timed(lambda: files.read(path, Reading(("en",), "zh")).glossary)
    loading += timed(lambda: glossary.match("a", "en"))[1]
    _, seconds = timed(lambda: [glossary.match(line, "en") for line in lines])
    print(f"{len(glossary):,} terms load in {loading:.1f} s, and match {len(lines) / seconds:,.0f} lines a second.")


def main() -> None:
    made = parser(__doc__)
    made.add_argument("--marian", help="a small ja→zh Marian")
    made.add_argument("--adapter", help="a term-aware en→de adapter")
    options = made.parse_args()
    matching(read(options.data / "tatoeba/cmn.txt", "en", "zh").sources)
    row("Test", "Terms", "BLEU", "chrF++")
    for name in ("wmt25-ende", "iate-414"):
        test, base = read(options.data / f"terminology/{name}.jsonl", "en", "de"), Translator.load(T5, "en", "de")
        show(f"{name}, no glossary", test, base, terms=False)
        show(f"{name}, terms", test, base)
        if options.adapter:
            show(f"{name}, adapter, one pass", test, adapter := Translator.load(options.adapter), retry=False)
            show(f"{name}, adapter", test, adapter)
    if options.marian:
        game(options.data, options.marian)


if __name__ == "__main__":
    main()
