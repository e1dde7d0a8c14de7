"""Measures how one model's figures changed between two runs, and applies the gate's rule to that."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from judgebench.analysis.estimator import By, Estimator, Observation, question_totals
from judgebench.analysis.figures import CASE_PASS_RATE, CORRECTED, Figure, figure_of, on_its_scale, unit_of
from judgebench.analysis.marks import (
    case_observations_by_model,
    grouped_criterion,
    weighted_by_model,
    weighted_scale,
)
from judgebench.analysis.multiplicity import adjusted, is_above, is_below, spread_of
from judgebench.analysis.power import questions_needed
from judgebench.analysis.standings import ItemKey, paired, per_item, unpaired_difference
from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import worded
from judgebench.records import Estimate, GateState
from judgebench.stats.intervals import RATE_SCALE, UNBOUNDED
from judgebench.tasks.compare.matching import Match
from judgebench.tasks.compare.unanswered import unanswered_turns, with_unanswered_as_worst

Items = Mapping[ItemKey, Observation]
Rows = Sequence[Observation]
Scale = tuple[float, float]
Verdict = Literal["worse", "cannot_tell", "better"]


@dataclass(frozen=True, kw_only=True)
class Change:
    """How one figure of one model changed."""

    overall: Estimate
    breakdowns: Sequence[Estimate] = ()
    # The figure before and after, on the pairs that the difference uses.
    levels: tuple[Estimate, Estimate]
    # The difference at worst: items with a verdict in only one run go against the later run, and no gain counts on
    # a question that only the earlier run failed to answer.
    at_worst: float
    # The verdicts that failed or are missing, before and after, and the larger of their shares.
    lost: tuple[int, int]
    share_lost: float = 0.0
    # The turns that the model failed to answer, before and after.
    unanswered: tuple[int, int]
    # Each item's own difference, by criterion where there are criteria.
    items: Sequence[Observation] = ()

    @property
    def model(self) -> str:
        return str(self.overall.by["model"])

    @property
    def verdict(self) -> Verdict:
        return "better" if is_above(self.overall) else "worse" if is_below(self.overall) else "cannot_tell"

    @property
    def questions_needed(self) -> int | None:
        """Gives how many questions in all would settle an open verdict, if the difference is as large as it looks."""
        size, spread = abs(self.overall.value), spread_of(self.overall)
        if self.verdict != "cannot_tell" or size < 1e-9 or spread is None:
            return None
        return max(questions_needed(spread, size), self.overall.questions + 1)

    def is_fragile(self, margin: float) -> bool:
        """Whether the failed and missing items could carry the difference across the margin, or across zero."""
        low, high = self.overall.bounds or (self.overall.value, self.overall.value)
        return any(round(low - line, 9) < 0 <= round(high - line, 9) for line in (0, -margin))

    def state(self, margin: float, max_failure_rate: float) -> GateState:
        """Applies the gate's rule: a fall beyond the margin fails if the test shows it, and never passes."""
        fell = round(self.overall.value + margin, 9) < 0
        if fell and self.verdict == "worse":
            return "failed"
        if self.share_lost > max_failure_rate:
            return "incomplete"
        return "undecided" if fell else "incomplete" if round(self.at_worst + margin, 9) < 0 else "passed"


def measure_changes(match: Match, names: tuple[str, str], margin: float, estimator: Estimator) -> list[Change]:
    """Measures the change in the headline's figure, and then in the verdicts' plain mean if that is another figure."""
    rater = match.after.rater
    low, high = rater.scale
    if margin >= high - low:
        raise InputError(worded("margin_spans_the_scale", margin=margin, name=rater.measure.name, low=low, high=high))
    earlier, later = (
        {turn for turn in unanswered_turns(side, name) if turn[0] in match.questions}
        for side, name in zip((match.before, match.after), names, strict=True)
    )
    untested = {question for question, _, _ in earlier} - {question for question, _, _ in later}
    pairing = _Pairing(with_unanswered_as_worst(match, names), names, estimator, (len(earlier), len(later)), untested)
    plain = pairing.of_verdicts()
    return [*filter(None, [pairing.of_benchmark(), pairing.of_cases() if rater.marks else None]), plain]


