"""Fits juries and cascades to some of the labels, from verdicts that are there already."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from judgebench.analysis.estimator import grouped
from judgebench.analysis.raters import Rater
from judgebench.records import CASCADE, JURY, Judgment
from judgebench.records.pooling import aligned_verdicts, confidence, pooled
from judgebench.stats.intervals import Array
from judgebench.tasks.select.candidates import Candidate, Recipe
from judgebench.tasks.select.gold import AnswerKey, case_of_item

Mask = NDArray[np.bool_]
_MOST_JURORS, _MOST_THRESHOLDS, _LEAST_WEIGHT = 5, 200, 0.01
_HOLDS_OVER = 0.05


@dataclass(frozen=True, eq=False)
class Scored:
    """A candidate, a jury or a cascade, with its agreement on each labelled item."""

    name: str
    recipe: Recipe
    # For each labelled item: its agreement with people, and whether it has no verdict.
    credit: Array
    failed: Mask
    cost: float | None
    tuned: bool = False
    # For each item, in a cascade: whether the first judge escalates it.
    escalated: Array | None = None


# Fits a way of judging to the items that it may learn from.
Method = Callable[[Mask], Scored]


def methods(candidates: Sequence[Candidate], gold: AnswerKey, cascade: Sequence[str] = ()) -> list[Method]:
    """Lists the ways to judge: each candidate, then a jury and a cascade where some differ in their model alone."""
    scored = {
        c.name: Scored(c.name, c.recipe, gold.credit(c.rater), gold.failed(c.rater), c.cost, c.tuned)
        for c in candidates
    }
    fitters: list[Method] = [_as_it_is(member) for member in scored.values()]
    questions = set(gold.questions)
    rows = {c.name: {_place(j): j for j in c.judgments if j.question_id in questions} for c in candidates}
    # A reward model gives one verdict on a pair, where the others give one in each order.
    fullest = [*max(rows.values(), key=len).values()]
    rows = {
        name: {_place(j): j for j in aligned_verdicts([*by_key.values()], fullest)} for name, by_key in rows.items()
    }
    alike = grouped(
        (c for c in candidates if not c.tuned), lambda c: (str(c.recipe.keys), frozenset(rows[c.name]))
    ).values()
    # Rewards are on no common scale.
    benches = [[scored[c.name] for c in bench if c.rater.measure.is_bounded] for bench in alike]
    benches = [bench for bench in benches if len(bench) > 1]
    if benches:
        fitters.append(_jury(benches, rows, gold))
    chains = (
        [[scored[name] for name in cascade]]
        if cascade
        else [c for bench in benches for c in _cheap_to_costly_pairs(bench)]
    )
    cases = [case_of_item(item) for item in gold.labels]
    sure = {name: confidence(rows[name].values()) for name in {member.name for chain in chains for member in chain}}
    # A vote that is worked out from two grades is no case of its own.
    if chains := [chain for chain in chains if all(cases[0] in sure[member.name] for member in chain)]:
        by_item = {name: np.array([by_key.get(case, 0.0) for case in cases]) for name, by_key in sure.items()}
        fitters.append(_cascade(chains, by_item, gold.counts))
    return fitters


def _place(judgment: Judgment) -> Hashable:
    return judgment.question_id, judgment.turn, judgment.sides, judgment.criterion, judgment.repeat


def _as_it_is(scored: Scored) -> Method:
    return lambda _: scored


def _mean(values: Array, counts: Array, items: Mask) -> float:
    return float(values[items] @ counts[items] / counts[items].sum())


def _joint_recipe(members: Sequence[Scored], **keys: object) -> Recipe:
    recipe = members[0].recipe.changed(**keys)
    models = tuple(member.recipe.models[0] for member in members)
    return replace(recipe, models=models, guessed=any(member.recipe.guessed for member in members))


def _total_cost(costs: Sequence[float | None], shares: Sequence[float]) -> float | None:
    return None if None in costs else sum((cost or 0) * share for cost, share in zip(costs, shares, strict=True))


def _jury(benches: Sequence[Sequence[Scored]], rows: dict[str, dict[Hashable, Judgment]], gold: AnswerKey) -> Method:
    """Makes the method that fits a jury: the best judges of the best group of alike candidates.

    Each is weighted by its log-odds of being right, minus those of chance.
    """

    @cache
    def outcome(names: tuple[str, ...], weights: tuple[float, ...]) -> tuple[Array, Mask]:
        verdicts = [pooled([rows[name][place] for name in names], weights).by(rater=JURY) for place in rows[names[0]]]
        jury = Rater(JURY, verdicts[0].mode, verdicts)
        return gold.credit(jury), gold.failed(jury)

    def fit(items: Mask) -> Scored:
        def agreement(member: Scored) -> float:
            return _mean(member.credit, gold.counts, items)

        bench = max(benches, key=lambda judges: sorted(map(agreement, judges))[-2:][::-1])
        members = sorted(bench, key=agreement, reverse=True)[:_MOST_JURORS]
        odds = logit(np.clip([*map(agreement, members), gold.chance], 0.01, 0.99))
        useful = max(int((odds[:-1] > odds[-1]).sum()), 2)
        members = members[:useful]
        weights = tuple(max(round(float(log_odds - odds[-1]), 2), _LEAST_WEIGHT) for log_odds in odds[:useful])
        names = tuple(member.name for member in members)
        cost = _total_cost([member.cost for member in members], [1.0] * useful)
        recipe = _joint_recipe(members, jury_weights=list(weights))
        return Scored(JURY + ", ".join(names), recipe, *outcome(names, weights), cost, tuned=True)

    return fit


def _cheap_to_costly_pairs(bench: Sequence[Scored]) -> list[list[Scored]]:
    priced = [candidate for candidate in bench if candidate.cost is not None]
    return [[cheap, costly] for cheap in priced for costly in priced if (cheap.cost or 0) < (costly.cost or 0)]


def _cascade(chains: Sequence[Sequence[Scored]], sure: dict[str, Array], counts: Array) -> Method:
    """Makes the method that fits a cascade.

    Of the chains that end in the best judge, it takes the one that loses least against that judge, and then the
    cheapest. Each chain gets the lowest threshold that does as well as any.
    """

    def at(chain: Sequence[Scored], threshold: float) -> Scored:
        credit, failed, reach = chain[0].credit, chain[0].failed, [np.ones(len(counts), dtype=bool)]
        for before, judge in pairwise(chain):
            reach.append(reach[-1] & (sure[before.name] < threshold))
            credit = np.where(reach[-1], judge.credit, credit)
            failed = np.where(reach[-1], judge.failed, failed)
        cost = _total_cost([judge.cost for judge in chain], [float(reached.mean()) for reached in reach])
        name = CASCADE + ", ".join(judge.name for judge in chain)
        return Scored(
            name, _joint_recipe(chain, cascade_threshold=threshold), credit, failed, cost, False, reach[1] * 1.0
        )

    def tuned(chain: Sequence[Scored], items: Mask) -> Scored:
        seen = np.unique(np.concatenate([sure[judge.name][items] for judge in chain[:-1]]))
        between = (seen[:-1] + seen[1:]) / 2
        thresholds = [*between[:: len(between) // _MOST_THRESHOLDS + 1].round(6).tolist(), 1.0]
        goal = _mean(chain[-1].credit, counts, items) - 1e-9
        reached = [min(_mean(at(chain, threshold).credit, counts, items), goal) for threshold in thresholds]
        # The first to reach the goal often does so by luck, so those just above it must reach it too.
        ahead = int(len(thresholds) * _HOLDS_OVER) + 1
        return at(chain, thresholds[max(range(len(reached)), key=lambda n: min(reached[n : n + ahead]))])

    def fit(items: Mask) -> Scored:
        last = max((chain[-1] for chain in chains), key=lambda judge: _mean(judge.credit, counts, items))

        def loss_then_cost(scored: Scored) -> tuple[float, float]:
            # A judge that is wrong and wholly sure escalates nothing, so no threshold saves its chain.
            return max(round(_mean(last.credit - scored.credit, counts, items), 9), 0), scored.cost or 0

        return min((tuned(chain, items) for chain in chains if chain[-1] is last), key=loss_then_cost)

    return fit
