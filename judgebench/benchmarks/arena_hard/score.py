"""Arena-Hard's score: a weighted mean over games, in which each order counts alone, and its style control."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import expit

from judgebench.analysis.estimator import By, Observation, breakdowns, grouped, question_totals, to_estimate
from judgebench.analysis.figures import Figure
from judgebench.data.judgments.other_tools import Labels
from judgebench.messages import note, some_of
from judgebench.models.tokens import text_tokens
from judgebench.records import Answer, Estimate, Judgment, Winner
from judgebench.stats.bootstrap import interval_on_scale
from judgebench.stats.bradley_terry import BradleyTerry, Games
from judgebench.stats.intervals import RATE_SCALE, ROUGH_BELOW, Array
from judgebench.stats.means import mean_interval

SCORE = Figure("arena_hard_score", label={"en": "Arena-Hard score", "ja": "Arena-Hard スコア"}, even=0.5)
STRONG_WEIGHT = 3
_POINTS: dict[Winner | None, float] = {"model": 1.0, "tie": 0.5, "opponent": 0.0}
_ROUNDS = 500
_FENCED = re.compile(r"```[^`]*```")
_PATTERNS = {
    "header_count": {f"h{level}": rf"^#{{{level}}}\s" for level in range(1, 7)},
    "list_count": {"ordered": r"^\s*\d+\.\s", "unordered": r"^\s*[-*+]\s"},
    "bold_count": {"**": r"\*\*[^*\n]+\*\*", "__": r"__[^_\n]+__"},
}


class Game(NamedTuple):
    """One order of one comparison between a model and the baseline."""

    judgment: Judgment
    # The name and the sample number of each side.
    model: tuple[str, int]
    baseline: tuple[str, int]
    # The model's points. None if the game does not count.
    points: float | None

    @property
    def category(self) -> str | None:
        return self.judgment.category

    @property
    def weight(self) -> int:
        return STRONG_WEIGHT if self.judgment.strong else 1

    @property
    def match(self) -> tuple[object, ...]:
        """Gives the key that the two orders of a comparison share."""
        return self.judgment.question_id, self.model, self.baseline, self.judgment.repeat

    def observed(self, if_failed: float | None = None) -> Observation:
        points, weight = (if_failed, STRONG_WEIGHT) if self.points is None else (self.points, self.weight)
        return Observation(self.judgment.question_id, points, weight=weight, samples=(self.model[1], self.baseline[1]))


def games_against(baseline: str, judgments: Sequence[Judgment], drop_both_orders: bool) -> list[Game]:
    """Turns the judgments against the baseline into games.

    With `drop_both_orders`, an unreadable game voids its other order too.
    """
    games = []
    for judgment in judgments:
        points = _POINTS.get(judgment.winner)
        if judgment.opponent == baseline:
            games.append(Game(judgment, judgment.sides[0], judgment.sides[1], points))
        elif judgment.model == baseline:
            games.append(Game(judgment, judgment.sides[1], judgment.sides[0], None if points is None else 1 - points))
    if others := len(judgments) - len(games):
        note("arena_hard_other_pairs", count=others, baseline=baseline)
    broken = {game.match for game in games if drop_both_orders and game.points is None}
    return [game._replace(points=None) if game.match in broken else game for game in games]


def by_model(games: Sequence[Game]) -> dict[str, list[Game]]:
    return dict(sorted(grouped(games, lambda game: game.model[0]).items()))


def scores(games: Sequence[Game], by: By, seed: int) -> Iterator[Estimate]:
    """Gives each model's score, overall and by category."""
    for model, model_games in by_model(games).items():
        for breakdown, part in breakdowns(model_games, "category"):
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


def style_counts(text: str) -> dict[str, Any]:
    """Counts an answer's tokens and Markdown, in the form that the tool stores.

    Tokens are estimated in one way for every answer, since the tool's tokenizers are not at hand.
    """
    prose = _FENCED.sub("", text)
    return {"token_len": text_tokens(text).typical} | {
        kind: {name: len(re.findall(pattern, prose, re.MULTILINE)) for name, pattern in patterns.items()}
        for kind, patterns in _PATTERNS.items()
    }


def _totals(text: str) -> list[int]:
    counts = style_counts(text)
    return [counts["token_len"], *(sum(counts[kind].values()) for kind in _PATTERNS)]


def _features(ours: Array, theirs: Array, weight: Array, version: Version) -> Array:
    features = (ours - theirs) / (ours + theirs + 1)
    if version == "v2.0":
        dense, their_dense = (counts / (counts[:, :1] + 1) for counts in (ours, theirs))
        features = (dense - their_dense) / (dense + their_dense + 1)
        features[:, 0] = (ours[:, 0] - theirs[:, 0]) / np.maximum(ours[:, 0] + theirs[:, 0], 1)
    centred = features - np.average(features, axis=0, weights=weight)
    return centred / np.maximum(np.sqrt(np.average(centred**2, axis=0, weights=weight)), 1e-9)


def style_controlled(
    games: Sequence[Game], answers: Sequence[Answer], by: By, version: Version, seed: int
) -> Iterator[Estimate]:
    """Gives each model's score with the effects of length and Markdown removed, by a Bradley-Terry fit."""
    styles = {(a.question_id, (a.model, a.sample)): _totals(a.visible_text) for a in answers if a.status == "ok"}

    def both(game: Game) -> list[Any]:
        return [styles.get((game.judgment.question_id or "", side)) for side in (game.model, game.baseline)]

    games_by_model, fitted = by_model(games), {}
    for model, model_games in games_by_model.items():
        usable = [game for game in model_games if game.points is not None]
        if not all(all(both(game)) for game in usable):
            note("arena_hard_style_needs_answers", model=model)
        elif len({game.judgment.question_id for game in usable}) < ROUGH_BELOW:
            note("arena_hard_style_needs_questions", count=ROUGH_BELOW)
        else:
            fitted[model] = sorted(usable, key=lambda game: game.judgment.question_id or "")
    if not fitted:
        return
    note("arena_hard_style_alone" if len(fitted) == 1 else "arena_hard_style", models=some_of(fitted))
    rows = [game for model_games in fitted.values() for game in model_games]
    questions, unit = np.unique([game.judgment.question_id or "" for game in rows], return_inverse=True)
    weight = np.array([game.weight for game in rows], dtype=float)
    ours, theirs = np.array([both(game) for game in rows], dtype=float).transpose(1, 0, 2)
    solver = BradleyTerry(
        Games(
            models=len(fitted) + 1,
            first=np.repeat(np.arange(len(fitted)), [len(model_games) for model_games in fitted.values()]),
            # The baseline is the last model.
            second=np.full(len(rows), len(fitted)),
            points=np.array([game.points for game in rows], dtype=float),
            weight=weight,
            unit=unit,
            copies=np.ones(len(questions)),
            features=_features(ours, theirs, weight, version),
        )
    )
    fit = solver.fit()
    strengths = np.vstack([refit.strengths for refit in (fit, *solver.resampled(fit, _ROUNDS, seed))])
    rates = expit(strengths - strengths[:, -1:])
    for column, (model, model_games) in enumerate(fitted.items()):
        asked = len({game.judgment.question_id for game in model_games})
        interval = interval_on_scale(float(rates[0, column]), rates[1:, column], asked)
        whose = {"model": model} | by | {"variant": "style_controlled"}
        yield to_estimate(SCORE, whose, interval, len(model_games), len(games_by_model[model]) - len(model_games))
