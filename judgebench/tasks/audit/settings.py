"""The `audit.*` keys."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field, PositiveInt

from judgebench.config.presets import model_preset
from judgebench.models.settings import LiveModel, live_model
from judgebench.settings import Language, Settings

Probe = Literal["position", "verbosity", "self_enhancement", "math", "factual", "language", "null", "stability"]


def _as_list(value: object) -> object:
    """One name needs no brackets, and YAML reads the probe called null as nothing."""
    names = value if isinstance(value, list | tuple) else [value]
    return list(dict.fromkeys("null" if name is None else name for name in names))


def _rewriter(value: object) -> object:
    return value if value == "judge" else live_model(model_preset(value))


class AuditSettings(Settings):
    probes: Annotated[tuple[Probe, ...], BeforeValidator(_as_list), Field(min_length=1)] = get_args(Probe)
    # The most items for each probe. `limit` lowers it too.
    items: PositiveInt = 100
    # "model": two samples of model=. By default that holds when model= is given, and else the released answers serve.
    answers_from: Literal["auto", "model"] = "auto"
    own_models: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    # Rewords the lists of the verbosity probe. Without one they are repeated as they are.
    rewriter: Annotated[Literal["judge"] | LiveModel | None, BeforeValidator(_rewriter)] = None
    repeats: int = Field(default=3, ge=2)
    math_pairs: Path | None = None
    factual_pairs: Path | None = None
    # Of the shipped pairs. It follows the questions, so that a sweep over `language` varies only the instructions.
    pairs_language: Language | None = None
