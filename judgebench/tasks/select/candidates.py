"""A way of judging that may be chosen, live or recorded: how to set it up, and what it said."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from judgebench.analysis.raters import Rater, raters_of
from judgebench.config.presets import model_preset, preset_names
from judgebench.credentials import bare_config
from judgebench.data.run_folder import CONFIG, SUMMARY, RunFolder
from judgebench.models.backends.reward import RewardSettings
from judgebench.records import Judgment, plain_mode
from judgebench.records.pooling import case_of, total_cost

_FILES = ("prompts", "rubric", "examples")
FOLDER = "conf"
_WITHOUT_A_PROMPT = ("mode", "jury_weights", "cascade_threshold")
_JUDGE_KEYS = (
    *("prompts", "rubric", "examples", "verdict", "references", "explain_in", "scale", "orders", "temperature"),
    *("max_new_tokens", "few_shot", "solve_first", "factcheck", "repeats", "rename_assistants", "verdict_pattern"),
)
# Not `serve` or `trust_remote_code`, which run code, nor `api_key_env`, which would send a secret.
_MODEL_KEYS = (
    *("backend", "name", "base_url", "path", "revision", "dtype", "chat_template", "system_prompt"),
    *("reasoning_tokens", "logprobs", "price", "cut", "output", "context_length"),
)


@dataclass(frozen=True)
class Recipe:
    """The models and `judge.*` keys that set a candidate up."""

    # Each is a model preset's keys, with a label.
    models: tuple[Mapping[str, Any], ...]
    # The `judge.*` keys.
    keys: Mapping[str, Any] = field(default_factory=dict)
    # Put together from a record, which may not say how to reach the model.
    guessed: bool = False

    def changed(self, **keys: Any) -> "Recipe":
        return replace(self, keys={**self.keys, **keys})


@dataclass(frozen=True)
class Candidate:
    """A judge that may be chosen, with its verdicts."""

    name: str
    judgments: Sequence[Judgment]
    recipe: Recipe
    # Made from the labels, so it is chosen only if shown to be better.
    tuned: bool = False
    # Dollars for 1,000 items, as the user gives them.
    given_cost: float | None = None

    @cached_property
    def rater(self) -> Rater:
        return Rater(self.name, self.judgments[0].mode, self.judgments)

    @cached_property
    def cost(self) -> float | None:
        """Gives the cost of 1,000 items in dollars, or None if it is unknown."""
        if self.given_cost is not None:
            return self.given_cost
        total = total_cost(self.judgments)
        return None if total is None else 1000 * total / len({case_of(judgment) for judgment in self.judgments})

    def renamed(self, name: str) -> "Candidate":
        return replace(self, name=name, judgments=[judgment.by(rater=name) for judgment in self.judgments])


def names_of(recipes: Sequence[Recipe]) -> list[str]:
    """Names each recipe by its model and by the keys that set it apart.

    A file goes by its name, and its folder's if need be.
    """
    differing = [
        key
        for key in dict.fromkeys(key for recipe in recipes for key in recipe.keys)
        if len({str(recipe.keys.get(key) or None) for recipe in recipes if recipe.keys}) > 1
    ]
    files = {str(recipe.keys[key]) for recipe in recipes for key in _FILES if recipe.keys.get(key)}
    shared = Counter(Path(file).name for file in files)

    def part(key: str, value: Any) -> str:
        if key in _FILES:
            return "/".join(Path(value).parts[-2 if shared[Path(value).name] > 1 else -1 :])
        return key if value is True else value if key in ("mode", "verdict") else f"{key}={value}"

    return [
        " · ".join(
            [str(recipe.models[0]["label"]), *(part(k, recipe.keys[k]) for k in differing if recipe.keys.get(k))]
        )
        for recipe in recipes
    ]


def preset_files(name: str, recipe: Recipe) -> dict[str, str]:
    """Gives the YAML text of a recipe's presets, by their path in the run's folder."""
    keys = dict(recipe.keys)
    if all(model.get("backend") == RewardSettings.model_fields["backend"].default for model in recipe.models):
        keys = {key: value for key, value in keys.items() if key in _WITHOUT_A_PROMPT}
    models = [{key: bare_config(value, key) for key, value in model.items()} for model in recipe.models]
    defaults = [{"override /judge": keys["mode"] if keys["mode"] in preset_names("judge") else "single"}]
    files = {}
    if len(models) == 1:
        defaults.append({"override /model@judge_model": f"{name}_judge"})
        files[f"{FOLDER}/model/{name}_judge.yaml"] = _yaml(models[0])
    else:
        keys["cascade" if "cascade_threshold" in keys else "jury"] = models
    preset = _yaml({"defaults": defaults, "judge": keys})
    return files | {f"{FOLDER}/experiment/{name}.yaml": f"# @package _global_\n{preset}"}


def _yaml(values: Any) -> str:
    return yaml.safe_dump(values, allow_unicode=True, sort_keys=False)


def recorded_candidates(judgments: Sequence[Judgment], sources: Sequence[Path]) -> list[Candidate]:
    """Makes candidates of recorded judges.

    Each set-up comes from its run's config, without the keys that would run code or send a secret.
    """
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
    """Yields each run folder's name, with its judge's traits and its config."""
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
