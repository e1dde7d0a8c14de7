"""Measures the coverage and width of each interval, the false alarms of each test, and the power of each plan.

python -m scripts.benchmarks.intervals [--trials N] [PART OF A ROW'S NAME ...]
"""

import argparse
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, product

import numpy as np
from scipy.special import expit

from judgebench.analysis.agreement import chance_corrected, grade_correlations, ranking_correlations
from judgebench.analysis.estimator import Observation, to_estimate
from judgebench.analysis.figures import WIN_RATE
from judgebench.analysis.labels import MARKS, Item, LabelPair
from judgebench.analysis.multiplicity import is_shown
from judgebench.analysis.power import Noise, plan_estimates
from judgebench.analysis.ratings import controlled_estimates, rating_estimates
from judgebench.analysis.reliability import chance_all_pass
from judgebench.analysis.standings import unpaired_difference
from judgebench.analysis.variance import shares_of_variance
from judgebench.analysis.votes import Vote
from judgebench.messages import notes_dropped
from judgebench.records import Estimate, Estimates
from judgebench.stats.bradley_terry import POINTS_PER_LOG_ODDS
from judgebench.stats.concordance import cohens_kappa, kendall, spearman
from judgebench.stats.intervals import LEVEL, RATE_SCALE, UNBOUNDED, Array, Interval
from judgebench.stats.means import QuestionTotals, difference_interval, mean_interval
from judgebench.stats.prediction_powered import Labelled, corrected_difference, corrected_mean
from judgebench.tasks.compare.changes import Change

SIZES = (10, 30, 80, 500)
SCALES = {"marks": RATE_SCALE, "pairs": RATE_SCALE, "grades": (1.0, 10.0), "rewards": UNBOUNDED}
DETECT = {"marks": 0.1, "pairs": 0.1, "grades": 0.5}
TUTORIALS_RATINGS, CLOSE_RATINGS = (1458, 853, 689), (1020, 1000, 980)
_MANY = 400_000
Random = np.random.Generator


@dataclass(frozen=True)
class World:
    """A kind of truth. A lopsided one has a model that nearly always does well, or one far ahead of the others."""

    lopsided: bool
    tries: int

    def __str__(self) -> str:
        return f"{'lopsided' if self.lopsided else 'even'} | {self.tries}"

    def verdicts(self, kind: str, rng: Random, questions: int, *skills: float) -> list[Array]:
        """Draws each model's verdicts, by question and try. Questions differ in difficulty, and suit some models."""
        ease, drawn = rng.normal(size=(questions, 1)), []
        for skill in skills:
            suited, luck = rng.normal(size=(questions, 1)), rng.normal(size=(questions, self.tries))
            quality = 0.7 * ease + 0.5 * suited + 0.5 * luck + skill + 1.5 * self.lopsided
            usual = np.clip(np.round(6 + 2 * quality), 1, 10)
            drawn.append(
                {
                    "marks": 1.0 * (quality > 0),
                    "pairs": 0.5 * (quality > -0.25) + 0.5 * (quality > 0.25),
                    # A good model gets nines and tens, and a 2 where it goes wrong.
                    "grades": np.where(quality < 0, 2, np.maximum(usual, 9)) if self.lopsided else usual,
                    "rewards": -np.exp(-quality / 2) if self.lopsided else quality,
                }[kind]
            )
        return drawn

    @property
    def ratings(self) -> Array:
        return np.array(TUTORIALS_RATINGS if self.lopsided else CLOSE_RATINGS, dtype=float)

    def votes(self, rng: Random, questions: int, ratings: Array) -> list[Vote]:
        """Draws votes that follow the ratings. One answer meets every rival, and half of the tries repeat the first."""
        luck = rng.gumbel(size=(questions, self.tries, len(ratings)))
        quality = ratings / POINTS_PER_LOG_ODDS + np.where(rng.random(luck.shape) < 0.5, luck[:, :1], luck)
        same = {"rater": "judge", "mode": "pairwise", "turn": 1, "category": None}
        return [
            Vote(question_id=str(q), model=str(a), opponent=str(b), winner=winner, samples=(t, t), **same)
            for q, t, (a, b) in product(range(questions), range(self.tries), combinations(range(len(ratings)), 2))
            for winner in ["model" if quality[q, t, a] > quality[q, t, b] else "opponent"]
        ]


# A trial gives, for each row that it serves, an interval with its truth, or whether something was declared.
Trial = dict[str, tuple[Interval | Estimate | None, float] | bool]


