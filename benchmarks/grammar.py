"""Prints translations of lines with a glossary's terms, for a reader to label: is the grammar right at each term?"""

import random
import re
from pathlib import Path

from benchmarks.common import T5, parser, read
from lorelingo import Translator, metrics

_LEAST_WORDS = 3
"""A name by itself has no grammar."""


def main() -> None:
    made = parser(__doc__)
    made.add_argument("--lines", type=Path, default=Path("wesnoth/test/de.po"), help="in the data folder")
    made.add_argument("--glossary", type=Path, default=Path(__file__).with_name("wesnoth-terms.tsv"))
    made.add_argument("--count", type=int, default=80)
    made.add_argument("--model", default=T5)
    options = made.parse_args()
    test, translator = (
        read(options.data / options.lines, "en", "de"),
        Translator.load(options.model, "en", "de", options.glossary),
    )
    # Not by the product's matcher, so that every release is given the same lines.
    any_term = re.compile(
        rf"\b(?:{'|'.join(re.escape(term.source) for term in translator.glossary)})s?\b", re.IGNORECASE
    )
    pairs = sorted({pair for pair in zip(test.sources, test.references, strict=True) if any_term.search(pair[0])})
    pairs = random.Random(0).sample([pair for pair in pairs if len(pair[0].split()) >= _LEAST_WORDS], options.count)
    results = translator.translate([source for source, _ in pairs])
    for number, ((source, _), result) in enumerate(zip(pairs, results, strict=True), 1):
        print(f"{number} {source!r}\n  {result.text!r} {' '.join(result.flags)}")
    scores = metrics.quick([result.text for result in results], [reference for _, reference in pairs], "de")
    print(f"chrF {scores['chrf']:.2f}")


if __name__ == "__main__":
    main()
