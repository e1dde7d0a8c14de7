"""Finds who is best over a whole sweep, whether its set-ups agree on the order, and each factor's effect."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import combinations

from judgebench.analysis.estimator import By, Estimator, grouped
from judgebench.analysis.figures import EFFECT, REWARD, WIN_RATE, Figure
from judgebench.analysis.multiplicity import adjusted, pairs_of
from judgebench.analysis.ranking import errors_could_reverse, in_order, is_shown_ahead, written_order
from judgebench.analysis.standings import in_shown_order, mirrored
from judgebench.messages import Note, Phrases, note, some_of
from judgebench.records import Estimate, Estimates, RunInfo
from judgebench.report.planning import could_show
from judgebench.tasks.sweep.cells import (
    PLAYER,
    SEEDS,
    Cell,
    changes_the_player,
    changes_the_questions,
    described,
    gap_between,
    levels_of,
    measure_name,
    scale_of,
)
from judgebench.tasks.sweep.jobs import StoredJob

# A set-up is everything but the player.
SetUp = tuple[tuple[str, str], ...]
_MOST_ORDERS_SHOWN = 4
# What can differ between two jobs, and the keys that are meant to change it.
_ASPECTS: dict[str, tuple[Callable[[RunInfo], object], tuple[str, ...]]] = {
    "prompts": (lambda info: info.judge_traits.get("prompts", "").partition("~")[0], ("judge.prompts",)),
    "language": (lambda info: info.language, ("language",)),
    "mode": (lambda info: info.mode, ("judge", "judge.mode")),
    "judge": (
        lambda info: info.judge_traits.get("weights"),
        ("judge_model", "judge_model.*", "judge.jury", "judge.cascade"),
    ),
    "verdict": (lambda info: info.judge_traits.get("verdict"), ("judge.verdict",)),
    "model": (lambda info: info.model_traits.get("weights"), ("model", "model.*")),
    "generation": (lambda info: info.generation, ("generation", "generation.*")),
    "baseline": (lambda info: info.baseline, ("baseline", "baseline.*")),
    "questions": (lambda info: info.questions_hash, ("benchmark", "question*", "limit", "max_turns")),
}


@dataclass(frozen=True)
class Field:
    """Players under one set-up, judged in the same way."""

    set_up: SetUp
    measure: Figure
    # By player, best first.
    cells: Mapping[str, Cell]


@dataclass(frozen=True)
class Standing:
    """The order of the players by one figure, over all its set-ups."""

    measure: Figure
    order: list[str]
    # The leader and those that it is not shown to beat. Empty if there is no ranking.
    tied: list[str]
    # Pairs that share no set-up or no question.
    apart: list[tuple[str, str]]
    # The leader's lead over the next of those tied.
    unshown: Estimate | None = None
    # Each player with each that it is shown to beat.
    leads: frozenset[tuple[str, str]] = frozenset()
    # How many results are missing from a lead of the leader's that they could reverse. 0 if there is no such lead.
    deciding_errors: int = 0

    @property
    def written(self) -> str:
        return written_order(self.order, self.leads)


class Rankings:
    """Ranks the players of cells that are all about models, or all about judges."""

    def __init__(self, cells: Sequence[Cell], estimator: Estimator) -> None:
        self.cells, self._estimator = cells, estimator
        varying = [factor for factor, levels in levels_of(cells).items() if len(levels) > 1]
        if cells[0].about_a_judge:
            self.player_factors = [factor for factor in varying if not changes_the_questions(factor)]
        else:
            self.player_factors = [factor for factor in varying if changes_the_player(factor)]
        self.other_factors = [factor for factor in varying if factor not in self.player_factors]
        self.fields = [
            Field(
                self.set_up(field_cells[0]),
                field_cells[0].measure,
                {self.player(cell): cell for cell in _best_first(field_cells)},
            )
            for field_cells in grouped(cells, self._field_key).values()
        ]

    def _field_key(self, cell: Cell) -> Hashable:
        return self.set_up(cell), cell.measure, cell.conditions

    def set_up(self, cell: Cell) -> SetUp:
        return tuple((key, cell.setting.get(key, "-")) for key in self.other_factors)

    def player(self, cell: Cell) -> str:
        entries = [(key, cell.setting[key]) for key in self.player_factors if key in cell.setting]
        return entries[0][1] if len(entries) == 1 and "." not in entries[0][0] else described(entries)

    @cached_property
    def standings(self) -> list[Standing]:
        by_measure = grouped((field for field in self.fields if field.measure.direction), lambda field: field.measure)
        standings = (self._standing(measure, fields) for measure, fields in by_measure.items())
        return [standing for standing in standings if len(standing.order) > 1]

    def _standing(self, measure: Figure, fields: Sequence[Field]) -> Standing:
        gaps, order = self.gaps(fields), list(dict.fromkeys(player for field in fields for player in field.cells))
        if apart := [pair for pair in combinations(order, 2) if pair not in gaps]:
            return Standing(measure, order, [], apart)
        if len({job.folder for field in fields for cell in field.cells.values() for job in cell.jobs}) > 1:
            # By mean gap and not by mean, as a player may lack a job in a harsh set-up, or have stopped early.
            sign = 1 if measure.direction == "lower" else -1
            order.sort(key=lambda player: sign * sum(gap.value for pair, gap in gaps.items() if pair[0] == player))
        order = in_shown_order(order, leads_in(gaps))
        tied = [player for player in order if player == order[0] or not is_shown_ahead(gaps[order[0], player])]
        unshown = gaps[order[0], tied[1]] if len(tied) > 1 else None
        leaders_gaps = (gaps[order[0], player] for player in order[1:])
        errors = max((gap.failed for gap in leaders_gaps if errors_could_reverse(gap)), default=0)
        return Standing(measure, order, tied, [], unshown, leads_in(gaps), errors)

    def gaps(self, fields: Sequence[Field], copies: int = 1) -> dict[tuple[str, str], Estimate]:
        """Gives each two players' difference, both ways, with p values adjusted for `copies` such sets of pairs."""
        players, gaps = sorted({player for field in fields for player in field.cells}), {}
        for one, other in combinations(players, 2):
            pairs = [(field.cells[one], field.cells[other]) for field in fields if {one, other} <= field.cells.keys()]
            if pairs and (gap := gap_between(pairs, {"model": one, "opponent": other}, self._estimator)):
                gaps[one, other] = gap
        gaps = dict(zip(gaps, adjusted(list(gaps.values()), copies * pairs_of(len(players))), strict=True))
        return gaps | {(other, one): mirrored(gap) for (one, other), gap in gaps.items()}

    def sentences(self, say: Phrases, *, some_failed: bool) -> Iterator[str]:
        """Says who is best by each figure, and whether the set-ups agree."""
        for standing in self.standings:
            measure = measure_name(standing.measure, say)
            if opponent := shared_baseline([cell for cell in self.cells if cell.measure == standing.measure]):
                measure = say("against", measure=measure, opponent=opponent)
            if standing.apart:
                pairs = (say("pair", one=one, other=other) for one, other in standing.apart)
                yield say("unranked", measure=measure, pairs=some_of(pairs, 4))
            else:
                key = "tied" if len(standing.tied) > 1 else "winner"
                key = f"{key}_of_finished" if some_failed else key
                said = say(key, measure=measure, order=standing.written, models=some_of(standing.tied, 20))
                size = could_show(standing.unshown, Phrases(say.language)) if standing.unshown else []
                errors = standing.deciding_errors
                caveat = [Phrases(say.language)("failures_could_change", failed=errors)] if errors else []
                yield " ".join([said, *size, *caveat])
        contested = [field for field in self.fields if len(field.cells) > 1]
        if len({field.set_up for field in contested}) > 1 and not any(standing.apart for standing in self.standings):
            yield self._agreement(contested, say)

    def _agreement(self, fields: Sequence[Field], say: Phrases) -> str:
        """Says whether the set-ups agree. They disagree only where each is shown to favour another player."""
        gaps = [self.gaps([field], len(fields)) for field in fields]
        shown = list(zip(fields, map(leads_in, gaps), strict=True))
        clashes = [(a, b) for (a, ours), (b, theirs) in combinations(shown, 2) if ours & {p[::-1] for p in theirs}]
        if not clashes:
            ahead = {pair for group in gaps for pair, gap in group.items() if gap.value > 1e-9}
            key = "agree_within_chance" if any(pair[::-1] in ahead for pair in ahead) else "agree"
            return say(key, count=len(fields), factors=say("comma").join(self.other_factors))
        # The factors that change the order when nothing else differs.
        alone = {changed.pop()[0] for a, b in clashes if len(changed := set(a.set_up) - set(b.set_up)) == 1}
        blamed = [factor for factor in self.other_factors if factor in alone] or self.other_factors

        def where(field: Field) -> str:
            return described(entry for entry in field.set_up if entry[0] in blamed)

        orders = grouped(
            shown,
            lambda field_and_leads: written_order(
                in_shown_order(list(field_and_leads[0].cells), field_and_leads[1]), field_and_leads[1]
            ),
        )
        listed = [
            say("order_under", order=order, set_ups=some_of((where(field) for field, _ in group), 3))
            for order, group in list(orders.items())[:_MOST_ORDERS_SHOWN]
        ]
        winners = {in_shown_order(list(field.cells), leads)[0] for field, leads in shown}
        opening = say("disagree_on_winner" if len(winners) > 1 else "disagree", factors=say("comma").join(blamed))
        return " ".join([opening, *listed, say("reversal_shown")])