@dataclass(frozen=True)
class _Pairing:
    """One model's results in both runs."""

    match: Match
    # Its name before and after.
    names: tuple[str, str]
    estimator: Estimator
    unanswered: tuple[int, int]
    # The questions that only the earlier run failed to answer, perhaps for an outage.
    untested: Collection[str]

    def of_verdicts(self) -> Change:
        match, rater = self.match, self.match.after.rater
        rows = self._rows(match.before.rater.standings, rater.standings)
        fields = ("turn", "category") if len({row.turn for side in rows for row in side}) > 1 else ("category",)
        plain = self._change(rater.measure, rows, (*fields, "criterion") if rater.marks else fields, rater.scale)
        if plain is None:
            raise CallsFailedError(worded("no_usable_pair", names=self.names[1]))
        # Under two different rubrics, weighted figures are not the same quantity.
        if match.before.rules != match.after.rules or not (weighted := weighted_by_model(rater.marks)):
            return plain
        rows = self._rows(weighted_by_model(match.before.rater.marks), weighted)
        scale = weighted_scale(row for side in rows for row in side)
        if (change := self._change(rater.measure, rows, fields, scale, variant="weighted")) is None:
            raise CallsFailedError(worded("no_usable_pair", names=self.names[1]))
        by_criterion = [estimate for estimate in plain.breakdowns if "criterion" in estimate.by]
        return replace(change, breakdowns=[*change.breakdowns, plain.overall, *by_criterion], items=plain.items)

    def of_cases(self) -> Change | None:
        sides = self.match.before, self.match.after
        one_sided = _one_sided_criteria(self.match)
        cases = [
            case_observations_by_model([mark for mark in side.rater.marks if mark.criterion not in one_sided])
            for side in sides
        ]
        return self._change(CASE_PASS_RATE, self._rows(*cases), ("category",), RATE_SCALE)

    def of_benchmark(self) -> Change | None:
        """Compares the two headlines that the runs stored, where those are a benchmark's own or corrected by labels."""
        before, after = self.match.before, self.match.after
        old, new = (side.run.standings().get(name) for side, name in zip((before, after), self.names, strict=True))
        if (
            old is None
            or new is None
            or old.name != new.name
            or before.info.questions_hash != after.info.questions_hash
        ):
            return None
        figure = figure_of(new)
        # The margin is in the unit of the verdicts.
        no_mean_of_items = figure in (*after.run.figures, *(correctable.calibrated for correctable in CORRECTED))
        if not no_mean_of_items or (unit_of(new).scale, figure.direction) != (after.rater.scale, "higher"):
            return None
        overall = unpaired_difference(new, old, self._by)
        return Change(
            overall=overall,
            levels=(_as_level(old, new.by, "before"), _as_level(new, new.by, "after")),
            at_worst=overall.value,
            lost=(old.failed, new.failed),
            share_lost=max(old.failed, new.failed) / (overall.n + overall.failed),
            unanswered=self.unanswered,
        )

    @property
    def _by(self) -> By:
        return {"model": self.names[1], "opponent": self.names[0], **self.match.after.rater.by}

    def _rows(self, *sides: Mapping[str, Rows]) -> list[Rows]:
        """Gives the model's observations before and after, on the shared questions, opponents and criteria."""
        match, shared = self.match, list[Rows]()
        for position, by_model in enumerate(sides):
            rows = [row for row in by_model.get(self.names[position], ()) if row.question in match.questions]
            if match.after.rater.compares:
                # A vote pairs only with one against the same opponent, which takes the criterion's place in the key.
                rivals = {pair[position]: pair[1] for pair in match.opponents}
                rows = [row._replace(criterion=rivals[row.opponent]) for row in rows if row.opponent in rivals]
            elif one_sided := _one_sided_criteria(match):
                rows = [row for row in rows if row.criterion not in one_sided]
            shared.append(rows)
        return shared

    def _change(
        self, figure: Figure, rows: Sequence[Rows], fields: Sequence[str], scale: Scale, **variant: str
    ) -> Change | None:
        """Measures the change in one figure. None if no item has a usable verdict in both runs."""
        old, new = _aligned(rows[0], rows[1], self.names[1])
        by = self._by | {"of": figure.name, **variant}
        bottom, top = _seen_scale(old, new, scale)
        worst, best = (_filled(rows[1], new, end) for end in (bottom, top))
        extremes = paired(worst, _filled(rows[0], old, top)), paired(best, _filled(rows[0], old, bottom))
        estimates = list(_differences(by, paired(new, old), extremes, fields, scale, self.estimator))
        if not estimates:
            return None
        at_worst = paired(worst, old)
        at_worst = [
            row._replace(value=0.0) if row.question in self.untested and (row.value or 0) > 0 else row
            for row in at_worst
        ]
        # Where only the earlier run's judge failed, the later result may have fallen from the earlier run's mean.
        usual = fmean(row.value for row in old.values() if row.value is not None)
        at_worst += [
            row._replace(value=min(row.value - usual, 0.0))
            for key, row in new.items()
            if row.value is not None and old[key].value is None
        ]
        usable = {key for key in new if old[key].value is not None and new[key].value is not None}
        before, after = ([row for row in side if (row.question, row.turn, row.criterion) in usable] for side in rows)
        lost = [_lost(*side) for side in zip(rows, (old, new), strict=True)]
        return Change(
            overall=on_its_scale(estimates[0], scale),
            breakdowns=estimates[1:],
            levels=(
                self._level(0, figure, before, scale, variant),
                self._level(1, figure, after, scale, variant),
            ),
            at_worst=question_totals(at_worst).mean,
            lost=(sum(lost[0]), sum(lost[1])),
            share_lost=max(map(fmean, lost)),
            unanswered=self.unanswered,
            items=paired(new, old),
        )

    def _level(
        self, position: int, figure: Figure, rows: Sequence[Observation], scale: Scale, variant: Mapping[str, str]
    ) -> Estimate:
        """Gives one run's figure on the usable pairs.

        If those are all that the run has, it keeps the run's own interval.
        """
        side = (self.match.before, self.match.after)[position]
        by: By = {"model": self.names[1], **self.match.after.rater.by}
        level = next(self.estimator.means(figure, by, rows, scale=scale))
        for stored in side.run.estimates.find(figure, model=self.names[position], **side.rater.by, **variant):
            if stored.questions == level.questions and math.isclose(stored.value, level.value, abs_tol=1e-9):
                level = replace(level, low=stored.low, high=stored.high)
        return _as_level(level, by, ("before", "after")[position])


