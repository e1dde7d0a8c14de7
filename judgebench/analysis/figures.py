"""The table of figures: what each estimate's name stands for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from judgebench.errors import InputError
from judgebench.messages import Phrases, worded
from judgebench.records import GRADE_SCALE, Estimate
from judgebench.stats.intervals import UNBOUNDED

Topic = Literal["standing", "agreement", "bias", "trouble", "detail"]
Direction = Literal["higher", "lower"]


@dataclass(frozen=True)
class Figure:
    """A quantity that a run reports, such as a win rate: its scale, which way is better, and how it is shown."""

    name: str
    # Its lowest and highest value. None if it has no ends, as a rating has none.
    scale: tuple[float, float] | None = (0.0, 1.0)
    # Which way is better. None if neither is.
    direction: Direction | None = "higher"
    # By language. Ours are in the catalogue's `terms`, under the figure's name.
    label: Mapping[str, str] = field(default_factory=dict, hash=False)
    # None shows it as a percentage.
    decimals: int | None = None
    # Where a report lists it.
    topic: Topic = "standing"
    # For a rate against an opponent or a baseline: the value at which neither leads.
    even: float | None = None

    @property
    def is_bounded(self) -> bool:
        """Whether its scale has a lowest and a highest value."""
        return self.scale not in (None, UNBOUNDED)

    def title(self, language: str) -> str:
        return self.label.get(language) or self.label.get("en") or Phrases(language).term(self.name)

    def written(self, value: float) -> str:
        """Formats a value of this figure."""
        return f"{value:.1%}" if self.decimals is None else f"{value:.{self.decimals}f}"

    def best_first(self, estimates: Iterable[Estimate]) -> list[Estimate]:
        """Sorts estimates from the best. Where all have a `standing`, that decides."""
        estimates = list(estimates)
        by_place = {estimate.standing.place: estimate for estimate in estimates if estimate.standing}
        if len(by_place) == len(estimates):
            return [by_place[place] for place in sorted(by_place)]
        # Ratings that differ only by the fit's tolerance keep their order.
        sign, places = 1 if self.direction == "lower" else -1, 9 if self.scale else 3
        return sorted(estimates, key=lambda estimate: sign * round(estimate.value, places))

    @property
    def calibrated(self) -> "Figure":
        """Gives the same figure as corrected by people's labels."""
        return replace(self, name=f"calibrated_{self.name}")


def _rate(name: str, direction: Direction | None, topic: Topic = "detail") -> Figure:
    return Figure(name, direction=direction, topic=topic)


def _coefficient(name: str) -> Figure:
    return Figure(name, (-1, 1), decimals=2, topic="agreement")


