"""Splits a sweep into cells: one figure of one player under one setting, as its job stored it, with seeds pooled.

A player is the thing that is ranked: a model with its settings, or a judge in a sweep about judges.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from judgebench.analysis.estimator import By, Estimator, Observation, grouped
from judgebench.analysis.figures import DIFFERENCE, SCORE, SWEEP_RESULT, Figure, figure_of, on_its_scale, unit_of
from judgebench.analysis.races import widened
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import ItemKey, paired, per_item, unpaired_difference
from judgebench.messages import Phrases, notes_dropped
from judgebench.records import Estimate
from judgebench.runs.pairing import case_keys
from judgebench.runs.stored_run import StoredRun, cases_of_runs
from judgebench.stats.intervals import RATE_SCALE
from judgebench.tasks.sweep.jobs import StoredJob

Setting = dict[str, str]
# The factor of a job's own models, where it judges several.
PLAYER = "player"
# These change the draw and not the thing measured, so their jobs are replicates.
SEEDS = ("seed", "generation.seed")
_PLAYER_KEYS = ("model", "generation", "answers", PLAYER)
_QUESTION_KEYS = ("benchmark", "questions", "question", "references", "limit", "max_turns", "task", *SEEDS)


def changes_the_player(factor: str) -> bool:
    return factor.partition(".")[0] in _PLAYER_KEYS and factor not in SEEDS


def changes_the_questions(factor: str) -> bool:
    return factor.partition(".")[0] in _QUESTION_KEYS


def factor_name(key: object, say: Phrases) -> str:
    """Names a factor for a reader. A swept key is shown as it is typed."""
    return say.term(key) if key == PLAYER else str(key)


def scale_of(measure: Figure) -> str:
    """Writes the scale of a score that is not on the usual one, such as "1-5". It is empty for any other figure."""
    is_unusual = measure.name == SCORE.name and measure.scale != SCORE.scale
    return "{:g}-{:g}".format(*measure.scale) if measure.scale and is_unusual else ""


def measure_name(measure: Figure, say: Phrases) -> str:
    """Names a figure for a reader, so that scores on two scales can be told apart."""
    return " ".join(filter(None, [measure.title(say.language), scale_of(measure)]))


def described(setting: Iterable[tuple[str, str]]) -> str:
    return " ".join(f"{key}={value}" for key, value in setting)


@dataclass(frozen=True)
class Cell:
    """One figure of one player under one setting."""

    setting: Setting
    jobs: Sequence[StoredJob]
    estimate: Estimate
    # False for a figure beside the headline's, and for a baseline. Those are stored, and in no table or ranking.
    leads: bool
    # What the figure is the mean of. Empty if it is not a plain mean, as a benchmark's own need not be.
    observations: Sequence[Observation] = ()
    # Whom it played, where the judge compares.
    opponents: Hashable = None
    # Each seed's own figure, where several are pooled.
    by_seed: Sequence[float] = ()
    # Whether it is the model that all the others played.
    is_opponent: bool = False

    @property
    def measure(self) -> Figure:
        return unit_of(self.estimate)

    @property
    def is_partial(self) -> bool:
        return bool(self.estimate.standing and self.estimate.standing.partial)

    @property
    def question_count(self) -> int:
        """Counts its job's questions, with those that an early stop left unasked."""
        early_stop = self.jobs[0].info.early_stop
        return int(early_stop["sizes"][-1]) if early_stop else self.estimate.questions

    @property
    def about_a_judge(self) -> bool:
        return "model" not in self.estimate.by

    @property
    def conditions(self) -> Hashable:
        """Gives what two cells must share to be ranked together: the judging, the opponents and the questions."""
        info = self.jobs[0].info
        # Observations are paired on the questions that they share, but a stored figure is of all of its own.
        questions = None if self.observations else info.questions_hash
        judge = frozenset(info.judge_traits.items()) or info.judge
        return questions if self.about_a_judge else (questions, judge, info.mode, self.opponents)

    @cached_property
    def items(self) -> Mapping[ItemKey, Observation]:
        return per_item(self.observations)

    @property
    def result(self) -> Estimate:
        by: By = {"of": self.measure.name, **{f"set.{key}": value for key, value in self.setting.items()}}
        return replace(self.estimate, name=SWEEP_RESULT.name, by=by)

    def without(self, *factors: str) -> frozenset[tuple[str, str]]:
        """Gives its setting without these factors, as a key."""
        return frozenset(entry for entry in self.setting.items() if entry[0] not in factors)


