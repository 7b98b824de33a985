"""The target of `accelerate launch`. It takes the arguments of `lorelingo train`, and runs the same loop."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # so that a plain clone runs

from lorelingo.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
