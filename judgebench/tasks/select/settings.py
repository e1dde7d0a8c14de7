"""The `select.*` keys."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat

from judgebench.config.presets import model_preset
from judgebench.judging.prompts.examples import MOST_EXAMPLES
from judgebench.judging.settings import NamedModels
from judgebench.models.settings import LiveModel
from judgebench.settings import Settings

Remedy = Literal["few_shot", "solve_first", "factcheck"]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else () if value is None else [value]


def _by_name(costs: Any) -> Any:
    """Reads costs that are written as NAME=DOLLARS, since a model's name cannot always be a key on the command line."""
    return costs if isinstance(costs, dict) else dict(str(cost).rpartition("=")[::2] for cost in _listed(costs))


class SelectSettings(Settings):
    judges: Annotated[NamedModels, BeforeValidator(_listed)] = ()
    prompts: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    rubrics: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    remedies: Annotated[tuple[Remedy, ...], BeforeValidator(_listed)] = ()
    examples: int = Field(default=3, ge=0, le=MOST_EXAMPLES)
    rewrite: Annotated[LiveModel, BeforeValidator(model_preset)] | None = None
    rounds: int = Field(default=2, ge=1, le=10)
    tolerance: float = Field(default=0.02, gt=0, le=0.5)
    # Dollars for 1,000 items, by a candidate's or a model's name, in place of what the calls cost.
    costs: Annotated[dict[str, NonNegativeFloat], BeforeValidator(_by_name)] = Field(default_factory=dict)
    # Candidates' names, from the cheapest.
    cascade: tuple[str, ...] = ()