def _as_level(estimate: Estimate, by: By, when: str) -> Estimate:
    return replace(estimate, by=by | {"variant": when})


def _one_sided_criteria(match: Match) -> set[str | None]:
    return (match.before.rules.keys() ^ match.after.rules.keys()) - {None}


def jointly(changes: Sequence[Change]) -> list[Change]:
    """Corrects each model's test for the number of models."""
    overalls = adjusted([change.overall for change in changes])
    return [replace(change, overall=overall) for change, overall in zip(changes, overalls, strict=True)]


def _aligned(before: Rows, after: Rows, model: str) -> tuple[Items, Items]:
    """Gives both runs' items under the same keys.

    An item that one run lacks is a failure there, so that it is counted.
    """
    old, new = per_item(before), per_item(after)
    if not old.keys() & new.keys():
        raise InputError(worded("no_shared_item", names=model))
    lacking = {key: row._replace(value=None) for key, row in (old | new).items()}
    return lacking | old, lacking | new


def _seen_scale(old: Items, new: Items, scale: Scale) -> Scale:
    """Gives the scale's ends. Rewards have none, so the furthest that were seen stand in."""
    seen = [row.value for row in (*old.values(), *new.values()) if row.value is not None] or [0.0]
    return (min(seen), max(seen)) if scale == UNBOUNDED else scale


def _filled(rows: Rows, items: Items, end: float) -> Items:
    """Gives the items with each try that has no verdict, and each item that the run lacks, at an end of the scale."""
    tried = per_item([row._replace(value=end) if row.value is None else row for row in rows])
    return {key: tried.get(key, item._replace(value=end)) for key, item in items.items()}


def _lost(rows: Rows, items: Items) -> list[bool]:
    """Says of each try, and of each item that the run lacks, whether it has no verdict."""
    return [row.value is None for row in rows] + [True] * (len(items) - len(per_item(rows)))


def _differences(
    by: By, known: Rows, extremes: Sequence[Rows], fields: Sequence[str], scale: Scale, estimator: Estimator
) -> Iterator[Estimate]:
    """Gives the paired differences, with the bounds that failures leave.

    `extremes` are the differences with every failure as bad for the later run as it could be, and then as good.
    """
    known, *extremes = (
        [row._replace(criterion=grouped_criterion(row.criterion)) for row in rows] for rows in (known, *extremes)
    )
    for estimate in estimator.differences(by, known, *fields, widest=scale[1] - scale[0]):
        part = {field: estimate.by[field] for field in fields if field in estimate.by}
        low, high = (
            [row.value or 0 for row in rows if all(getattr(row, field) == part[field] for field in part)]
            for rows in extremes
        )
        # Narrower than the estimator's bounds, as one side of a failed pair is usually known.
        failed = sum(worst != best for worst, best in zip(low, high, strict=True))
        yield (
            replace(estimate, bounds=(fmean(low), fmean(high)), failed=max(failed, estimate.failed))
            if failed
            else estimate
        )
