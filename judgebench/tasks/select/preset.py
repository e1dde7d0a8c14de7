"""A recipe as presets that task=evaluate takes."""

from typing import Any

import yaml

from judgebench.config.presets import preset_names
from judgebench.credentials import bare_config
from judgebench.models.backends.reward import RewardSettings
from judgebench.tasks.select.candidates import Recipe

FOLDER = "conf"
_WITHOUT_A_PROMPT = ("mode", "jury_weights", "cascade_threshold")


def preset_files(name: str, recipe: Recipe) -> dict[str, str]:
    """By their place in the run's folder."""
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