@cache
def population(world: World, kind: str, *skills: float) -> list[Array]:
    return world.verdicts(kind, np.random.default_rng(0), _MANY, *skills)


def totals(values: Array) -> QuestionTotals:
    return QuestionTotals(values.sum(axis=1), np.full(len(values), values.shape[1], float), np.ones(len(values)))


def means(kind: str, world: World, rng: Random, questions: int) -> Trial:
    model, twin, worse = world.verdicts(kind, rng, questions, 0, 0, -0.5)
    truth, truth_of_worse = (each.mean() for each in population(world, kind, 0, -0.5))
    widest = SCALES[kind][1] - SCALES[kind][0]
    return {
        f"mean of {kind}": (mean_interval(totals(model), SCALES[kind]), truth),
        f"difference in {kind}": (difference_interval(totals(model - worse), widest), truth - truth_of_worse),
        f"false alarms, {kind}": (difference_interval(totals(model - twin), widest).p_value or 0) < LEVEL,
    }


def pass_k(world: World, rng: Random, questions: int) -> Trial:
    (marks,), (everyone,) = world.verdicts("marks", rng, questions, 0), population(world, "marks", 0)
    chances = np.array([chance_all_pass([*map(bool, tries)], 2) for tries in marks])
    return {"pass^2": (mean_interval(QuestionTotals.of_values(chances), RATE_SCALE), everyone[:, :2].prod(1).mean())}


def unpaired(world: World, rng: Random, questions: int) -> Trial:
    model, twin, worse = (
        to_estimate(WIN_RATE, {}, mean_interval(totals(each), RATE_SCALE), questions)
        for each in world.verdicts("pairs", rng, questions, 0, 0, -0.5)
    )
    truth = np.subtract(*(each.mean() for each in population(world, "pairs", 0, -0.5)))
    return {
        "difference in a benchmark's figure": (unpaired_difference(model, worse, {}), truth),
        "false alarms, a benchmark's figure": is_shown(unpaired_difference(model, twin, {})),
    }


def _true_win_rate(ratings: Array) -> float:
    return float(expit((ratings[0] - ratings[1:]) / POINTS_PER_LOG_ODDS).mean())


def ratings(world: World, rng: Random, questions: int) -> Trial:
    truth, twins = world.ratings, world.ratings[[0, 0, 2]] if world.lopsided else np.zeros(3)
    found, null = (Estimates(rating_estimates(world.votes(rng, questions, r), {"rater": ""})) for r in (truth, twins))
    (gap,), equal = (
        [e for e in each.find("rating_gap", "opponent") if {e.by["model"], e.by["opponent"]} <= names]
        for each, names in ((found, {"0", "1"}), (null, {"0", "1"} if world.lopsided else {"0", "1", "2"}))
    )
    return {
        "rating": (found.find("rating", model="0")[0], truth[0]),
        "rating gap": (gap, truth[int(gap.by["model"])] - truth[int(gap.by["opponent"])]),
        "rank": (found.find("rank", model="1")[0], 2),
        "average win rate": (found.find("average_win_rate", model="0")[0], _true_win_rate(truth)),
        "false alarms, ratings": any(map(is_shown, equal)),
    }


def controlled(world: World, rng: Random, questions: int) -> Trial:
    places = product("012", map(str, range(questions)), [1], range(world.tries))
    styles = {place: (int(rng.integers(100, 900)), 0, 0, 0) for place in places}
    found = Estimates(controlled_estimates(world.votes(rng, questions, world.ratings), {}, 0, styles))
    return {
        "length-controlled rating": (found.find("rating", model="0")[0], world.ratings[0]),
        "length-controlled win rate": (found.find("win_rate", model="0")[0], _true_win_rate(world.ratings)),
    }


def _tables(judge: Array, people: Array) -> Array:
    return np.eye(4)[(2 * judge + people).astype(int)].sum(axis=1).reshape(-1, 2, 2)


def beyond_chance(world: World, rng: Random, questions: int) -> Trial:
    tables = _tables(*world.verdicts("marks", rng, questions, 0, 0))
    by = {"rater": "judge", "other": "human"}
    found = {e.name: e for e in chance_corrected(np.stack([tables, tables]), MARKS, by, 0, questions, 0)}
    return {name: (found.get(name), _true_kappa(world)) for name in ("kappa", "alpha")}


@cache
def _true_kappa(world: World) -> float:
    return float(cohens_kappa(_tables(*population(world, "marks", 0, 0)).sum(axis=0), MARKS.distance))