def cells_of(jobs: Sequence[StoredJob], estimator: Estimator) -> list[Cell]:
    """Builds the cells of the finished jobs, pooling those that differ only in their seed."""
    finished = [(job, job.run) for job in jobs if job.run and not job.error]
    with notes_dropped():
        keys = case_keys(cases_of_runs([run for _, run in finished]))
    cells = [cell for (job, run), job_keys in zip(finished, keys, strict=True) for cell in _cells(job, run, job_keys)]
    alike = grouped(cells, lambda cell: (cell.without(), cell.measure, cell.conditions)).values()
    cells = [same[0] for same in alike]
    replicates = grouped(cells, lambda cell: (cell.without(*SEEDS), cell.measure))
    return [cell for same in replicates.values() for cell in _pooled(same, estimator)]


def _cells(job: StoredJob, run: StoredRun, keys: Mapping[str, str]) -> Iterator[Cell]:
    if run.headline is None or figure_of(run.headline) is DIFFERENCE:
        return
    if not (standings := run.standings()):
        yield Cell(dict(job.varied), [job], run.headline, leads=True)
        return
    rater = run.rater and Rater(
        run.rater.name, run.rater.mode, [j.on(question_id=keys[j.question_id or ""]) for j in run.rater.judgments]
    )
    beside = run.estimates.find(rater.measure, **rater.by) if rater and rater.measure.name != run.headline.name else []
    baseline = _baseline(run, rater)
    for estimate in (*standings.values(), *beside):
        model = str(estimate.by["model"])
        if run.info.model in (None, model):
            setting = {**job.varied} if run.info.model else {**job.varied, PLAYER: model}
            if model == run.info.baseline:
                # The keys of the other models do not change it, so it is one player in all their jobs.
                setting = {key: value for key, value in setting.items() if key.partition(".")[0] != "model"}
            yield Cell(
                setting,
                [job],
                estimate,
                leads=estimate.name == run.headline.name and model != baseline,
                observations=rater.observations(figure_of(estimate)).get(model, ()) if rater else (),
                opponents=_opponents(rater, baseline) if rater and rater.compares else None,
                is_opponent=model == baseline,
            )


def _baseline(run: StoredRun, rater: Rater | None) -> str | None:
    """Finds the model that every other played. Its own win rate is against other opponents, so it is not ranked."""
    if rater is None or not rater.compares:
        return None
    in_all = set.intersection(*({vote.model, vote.opponent} for vote in rater.votes)) - {run.info.model}
    return in_all.pop() if len(in_all) == 1 else run.info.baseline


def _opponents(rater: Rater, baseline: str | None) -> Hashable:
    """Identifies the opponents by their traits, since a name may change with the job's other models."""
    traits = {j.model: j.model_traits for j in rater.judgments}
    traits |= {j.opponent: j.opponent_traits for j in rater.judgments if j.opponent}
    return frozenset(
        frozenset(model_traits.items()) or name for name, model_traits in traits.items() if baseline in (None, name)
    )


