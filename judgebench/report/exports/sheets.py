"""Lays out a run's results as spreadsheets."""

from collections.abc import Mapping, Sequence

from judgebench.analysis.estimator import WHOLE
from judgebench.analysis.marks import turn_of
from judgebench.data.tables.writing import Cell, Sheet
from judgebench.judging.cases import as_judged
from judgebench.messages import Phrases
from judgebench.records import Judgment, as_tagged
from judgebench.report.result import Evidence, RunResult
from judgebench.report.text.characters import whole_conversation

_FIGURES = ("value", "low", "high", "n", "questions", "errors", "p_value", "p_adjusted", "chance")


class Texts:
    """Looks up the question and the answer that a verdict is about."""

    def __init__(self, result: Evidence) -> None:
        self._say = Phrases(result.language)
        self.questions = {question.id: question for question in result.questions}
        self.answers = {(a.model, a.question_id, a.turn, a.sample): a for a in result.answers}

    def asked(self, model: str, question_id: str | None, turn: int, sample: int) -> str | None:
        if answer := self.answers.get((model, question_id or "", turn, sample)):
            return answer.question
        question = self.questions.get(question_id or "")
        return question.turns[turn - 1] if question and turn <= len(question.turns) else None

    def said(self, model: str | None, question_id: str | None, turn: int, sample: int) -> str | None:
        answer = self.answers.get((model or "", question_id or "", turn, sample))
        return answer.transcript if answer else None

    def context(self, j: Judgment) -> str | None:
        """Gives the system message and the fixed history that came before the judged try."""
        question = self.questions.get(j.question_id or "")
        first = [a for model, sample in j.sides if (a := self.answers.get((model, j.question_id or "", 1, sample)))]
        return (as_tagged(as_judged(question, first).context) or None) if question and first else None

    def judged(self, j: Judgment) -> str | None:
        """Gives the judged answer, or every turn where the verdict is about the whole conversation."""
        if j.turn == 1 or turn_of(j) != WHOLE:
            return self.said(j.model, j.question_id, j.turn, j.sample)
        turns = (self.answers.get((j.model, j.question_id or "", turn, j.sample)) for turn in range(1, j.turn + 1))
        return whole_conversation(filter(None, turns), self._say)


def result_sheets(result: RunResult) -> list[Sheet]:
    """Makes two sheets: one of the estimates, and one with a row for each verdict."""
    breakdowns = list(dict.fromkeys(key for estimate in result.estimates for key in estimate.by))
    estimates: list[dict[str, Cell]] = [
        {"name": e.name}
        | {key: e.by.get(key) for key in breakdowns}
        | {key: e.failed if key == "errors" else getattr(e, key) for key in _FIGURES}
        | dict(zip(("bound_low", "bound_high"), e.bounds or (None, None), strict=True))
        | {"rough": "yes" if e.rough else None}
        | {"headline": "yes" if e == result.headline else None}
        for e in result.estimates
    ]
    texts = Texts(result)
    verdicts = [_verdict_row(judgment, texts) for judgment in result.judgments]
    return [
        _sheet("estimates", estimates, ("name", "value", "low", "high")),
        _sheet("verdicts", verdicts, ("verdict",)),
    ]


def _verdict_row(j: Judgment, texts: Texts) -> dict[str, Cell]:
    winners = {"model": j.model, "opponent": j.opponent}
    verdict: Cell = winners.get(j.winner, j.winner) if j.winner else j.score
    if j.passed is not None:
        verdict = "pass" if j.passed else "fail"
    return {
        "question_id": j.question_id,
        "turn": j.turn,
        "category": j.category,
        "rater": j.rater,
        "mode": j.mode,
        "model": j.model,
        "opponent": j.opponent,
        "criterion": j.criterion,
        "wording": j.wording,
        "sample": j.sample or None,
        "opponent_sample": j.opponent_sample or None,
        "repeat": j.repeat or None,
        "count": None if j.weight == 1 else j.weight,
        "context": texts.context(j),
        "question": texts.asked(j.model, j.question_id, j.turn, j.sample),
        "answer": texts.judged(j),
        "opponent_answer": texts.said(j.opponent, j.question_id, j.turn, j.opponent_sample),
        "verdict": verdict,
        "score": j.score if j.is_mark else None,
        # A mark's reply covers every criterion, so it is shown only when it could not be read.
        "reason": j.reason or (None if j.is_mark and j.status == "ok" else j.reply),
        "status": "ok" if j.status == "ok" else "error",
        "error": j.error,
    }


def _sheet(title: str, rows: Sequence[Mapping[str, Cell]], always: Sequence[str]) -> Sheet:
    """Makes a sheet from rows, without the columns that no row uses."""
    names = rows[0] if rows else always
    columns = [name for name in names if name in always or any(row[name] is not None for row in rows)]
    return Sheet(title, columns, [[row[name] for name in columns] for row in rows])
