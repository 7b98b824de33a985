"""The training loop."""

import math
import time
from dataclasses import dataclass, field

import torch
from accelerate import Accelerator

from lorelingo import storage
from lorelingo.errors import LorelingoError
from lorelingo.training.data import Batch, Examples
from lorelingo.training.learner import Learner
from lorelingo.training.optimizer import Muon
from lorelingo.training.progress import LOGS, STOP, Progress
from lorelingo.training.setup import Run
from lorelingo.training.validation import Validator

_WARM_UP, _DECAY = 0.03, 0.8
"""The shares of the run over which the learning rate rises at the start, and falls to zero at the end."""
_UNTRAINED_LOSS = 4.0
"""A base with this validation loss has much to learn, and gets the whole rate."""
_GOOD_LOSS, _FORGETS_AFTER = 2.4, 20_000
"""A base with less than this loss gets the lowest rate. Without dropout, it mostly forgets after so many examples."""


@dataclass(frozen=True)
class Settings:
    """What the recipe left to the data and the device."""

    batch_tokens: int
    learning_rate: float
    dropout: float
    epochs: float

    @classmethod
    def of(cls, run: Run, examples: int, on_gpu: bool) -> "Settings":
        recipe, scratch = run.recipe, run.recipe.from_scratch
        size = 0 if examples < 2000 else 1 if examples < 100_000 else 2
        tokens = ((512, 2048, 5120) if scratch else (512, 1280, 1536))[size] * (4 if on_gpu and size else 1)
        epochs = ((60, 25, 12) if scratch else (12, 5, 3))[size] * (1.5 if recipe.max_minutes else 1)
        # Dropout costs a fifth of a CPU's speed, and helps only where the data is seen many times.
        dropout = 0.1 if on_gpu or (scratch and size < 2) or not size else 0.0
        return cls(
            recipe.batch_tokens or tokens,
            recipe.learning_rate or (3e-3 if scratch else 2e-4 if run.whole else 2e-3),
            dropout if recipe.dropout is None else recipe.dropout,
            recipe.epochs or (math.inf if recipe.max_steps else epochs),
        )


@dataclass
class State:
    """With the weights and the optimizer, all that a run needs to resume. Every random draw follows from the step."""

    step: int = 0
    round: int = 0
    place: int = 0
    seconds: float = 0.0
    done: float = 0.0
    checked: int = 0
    """How many of the planned validations are past, whether they were held or left out."""
    losses: list[float] = field(default_factory=list)
    curve: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, torch.Tensor] = field(default_factory=dict)
    best_step: int = 0


def _merit(point: dict[str, float]) -> float:
    """The loss is steady but stops short of the best translations, and chrF on a few lines is noisy."""
    return point["chrf"] - 15 * point["validation_loss"]


