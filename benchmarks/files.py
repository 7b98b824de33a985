"""`prepare`, `terms mine`, `fill` and `compare` as commands, on the FFXIV dump and on copies of it."""

import re
import tempfile
import zipfile
import zlib
from argparse import Namespace
from pathlib import Path

from benchmarks.common import command, parser, row


def inputs(data: Path, folder: Path, times: float) -> tuple[Path, Path]:
    """The dump and the test set, or a share of each, or several copies.

    Each copy's sentences end in another character, so that they are not dropped as duplicates.
    """

    def copies(text: str) -> list[str]:
        ends = "甲乙丙丁戊己庚辛壬癸"[: int(times)]
        return [re.sub("(?=[。！？])", end, text) for end in ends] if times > 1 else [text]

    dump, test, every = folder / "dump.zip", folder / "test.jsonl", max(1, round(1 / times))
    with (
        zipfile.ZipFile(data / "ffxiv/languages.zip") as source,
        zipfile.ZipFile(dump, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in source.namelist():
            if name.endswith(".csv") and zlib.crc32(Path(name).name.encode()) % every == 0:
                for copy, text in enumerate(copies(source.read(name).decode())):
                    archive.writestr(f"{name[:-4]}-{copy}.csv" if copy else name, text)
    rows = (data / "ffxiv/test.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)[::every]
    test.write_text("".join(copies("".join(rows))), encoding="utf-8")
    return dump, test


def options_for(description: str | None) -> Namespace:
    made = parser(description)
    made.add_argument("--marian", required=True, help="a small ja→zh Marian")
    made.add_argument("--times", type=float, default=1, help="the size of the input, up to 10")
    made.add_argument(
        "--only", nargs="+", default=["prepare", "mine", "fill", "compare"], help="also: refill, after fill"
    )
    return made.parse_args()


def main() -> None:
    options = options_for(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        dump, test = inputs(options.data, folder := Path(scratch), options.times)
        row("Command", "Seconds", "MB")
        commands = {
            "prepare": ("prepare", dump, "-o", folder / "prepared"),
            "mine": ("terms", "mine", dump, "-o", folder / "terms.tsv"),
            "fill": ("fill", dump, "-o", folder / "tw", "--model", options.marian),
            "refill": ("fill", dump, "-o", folder / "tw", "--model", options.marian),
            "compare": ("compare", test, "--model", options.marian, "--model", options.marian),
        }
        for name in options.only:
            command(name, *commands[name], "--from", "ja", "--to", "zh-Hant")


if __name__ == "__main__":
    main()
