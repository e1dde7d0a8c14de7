"""Recorded judges as candidates. A run's folder says how its judge was set up, but is never taken to name code."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from judgebench.analysis.raters import Rater, raters_of
from judgebench.config.presets import model_preset, preset_names
from judgebench.data.runs.folder import CONFIG, SUMMARY, RunFolder
from judgebench.records import Judgment, plain_mode
from judgebench.tasks.select.candidates import Candidate, Recipe, names_of

_JUDGE_KEYS = (
    *("prompts", "rubric", "examples", "verdict", "references", "explain_in", "scale", "orders", "temperature"),
    *("max_new_tokens", "few_shot", "solve_first", "factcheck", "repeats", "rename_assistants", "verdict_pattern"),
)
# Not `serve` or `trust_remote_code`, which run code, nor `api_key_env`, which would send a secret.
_MODEL_KEYS = (
    *("backend", "name", "base_url", "path", "revision", "dtype", "chat_template", "system_prompt"),
    *("reasoning_tokens", "logprobs", "price", "cut", "output", "context_length"),
)


def recorded_candidates(judgments: Sequence[Judgment], sources: Sequence[Path]) -> list[Candidate]:
    raters = raters_of([judgment for judgment in judgments if not judgment.person])
    runs = list(_runs(sources))
    origins = [next((run for run in runs if run[1] == rater.judgments[0].rater_traits), None) for rater in raters]
    recipes = [_recipe(rater, run[2] if run else {}) for rater, run in zip(raters, origins, strict=True)]
    names = names_of(recipes)
    shared = Counter(names)
    return [
        Candidate(rater.name, rater.judgments, recipe).renamed(
            name if shared[name] == 1 else f"{name} · {run[0]}" if run else rater.name
        )
        for rater, recipe, name, run in zip(raters, recipes, names, origins, strict=True)
    ]


def _runs(sources: Sequence[Path]) -> Iterator[tuple[str, object, Mapping[str, Any]]]:
    """Each folder's name, with its judge's traits and its config."""
    for source in sources:
        for file in sorted(source.rglob(CONFIG)) if source.is_dir() else [source.with_name(CONFIG)]:
            if file.is_file() and file.with_name(SUMMARY).is_file():
                config, run = yaml.safe_load(file.read_bytes()), RunFolder(file.parent).summary()["run"]
                if isinstance(config, dict) and not any(map(config.get("judge", {}).get, ("jury", "cascade"))):
                    yield file.parent.name, run.get("judge_traits"), config


def _recipe(rater: Rater, config: Mapping[str, Any]) -> Recipe:
    first, judge, model = rater.judgments[0], config.get("judge", {}), config.get("judge_model", {})
    keys = {
        "mode": rater.mode if rater.mode in preset_names("judge") else plain_mode(first.kind, bool(first.criterion))
    }
    if any(judgment.probabilities or judgment.certainty for judgment in rater.judgments):
        keys["verdict"] = "logprobs"
    keys |= {key: judge[key] for key in _JUDGE_KEYS if key in judge}
    label = model.get("label") or model.get("name") or model.get("path") or re.sub(r"~[0-9a-f]{6}", "", rater.name)
    if label in preset_names("model"):
        return Recipe((model_preset(label),), keys, guessed=True)
    kept = {
        key: model[key] for key in _MODEL_KEYS if key in model and model.get("backend") in ("openai", "hf", "reward")
    }
    return Recipe(((kept or {"backend": "openai", "name": label}) | {"label": label},), keys, guessed=True)
