"""Corrects a judge's figures by people's labels on a random sample of what it judged."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import hypot
from statistics import fmean

import numpy as np

from judgebench.analysis.estimator import WHOLE, By, Estimator, Observation, grouped, question_totals, to_estimate
from judgebench.analysis.figures import CASE_PASS_RATE, DIFFERENCE, WIN_RATE, Figure, on_its_scale
from judgebench.analysis.labels import Item
from judgebench.analysis.marks import case_outcome, turn_of
from judgebench.analysis.prediction import Feature, Predictor, features, item_of, item_values
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import both_ways, compared_pairs, paired, per_item
from judgebench.analysis.style import Styles
from judgebench.messages import Note, hint, note, some_of
from judgebench.records import HUMAN, Estimate, Judgment
from judgebench.stats.intervals import RATE_SCALE, Interval
from judgebench.stats.means import mean_interval
from judgebench.stats.prediction_powered import FEWEST_LABELLED, Labelled, corrected_difference, corrected_mean

# The most tries that may be labelled only in part, as a share of those that are labelled in full.
_MOST_PARTLY_LABELLED = 0.1
# Labels count as a random sample only if one would miss the unlabelled tries with at least this chance.
_LEAST_CHANCE = 0.01


def _item(observation: Observation) -> tuple[object, ...]:
    return *observation.item, observation.samples


@dataclass(frozen=True)
class _Sample:
    """One model's judged items, and the labels on some of them."""

    model: str
    judged: Sequence[Observation]
    labels: Sequence[Observation]
    # The criteria whose labels are a check's results, which no person gave.
    checks: Collection[str | None] = ()
    predicted: Mapping[Item, float] = field(default_factory=dict)
    # Tries that have only checks, and so are never labelled.
    certain: Sequence[Observation] = ()

    @property
    def given(self) -> int:
        """Counts the labels that people gave, without the results of checks."""
        return sum(label.criterion not in self.checks for label in self.labels)

    @property
    def complete(self) -> bool:
        """Whether every judged item has a label."""
        return len({_item(label) for label in self.labels}) == len({_item(verdict) for verdict in self.judged})

    @property
    def spans_the_tries(self) -> bool:
        """Whether the labels could be a random sample of all the tries, rather than of the first ones alone."""
        labelled = {label.samples for label in self.labels}
        covered = fmean(verdict.samples in labelled for verdict in self.judged)
        return bool(covered ** len({(label.question, label.samples) for label in self.labels}) > _LEAST_CHANCE)

    def if_always_right(self) -> Mapping[Item, float] | None:
        """Gives the judge's own verdicts if they match every label, since no fit can improve on them."""
        verdicts = {item_of(self.model, verdict): verdict.value for verdict in self.judged if verdict.value is not None}
        right = all(verdicts.get(item_of(self.model, label)) == label.value for label in self.labels)
        return verdicts if right and len(verdicts) == len(self.judged) else None

    def shifted(self, scale: tuple[float, float]) -> Interval:
        """Moves the judge's mean by its mean error on the labelled items, with no interval."""
        verdicts = {_item(verdict): verdict.value for verdict in self.judged if verdict.value is not None}
        usual = fmean(verdicts.values() or [scale[0]])
        error = fmean((label.value or 0) - verdicts.get(_item(label), usual) for label in self.labels)
        return Interval(
            float(np.clip(usual + error, *scale)), None, None, len({labelled.question for labelled in self.labels})
        )

    @property
    def failed(self) -> int:
        return sum(verdict.value is None for verdict in self.judged)

    def with_the_certain(self, corrected: Interval) -> Interval:
        """Averages the corrected share with that of the tries whose outcome needs no label."""
        if not (totals := question_totals(self.certain)).questions:
            return corrected
        known, weight = (
            mean_interval(totals, RATE_SCALE, fewest=1),
            len(self.certain) / (len(self.certain) + len(self.judged)),
        )
        value = weight * known.value + (1 - weight) * corrected.value
        if corrected.low is None or corrected.high is None or known.low is None or known.high is None:
            return replace(corrected, value=value)
        below = hypot(weight * (known.value - known.low), (1 - weight) * (corrected.value - corrected.low))
        above = hypot(weight * (known.high - known.value), (1 - weight) * (corrected.high - corrected.value))
        return replace(corrected, value=value, low=value - below, high=value + above)

    def on(self, turns: set[tuple[str | None, int]]) -> "_Sample":
        """Keeps only these turns of these questions."""
        judged, labels = (
            [o for o in observations if (o.question, o.turn) in turns] for observations in (self.judged, self.labels)
        )
        return replace(self, judged=judged, labels=labels)

    def arrays(self) -> Labelled:
        """Gives each item's question, prediction and label as arrays. An item with no label has NaN."""
        place = {question: n for n, question in enumerate(sorted({verdict.question or "" for verdict in self.judged}))}
        labels = grouped(self.labels, _item)
        rows = [
            (place[verdict.question or ""], self.predicted[item_of(self.model, verdict)], label)
            for verdict in self.judged
            for label in [observation.value for observation in labels.get(_item(verdict), ())] or [np.nan]
        ]
        question, predicted, people = np.array(rows, dtype=float).T
        return Labelled(question.astype(np.intp), predicted, people)


