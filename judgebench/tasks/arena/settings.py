"""Defines the options of task=arena."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveInt

from judgebench.judging.settings import NamedModels
from judgebench.settings import Settings

_Place = Annotated[Path, AfterValidator(Path.expanduser)]


class ArenaSettings(Settings):
    models: NamedModels = ()
    run: _Place | None = None
    store: _Place = Path("arena.db")
    # The share of a run's items that a second person labels too.
    overlap: float = Field(default=0.2, ge=0, le=1)
    host: str = Field(default="127.0.0.1", min_length=1)
    # 0 takes any free port.
    port: int = Field(default=8000, ge=0, le=65535)
    # Other names that the site is reached by, such as a reverse proxy's.
    allowed_hosts: tuple[str, ...] = ()
    # The variable's name, so that the token itself never enters a config.
    token_env: str = Field(default="JUDGEBENCH_ARENA_TOKEN", min_length=1)
    max_prompt_chars: PositiveInt = 8000
    # The seconds for which a model may write nothing.
    patience: float = Field(default=75, gt=0)
    # For each client address.
    prompts_per_minute: PositiveInt = 20
    requests_per_minute: PositiveInt = 600
