"""Chooses which raters to compare with which, and gives their agreement on votes, grades and marks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from judgebench.analysis.agreement import (
    agreement_rates,
    beyond_chance,
    grade_correlations,
    overall_agreement,
    ranking_correlations,
)
from judgebench.analysis.bias import longer_side
from judgebench.analysis.estimator import By, Estimator, Observation, grouped
from judgebench.analysis.figures import (
    ACCURACY,
    AGREEMENT,
    DECIDED_RATE,
    FALSE_FAIL_RATE,
    FALSE_PASS_RATE,
    OVERALL_AGREEMENT,
    WIN_RATE,
    WIN_RATE_GAP,
)
from judgebench.analysis.labels import (
    MARKS,
    WITH_TIES,
    WITHOUT_TIES,
    Labels,
    grade_classes,
    grade_labels,
    majority,
    pairs_among,
    pairs_between,
    vote_credit,
    vote_labels,
    without_ties,
)
from judgebench.analysis.raters import Rater
from judgebench.analysis.style import Styles, sides
from judgebench.messages import Note, note, some_of
from judgebench.records import HUMAN, Estimate

# Pairs of judges grow with the square of their number.
_MOST_JUDGES_IN_DETAIL = 8
_TIE_RULES = (("included", WITH_TIES, lambda labels: labels), ("excluded", WITHOUT_TIES, without_ties))


def agreement_estimates(raters: Sequence[Rater], styles: Styles, estimator: Estimator) -> Iterator[Estimate]:
    """Gives the agreement of each judge with people, of the judges with one another, and among people."""
    judges = [rater for rater in raters if rater.name != HUMAN]
    people = [rater for rater in raters if rater.name == HUMAN]
    voters = next((rater for rater in people if rater.compares), people[0] if people else None)
    for judge in judges:
        by = judge.by | {"other": HUMAN}
        for group in people:
            yield from _on_grades(judge, group, by, estimator)
            yield from _on_marks(judge.mark_labels, group.mark_labels, by, estimator)
        if voters:
            _note_unmatched_labels(judge, people)
            yield from _on_decided_votes(judge, voters, by, estimator)
            yield from vote_agreement(judge.vote_labels, voters.vote_labels, by, estimator)
            yield from _agreement_variants(judge, voters, styles, by, estimator)
            yield from _by_model_pair(judge, voters, by, estimator)
            yield from ranking_correlations(judge.standings, voters.standings, by, estimator.seed)
    yield from _between_judges(judges, estimator)
    for group in people:
        by = group.by | {"other": HUMAN}
        yield from _on_grades(group, None, by, estimator) if group.grades else ()
        yield from _on_marks(group.mark_labels, None, by, estimator)
        yield from vote_agreement(group.vote_labels, None, by, estimator) if group.compares else ()


def _between_judges(judges: Sequence[Rater], estimator: Estimator) -> Iterator[Estimate]:
    if len(judges) > _MOST_JUDGES_IN_DETAIL:
        note("many_judges", most=_MOST_JUDGES_IN_DETAIL)
        for ends, alike in grouped((j for j in judges if j.measure.is_bounded), lambda judge: judge.scale).items():
            grades = [judge.grade_labels for judge in alike]
            yield from overall_agreement(alike, grades, grade_classes(ends), {"of": "grade"}, estimator.seed)
        yield from overall_agreement(judges, [j.mark_labels for j in judges], MARKS, {"of": "mark"}, estimator.seed)
        for ties, scale, kept in _TIE_RULES:
            labels = [kept(judge.vote_labels) for judge in judges]
            yield from overall_agreement(judges, labels, scale, {"ties": ties}, estimator.seed)
        return
    for first, second in combinations(judges, 2):
        by = first.by | {"other": second.name, "other_mode": second.mode}
        yield from _on_grades(first, second, by, estimator)
        yield from _on_marks(first.mark_labels, second.mark_labels, by, estimator)
        yield from vote_agreement(first.vote_labels, second.vote_labels, by, estimator)
        yield from ranking_correlations(first.standings, second.standings, by, estimator.seed)


def vote_agreement(first: Labels, second: Labels | None, by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives two raters' agreement on votes, with and without ties.

    If `second` is None, it is among the people of `first`.
    """
    for ties, scale, kept in _TIE_RULES:
        pairs = pairs_among(kept(first)) if second is None else pairs_between(kept(first), kept(second))
        yield from agreement_rates(pairs, scale, by | {"ties": ties}, estimator, "turn", "category")
        yield from beyond_chance(pairs, scale, by | {"ties": ties}, estimator.seed, "turn")


