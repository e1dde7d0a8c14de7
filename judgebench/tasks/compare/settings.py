"""The `compare.*` and `gate.*` keys."""

import re
from typing import Any

from pydantic import Field, NonNegativeFloat, model_validator

from judgebench.settings import Settings


class CompareSettings(Settings):
    before: str | None = None
    after: str | None = None
    margin: NonNegativeFloat = 0.0
    force: bool = False


class Critical(Settings):
    column: str = "category"
    value: tuple[str, ...] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        """`COLUMN=VALUE`, a category alone, or {COLUMN: VALUE}."""
        if isinstance(given, str):
            *column, value = re.split(r"\s*[=:：＝]\s*", given.strip("{} "), maxsplit=1)
            given = {"column": "".join(column) or "category", "value": value}
        if isinstance(given, dict) and len(given) == 1 and not given.keys() & {"column", "value"}:
            given = dict(zip(("column", "value"), *given.items(), strict=True))
        if isinstance(given, dict) and not isinstance(given.get("value", ()), list | tuple):
            given = given | {"value": [part.strip() for part in str(given["value"]).strip("[]").split(",")]}
        return given


class GateSettings(Settings):
    """What one run must reach, whatever an earlier one did."""

    min_case_pass_rate: float | None = Field(default=None, ge=0, le=1)
    min_score: float | None = None
    critical: Critical | None = None

    @property
    def is_set(self) -> bool:
        return any(value is not None for _, value in self)
