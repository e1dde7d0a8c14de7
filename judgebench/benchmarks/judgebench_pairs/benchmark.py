"""JudgeBench: tests a judge on pairs of which one response is objectively right."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from judgebench.analysis.estimator import By, Estimator, breakdowns
from judgebench.analysis.figures import Figure
from judgebench.analysis.votes import Vote
from judgebench.benchmarks.base import Benchmark, Judged
from judgebench.benchmarks.judgebench_pairs.rows import RESPONSES, RESULT_COLUMNS, LabelledPair, decisions, judges_of
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.files import JudgmentFile
from judgebench.data.tables.reading import FileSettings, read_rows, rows_if_json
from judgebench.judging.modes.arena_hard import ArenaHard
from judgebench.judging.modes.base import JudgeMode
from judgebench.messages import note, worded
from judgebench.records import HUMAN, Answer, Estimate, Judgment, Preference, Question, Source, Subject, Winner

JUDGE_ACCURACY = Figure("judge_accuracy", label={"en": "Judge accuracy", "ja": "評価者の正解率"})


class JudgeBenchPairs(Benchmark):
    figures = (JUDGE_ACCURACY,)

    pairs: str

    @property
    def about_models(self) -> bool:
        return False

    @property
    def released_models(self) -> Sequence[str]:
        return RESPONSES

    def load_questions(self, folder: DataFolder) -> list[Question]:
        return [pair.question for pair in self._pairs(folder).values()]

    def load_answers(self, folder: DataFolder, questions: Sequence[Question], models: Sequence[str]) -> list[Answer]:
        pairs = self._pairs(folder)
        return [a for model in models for q in questions for a in pairs[q.id].answers if a.model == model]

    def right_answers(self, folder: DataFolder) -> list[Judgment]:
        known = Source.plain(HUMAN, "preference", True)
        return [
            Judgment(known, Subject(pair_id, RESPONSES[0], RESPONSES[1]), Preference(pair.right or "tie"))
            for pair_id, pair in self._pairs(folder).items()
        ]

    def prompts_for(self, mode: type[JudgeMode]) -> str | None:
        return self.prompts if issubclass(mode, ArenaHard) else None

    def read_results(self, path: Path, name: str, folder: DataFolder) -> JudgmentFile | None:
        rows = rows_if_json(path)
        if not rows or not rows[0].values.keys() >= RESULT_COLUMNS:
            return None
        pairs, recorded = self._pairs(folder), JudgmentFile()
        for row, judge in zip(rows, judges_of(rows, name), strict=True):
            if (pair := pairs.get(row.id("pair_id") or "")) is None:
                raise row.error(worded("pair_of_another_set", name=self.name))
            if not pair.is_in(row):
                raise row.error(worded("pair_changed", name=self.name))
            judgments = decisions(row, pair.question, judge)
            recorded.judgments += judgments
            recorded.places += [row.place] * len(judgments)
        return recorded

    def estimates(self, judged: Judged) -> Iterator[Estimate]:
        right = {pair_id: pair.right for pair_id, pair in self._pairs(judged.folder).items()}
        for rater in (rater for rater in judged.raters if rater.name != HUMAN):
            votes = [v for v in rater.votes if (v.model, v.opponent) == RESPONSES and v.question_id in right]
            if len(votes) < len(right):
                note("some_pairs_judged", rater=rater.name, count=len(votes), pairs=len(right))
            if missing := sum(None in _orders(vote) for vote in votes):
                note("missing_verdicts_count", rater=rater.name, count=missing)
            yield from _official(votes, right, rater.by, judged.estimator)
            combined = [
                v.observe(v.winner and float(v.winner == right[v.question_id or ""])) for v in votes if v.orders
            ]
            yield from judged.estimator.means(JUDGE_ACCURACY, rater.by | {"variant": "combined_verdict"}, combined)

    def _pairs(self, folder: DataFolder) -> dict[str, LabelledPair]:
        pairs = map(LabelledPair, read_rows(folder.fetch(self.pairs), FileSettings()))
        return {pair.question.id: pair for pair in pairs}


def _orders(vote: Vote) -> Sequence[Winner | None]:
    return vote.orders or (vote.winner,)


def _official(
    votes: Sequence[Vote], right: Mapping[str, Winner | None], by: By, estimator: Estimator
) -> Iterator[Estimate]:
    """Each order gives +1, -1 or 0, and a pair is correct above 0. Unlike in other figures, failures stay in."""

    def correct(vote: Vote, missing: int = 0) -> bool:
        points = {None: missing, "tie": 0, "inconsistent": 0, right[vote.question_id or ""]: 1}
        return sum(points.get(winner, -1) for winner in _orders(vote)) > 0

    for breakdown, part in breakdowns(votes, "category"):
        if not any(any(_orders(vote)) for vote in part):
            continue
        (estimate,) = estimator.means(JUDGE_ACCURACY, by | breakdown, [v.observe(float(correct(v))) for v in part])
        failed = sum(None in _orders(vote) for vote in part)
        worst, best = (sum(correct(vote, missing) for vote in part) / len(part) for missing in (-1, 1))
        yield replace(estimate, failed=failed, bounds=(worst, best) if failed else None)
