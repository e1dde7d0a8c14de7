"""The two releases of the tool."""

from typing import Literal

from judgebench.data.judgments.arena_hard_games import Labels

Version = Literal["v0.1", "v2.0"]
LABELS: dict[Version, Labels] = {"v0.1": "sole", "v2.0": "last"}
