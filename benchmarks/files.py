"""`prepare`, `terms mine`, `fill` and `compare` as commands, on the FFXIV dump and on copies of it."""

import re
import tempfile
import zipfile
from pathlib import Path

from benchmarks.common import command, parser, read, row


def multiplied(dump: Path, path: Path, times: int) -> Path:
    """Each copy's sentences end in another character, so that they are not dropped as duplicates."""
    with zipfile.ZipFile(dump) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in (name for name in source.namelist() if name.endswith(".csv")):
            text = source.read(name).decode()
            for copy in range(times):
                archive.writestr(
                    f"{name[:-4]}-{copy}.csv", re.sub("(?=[。！？])", "甲乙丙丁戊己庚辛壬癸"[copy % 10], text)
                )
    return path


def main() -> None:
    made = parser(__doc__)
    made.add_argument("--marian", required=True, help="a small ja→zh Marian")
    made.add_argument("--times", type=int, default=1)
    made.add_argument("--only", nargs="+", default=["prepare", "mine", "fill", "compare"])
    options = made.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, dump = Path(scratch), options.data / "ffxiv/languages.zip"
        dump = multiplied(dump, folder / "large.zip", options.times) if options.times > 1 else dump
        test = (options.data / "ffxiv/test.jsonl").read_bytes()
        (folder / "test.jsonl").write_bytes(test * options.times)
        lines = read(folder / "test.jsonl", "ja", "zh-Hant").rows
        row("Command", "Seconds", "MB")
        commands = {
            "prepare": ("prepare", dump, "-o", folder / "prepared"),
            "mine": ("terms", "mine", dump, "-o", folder / "terms.tsv"),
            "fill": ("fill", dump, "-o", folder / "tw", "--model", options.marian),
            "compare": ("compare", folder / "test.jsonl", "--model", options.marian, "--model", options.marian),
        }
        for name in options.only:
            label = f"{name}, {len(lines):,} lines" if name == "compare" else name
            command(label, *commands[name], "--from", "ja", "--to", "zh-Hant")


if __name__ == "__main__":
    main()
