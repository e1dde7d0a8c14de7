"""Judgments sorted by who gave them. All people together are the rater `human`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from judgebench.analysis.estimator import By, grouped
from judgebench.analysis.figures import CASE_PASS_RATE, MEASURES, PASS_RATE, WIN_RATE, Figure
from judgebench.analysis.labels import Labels, grade_labels, mark_labels, vote_labels
from judgebench.analysis.marks import cases_by_model, marks_by_model
from judgebench.analysis.standings import ByModel, grades_by_model, points_by_model
from judgebench.analysis.votes import Vote, to_votes, votes_from_grades
from judgebench.records import HUMAN, Judgment
from judgebench.records.pooling import pooled
from judgebench.stats.intervals import RATE_SCALE


@dataclass
class Rater:
    name: str
    mode: str
    judgments: Sequence[Judgment]

    @property
    def compares(self) -> bool:
        return bool(self.judgments) and self.judgments[0].kind == "preference"

    @property
    def weighs_both_orders(self) -> bool:
        """Its verdict on a pair adds two orders' log-odds, which cancels a constant liking for one position."""
        usable = [judgment for judgment in self.judgments if judgment.status == "ok"]
        return bool(usable) and all(judgment.probabilities and judgment.one_order for judgment in usable)

    @property
    def by(self) -> By:
        return {"rater": self.name, "mode": self.mode}

    @cached_property
    def verdicts(self) -> Sequence[Judgment]:
        """With a judge's repeats averaged."""
        if not any(judgment.repeat for judgment in self.judgments):
            return self.judgments
        repeats = grouped(self.judgments, lambda j: (j.rater, j.question_id, j.turn, j.sides, j.criterion))
        return [replace(pooled(rows), repeat=0) for rows in repeats.values()]

    @cached_property
    def grades(self) -> list[Judgment]:
        """Or rewards, which are grades with no scale."""
        return [judgment for judgment in self.verdicts if judgment.kind in ("grade", "reward")]

    @cached_property
    def marks(self) -> list[Judgment]:
        return [judgment for judgment in self.verdicts if judgment.is_mark]

    @property
    def measure(self) -> Figure:
        """What `standings` gives."""
        return MEASURES[self.grades[0].kind] if self.grades else PASS_RATE if self.marks else WIN_RATE

    @property
    def scale(self) -> tuple[float, float]:
        return (self.grades and self.grades[0].scale) or self.measure.scale or RATE_SCALE

    @cached_property
    def votes(self) -> list[Vote]:
        return to_votes(self.verdicts) or votes_from_grades(self.grades)

    @cached_property
    def points(self) -> ByModel:
        return points_by_model(self.votes)

    @cached_property
    def standings(self) -> ByModel:
        """What this rater's ranking of the models rests on."""
        return grades_by_model(self.grades) if self.grades else marks_by_model(self.marks) or self.points

    @cached_property
    def cases(self) -> ByModel:
        """Whether each case passes. People label single answers, so they give none."""
        return {} if self.name == HUMAN else cases_by_model(self.marks)

    def observations(self, figure: Figure) -> ByModel:
        """What the figure is the mean of. Empty for a benchmark's own."""
        return {CASE_PASS_RATE.name: self.cases, self.measure.name: self.standings}.get(figure.name, {})

    @cached_property
    def vote_labels(self) -> Labels:
        return vote_labels(self.votes)

    @cached_property
    def grade_labels(self) -> Labels:
        return grade_labels(self.grades) if self.measure.has_ends else {}

    @cached_property
    def mark_labels(self) -> Labels:
        return mark_labels(self.marks)


def raters_of(judgments: Sequence[Judgment]) -> list[Rater]:
    """The judges alphabetically, then people."""
    groups = grouped(judgments, lambda j: (j.person, HUMAN if j.person else j.rater, j.mode))
    return [Rater(name, mode, groups[person, name, mode]) for person, name, mode in sorted(groups)]