def _pooled(same: Sequence[Cell], estimator: Estimator) -> Sequence[Cell]:
    first = same[0]
    setting = {key: value for key, value in first.setting.items() if key not in SEEDS}
    if len(same) == 1:
        return [replace(first, setting=setting)]
    if not first.observations or len({cell.conditions for cell in same}) > 1:
        return same
    rows = [row for cell in same for row in cell.observations]
    estimate = widened(next(estimator.means(first.measure, first.estimate.by, rows)), _error_of(same))
    standings = [cell.estimate.standing for cell in same if cell.estimate.standing]
    estimate = replace(estimate, standing=min(standings, key=lambda standing: standing.comparable, default=None))
    jobs = [job for cell in same for job in cell.jobs]
    return [
        replace(
            first,
            setting=setting,
            jobs=jobs,
            estimate=estimate,
            observations=rows,
            by_seed=[cell.estimate.value for cell in same],
        )
    ]


def _error_of(cells: Sequence[Cell]) -> float | None:
    return min(filter(None, (job.early_stop_alpha for cell in cells for job in cell.jobs)), default=None)


def levels_of(cells: Sequence[Cell]) -> dict[str, list[str]]:
    """Lists each factor's values, in the order of the sweep."""
    entries = dict.fromkeys(entry for cell in cells for entry in cell.setting.items())
    return {
        factor: [level for _, level in factor_entries]
        for factor, factor_entries in grouped(entries, lambda entry: entry[0]).items()
    }


def gap_between(pairs: Sequence[tuple[Cell, Cell]], by: By, estimator: Estimator) -> Estimate | None:
    """Gives the first cell's figure minus the second's, over all the pairs. None if they share no question."""
    if all(cell.observations for pair in pairs for cell in pair):
        gap = _paired_gap(pairs, by, estimator)
        return gap and widened(gap, _error_of([cell for pair in pairs for cell in pair]))
    gaps = [
        unpaired_difference(first.estimate, second.estimate, by)
        for first, second in pairs
        if first.jobs[0].info.questions_hash == second.jobs[0].info.questions_hash
        and not (first.is_partial or second.is_partial)
    ]
    return _averaged(gaps, [1] * len(gaps)) if gaps else None


def _paired_gap(pairs: Sequence[tuple[Cell, Cell]], by: By, estimator: Estimator) -> Estimate | None:
    """Averages the differences on the items that each pair shares. None if there are none."""
    measure = pairs[0][0].measure
    low, high = measure.scale or RATE_SCALE

    def mean_of(rows: Sequence[Observation]) -> Estimate | None:
        return next(estimator.differences(by | {"of": measure.name}, rows, widest=high - low), None)

    rows_by_pair = [paired(first.items, second.items) for first, second in pairs]
    if (gap := mean_of([row for rows in rows_by_pair for row in rows])) is None:
        return None
    if len(pairs) > 1 and any(cell.is_partial for pair in pairs for cell in pair):
        # A large gap stops its job soonest, so a job counts by the questions that it has, asked or not.
        parts = [(mean_of(rows), pair[0].question_count) for rows, pair in zip(rows_by_pair, pairs, strict=True)]
        mean = _averaged([part for part, _ in parts if part], [size for part, size in parts if part])
        gap = replace(mean, questions=gap.questions, p_value=None, spread=None)
    return on_its_scale(gap, (low, high))


def _averaged(gaps: Sequence[Estimate], weights: Sequence[int]) -> Estimate:
    """Averages gaps and the ends of their intervals.

    Gaps on the same questions may move as one, so their mean is taken to be no surer than each.
    """
    lows, highs = [gap.low for gap in gaps if gap.low is not None], [gap.high for gap in gaps if gap.high is not None]
    complete = len(lows) == len(highs) == len(gaps)
    return replace(
        gaps[0],
        value=fmean([gap.value for gap in gaps], weights),
        low=fmean(lows, weights) if complete else None,
        high=fmean(highs, weights) if complete else None,
        n=sum(gap.n for gap in gaps),
        failed=sum(gap.failed for gap in gaps),
        bounds=gaps[0].bounds if len(gaps) == 1 else None,
    )
