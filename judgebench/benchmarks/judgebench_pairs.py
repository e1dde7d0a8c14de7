"""JudgeBench: tests a judge on pairs of which one response is objectively right."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from judgebench.analysis.estimator import By, Estimator, breakdowns
from judgebench.analysis.figures import Figure
from judgebench.analysis.votes import Vote
from judgebench.benchmarks.base import Benchmark, Judged
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.files import JudgmentFile
from judgebench.data.questions.turns import listed
from judgebench.data.tables.reading import FileSettings, read_rows, rows_if_json
from judgebench.data.tables.rows import Row, as_id, as_text
from judgebench.identity import content_hash
from judgebench.judging.modes.arena_hard import ArenaHard
from judgebench.judging.modes.base import JudgeMode
from judgebench.messages import note, worded
from judgebench.records import (
    HUMAN,
    Answer,
    Call,
    Estimate,
    Failure,
    Judgment,
    Preference,
    Question,
    Source,
    Subject,
    Winner,
)
from judgebench.records.judgment import plain_mode

RESPONSES = ("response_A", "response_B")
RESULT_COLUMNS = {"pair_id", "judgments"}
_WINNERS: dict[str, Winner] = {"A>B": "model", "B>A": "opponent", "A=B": "tie"}
# By the start of a row's `source`.
_CATEGORIES = {
    "mmlu-pro": "knowledge",
    "livebench-reasoning": "reasoning",
    "livebench-math": "math",
    "livecodebench": "coding",
}
JUDGE_ACCURACY = Figure("judge_accuracy", label={"en": "Judge accuracy", "ja": "評価者の正解率"})


class LabelledPair:
    """One row of JudgeBench: a question, two responses, and which of them is right."""

    def __init__(self, row: Row) -> None:
        pair_id, wording, source = row.id("pair_id"), as_text(row.get("question")), row.text("source")
        right, texts = _WINNERS.get(row.text("label") or ""), _responses(row)
        if not pair_id or not wording or right in (None, "tie") or None in texts:
            raise row.error(worded("labelled_pair_incomplete"))
        category = next((name for start, name in _CATEGORIES.items() if (source or "").startswith(start)), source)
        self.right = right
        self.question = Question(id=pair_id, turns=(wording,), category=category)
        self.answers = [
            Answer(model=name, question_id=pair_id, question=wording, text=text)
            for name, text in zip(RESPONSES, texts, strict=True)
        ]

    def is_in(self, row: Row) -> bool:
        """Whether the row's label and responses, as far as it has them, are this pair's."""
        responses = zip(_responses(row), self.answers, strict=True)
        same = all(text is None or text.split() == (answer.text or "").split() for text, answer in responses)
        return same and _WINNERS.get(row.text("label") or "", self.right) == self.right


def _responses(row: Row) -> list[str | None]:
    return [as_text(row.get(name.lower())) for name in RESPONSES]


def _games(row: Row) -> list[dict[str, Any]]:
    """Gives a row's one or two games. The tool writes null for a call that failed, which becomes an empty game."""
    games = listed(row, "judgments")
    if len(games) not in (1, 2) or not all(isinstance(game, dict | None) for game in games):
        raise row.error(worded("decisions_incomplete"))
    return [game or {} for game in games]


def _reply(game: dict[str, Any], key: str) -> Any:
    return reply.get(key) if isinstance(reply := game.get("judgment"), dict) else None


def judges_of(rows: Sequence[Row], name: str) -> list[Source]:
    """Gives each row's judge. A row whose calls failed names none, and takes the judge of the row before it."""
    named = [next(filter(None, (as_id(_reply(game, "judge_model")) for game in _games(row))), None) for row in rows]
    judge, sources = next(filter(None, named), name), []
    for row, row_judge in zip(rows, named, strict=True):
        judge = row_judge or judge
        # One model under two of the tool's prompts is two judges.
        sources.append(Source(judge, row.text("judge_name") or plain_mode("preference"), "preference"))
    return sources


def decisions(row: Row, question: Question, judge: Source) -> list[Judgment]:
    """Reads a row's decisions as judgments.

    The second is on the swapped pair, and names the responses by where they then stood.
    """
    games, judgments = _games(row), []
    for game, (first, second) in zip(games, (RESPONSES, RESPONSES[::-1]), strict=False):
        subject = Subject(question.id, first, second, category=question.category, one_order=len(games) == 2)
        winner = _WINNERS.get(str(game.get("decision")).replace(">>", ">"))
        verdict = Preference(winner) if winner else Failure(worded("no_recorded_decision"))
        call = Call(reply=as_text(_reply(game, "response")) or None)
        judgments.append(Judgment(judge, subject._replace(question_hash=content_hash(question.turns)), verdict, call))
    return judgments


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
            yield from _official_accuracy(votes, right, rater.by, judged.estimator)
            combined = [
                v.observe(v.winner and float(v.winner == right[v.question_id or ""])) for v in votes if v.orders
            ]
            yield from judged.estimator.means(JUDGE_ACCURACY, rater.by | {"variant": "combined_verdict"}, combined)

    def _pairs(self, folder: DataFolder) -> dict[str, LabelledPair]:
        pairs = map(LabelledPair, read_rows(folder.fetch(self.pairs), FileSettings()))
        return {pair.question.id: pair for pair in pairs}


def _orders(vote: Vote) -> Sequence[Winner | None]:
    return vote.orders or (vote.winner,)


def _official_accuracy(
    votes: Sequence[Vote], right: Mapping[str, Winner | None], by: By, estimator: Estimator
) -> Iterator[Estimate]:
    """Gives the accuracy by JudgeBench's own rule.

    Each order gives +1, -1 or 0, and a pair is correct above 0. Unlike in other figures, failures stay in.
    """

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