class Loop:
    def __init__(
        self, run: Run, settings: Settings, learner: Learner, accelerator: Accelerator, progress: Progress
    ) -> None:
        self.run, self.settings, self.learner, self.accelerator, self.progress = (
            run,
            settings,
            learner,
            accelerator,
            progress,
        )
        self.state = State()
        self._next_validation = 0.0
        self._checkpoint = run.work / "checkpoint.pt"
        self._parallel = accelerator.prepare(learner.train())
        self._optimizer = Muon(learner, settings.learning_rate)
        if self._checkpoint.is_file():
            saved = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
            self.state = State(**saved["state"])
            learner.load_state_dict(saved["weights"], strict=False)
            self._optimizer.load_state_dict(saved["optimizer"])
            progress.say(f"Resuming at step {self.state.step}.")

    def train(self, examples: Examples, validator: Validator) -> State:
        """Leaves the best weights in the learner."""
        recipe, state = self.run.recipe, self.state
        self.accelerator.init_trackers(LOGS)
        batches = examples.round(state.round, self.settings.batch_tokens)
        if not state.curve:
            self._validate(validator)
        started, saved = time.monotonic() - state.seconds, time.monotonic()
        while state.done < 1:
            if state.place == len(batches):
                state.round, state.place = state.round + 1, 0
                batches = examples.round(state.round, self.settings.batch_tokens)
            self._step(batches[state.place])
            state.step, state.place = state.step + 1, state.place + 1
            now = time.monotonic()
            state.seconds, stop, due, affordable = self._agreed(
                now - started,
                (self.run.folder / STOP).exists(),
                now - saved >= recipe.checkpoint_seconds,
                now >= self._next_validation or not recipe.max_minutes,
            )
            state.done = max(
                stop,
                (state.round + state.place / len(batches)) / examples.rounds / self._epochs(len(examples)),
                state.step / (recipe.max_steps or math.inf),
                state.seconds / 60 / (recipe.max_minutes or math.inf),
            )
            recent = state.losses[-20:]
            self.progress.step(state.step, state.done, sum(recent) / len(recent))
            if (affordable and int(state.done * recipe.validations) > state.checked) or state.done >= 1:
                state.checked = int(state.done * recipe.validations)
                self._validate(validator)
            if due or state.done >= 1:
                self._save()
                saved = time.monotonic()
        self.progress.close()
        self.learner.load_state_dict(state.best, strict=False)
        return state

    def _agreed(self, *values: float) -> list[float]:
        """The main process's values, so that all processes decide alike."""
        if self.accelerator.num_processes == 1:
            return list(map(float, values))
        own = torch.tensor(values, device=self.accelerator.device) * self.accelerator.is_main_process
        return list(self.accelerator.reduce(own, "sum").tolist())

    def _step(self, batch: Batch) -> None:
        """Each process takes its share of one batch, so that the result does not depend on their number."""
        state, accelerator = self.state, self.accelerator
        tokens = sum(map(len, batch.labels))
        share = slice(accelerator.process_index, None, accelerator.num_processes)
        has_share = bool(batch.labels[share])
        seed = self.run.recipe.seed * 1_000_003 + state.step
        torch.manual_seed(seed * 64 + accelerator.process_index)
        loss = self._parallel(batch, seed, share if has_share else slice(1))[0] * has_share / tokens
        accelerator.backward(loss * accelerator.num_processes)
        norm = torch.nn.utils.clip_grad_norm_(
            [weight for group in self._optimizer.param_groups for weight in group["params"]], 1.0
        )
        total = float(accelerator.reduce(loss.detach(), "sum"))
        if not math.isfinite(total + float(norm)):
            raise LorelingoError(
                f"The loss is not finite at step {state.step + 1}. "
                f"The learning rate ({self.settings.learning_rate:g}) is too high, or the base's weights are damaged."
            )
        ramp = min((state.done + 1e-3) / _WARM_UP, 1.0, (1 - state.done) / _DECAY)
        self._optimizer.schedule(self._rate_share() * ramp)
        self._optimizer.step()
        self._optimizer.zero_grad()
        state.losses.append(total)
        accelerator.log({"loss": total}, step=state.step + 1)

    def _rate_share(self) -> float:
        """A base that already translates well gains little from a high rate, and forgets more."""
        if self.run.recipe.learning_rate:
            return 1.0
        return min(1.0, max(_GOOD_LOSS, self.state.curve[0]["validation_loss"]) / _UNTRAINED_LOSS)

    def _epochs(self, examples: int) -> float:
        recipe, good = self.run.recipe, self.state.curve[0]["validation_loss"] < _GOOD_LOSS
        if good and not (recipe.epochs or recipe.max_steps or self.settings.dropout):
            return min(3, max(1, _FORGETS_AFTER / examples))
        return self.settings.epochs

    def _validate(self, validator: Validator) -> None:
        state, began = self.state, time.monotonic()
        with self.accelerator.autocast():
            scores, samples = validator(self.learner)
        if state.step:  # beyond its first second, validation may take a tenth of a timed run
            self._next_validation = began + 10 * (time.monotonic() - began - 1)
        point = dict(zip(scores, self._agreed(*scores.values()), strict=True))
        self.accelerator.log(
            point | {"samples": "\n\n".join(" → ".join(sample[:2]) for sample in samples)}, step=state.step
        )
        point = {
            "step": state.step,
            "minutes": state.seconds / 60,
            "loss": sum(state.losses) / max(1, len(state.losses)),
            **point,
        }
        state.curve.append(point)
        state.losses.clear()
        self.progress.validation(point, samples)
        if not state.step:
            return
        best = max(state.curve[1:], key=_merit)
        if best is point:
            state.best_step = state.step
            state.best = {name: weight.detach().cpu().clone() for name, weight in self.learner.trained().items()}
        elif len(state.curve) - 1 - state.curve.index(best) >= self.run.recipe.patience and state.done < 1:
            self.progress.say(f"Stopping early: nothing has been better since step {state.best_step}.")
            state.done = 1.0

    def _save(self) -> None:
        if self.accelerator.is_main_process:
            weights = {name: weight.detach() for name, weight in self.learner.trained().items()}
            with storage.staged(self._checkpoint) as scratch:
                torch.save(
                    {"state": vars(self.state), "weights": weights, "optimizer": self._optimizer.state_dict()}, scratch
                )