def _on_decided_votes(judge: Rater, people: Rater, by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives the agreement over every vote on which a person chose a side.

    A judge therefore gains nothing by naming no winner.
    """
    pairs = pairs_between(judge.vote_labels, without_ties(people.vote_labels))
    credits = [Observation(p.item.question, None if p.first is None else vote_credit(p.first, p.second)) for p in pairs]
    yield from (replace(estimate, chance=0.5) for estimate in estimator.means(OVERALL_AGREEMENT, by, credits))
    decided = [credit._replace(value=None if credit.value is None else credit.value != 0.5) for credit in credits]
    yield from estimator.means(DECIDED_RATE, by, decided)


def _on_grades(first: Rater, second: Rater | None, by: By, estimator: Estimator) -> Iterator[Estimate]:
    if second and not (first.measure.is_bounded and second.measure.is_bounded):
        # Rewards fall in no classes, but can rise and fall with grades.
        pairs = pairs_between(grade_labels(first.grades), grade_labels(second.grades))
        yield from grade_correlations(pairs, by | {"of": "grade"}, estimator.seed)
        return
    pairs = pairs_between(first.grade_labels, second.grade_labels) if second else pairs_among(first.grade_labels)
    if second and pairs and first.scale != second.scale:
        note("scales_differ", one=first.name, other=second.name)
        return
    by = by | {"of": "grade"}
    yield from agreement_rates(pairs, grade_classes(first.scale), by, estimator, "turn", "category")
    yield from beyond_chance(pairs, grade_classes(first.scale), by, estimator.seed)
    if second is not None:
        yield from grade_correlations(pairs, by, estimator.seed)


def _on_marks(first: Labels, second: Labels | None, by: By, estimator: Estimator) -> Iterator[Estimate]:
    pairs = pairs_among(first) if second is None else pairs_between(first, second)
    by = by | {"of": "mark"}
    yield from agreement_rates(pairs, MARKS, by, estimator, "category", "criterion")
    yield from beyond_chance(pairs, MARKS, by, estimator.seed, "criterion")
    if second is not None and "other_mode" not in by:
        for figure, persons_mark in ((FALSE_PASS_RATE, False), (FALSE_FAIL_RATE, True)):
            wrong = [
                Observation(p.item.question, None if p.first is None else p.first != p.second, criterion=p.criterion)
                for p in pairs
                if p.second == persons_mark
            ]
            yield from estimator.means(figure, by, wrong, "criterion", fewest=1)


def _agreement_variants(
    judge: Rater, people: Rater, styles: Styles, by: By, estimator: Estimator
) -> Iterator[Estimate]:
    """Gives three variants of agreement: with people's majority, from one order alone, and of the longer answer."""
    at_hand = (vote for vote in judge.votes if sides(vote, styles))
    variants = {
        "majority": (judge.vote_labels, majority(people.vote_labels)),
        "one_order": (vote_labels(judge.votes, lambda vote: vote.orders or ()), people.vote_labels),
        "longer_answer": (vote_labels(at_hand, lambda vote: [longer_side(vote, styles) or "tie"]), people.vote_labels),
    }
    for variant, (first, second) in variants.items():
        for ties, scale, kept in _TIE_RULES:
            pairs = pairs_between(kept(first), kept(second))
            yield from agreement_rates(pairs, scale, by | {"ties": ties, "variant": variant}, estimator, "turn")


def _by_model_pair(judge: Rater, people: Rater, by: By, estimator: Estimator) -> Iterator[Estimate]:
    pairs = pairs_between(without_ties(judge.vote_labels), without_ties(people.vote_labels))
    for (model, opponent), label_pairs in grouped(
        pairs, lambda pair: (pair.item.model, pair.item.opponent or "")
    ).items():
        names = {"ties": "excluded", "model": model, "opponent": opponent}
        yield from agreement_rates(label_pairs, WITHOUT_TIES, by | names, estimator)


def win_rate_gaps(estimates: Sequence[Estimate]) -> Iterator[Estimate]:
    """Gives how far apart people put two models' head-to-head win rates, for each pair that has an agreement."""
    agreed = {(e.by["model"], e.by["opponent"]) for e in estimates if e.name == AGREEMENT.name and "model" in e.by}
    for rate in estimates:
        if (
            rate.name == WIN_RATE.name
            and rate.by["rater"] == HUMAN
            and (rate.by["model"], rate.by.get("opponent")) in agreed
        ):
            gap = replace(rate, name=WIN_RATE_GAP.name, value=abs(2 * rate.value - 1), bounds=None)
            if rate.low is not None and rate.high is not None:
                ends = [abs(2 * end - 1) for end in (rate.low, rate.high)]
                gap = replace(gap, low=0.0 if rate.low < 0.5 < rate.high else min(ends), high=max(ends))
            yield gap


def accuracy_estimates(raters: Sequence[Rater], estimator: Estimator) -> Iterator[Estimate]:
    """Gives each judge's accuracy, taking the votes as gold labels. A tie or an inconsistent verdict is wrong."""
    for gold in (rater for rater in raters if rater.name == HUMAN):
        for judge in (rater for rater in raters if rater.name != HUMAN):
            one_order = vote_labels(judge.votes, lambda vote: vote.orders or ())
            for labels, by in ((judge.vote_labels, judge.by), (one_order, judge.by | {"variant": "one_order"})):
                pairs = pairs_between(labels, gold.vote_labels)
                yield from agreement_rates(pairs, WITHOUT_TIES, by, estimator, "category", figure=ACCURACY)


def _note_unmatched_labels(judge: Rater, people: Sequence[Rater]) -> None:
    labelled = [label for group in people for label in group.judgments if label.question_id is not None]
    unknown = {name for group in people for name in group.standings} - judge.standings.keys()
    if lost := [label for label in labelled if {label.model, label.opponent} & unknown]:
        spare = judge.standings.keys() - {name for group in people for name in group.standings}
        note(
            "labels_unmatched",
            lost=len(lost),
            labels=len(labelled),
            judge=judge.name,
            mode=judge.mode,
            models=some_of(sorted(unknown)),
            spare=Note("labels_spare", {"models": some_of(sorted(spare))}) if spare else "",
        )
    elif labelled and not {label.question_id for label in labelled} & {j.question_id for j in judge.judgments}:
        note("labels_share_no_id", judge=judge.name, mode=judge.mode)
