"""Which models may work at the same time."""

from collections.abc import Sequence

from judgebench.generation import Player
from judgebench.judging.judge import Judge
from judgebench.models.session import meter_of
from judgebench.models.settings import THIS_MACHINE
from judgebench.pipeline.prepare import Plan


def _place(worker: Player | Judge) -> str | None:
    meter = meter_of(worker.model)
    return meter.settings.loads_on if meter else THIS_MACHINE


def _clash(one: Player | Judge, other: Player | Judge) -> bool:
    """They share a device, or one could be spared calls by the other's replies in the cache."""
    return (_place(one) is not None and _place(one) == _place(other)) or (
        one.model.fingerprint() == other.model.fingerprint()
    )


def shifts(players: Sequence[Player]) -> list[list[Player]]:
    """Each player is in the latest shift that has room, so that the paid ones work while their cases are judged."""
    found: list[list[Player]] = []
    for player in reversed(players):
        shift = next((each for each in found if not any(_clash(player, other) for other in each)), None)
        if shift is None:
            found.append(shift := [])
        shift.insert(0, player)
    return found[::-1]


def judges_at_work(plan: Plan) -> list[Judge]:
    """Those that can judge while the players answer."""
    settings, players = plan.judge.settings, plan.lineup.players
    # Such a sample is drawn from all the cases.
    if settings.max_pairs or settings.pairs == "voted":
        return []
    taken = {THIS_MACHINE, *filter(None, map(_place, players))}
    found: list[Judge] = []
    for judge in plan.judge.judges:
        rivals: list[Player | Judge] = [*found, *(players if settings.writes_references else ())]
        if _place(judge) not in taken and not any(_clash(judge, other) for other in rivals):
            found.append(judge)
    return found