def calibrated_estimates(raters: Sequence[Rater], styles: Styles, estimator: Estimator) -> Iterator[Estimate]:
    """Gives each judge's figures as corrected by the labels that people gave to a random sample."""
    judges = [rater for rater in raters if rater.name != HUMAN]
    for group in (rater for rater in raters if rater.name == HUMAN and judges):
        people = Rater(HUMAN, group.mode, [label for label in group.judgments if label.random_sample])
        if not people.judgments:
            hint("could_correct")
            continue
        predictors = features(judges, styles)
        # Judges of the same items share one fit.
        fits: dict[tuple[Item, ...], Mapping[Item, float]] = {}
        for judge in judges:
            if not (samples := _samples(judge, people)):
                continue
            items = tuple(
                sorted({item_of(model, o) for model, model_sample in samples.items() for o in model_sample.judged})
            )
            if items not in fits:
                fits[items] = _predicted(items, predictors, people)
            samples = {
                model: replace(sample, predicted=sample.if_always_right() or fits[items])
                for model, sample in samples.items()
            }
            if judge.marks:
                cases = _case_samples(judge, people)
                yield from _calibrated(CASE_PASS_RATE, judge, people, cases, estimator)
            yield from _calibrated(people.measure, judge, people, samples, estimator)


def _samples(judge: Rater, people: Rater) -> dict[str, _Sample]:
    """Pairs each model's judged items with people's labels on them. Empty if their kinds of verdict do not compare."""
    alike = (judge.measure, judge.scale) == (people.measure, people.scale)
    if not alike and not (people.measure is WIN_RATE and judge.grades):
        return {}
    # Nobody can label an answer that does not exist.
    answered = Rater(judge.name, judge.mode, [j for j in judge.judgments if j.failed_stage != "generation"])
    checks = {j.criterion for j in people.marks if j.decided_by_check}
    samples = {}
    for model, observations in (answered.points if people.measure is WIN_RATE else answered.standings).items():
        judged = [verdict for verdict in observations if verdict.question is not None]
        items = {_item(verdict) for verdict in judged}
        if labels := [o for o in people.standings.get(model, ()) if o.value is not None and _item(o) in items]:
            samples[model] = _Sample(model, judged, labels, checks)
    return samples


def _case_samples(judge: Rater, people: Rater) -> dict[str, _Sample]:
    """Gives each model's sample with whole tries as the items. The judge's own outcome is the prediction."""
    labels, samples = grouped(people.marks, lambda mark: (mark.model, mark.question_id, mark.sample)), {}
    for model, model_marks in grouped(judge.marks, lambda mark: mark.model).items():
        judged, labelled, certain, in_part = [], [], [], 0
        for (question, sample), marks in grouped(model_marks, lambda mark: (mark.question_id, mark.sample)).items():
            if question is None or any(mark.failed_stage == "generation" for mark in marks):
                continue
            verdict = Observation(question, case_outcome(marks), samples=(sample, 0))
            if all(mark.is_check for mark in marks):
                certain.append(verdict)
                continue
            judged.append(verdict)
            if try_labels := labels.get((model, question, sample)):
                outcomes = _peoples_outcomes(marks, try_labels)
                labelled += [verdict._replace(value=outcome) for outcome in outcomes]
                in_part += not outcomes
        # If many tries are labelled only in part, the fully labelled ones are the short ones, not a random sample.
        if in_part > max(_MOST_PARTLY_LABELLED * len(labelled), 1):
            note("cases_labelled_in_part", model=model, count=in_part)
        elif labelled:
            usual = fmean([verdict.value for verdict in judged if verdict.value is not None] or [0.0])
            predicted = {
                item_of(model, judged_try): usual if judged_try.value is None else judged_try.value
                for judged_try in judged
            }
            samples[model] = _Sample(model, judged, labelled, (), predicted, certain)
    return samples