@cache
def _true_correlations(world: World) -> dict[str, float]:
    grades = [each[:, 0] for each in population(world, "grades", 0, 0)]
    return {"spearman": float(spearman(*grades)), "kendall": float(kendall(*grades))}


def correlations(world: World, rng: Random, questions: int) -> Trial:
    judge, people = world.verdicts("grades", rng, questions, 0, 0)
    pairs = [LabelPair(Item(str(q), 1, "m"), judge[q, t], people[q, t], None) for q, t in np.ndindex(judge.shape)]
    found = {e.name: e for e in grade_correlations(pairs, {}, 0)}
    return {f"{name} of grades": (found.get(name), truth) for name, truth in _true_correlations(world).items()}


def rankings(world: World, rng: Random, questions: int) -> Trial:
    skills = np.array([[0, -0.2, -0.4, -0.6, -0.8], [-0.2, 0, -0.4, -0.8, -0.6]])
    drawn = np.reshape(world.verdicts("grades", rng, questions, *skills.ravel()), (2, 5, questions, -1))
    raters = [
        {
            str(m): [Observation(str(q), grade) for q, own in enumerate(model) for grade in own]
            for m, model in enumerate(rater)
        }
        for rater in drawn
    ]
    found = {e.name: e for e in ranking_correlations(*raters, {}, 0)}
    return {f"{f.__name__} of rankings": (found.get(f.__name__), float(f(*skills))) for f in (spearman, kendall)}


@cache
def _true_variance_share(world: World) -> float:
    return float(np.corrcoef(population(world, "grades", 0)[0][:, :2].T)[0, 1])


def variance_share(world: World, rng: Random, questions: int) -> Trial:
    (grades,) = world.verdicts("grades", rng, questions, 0)
    rows = [Observation(str(q), grades[q, t], samples=(t, 0)) for q, t in np.ndindex(grades.shape)]
    return {"variance share": (next(shares_of_variance(rows, {}, 0), None), _true_variance_share(world))}


def corrected(kind: str, world: World, rng: Random, questions: int) -> Trial:
    """A lenient judge rates four times as many questions as people label."""
    people = world.verdicts(kind, rng, 4 * questions, 0, 0, -0.5)
    bottom, top = SCALES[kind]
    question = np.repeat(np.arange(4 * questions), world.tries)
    model, twin, worse = (
        Labelled(question, np.where(rng.random(len(own)) < 0.3, top, own), np.where(question < questions, own, np.nan))
        for own in map(np.ravel, people)
    )
    truth, truth_of_worse = (each.mean() for each in population(world, kind, 0, -0.5))
    null = to_estimate(WIN_RATE, {}, corrected_difference(model, twin, top - bottom), questions)
    alarms = {f"false alarms, corrected {kind}": is_shown(null)} if null.has_interval else {}
    return alarms | {
        f"corrected mean of {kind}": (corrected_mean(model, SCALES[kind]), truth),
        f"corrected difference in {kind}": (
            corrected_difference(model, worse, top - bottom),
            truth - truth_of_worse,
        ),
    }


@cache
def _skill_that_differs_by(world: World, kind: str) -> float:
    skills = np.linspace(0, -1, 11)
    falls = [population(world, kind, 0)[0].mean() - population(world, kind, skill)[0].mean() for skill in skills]
    return float(np.interp(DETECT[kind], falls, skills))


def plan(kind: str, world: World, rng: Random, questions: int) -> Trial:
    """Plans from a pilot, whose two models are far apart if it is lopsided, and then runs that many questions."""
    skill = _skill_that_differs_by(world, kind)
    pilot = np.subtract(*world.verdicts(kind, rng, questions, 0, -1 if world.lopsided else skill)).mean(axis=1)
    if not (needed := plan_estimates(pilot, Noise(None, None), DETECT[kind], {})):
        return {}
    differences = np.subtract(*world.verdicts(kind, rng, int(needed[0].value), 0, skill))
    found = difference_interval(totals(differences), SCALES[kind][1] - SCALES[kind][0])
    return {f"power of a plan, {kind}": found.value > 0 and (found.p_value or 0) < LEVEL}


