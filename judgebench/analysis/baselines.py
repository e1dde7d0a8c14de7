"""What a judge's agreement with people is set against: the longer answer, and people among themselves."""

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
    """The rule that the longer answer wins, on the pairs whose answers are at hand."""
    labels = {}
    for item in items:
        sides = zip((item.model, item.opponent or ""), item.samples, strict=True)
        first, second = (styles.get((model, item.question, item.turn, sample)) for model, sample in sides)
        if first and second:
            side = TIE if first[0] == second[0] else MODEL if first[0] > second[0] else OPPONENT
            labels[item] = [Label(LONGER_ANSWER, side)]
    return labels


def credits_of(rater: Labels, votes: Labels) -> Credits:
    found = {}
    for item, own in without_ties(votes).items():
        if (decided := [label.value for label in own if label.value is not None]) and rater.get(item):
            verdict = rater[item][0].value
            share = None if verdict is None else fmean(vote_credit(verdict, vote) for vote in decided)
            found[item] = Observation(item.question, share, weight=len(decided))
    return found


def credits_among(people: Labels) -> Credits:
    """Each person as a judge of the others' decided votes, on the same terms: a tie earns a half."""
    found = {}
    for item, own in people.items():
        named = [label.value for label in own if label.rater != HUMAN and label.value is not None]
        both_ways = (pair for one, other in combinations(named, 2) for pair in ((one, other), (other, one)))
        if shares := [vote_credit(judge, vote) for judge, vote in both_ways if vote != TIE]:
            found[item] = Observation(item.question, fmean(shares), weight=sum(vote != TIE for vote in named))
    return found


def agreement_of(credits: Credits, by: By, estimator: Estimator) -> Iterator[Estimate]:
    return (replace(e, chance=0.5) for e in estimator.means(HELD_OUT_AGREEMENT, by, list(credits.values())))


def beside(own: Credits, rival: Credits, by: By, estimator: Estimator) -> Iterator[Estimate]:
    """The rival's agreement, and the judge's less the rival's on the pairs that both have."""
    yield from agreement_of(rival, by, estimator)
    gaps = [
        theirs._replace(value=None if ours.value is None or theirs.value is None else ours.value - theirs.value)
        for item, theirs in rival.items()
        if (ours := own.get(item))
    ]
    yield from (replace(gap, name=AGREEMENT_GAP.name) for gap in estimator.differences(by, gaps, widest=1.0))
