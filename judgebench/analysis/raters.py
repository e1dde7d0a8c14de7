"""Groups judgments by who gave them. All people together are the rater `human`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from judgebench.analysis.estimator import By, grouped
from judgebench.analysis.figures import CASE_PASS_RATE, MEASURES, PASS_RATE, WIN_RATE, Figure
from judgebench.analysis.labels import Labels, grade_labels, mark_labels, vote_labels
from judgebench.analysis.marks import case_observations_by_model, mark_observations_by_model
from judgebench.analysis.standings import ByModel, grades_by_model, points_by_model
from judgebench.analysis.votes import Vote, to_votes, votes_from_grades
from judgebench.records import HUMAN, Judgment
from judgebench.records.pooling import pooled
from judgebench.stats.intervals import RATE_SCALE


@dataclass
class Rater:
    """The judgments of one judge, or of all people, in one mode."""

    name: str
    mode: str
    judgments: Sequence[Judgment]

    @property
    def compares(self) -> bool:
        """Whether it judges pairs of answers."""
        return bool(self.judgments) and self.judgments[0].kind == "preference"

    @property
    def weighs_both_orders(self) -> bool:
        """Whether its verdict on a pair adds two orders' log-odds, which cancels a constant liking for one position."""
        usable = [judgment for judgment in self.judgments if judgment.status == "ok"]
        return bool(usable) and all(judgment.probabilities and judgment.one_order for judgment in usable)

    @property
    def by(self) -> By:
        return {"rater": self.name, "mode": self.mode}

    @cached_property
    def verdicts(self) -> Sequence[Judgment]:
        """Gives its judgments, with a judge's repeats pooled into one."""
        if not any(judgment.repeat for judgment in self.judgments):
            return self.judgments
        repeats = grouped(self.judgments, lambda j: (j.rater, j.question_id, j.turn, j.sides, j.criterion))
        return [replace(pooled(rows), repeat=0) for rows in repeats.values()]

    @cached_property
    def grades(self) -> list[Judgment]:
        """Gives its grades, or its rewards, which are grades with no scale."""
        return [judgment for judgment in self.verdicts if judgment.kind in ("grade", "reward")]

    @cached_property
    def marks(self) -> list[Judgment]:
        return [judgment for judgment in self.verdicts if judgment.is_mark]

    @property
    def measure(self) -> Figure:
        """Gives the figure that `standings` are observations of."""
        return MEASURES[self.grades[0].kind] if self.grades else PASS_RATE if self.marks else WIN_RATE

    @property
    def scale(self) -> tuple[float, float]:
        return (self.grades and self.grades[0].scale) or self.measure.scale or RATE_SCALE

    @cached_property
    def votes(self) -> list[Vote]:
        """Gives its pairwise verdicts as votes, or else the votes that its grades imply."""
        return to_votes(self.verdicts) or votes_from_grades(self.grades)

    @cached_property
    def points(self) -> ByModel:
        return points_by_model(self.votes)

    @cached_property
    def standings(self) -> ByModel:
        """Gives the observations by which this rater ranks the models: grades, marks or points from votes."""
        return grades_by_model(self.grades) if self.grades else mark_observations_by_model(self.marks) or self.points

    @cached_property
    def cases(self) -> ByModel:
        """Gives whether each try of each case passes, by model. Empty for people, who label single answers."""
        return {} if self.name == HUMAN else case_observations_by_model(self.marks)

    def observations(self, figure: Figure) -> ByModel:
        """Gives the observations that the figure is the mean of. Empty for a benchmark's own figure."""
        return {CASE_PASS_RATE.name: self.cases, self.measure.name: self.standings}.get(figure.name, {})

    @cached_property
    def vote_labels(self) -> Labels:
        return vote_labels(self.votes)

    @cached_property
    def grade_labels(self) -> Labels:
        return grade_labels(self.grades) if self.measure.is_bounded else {}

    @cached_property
    def mark_labels(self) -> Labels:
        return mark_labels(self.marks)


def raters_of(judgments: Sequence[Judgment]) -> list[Rater]:
    """Groups judgments into raters: the judges alphabetically, then people."""
    groups = grouped(judgments, lambda j: (j.person, HUMAN if j.person else j.rater, j.mode))
    return [Rater(name, mode, groups[person, name, mode]) for person, name, mode in sorted(groups)]
