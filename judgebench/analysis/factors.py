"""A sweep's factors: those that choose who plays, and those that make the set-up."""

from collections.abc import Iterable

# The factor of a job's own models, where it judges several.
PLAYER = "player"
_PLAYER_KEYS = ("model", "generation", "answers", PLAYER)


def changes_the_player(factor: str) -> bool:
    return factor.partition(".")[0] in _PLAYER_KEYS


def described(setting: Iterable[tuple[str, str]]) -> str:
    return " ".join(f"{key}={value}" for key, value in setting)
