"""How one model's figure changed between two runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from judgebench.analysis.estimator import By, Estimator, Observation
from judgebench.analysis.figures import on_its_scale
from judgebench.analysis.marks import not_below_zero, weighted_by_model, weighted_scale
from judgebench.analysis.multiplicity import LEVEL, adjusted, holm, is_above, is_below, p_against
from judgebench.analysis.standings import ItemKey, paired, per_item
from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import worded
from judgebench.records import Estimate
from judgebench.tasks.compare.gate import Decision, decide
from judgebench.tasks.compare.matching import Match

Items = Mapping[ItemKey, Observation]
Scale = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Change:
    overall: Estimate
    breakdowns: list[Estimate]
    # The figure before and after, on the pairs that the difference uses.
    levels: tuple[Estimate, Estimate]
    decision: Decision
    # Whether the verdict or the gate would turn with the failed and missing items at an end of the scale.
    fragile: bool
    # The items that have no usable verdict, before and after.
    lost: tuple[int, int]
    # The turns that the model failed to answer after.
    unanswered: int
    # Each item's own difference, by criterion where there are criteria.
    items: list[Observation]

    @property
    def model(self) -> str:
        return str(self.overall.by["model"])


def measure_change(match: Match, names: tuple[str, str], margin: float, estimator: Estimator) -> Change:
    rater = match.after.rater
    scale = rater.scale
    if margin >= scale[1] - scale[0]:
        raise InputError(
            worded("margin_spans_the_scale", margin=margin, name=rater.measure.name, scale=scale[0], scale2=scale[1])
        )
    by: By = {"model": names[1], "opponent": names[0], **rater.by, "of": rater.measure.name}
    old, new = plain = _aligned(match, names, match.before.rater.standings, rater.standings)
    fields = ("turn", "category") if len({key[1] for key in new}) > 1 else ("category",)
    estimates = list(_differences(by, *plain, (*fields, "criterion") if rater.marks else fields, scale, estimator))
    # Under two different rubrics, weighted figures are not the same quantity.
    if match.before.rules == match.after.rules and (weighted := weighted_by_model(rater.marks)):
        old, new = _aligned(match, names, weighted_by_model(match.before.rater.marks), weighted)
        by, scale = by | {"variant": "weighted"}, weighted_scale([*old.values(), *new.values()])
        estimates = [
            *_differences(by, old, new, fields, scale, estimator),
            *(estimate for estimate in estimates if not {"turn", "category"} & estimate.by.keys()),
        ]
    if not estimates or estimates[0].by != by:
        raise CallsFailedError(worded("no_usable_pair", names=names[1]))
    decision = decide(estimates[0], margin)
    extremes = (
        decide(next(estimator.differences(by, filled, widest=scale[1] - scale[0])), margin)
        for filled in _extremes(old, new, scale)
    )
    usable = [key for key in new if old[key].value is not None and new[key].value is not None]
    first, second = (
        next(estimator.means(rater.measure, {"model": names[1], **rater.by, "variant": name}, rows, scale=scale))
        for name, rows in (("before", [old[key] for key in usable]), ("after", [new[key] for key in usable]))
    )
    return Change(
        overall=on_its_scale(estimates[0], scale),
        breakdowns=estimates[1:],
        levels=(not_below_zero(first), not_below_zero(second)),
        decision=decision,
        fragile=any((other.verdict, other.failed) != (decision.verdict, decision.failed) for other in extremes),
        lost=(sum(o.value is None for o in old.values()), sum(o.value is None for o in new.values())),
        unanswered=sum(
            a.model == names[1] and a.status == "failed" and a.question_id in match.questions
            for a in match.after.answers
        ),
        items=paired(plain[1], plain[0]),
    )


def jointly(changes: Sequence[Change], margin: float) -> list[Change]:
    """With several models, a verdict stands only if it survives the correction for their number."""
    if len(changes) < 2:
        return list(changes)
    beyond_margin = holm([p_against(change.overall, -margin) for change in changes])
    joint = []
    for change, overall, p in zip(changes, adjusted([c.overall for c in changes]), beyond_margin, strict=True):
        decision = replace(change.decision, failed=change.decision.failed and p < LEVEL)
        if decision.verdict != "cannot_tell" and not (is_above(overall) or is_below(overall)):
            decision = Decision("cannot_tell")
        joint.append(replace(change, overall=overall, decision=decision))
    return joint


def _aligned(match: Match, names: tuple[str, str], *sides: Mapping[str, Sequence[Observation]]) -> tuple[Items, Items]:
    """Both runs' items under the same keys. What one run lacks is a failure there, so that it is counted."""
    found = []
    for position, by_model in enumerate(sides):
        rows = [row for row in by_model.get(names[position], ()) if row.question in match.questions]
        if match.after.rater.compares:
            # A vote pairs only with one against the same opponent, which takes the criterion's place in the key.
            rivals = {pair[position]: pair[1] for pair in match.opponents}
            rows = [row._replace(criterion=rivals[row.opponent]) for row in rows if row.opponent in rivals]
        elif match.after.rater.marks:
            one_sided = (match.before.rules.keys() ^ match.after.rules.keys()) - {None}
            rows = [row for row in rows if row.criterion not in one_sided]
        found.append(per_item(rows))
    old, new = found
    if not old.keys() & new.keys():
        raise InputError(worded("no_shared_item", names=names[1]))
    lacking = {key: row._replace(value=None) for key, row in (old | new).items()}
    return lacking | old, lacking | new


def _extremes(old: Items, new: Items, scale: Scale) -> Iterator[list[Observation]]:
    """The differences with every failure as bad for `after` as it could be, and then as good."""

    def filled(items: Items, end: float) -> Items:
        return {key: row._replace(value=end) if row.value is None else row for key, row in items.items()}

    for after_end, before_end in (scale, scale[::-1]):
        yield paired(filled(new, after_end), filled(old, before_end))


def _differences(
    by: By, old: Items, new: Items, fields: Sequence[str], scale: Scale, estimator: Estimator
) -> Iterator[Estimate]:
    extremes = list(_extremes(old, new, scale))
    for estimate in estimator.differences(by, paired(new, old), *fields, widest=scale[1] - scale[0]):
        if not estimate.failed:
            yield estimate
            continue
        # Narrower than the estimator's bounds, as one side of a failed pair is usually known.
        part = {field: estimate.by[field] for field in fields if field in estimate.by}
        low, high = (
            sum(row.value or 0 for row in rows if all(getattr(row, field) == part[field] for field in part))
            / (estimate.n + estimate.failed)
            for rows in extremes
        )
        yield replace(estimate, bounds=(low, high))
