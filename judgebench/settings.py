"""Defines the base of every package's typed settings."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from judgebench.messages import languages, worded


def _has_phrases(language: str) -> str:
    if language not in languages():
        raise ValueError(worded("languages_are", languages=", ".join(languages())))
    return language


Language = Annotated[str, AfterValidator(_has_phrases)]


class Settings(BaseModel):
    """Holds typed settings that cannot be changed.

    An unknown key is an error, so that a typo is never dropped silently.
    """

    model_config = ConfigDict(
        defer_build=True, extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )
