"""A whole run, top to bottom. `lorelingo train` and `accelerate launch train/finetune.py` both call `train`."""

import gc
import shlex
from contextlib import ExitStack
from datetime import timedelta

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast_object_list

from lorelingo import verdict
from lorelingo.engines.pytorch import best_device
from lorelingo.errors import LorelingoError
from lorelingo.families import models
from lorelingo.families.tokenizer import Tokenizer
from lorelingo.hub import push
from lorelingo.manifest import Manifest
from lorelingo.training import export, setup
from lorelingo.training.data import Examples
from lorelingo.training.lean import streamline
from lorelingo.training.learner import Learner
from lorelingo.training.loop import Loop, Settings
from lorelingo.training.progress import STOP, Progress
from lorelingo.training.recipe import Recipe
from lorelingo.training.setup import Run
from lorelingo.training.validation import Validator


def train(recipe: Recipe) -> Manifest | None:
    """Returns the finished model's manifest, in the main process only."""
    with ExitStack() as held:
        return _train(Run.of(recipe), held)


def _train(run: Run, held: ExitStack) -> Manifest | None:
    recipe = run.recipe
    accelerator = Accelerator(
        cpu=best_device().type == "cpu",
        mixed_precision="bf16" if models.has_bf16(best_device()) else "no",
        log_with="tensorboard",
        project_dir=str(run.folder),
        kwargs_handlers=[
            InitProcessGroupKwargs(timeout=timedelta(hours=4))
        ],  # the others wait while the data is prepared
    )
    progress = Progress(run.folder, accelerator.is_main_process)
    _set_up(run, accelerator, progress, held)
    described = Manifest.load(run.work)
    if not described:
        raise LorelingoError(f"This process cannot see {run.folder}. Every machine needs the same output folder.")
    tokenizer = Tokenizer(run.spec(described), described.added, described.scripts)
    examples = Examples(
        run.work / "train.arrow", tokenizer, described.scheme, described.target, recipe.term_share, recipe.seed
    )
    held_out = Examples(run.work / "validation.arrow", tokenizer, described.scheme, described.target)
    if not len(examples):
        raise LorelingoError(
            "No pair is left to train on: each is too long, or has characters that the base cannot spell."
        )
    if not len(held_out):
        progress.say("The corpus is too small to hold lines out, so validation uses training lines.")

    on_gpu = accelerator.device.type != "cpu"
    settings = Settings.of(run, len(examples), on_gpu)
    torch.manual_seed(recipe.seed)
    learner = Learner(tokenizer, None if run.whole else recipe.rank, settings.dropout, examples.counts)
    streamline(learner.model, accelerator.device)
    plain = Examples(run.work / "train.arrow", tokenizer, described.scheme, described.target)
    quick = on_gpu or learner.model.num_parameters() < 20e6
    validator = Validator(held_out if len(held_out) else plain, described.target, 3 if quick else 1)
    precision = "bf16" if accelerator.mixed_precision == "bf16" else "float32"
    where = f"{accelerator.device.type} in {precision}"
    where += f", in {accelerator.num_processes} processes" * (accelerator.num_processes > 1)
    progress.say(f"Training on {len(examples):,} sentence pairs, on {where}.")
    state = Loop(run, settings, learner, accelerator, progress).train(examples, validator)
    accelerator.end_training()
    if not accelerator.is_main_process:
        return None

    described.curve = state.curve
    described.training |= {
        "steps": state.step,
        "best_step": state.best_step,
        "minutes": round(state.seconds / 60, 2),
        "device": accelerator.device.type,
    }
    described = export.save(run, learner, described)
    del learner, examples, held_out, plain
    accelerator.free_memory()
    gc.collect()  # scoring loads the model again
    described.scores = export.score(run, described)
    export.finish(run, described)
    _conclude(run, described, progress)
    return described


def _set_up(run: Run, accelerator: Accelerator, progress: Progress, held: ExitStack) -> None:
    """The main process works while the others wait, and all stop if it fails."""
    fault = [""]
    if accelerator.is_main_process:
        try:
            held.enter_context(setup.lock(run))
            resumed = setup.claim(run)
            (run.folder / STOP).unlink(missing_ok=True)
            if run.recipe.push:
                push.open_repo(run.recipe.push, run.recipe.public)
            if not resumed:
                setup.build(run, progress)
        except LorelingoError as error:
            fault = [str(error)]
    if cause := broadcast_object_list(fault)[0]:
        raise LorelingoError(cause)


def _conclude(run: Run, described: Manifest, progress: Progress) -> None:
    for row in described.scores:
        progress.say(f"{row['name']}: BLEU {row['bleu']:.1f}, chrF {row['chrf']:.1f} on {row['lines']} held-out lines.")
    progress.say(f"Saved to {run.folder}.")
    repo, found = run.recipe.push, verdict.of(described.scores)
    progress.say(found.words())
    if found.outcome != "better":
        progress.say("More or cleaner pairs, or more time, may help.")
        if repo:
            progress.say(
                f"It was not pushed. To push it anyway: {shlex.join(['lorelingo', 'push', str(run.folder), repo])}"
            )
    elif repo:
        progress.say(f"Pushed {repo} at {push.push(run.folder, repo, run.recipe.public)}.")
