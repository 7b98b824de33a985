"""The entry point of a Space. LORELINGO_MODELS lists its models, with commas between them."""

import os

from lorelingo.ui.app import launch
from lorelingo.ui.settings import Settings

if __name__ == "__main__":
    launch(Settings(tuple(os.environ.get("LORELINGO_MODELS", "").replace(",", " ").split())))