def gate_state(rng: Random, cases: int, fall: float, margin: float) -> str:
    """Gates a release in which 8% of the cases are mended by chance, and 8% and `fall` more break."""
    changes = rng.choice([1.0, -1.0, 0.0], size=cases, p=[0.08, 0.08 + fall, 0.84 - fall])
    overall = to_estimate(WIN_RATE, {}, difference_interval(QuestionTotals.of_values(changes), 1), cases)
    change = Change(overall=overall, levels=(overall, overall), at_worst=overall.value, lost=(0, 0), unanswered=(0, 0))
    return change.state(margin, max_failure_rate=0.2)


Simulation = Callable[[World, Random, int], Trial]
# Each has the share of the trials that it gets, as some are slow, and its numbers of tries.
SIMULATIONS: dict[str, tuple[Simulation, float, tuple[int, ...]]] = {
    **{f"means of {kind}": (partial(means, kind), 1, (1, 4)) for kind in SCALES},
    "pass^k": (pass_k, 1, (4,)),
    "unpaired": (unpaired, 1, (1,)),
    "ratings": (ratings, 0.25, (1, 4)),
    "controlled": (controlled, 0.1, (1,)),
    "kappa": (beyond_chance, 0.5, (1, 4)),
    "correlations": (correlations, 0.2, (1,)),
    "rankings": (rankings, 0.2, (1,)),
    "variance": (variance_share, 0.25, (4,)),
    **{f"corrected {kind}": (partial(corrected, kind), 0.5, (1, 4)) for kind in ("marks", "grades")},
    **{f"plan for {kind}": (partial(plan, kind), 0.5, (1, 4)) for kind in DETECT},
}


@dataclass(frozen=True)
class Cell:
    """Of the trials that gave an interval, the share that held the truth; or the share that declared something."""

    rate: float | None
    width: float | None = None
    given: float = 1.0

    def __str__(self) -> str:
        if self.rate is None:
            return "none"
        width = (
            ""
            if self.width is None
            else " (open)"
            if np.isinf(self.width)
            else f" ({self.width:.{0 if self.width > 20 else 2}f})"
        )
        return f"{self.rate:.{0 if self.rate > 0.1 else 1}%}{width}" + "†" * (self.given < 0.9)


def measure(name: str, world: World, questions: int, trials: int) -> dict[str, Cell]:
    rng = np.random.default_rng([zlib.crc32(name.encode()), world.lopsided, world.tries, questions])
    with notes_dropped():
        results = [SIMULATIONS[name][0](world, rng, questions) for _ in range(trials)]
    rows = dict.fromkeys(row for result in results for row in result)
    return {row: _cell([result[row] for result in results if row in result], trials) for row in rows}


def _cell(results: list, trials: int) -> Cell:
    if not isinstance(results[0], tuple):
        return Cell(float(np.mean(results)), given=len(results) / trials)
    given = [(e.low, e.high, truth) for e, truth in results if e and (e.low is not None or e.high is not None)]
    # A handful of intervals says nothing of their coverage.
    if len(given) < trials / 20:
        return Cell(None)
    low, high, truth = np.array(given, dtype=float).T
    low, high = np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)
    held = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
    return Cell(float(held.mean()), float(np.median(high - low)), len(given) / trials)


def _lines(name: str, trials: int) -> list[str]:
    _, share, tries = SIMULATIONS[name]
    cells = {
        world: [measure(name, world, size, int(trials * share)) for size in SIZES]
        for world in (World(lopsided, count) for lopsided in (False, True) for count in tries)
    }
    return [
        f"| {row} | {world} | {' | '.join(str(each.get(row, Cell(None))) for each in own)} |"
        for row in next(iter(cells.values()))[-1]
        for world, own in cells.items()
    ]


def _gate_lines(trials: int) -> Iterator[str]:
    for margin, fall in product((0, 0.1), (0, 0.1, 0.2)):
        rng = np.random.default_rng(0)
        states = [[gate_state(rng, cases, fall, margin) for _ in range(trials)] for cases in SIZES]
        shares = (
            " / ".join(f"{100 * own.count(s) / trials:.0f}" for s in ("passed", "undecided", "failed"))
            for own in states
        )
        yield f"| {margin:g} | {100 * fall:.0f} points | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*")
    parser.add_argument("--trials", type=int, default=2000)
    options = parser.parse_args()
    names = [name for name in (*SIMULATIONS, "gate") if any(part in name for part in options.only or [""])]
    with ProcessPoolExecutor(2) as pool:
        for lines in pool.map(partial(_lines, trials=options.trials), [name for name in names if name != "gate"]):
            print("\n".join(lines), flush=True)
    if "gate" in names:
        print("", *_gate_lines(options.trials), sep="\n")


if __name__ == "__main__":
    main()
