"""The model card."""

import re

import jinja2
import yaml

from lorelingo import families, languages, storage, verdict
from lorelingo.manifest import Manifest

_SAMPLES = {"ja": "門は閉じている。", "zh": "門關著。", "de": "Das Tor ist zu."}


def _inert(text: object) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<>|&#]", lambda mark: "\\" + mark[0], " ".join(str(text).split()))


def render(described: Manifest, repo: str | None) -> str:
    """With no `repo`, the card of a folder, whose snippet runs from inside it."""
    base = described.base
    front = {
        "language": list(dict.fromkeys(languages.base(code) for code in (*described.sources, described.target))),
        "license": base.license if base and base.license else "unknown",
        "library_name": "peft" if described.adapter else "transformers",
        "pipeline_tag": "translation",
        "tags": ["lorelingo", *["lora"] * described.adapter],
        **({"base_model": base.id} if base and base.commit else {}),
    }
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"inert": _inert, "python": repr, "language": languages.name}
    return environment.from_string((storage.DATA / "card.md.jinja").read_text(encoding="utf-8")).render(
        front=yaml.safe_dump(front, sort_keys=False),
        model=described,
        repo=repo,
        verdict=verdict.of(described.scores).words(),
        family=families.named(described.family),
        sample=_SAMPLES.get(languages.base(described.sources[0]), "The gate is shut."),
    )
