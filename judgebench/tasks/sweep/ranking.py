"""Who is best over a whole sweep, and whether its judges, modes and languages agree on the order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from judgebench.analysis.estimator import Estimator, grouped, question_totals
from judgebench.analysis.factors import changes_the_player, described
from judgebench.analysis.figures import Figure
from judgebench.analysis.multiplicity import adjusted, is_above, pairs_of
from judgebench.analysis.standings import mirrored
from judgebench.messages import Phrases, some_of
from judgebench.records import Estimate
from judgebench.tasks.sweep.cells import Cell, levels_of, paired_gap

# A set-up is everything but the player.
SetUp = tuple[tuple[str, str], ...]
_MOST_ORDERS_SHOWN = 4


class Rankings:
    def __init__(self, cells: Sequence[Cell], estimator: Estimator) -> None:
        self._estimator = estimator
        varying = [factor for factor, levels in levels_of(cells).items() if len(levels) > 1]
        self._players = [factor for factor in varying if changes_the_player(factor)]
        self._others = [factor for factor in varying if not changes_the_player(factor)]
        fields = grouped(cells, lambda cell: tuple((key, cell.setting.get(key, "-")) for key in self._others))
        self._fields: dict[SetUp, dict[str, Cell]] = {
            set_up: {self._player(cell): cell for cell in sorted(own, key=_mean, reverse=True)}
            for set_up, own in fields.items()
            if len(own) > 1
        }

    def _player(self, cell: Cell) -> str:
        entries = [(key, cell.setting[key]) for key in self._players if key in cell.setting]
        return entries[0][1] if len(entries) == 1 and "." not in entries[0][0] else described(entries)

    def best(self) -> Iterator[tuple[Figure, list[str], list[str]]]:
        """For each measure, over all its set-ups: the players in order, and those that are tied for best."""
        for measure, fields in grouped(self._fields.values(), lambda own: next(iter(own.values())).measure).items():
            gaps = self._gaps(fields)
            players = list(dict.fromkeys(player for own in fields for player in own))
            # By mean gap and not by mean, in case a player's job failed in a harsh set-up.
            order = sorted(players, key=lambda p: -sum(gap.value for pair, gap in gaps.items() if pair[0] == p))
            beaten = {other for (one, other), gap in gaps.items() if one == order[0] and is_above(gap)}
            yield measure, order, [player for player in order if player not in beaten]

    def _gaps(self, fields: Sequence[Mapping[str, Cell]], copies: int = 1) -> dict[tuple[str, str], Estimate]:
        players, found = sorted({player for own in fields for player in own}), {}
        for one, other in combinations(players, 2):
            pairs = [(own[one], own[other]) for own in fields if one in own and other in own]
            if pairs and (gap := paired_gap(pairs, {"model": one, "opponent": other}, self._estimator)):
                found[one, other] = gap
        gaps = dict(zip(found, adjusted(list(found.values()), copies * pairs_of(len(players))), strict=True))
        return gaps | {(other, one): mirrored(gap) for (one, other), gap in gaps.items()}

    def sentences(self, say: Phrases) -> Iterator[str]:
        for measure, order, tied in self.best():
            values = {"measure": measure.title(say.language), "order": " > ".join(order), "models": some_of(tied, 20)}
            yield say("tied" if len(tied) > 1 else "winner", **values)
        if len(self._fields) > 1:
            yield self._agreement(say)

    def _agreement(self, say: Phrases) -> str:
        fields, factors = self._fields, say("comma").join(self._others)
        clashes = [(a, b) for a, b in combinations(fields, 2) if _ahead(fields[a]) & _behind(fields[b])]
        if not clashes:
            return say("agree", count=len(fields), factors=factors, order=_order(max(fields.values(), key=len)))
        # The factors that change the order when nothing else differs.
        alone = {changed.pop()[0] for a, b in clashes if len(changed := set(a) - set(b)) == 1}
        blamed = [factor for factor in self._others if factor in alone] or self._others
        orders = grouped(fields, lambda set_up: _order(fields[set_up]))
        listed = [
            say(
                "order_under", order=order, set_ups=some_of((described(e for e in s if e[0] in blamed) for s in own), 3)
            )
            for order, own in list(orders.items())[:_MOST_ORDERS_SHOWN]
        ]
        shown = {
            pair for own in fields.values() for pair, gap in self._gaps([own], len(fields)).items() if is_above(gap)
        }
        winners = {next(iter(own)) for own in fields.values()}
        opening = say("disagree_on_winner" if len(winners) > 1 else "disagree", factors=say("comma").join(blamed))
        real = any(pair[::-1] in shown for pair in shown)
        return " ".join([opening, *listed, say("reversal_shown" if real else "reversal_unshown")])


def _mean(cell: Cell) -> float:
    totals = question_totals(cell.observations)
    return round(totals.mean, 9) if totals.questions else float("-inf")


def _ahead(field: Mapping[str, Cell]) -> set[tuple[str, str]]:
    means = {player: _mean(cell) for player, cell in field.items()}
    return {(one, other) for one, other in combinations(means, 2) if means[one] > means[other]}


def _behind(field: Mapping[str, Cell]) -> set[tuple[str, str]]:
    return {(other, one) for one, other in _ahead(field)}


def _order(field: Mapping[str, Cell]) -> str:
    return " > ".join(" = ".join(level) for level in grouped(field, lambda player: _mean(field[player])).values())
