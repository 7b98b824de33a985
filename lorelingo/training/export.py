"""Writes the finished folder, and scores it against its baseline."""

import json
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import peft
from safetensors.torch import save_file

from lorelingo import manifest, metrics, storage
from lorelingo.backends.loading import CannotTranslate
from lorelingo.hub import card
from lorelingo.hub.pull import CARD, SHARED_FILES
from lorelingo.manifest import Manifest
from lorelingo.terms import files
from lorelingo.terms.glossary import Glossary
from lorelingo.training.learner import Learner
from lorelingo.training.progress import STOP
from lorelingo.training.setup import Run
from lorelingo.translator import Request, Translator

_SCORED = 500


def save(run: Run, learner: Learner, described: Manifest) -> Manifest:
    """Write to the work folder, where the model can be scored before it takes the place of any earlier one."""
    folder, tokenizer = run.work / "model", learner.tokenizer
    shutil.rmtree(folder, ignore_errors=True)
    (folder / manifest.LOCAL).mkdir(parents=True)
    model = learner.settle().cpu()
    if run.whole:
        model.save_pretrained(folder)
        described = replace(described, added=[], scripts=[])
    else:
        _save_adapter(learner, described, folder)
    tokenizer.spec.family.save_tokenizer(tokenizer, folder, run.whole)
    if not run.whole and described.base and not described.base.commit:
        storage.write_file(folder / manifest.BASE_PATH, str(tokenizer.spec.folder.resolve()))
    if glossary := run.glossary():
        storage.write_file(folder / manifest.GLOSSARY, files.to_json(glossary))
    storage.write_file(folder / manifest.RECIPE, run.recipe.shared(described.base.id if described.base else run.base))
    described.save(folder)
    return described


def _save_adapter(learner: Learner, described: Manifest, folder: Path) -> None:
    """Not by `save_pretrained`, which would record the base's local path and write whole embeddings."""
    adapted = learner.peft[0]
    weights = peft.get_peft_model_state_dict(adapted, save_embedding_layers=False)
    save_file(
        {name: weight.contiguous() for name, weight in weights.items()},
        folder / manifest.ADAPTER_WEIGHTS,
        {"format": "pt"},
    )
    if learner.rows:
        save_file({name: rows.detach().cpu() for name, rows in learner.rows.items()}, folder / manifest.ADDED_ROWS)
    config = adapted.peft_config["default"]
    settings = {
        "peft_type": "LORA",
        "task_type": "SEQ_2_SEQ_LM",
        "base_model_name_or_path": described.base and described.base.id,
        "revision": described.base and described.base.commit,
        "r": config.r,
        "lora_alpha": config.lora_alpha,
        "target_modules": sorted(config.target_modules),
        "inference_mode": True,
    }
    storage.write_file(folder / manifest.ADAPTER_CONFIG, json.dumps(settings, indent=1))


def score(run: Run, described: Manifest) -> list[metrics.Scores]:
    """Through the translator, as users will run both. A base that cannot translate the pair gives way to the source."""
    reading = run.reading
    rows = list(run.corpus.rows("test", reading)) or list(run.corpus.rows("validation", reading))
    rows = [row for row in rows if row.texts.get(reading.sources[0]) and row.texts.get(reading.target)]
    if not (rows := rows[:: 1 + len(rows) // _SCORED]):
        return []
    requests = [Request({code: row.texts.get(code, "") for code in reading.sources}) for row in rows]

    def outputs(model: str | Path) -> list[str]:
        patterns, dialects = run.recipe.patterns, run.recipe.dialects
        translator = Translator.load(model, reading.sources, reading.target, patterns=patterns, dialects=dialects)
        return [result.text for result in translator.using(Glossary()).translate(requests)]

    baseline = "the source, copied", [row.texts[reading.sources[0]] for row in rows]
    if base := described.base:
        with suppress(CannotTranslate):
            baseline = base.id, outputs(f"{base.id}@{base.commit}" if base.commit else run.base)
    own = "this adapter" if described.adapter else "this model", outputs(run.work / "model")
    return metrics.score([baseline, own], [row.texts[reading.target] for row in rows], reading.target)


def finish(run: Run, described: Manifest) -> None:
    made = run.work / "model"
    described.save(made)
    storage.write_file(made / CARD, card.render(described, None))
    storage.write_file(made / ".gitignore", f"/{manifest.LOCAL}/\n")
    shutil.copyfile(run.work / "seen.npy", made / manifest.SEEN_LINES)
    if run.corpus.folder.is_relative_to(run.work):
        shutil.copyfile(run.corpus.path("test"), made / manifest.HELD_OUT)
    for name in (*SHARED_FILES, manifest.BASE_PATH, manifest.SEEN_LINES, manifest.HELD_OUT, STOP):
        (run.folder / name).unlink(missing_ok=True)
    for path in sorted(made.rglob("*"), key=lambda path: path.name == manifest.MANIFEST):
        if path.is_file() and not (run.folder / path.relative_to(made)).exists():
            path.replace(run.folder / path.relative_to(made))
    shutil.rmtree(run.work)