_GRADE_GAPS = (0, GRADE_SCALE[1] - GRADE_SCALE[0])
SCORE = Figure("score", GRADE_SCALE, decimals=2)
REWARD = Figure("reward", UNBOUNDED, decimals=3)
WIN_RATE = Figure("win_rate", even=0.5)
PASS_RATE = Figure("pass_rate")
CASE_PASS_RATE = Figure("case_pass_rate")
# By `k`: the chance that k tries of a case all pass.
PASS_K = _rate("pass_k", "higher")
AVERAGE_WIN_RATE = Figure("average_win_rate")
RATING = Figure("rating", None, decimals=0)
RATING_GAP = Figure("rating_gap", None, decimals=0, topic="detail")
RANK = Figure("rank", None, "lower", decimals=0, topic="detail")
# Written in the unit of the figure that its `of` names.
DIFFERENCE = Figure("difference", None, topic="detail")
SWEEP_RESULT = Figure("sweep_result", None, topic="detail")
RELEASE_RESULT = Figure("release_result", None, topic="detail")
EFFECT = Figure("effect", None, None, topic="detail")
OVERALL_AGREEMENT = _rate("overall_agreement", "higher", "agreement")
DECIDED_RATE = _rate("decided_rate", "higher", "agreement")
HELD_OUT_AGREEMENT = _rate("held_out_agreement", "higher")
CANDIDATE_AGREEMENT = _rate("candidate_agreement", "higher")
AGREEMENT_GAP = Figure("agreement_gap", (-1, 1), topic="detail")
COST_PER_1000 = Figure("cost_per_1000", None, "lower", decimals=2, topic="detail")
QUESTIONS_NEEDED = Figure("questions_needed", None, None, decimals=0, topic="detail")
COST_NEEDED = Figure("cost_needed", None, None, decimals=2, topic="detail")
ESCALATED_RATE = _rate("escalated_rate", None, "bias")
AGREEMENT = _rate("agreement", "higher", "agreement")
ACCURACY = _rate("accuracy", "higher", "agreement")
FALSE_PASS_RATE = _rate("false_pass_rate", "lower", "agreement")
FALSE_FAIL_RATE = _rate("false_fail_rate", "lower", "agreement")
KAPPA, ALPHA, SPEARMAN, KENDALL = map(_coefficient, ("kappa", "alpha", "spearman", "kendall"))
WIN_RATE_GAP = _rate("win_rate_gap", None)
POSITION_CONSISTENCY = _rate("position_consistency", "higher", "bias")
POSITION_FIRST = _rate("position_first", "lower", "bias")
POSITION_SECOND = _rate("position_second", "lower", "bias")
POSITION_UNREADABLE = _rate("position_unreadable", "lower", "bias")
LONGER_WIN_RATE = _rate("longer_win_rate", None, "bias")
TIE_RATE = _rate("tie_rate", None, "bias")
INCONSISTENT_RATE = _rate("inconsistent_rate", "lower", "bias")
PROBE_FAILURE = _rate("probe_failure", "lower", "bias")
# By `kind`: its share of a model's failures, and the share of the model's judged tries that have one.
FAILURE_SHARE = _rate("failure_share", None)
KIND_RATE = _rate("kind_rate", "lower")
POSITION_BIAS = Figure("position_bias", (-1, 1), None, topic="detail")
NAME_BIAS = Figure("name_bias", (-1, 1), None, topic="detail")
SELF_ENHANCEMENT = Figure("self_enhancement", (-1, 1), None, topic="detail")
OWN_WIN_RATE = _rate("own_win_rate", None)
OTHERS_WIN_RATE = _rate("others_win_rate", None)
SCORE_SPREAD = Figure("score_spread", _GRADE_GAPS, None, decimals=2, topic="detail")
SCORE_RANGE = Figure("score_range", _GRADE_GAPS, "lower", decimals=2, topic="detail")
VARIANCE_SHARE = _rate("variance_share", None)
FAILURE_RATE = _rate("failure_rate", "lower", "trouble")
TRUNCATION_RATE = _rate("truncation_rate", "lower", "trouble")
# The share of a judge's verdicts for which it read only a part of the text.
CUT_RATE = _rate("cut_rate", "lower", "bias")
WRONG_LANGUAGE_RATE = _rate("wrong_language_rate", "lower", "trouble")

# What each kind of verdict is summed up as.
MEASURES = {"grade": SCORE, "reward": REWARD, "preference": WIN_RATE, "mark": PASS_RATE}
# What a mode that gives each kind names as the run's headline.
HEADLINES = MEASURES | {"mark": CASE_PASS_RATE}
# What people's labels can correct.
CORRECTED = (SCORE, WIN_RATE, CASE_PASS_RATE, PASS_RATE)
_BUILT_IN = [figure for figure in vars().values() if isinstance(figure, Figure)]
_BUILT_IN += [figure.calibrated for figure in (*CORRECTED, DIFFERENCE)]
_table = {figure.name: figure for figure in _BUILT_IN}


def define(figures: Iterable[Figure]) -> None:
    """Adds a benchmark's own figures to the table."""
    for figure in figures:
        if _table.get(figure.name) in _BUILT_IN and figure not in _BUILT_IN:
            raise InputError(worded("figure_name_taken", name=figure.name))
        _table[figure.name] = figure


def built_in_figures() -> list[Figure]:
    return list(_BUILT_IN)


def on_topic(topic: Topic) -> list[Figure]:
    return [figure for figure in _BUILT_IN if figure.topic == topic]


def figure_named(name: str) -> Figure:
    """Looks a figure up by name. An unknown one is shown as a plain number."""
    return _table.get(name) or Figure(name, None, None, decimals=3)


def figure_of(estimate: Estimate) -> Figure:
    return figure_named(estimate.name)


def unit_of(estimate: Estimate) -> Figure:
    """Gives the figure in whose unit an estimate is written.

    For a difference, that is the figure that its `of` names.
    """
    unit = _table.get(str(estimate.by.get("of"))) or figure_of(estimate)
    return replace(unit, scale=estimate.scale) if estimate.scale else unit


def on_its_scale(estimate: Estimate, scale: tuple[float, float]) -> Estimate:
    """Marks a score, or a difference of scores, whose scale is not the usual one."""
    unusual = unit_of(estimate).scale == GRADE_SCALE != scale
    return replace(estimate, scale=scale) if unusual else estimate
