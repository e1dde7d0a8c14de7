"""A way of judging that may be chosen: how to set it up, and what it said."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from judgebench.analysis.raters import Rater
from judgebench.records import Judgment
from judgebench.records.confidence import case_of
from judgebench.records.pooling import total_cost

_FILES = ("prompts", "rubric", "examples")


@dataclass(frozen=True)
class Recipe:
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
        if self.given_cost is not None:
            return self.given_cost
        total = total_cost(self.judgments)
        return None if total is None else 1000 * total / len({case_of(judgment) for judgment in self.judgments})

    def renamed(self, name: str) -> "Candidate":
        return replace(self, name=name, judgments=[judgment.by(rater=name) for judgment in self.judgments])


def names_of(recipes: Sequence[Recipe]) -> list[str]:
    """The model, and whatever tells a recipe from the others. A file goes by its name, and its folder's if need be."""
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
