"""Which models are steps of one training run."""

import re
from collections.abc import Collection

_STEP = re.compile(r"(?<![a-z])(?:checkpoint|ckpt|step|iter|epoch)[-_ ]?(\d{1,12})(?!\d)", re.IGNORECASE)


def training_steps(models: Collection[str], base: str | None) -> tuple[dict[str, int], str | None]:
    """Each checkpoint's step, if they make a curve; and the base: the one named, else the only model with no step."""
    steps = {model: int(found[-1]) for model in sorted(models) if model != base and (found := _STEP.findall(model))}
    # Two models at one step are two training runs.
    if len(steps) < 2 or len(set(steps.values())) < len(steps):
        return {}, None
    others = [model for model in models if model not in steps and base in (None, model)]
    return dict(sorted(steps.items(), key=lambda entry: entry[1])), others[0] if len(others) == 1 else None