def shared_baseline(cells: Sequence[Cell]) -> str | None:
    """Names the baseline that all these cells played, if there is one. It has no place in their ranking."""
    names = {job.info.baseline if cell.opponents else None for cell in cells for job in cell.jobs}
    return names.pop() if len(names) == 1 else None


def leads_in(gaps: Mapping[tuple[str, str], Estimate]) -> frozenset[tuple[str, str]]:
    return frozenset(pair for pair, gap in gaps.items() if is_shown_ahead(gap))


def _best_first(cells: Sequence[Cell]) -> list[Cell]:
    """Sorts cells from the best. The players of one job keep that job's order."""
    jobs = {job.folder: job for cell in cells for job in cell.jobs}
    run = cells[0].jobs[0].run
    by_estimate = {id(cell.estimate): cell for cell in cells}
    stored = run.estimates if run and len(jobs) == 1 else Estimates()
    return [by_estimate[id(estimate)] for estimate in in_order([cell.estimate for cell in cells], stored)]


def effects(cells: Sequence[Cell], estimator: Estimator) -> list[Estimate]:
    """Estimates the effect of each value of each factor, against the baseline or else the factor's first value."""
    all_effects, cells = [], [cell for cell in cells if not cell.is_opponent]
    baselines = {job.info.baseline for cell in cells for job in cell.jobs}
    for factor, levels in levels_of(cells).items():
        levels.sort(key=lambda level: not (factor == PLAYER and level in baselines))
        # Two benchmarks share no question, and nobody asks for the effect of one.
        if len(levels) < 2 or factor in ("benchmark", *SEEDS):
            continue
        # Among several models, what one wins another loses, so their win rates have no common effect.
        usable = [c for c in cells if factor == PLAYER or not (PLAYER in c.setting and c.measure == WIN_RATE)]
        factor_effects = list(_of_factor(factor, levels, usable, estimator))
        if lacking := [level for level in levels[1:] if not any(e.by["level"] == level for e in factor_effects)]:
            note("no_effect", factor=factor, levels=some_of(lacking), base=levels[0])
        all_effects += factor_effects
    # The figures beside the headline's are a family of their own.
    leading = {cell.measure.name for cell in cells if cell.leads}
    return [e for family in grouped(all_effects, lambda e: e.by["of"] in leading).values() for e in adjusted(family)]


