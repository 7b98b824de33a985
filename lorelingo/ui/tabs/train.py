"""The Train tab."""

import re
from pathlib import Path
from typing import Any

import gradio as gr

from lorelingo import languages, pages, storage, verdict
from lorelingo.backends import catalog
from lorelingo.corpus.prepare import prepare
from lorelingo.errors import LorelingoError
from lorelingo.formats import Reading
from lorelingo.manifest import Manifest
from lorelingo.terms import files
from lorelingo.training.progress import events
from lorelingo.ui.job import Job
from lorelingo.ui.pool import Offer
from lorelingo.ui.studio import Studio, Visitor
from lorelingo.ui.widgets import Page, language_choices, notes, words

_SCRATCH = ("scratch:transformer", "scratch:lstm")
_MOST_MINUTES = 60
"""For a visitor to a shared server."""


def build(page: Page) -> None:
    studio = page.studio
    if not studio.settings.trains:
        gr.HTML(f'<div class="ll"><p class="ll-note">{words("training_off")}</p></div>')
        return
    with gr.Row():
        corpus = gr.File(label=words("corpus"), file_count="multiple", height=190, min_width=280, elem_id="corpus")
        with gr.Column(scale=2, min_width=280):
            with gr.Row():
                sources = gr.Dropdown(
                    language_choices(), label=words("from"), multiselect=True, max_choices=2, elem_id="train-from"
                )
                target = gr.Dropdown(language_choices(), label=words("to"), allow_custom_value=True, elem_id="train-to")
            with gr.Row():
                base = gr.Dropdown(
                    _bases(studio), label=words("base"), allow_custom_value=True, scale=2, elem_id="train-base"
                )
                name = gr.Textbox("my-adapter", label=words("name"), max_lines=1, min_width=110, elem_id="train-name")
                minutes = gr.Number(10, label=words("minutes"), min_width=80, elem_id="train-minutes")
    with gr.Row():
        inspect = gr.Button(words("check_corpus"), elem_id="train-check")
        start = gr.Button(words("start"), variant="primary", elem_id="train-start")
        stop = gr.Button(words("stop"), elem_id="train-stop")
    status = gr.HTML(elem_id="train-status")
    with gr.Column(visible=False) as finished:
        use = gr.Button(words("use"), variant="primary", elem_id="train-use")
        with gr.Row(equal_height=True):
            repo = gr.Textbox(label=words("repo"), elem_id="train-repo")
            token = gr.Textbox(label=words("token"), type="password", elem_id="train-token")
            push = gr.Button(words("push"), elem_id="train-push")
    pushed, corpus_report = gr.HTML(elem_id="train-pushed"), gr.HTML(elem_id="corpus-report")
    timer = gr.Timer(1, active=False)
    watched = [status, finished, timer]

    def watch(visitor: Visitor) -> list[Any]:
        if not (job := _job_of(studio, visitor)):
            return ["", gr.update(visible=False), gr.update(active=False)]
        state, found = job.state, events(job.folder)
        described = Manifest.load(job.folder) if state == "finished" else None
        shown = pages.render(
            "training",
            locale=visitor.locale,
            state=state,
            verdict=described and verdict.of(described.scores),
            cause=studio.told(job.cause),
            steps=[event for event in found if "done" in event],
            checks=[event for event in found if "samples" in event],
            messages=[studio.told(event["message"]) for event in found if "message" in event],
        )
        return [shown, gr.update(visible=state == "finished"), gr.update(active=state == "running")]

    page.on([timer.tick], outputs=watched, show_progress="hidden")(watch)

    @page.on([page.chosen.change], page.choice, [sources, target, base, *watched], show_progress="hidden")
    def fit(visitor: Visitor, system: str, source: str, target: str) -> list[Any]:
        if found := studio.pool.adapter(studio.offer(visitor, system)):
            system = found.spec.name
        return [
            [source] * (source in languages.COMMON),
            target,
            system if system in _bases(studio) else gr.skip(),
            *watch(visitor),
        ]

    @page.on([inspect.click], [corpus, sources, target, base], [corpus_report], concurrency_limit=1)
    def check(visitor: Visitor, uploads: list[str], sources: list[str], target: str, base: str) -> str:
        paths, reading = _corpus(studio, uploads, sources, target)
        model = _base(studio, base)
        tokenizer = None if model in _SCRATCH else studio.pool.locate(Offer(model)).tokenizer()
        return prepare(paths, reading, visitor.folder / "corpus", base=tokenizer).html(tokenizer, False, visitor.locale)

    @page.on([start.click], [corpus, sources, target, base, name, minutes], watched, concurrency_limit=1)
    def begin(visitor: Visitor, *values: Any) -> list[Any]:
        uploads, sources, target, base, name, minutes = values
        paths, reading = _corpus(studio, uploads, sources, target)
        if studio.job and studio.job.state == "running":
            raise LorelingoError("A run is in progress. Wait for it to end.")
        if not re.fullmatch(r"\w[\w.-]{0,63}", name or ""):
            raise LorelingoError("A name may have letters, digits, dots and hyphens.")
        if not minutes or minutes <= 0 or (studio.settings.public and minutes > _MOST_MINUTES):
            raise LorelingoError(f"Give a number of minutes, on a shared server at most {_MOST_MINUTES}.")
        folder = (visitor.folder / "adapters" if studio.settings.public else studio.settings.adapters) / name
        arguments = [f"--base={_base(studio, base)}", f"--from={','.join(reading.sources)}", f"--to={reading.target}"]
        arguments += [f"--max-minutes={minutes}", *(f"--data={path}" for path in paths)]
        if glossary := studio.glossary_of(visitor):
            terms = files.to_json(glossary)
            storage.write_file(path := visitor.folder / f"{storage.digest(terms)}.json", terms)
            arguments.append(f"--glossary={path}")
        studio.job = Job(arguments, folder.resolve(), visitor)
        return watch(visitor)

    @page.on([stop.click], queue=False)
    def end(visitor: Visitor) -> None:
        if (job := _job_of(studio, visitor)) and job.state == "running":
            job.stop()

    @page.on([use.click], outputs=[*page.bar, pushed])
    def adopt(visitor: Visitor) -> list[Any]:
        folder = _trained(studio, visitor)
        studio.pool.forget(offer := Offer(str(folder)))
        visitor.offers[folder.name] = offer
        return [*page.choose(visitor, folder.name), notes(pages.phrase(visitor.locale, "now_using", name=folder.name))]

    @page.on([push.click], [repo, token], [pushed], concurrency_limit=1)
    def upload(visitor: Visitor, repo: str, token: str) -> str:
        from lorelingo.hub.push import push

        folder, repo, token = _trained(studio, visitor), (repo or "").strip(), (token or "").strip()
        if studio.settings.public and not token:
            raise LorelingoError("On a shared server, pushing needs your own token.")
        return notes(f"{repo}@{push(folder, repo, token=token or None)}")


def _bases(studio: Studio) -> list[str]:
    listed = [name for name, listing in catalog.CATALOG.items() if not listing.steps]
    return list(dict.fromkeys([*studio.pool.offers.keys() - catalog.CATALOG.keys(), *listed, *_SCRATCH]))


def _base(studio: Studio, name: str) -> str:
    if not name or (studio.settings.public and name not in _bases(studio)):
        raise LorelingoError("Choose one of the listed base models.")
    return studio.pool.offer(name).model


def _corpus(studio: Studio, uploads: list[str], sources: list[str], target: str) -> tuple[list[Path], Reading]:
    if not uploads or not sources or not target:
        raise LorelingoError("Upload a corpus, and choose its languages.")
    return [studio.uploaded(file) for file in uploads], Reading.of(",".join(sources), target)


def _job_of(studio: Studio, visitor: Visitor) -> Job | None:
    """The owner finds a run again after reloading the page."""
    return studio.job if studio.job and (studio.job.starter is visitor or not studio.settings.public) else None


def _trained(studio: Studio, visitor: Visitor) -> Path:
    if not (job := _job_of(studio, visitor)) or job.state != "finished":
        raise LorelingoError("There is no finished run.")
    return job.folder