def _peoples_outcomes(marks: Sequence[Judgment], labels: Sequence[Judgment]) -> list[bool]:
    """Says whether a try passes by each person who labelled all its turns, or else by all their labels together."""

    def outcome(some_labels: Sequence[Judgment]) -> bool | None:
        asked = [mark for mark in marks if not mark.is_check]
        places = {(turn_of(mark), mark.criterion) for mark in asked}
        said = [
            label for label in some_labels if (turn_of(label), label.criterion) in places and label.passed is not None
        ]
        # A mark of the whole conversation may have been labelled at any of its turns.
        if not said or {turn for turn, _ in places} - {WHOLE, *map(turn_of, said)}:
            return None
        passed = case_outcome([*said, *(mark for mark in marks if mark.is_check)])
        return None if passed and places - {(turn_of(label), label.criterion) for label in said} else passed

    by_person = [outcome(person_labels) for person_labels in grouped(labels, lambda label: label.rater).values()]
    return [passed for passed in (by_person if None not in by_person else [outcome(labels)]) if passed is not None]


def _predicted(items: Sequence[Item], known: Sequence[Feature], people: Rater) -> Mapping[Item, float]:
    """Predicts people's label for each item, and notes which judges the prediction draws on."""
    labels = item_values(people.standings)
    prediction = Predictor(items, known).predict(np.array([labels.get(item) for item in items], float), people.scale)
    if len(prediction.raters) > 1:
        note("corrected_by_several", names=some_of(sorted(prediction.raters)))
    if prediction.uneven:
        uneven = [Note("verdicts_of", {"rater": rater}) for rater in sorted(filter(None, prediction.uneven))]
        note("uneven_clues", clues=uneven + [Note("answers_lengths")] * (None in prediction.uneven))
    return dict(zip(items, prediction.values.tolist(), strict=True))


def _calibrated(
    measure: Figure, judge: Rater, people: Rater, samples: Mapping[str, _Sample], estimator: Estimator
) -> Iterator[Estimate]:
    """Gives each model's corrected figure, and the corrected differences between models."""
    figure, values = measure.calibrated, {}
    too_few_labels = []
    for model, sample in samples.items():
        by = {"model": model} | judge.by
        if sample.spans_the_tries:
            interval = sample.with_the_certain(corrected_mean(sample.arrays(), people.scale))
        else:
            interval = sample.with_the_certain(sample.shifted(people.scale))
            note("labels_on_some_tries", model=model)
        estimate = to_estimate(figure, by, interval, sample.given, sample.failed)
        if sample.complete:
            whole = next(estimator.means(figure, by, [*sample.labels, *sample.certain], scale=people.scale))
            estimate = replace(whole, n=sample.given)
        if not estimate.has_interval and sample.spans_the_tries:
            too_few_labels.append(Note("labelled_questions", {"model": model, "count": interval.questions}))
        values[model] = estimate.value
        yield on_its_scale(estimate, people.scale)
    if too_few_labels and measure is people.measure:
        note("too_few_labels", fewest=FEWEST_LABELLED, models=too_few_labels[:8])
    ranked = sorted(samples, key=lambda model: (-values[model], model))
    of, widest = judge.by | {"of": measure.name}, people.scale[1] - people.scale[0]
    differences = (
        _difference(samples[model], samples[opponent], {"model": model, "opponent": opponent} | of, widest, estimator)
        for model, opponent in compared_pairs(ranked)
    )
    yield from both_ways([difference for difference in differences if difference], len(ranked))


def _difference(first: _Sample, second: _Sample, by: By, widest: float, estimator: Estimator) -> Estimate | None:
    shared = {(o.question, o.turn) for o in first.judged} & {(o.question, o.turn) for o in second.judged}
    first, second = first.on(shared), second.on(shared)
    if not first.labels or not second.labels or first.certain or second.certain:
        return None
    if not (first.spans_the_tries and second.spans_the_tries):
        return None
    interval = corrected_difference(first.arrays(), second.arrays(), widest)
    estimate = to_estimate(DIFFERENCE, by, interval, first.given + second.given, first.failed + second.failed)
    if first.complete and second.complete:
        estimate = next(
            estimator.differences(by, paired(per_item(first.labels), per_item(second.labels)), widest=widest)
        )
    return replace(estimate, name=DIFFERENCE.calibrated.name)