def _of_factor(factor: str, levels: list[str], cells: Sequence[Cell], estimator: Estimator) -> Iterator[Estimate]:
    also: set[str] = set()
    by_measure = grouped(cells, lambda cell: cell.measure)
    for measure, alike in by_measure.items():
        by: By = {"factor": factor}
        if scale_of(measure) and sum(other.name == measure.name for other in by_measure) > 1:
            by["scale"] = scale_of(measure)
        base, *others = [level for level in levels if any(c.setting.get(factor) == level for c in alike)] or [""]
        bases = {cell.without(factor): cell for cell in alike if cell.setting.get(factor) == base}
        for level in others:
            matched = ((cell, bases.get(cell.without(factor))) for cell in alike if cell.setting.get(factor) == level)
            pairs = [(cell, other) for cell, other in matched if other]
            # A player is not credited with a kinder judge or a weaker opponent, and two judges' rewards share no scale.
            if changes_the_player(factor) or alike[0].measure is REWARD:
                pairs = [(cell, other) for cell, other in pairs if cell.conditions == other.conditions]
            if pairs and (gap := gap_between(pairs, by | {"level": level, "base": base}, estimator)):
                also.update(name for one, other in pairs for name in _side_changes(factor, one.jobs[0], other.jobs[0]))
                yield replace(gap, name=EFFECT.name)
    if also:
        note("confounded", factor=factor, aspects=[Note(f"aspect_{name}") for name in _ASPECTS if name in also])


def _side_changes(factor: str, first: StoredJob, second: StoredJob) -> Iterator[str]:
    for name, (read, keys) in _ASPECTS.items():
        if read(first.info) != read(second.info) and not any(fnmatchcase(factor, key) for key in keys):
            yield name
