"""The baselines for a judge's agreement with people: picking the longer answer, and people among themselves."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from statistics import fmean

from judgebench.analysis.estimator import By, Estimator, Observation
from judgebench.analysis.figures import AGREEMENT_GAP, HELD_OUT_AGREEMENT
from judgebench.analysis.labels import MODEL, OPPONENT, TIE, Item, Label, Labels, vote_credit, without_ties
from judgebench.analysis.style import Styles
from judgebench.records import HUMAN, Estimate

LONGER_ANSWER = "longer_answer"
# For each pair, the share of its decided votes that a rater matches, weighted by their number.
Credits = Mapping[Item, Observation]


def length_labels(items: Iterable[Item], styles: Styles) -> Labels:
    """Labels each pair by the rule that the longer answer wins. Pairs that lack an answer are left out."""
    labels = {}
    for item in items:
        sides = zip((item.model, item.opponent or ""), item.samples, strict=True)
        first, second = (styles.get((model, item.question, item.turn, sample)) for model, sample in sides)
        if first and second:
            side = TIE if first[0] == second[0] else MODEL if first[0] > second[0] else OPPONENT
            labels[item] = [Label(LONGER_ANSWER, side)]
    return labels


def agreement_by_pair(rater: Labels, votes: Labels) -> Credits:
    """Gives, for each pair, the share of its decided votes that the rater's verdict matches."""
    credit_by_item = {}
    for item, item_votes in without_ties(votes).items():
        if (decided := [label.value for label in item_votes if label.value is not None]) and rater.get(item):
            verdict = rater[item][0].value
            share = None if verdict is None else fmean(vote_credit(verdict, vote) for vote in decided)
            credit_by_item[item] = Observation(item.question, share, weight=len(decided))
    return credit_by_item


def credits_among(people: Labels) -> Credits:
    """Scores each person as a judge of the others' decided votes. As for a judge, a tie earns a half."""
    credit_by_item = {}
    for item, item_votes in people.items():
        named = [label.value for label in item_votes if label.rater != HUMAN and label.value is not None]
        both_ways = (pair for one, other in combinations(named, 2) for pair in ((one, other), (other, one)))
        if shares := [vote_credit(judge, vote) for judge, vote in both_ways if vote != TIE]:
            credit_by_item[item] = Observation(item.question, fmean(shares), weight=sum(vote != TIE for vote in named))
    return credit_by_item


def agreement_of(credits: Credits, by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Averages the credits into the held-out agreement."""
    return (replace(e, chance=0.5) for e in estimator.means(HELD_OUT_AGREEMENT, by, list(credits.values())))


def beside(judge: Credits, rival: Credits, by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives the rival's agreement, and the judge's lead over the rival on the pairs that both have."""
    yield from agreement_of(rival, by, estimator)
    gaps = [
        theirs._replace(value=None if ours.value is None or theirs.value is None else ours.value - theirs.value)
        for item, theirs in rival.items()
        if (ours := judge.get(item))
    ]
    yield from (replace(gap, name=AGREEMENT_GAP.name) for gap in estimator.differences(by, gaps, widest=1.0))
