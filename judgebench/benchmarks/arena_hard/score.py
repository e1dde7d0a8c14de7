"""The score: a weighted mean over games, in which each order counts alone."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from judgebench.analysis.estimator import By, Observation, breakdowns, grouped, question_totals, to_estimate
from judgebench.analysis.figures import Figure
from judgebench.data.judgments.arena_hard_games import Labels
from judgebench.messages import note
from judgebench.records import Estimate, Judgment, Winner
from judgebench.stats.intervals import RATE_SCALE
from judgebench.stats.means import mean_interval

SCORE = Figure("arena_hard_score", label={"en": "Arena-Hard score", "ja": "Arena-Hard スコア"})
STRONG_WEIGHT = 3
_POINTS: dict[Winner | None, float] = {"model": 1.0, "tie": 0.5, "opponent": 0.0}


class Game(NamedTuple):
    judgment: Judgment
    # Each with its sample.
    model: tuple[str, int]
    baseline: tuple[str, int]
    # The model's. None if the game does not count.
    points: float | None

    @property
    def category(self) -> str | None:
        return self.judgment.category

    @property
    def weight(self) -> int:
        return STRONG_WEIGHT if self.judgment.strong else 1

    @property
    def match(self) -> tuple[object, ...]:
        """What the two orders share."""
        return self.judgment.question_id, self.model, self.baseline, self.judgment.repeat

    def observed(self, if_failed: float | None = None) -> Observation:
        points, weight = (if_failed, STRONG_WEIGHT) if self.points is None else (self.points, self.weight)
        return Observation(self.judgment.question_id, points, weight=weight, samples=(self.model[1], self.baseline[1]))


def games_against(baseline: str, judgments: Sequence[Judgment], in_twins: bool) -> list[Game]:
    """`in_twins` drops the other order of an unreadable game too."""
    games = []
    for judgment in judgments:
        points = _POINTS.get(judgment.winner)
        if judgment.opponent == baseline:
            games.append(Game(judgment, judgment.sides[0], judgment.sides[1], points))
        elif judgment.model == baseline:
            games.append(Game(judgment, judgment.sides[1], judgment.sides[0], None if points is None else 1 - points))
    if others := len(judgments) - len(games):
        note("arena_hard_other_pairs", count=others, baseline=baseline)
    broken = {game.match for game in games if in_twins and game.points is None}
    return [game._replace(points=None) if game.match in broken else game for game in games]


def by_model(games: Sequence[Game]) -> dict[str, list[Game]]:
    return dict(sorted(grouped(games, lambda game: game.model[0]).items()))


def scores(games: Sequence[Game], by: By, seed: int) -> Iterator[Estimate]:
    for model, own in by_model(games).items():
        for breakdown, part in breakdowns(own, "category"):
            totals = question_totals(game.observed() for game in part)
            if not totals.questions:
                continue
            failed = sum(game.points is None for game in part)
            # Any failed game might have been a strong loss, or a strong win.
            low, high = (question_totals(game.observed(end) for game in part).mean for end in RATE_SCALE)
            interval, bounds = mean_interval(totals, RATE_SCALE), (low, high) if failed else None
            yield to_estimate(SCORE, {"model": model} | by | breakdown, interval, len(part) - failed, failed, bounds)


Version = Literal["v0.1", "v2.0"]
LABELS: dict[Version, Labels] = {"v0.1": "sole", "v2.0": "last"}
