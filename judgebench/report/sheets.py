"""A run as spreadsheets: its results, and a blind sheet for people to label."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

from judgebench.data.judgments.label_sheet_rows import ITEM, LABEL_HEADERS
from judgebench.data.judgments.raters import RATER
from judgebench.data.labelling.item_codes import item_codes
from judgebench.data.labelling.items import (
    LabelItem,
    PickedItem,
    judgments_to_label,
    label_items,
    label_steps,
)
from judgebench.data.tables.rows import column_name
from judgebench.data.tables.writing import Cell, Sheet
from judgebench.judging.cases import as_judged
from judgebench.messages import section
from judgebench.records import Judgment, first_samples
from judgebench.report.result import RunResult
from judgebench.sureness import case_of, sureness

_MOST_OFFERED = 11
_FIGURES = ("value", "low", "high", "n", "questions", "failed", "p_value", "p_adjusted", "chance")
# Beside "pass" and "fail", "failed" would read as a verdict.
_HEADERS = {"failed": "errors"}


class _Texts:
    def __init__(self, result: RunResult) -> None:
        self.questions = {question.id: question for question in result.questions}
        self.answers = {(a.model, a.question_id, a.turn): a for a in first_samples(result.answers)}
        self.samples = {(a.model, a.question_id, a.turn, a.sample): a for a in result.answers}

    def asked(self, model: str, question_id: str | None, turn: int) -> str | None:
        if answer := self.answers.get((model, question_id or "", turn)):
            return answer.question
        question = self.questions.get(question_id or "")
        return question.turns[turn - 1] if question and turn <= len(question.turns) else None

    def said(self, model: str | None, question_id: str | None, turn: int, sample: int | None = None) -> str | None:
        key = model or "", question_id or "", turn
        answer = self.answers.get(key) if sample is None else self.samples.get((*key, sample))
        return answer.visible_text if answer else None


def result_sheets(result: RunResult) -> list[Sheet]:
    """The estimates, and a row for each verdict."""
    breakdowns = list(dict.fromkeys(key for estimate in result.estimates for key in estimate.by))
    estimates: list[dict[str, Cell]] = [
        {"name": e.name}
        | {key: e.by.get(key) for key in breakdowns}
        | {_HEADERS.get(key, key): getattr(e, key) for key in _FIGURES}
        | dict(zip(("bound_low", "bound_high"), e.bounds or (None, None), strict=True))
        | {"rough": "yes" if e.rough else None}
        for e in result.estimates
    ]
    texts = _Texts(result)
    verdicts = [_verdict_row(judgment, texts) for judgment in result.judgments]
    return [
        _sheet("estimates", estimates, ("name", "value", "low", "high")),
        _sheet("verdicts", verdicts, ("verdict",)),
    ]


def _verdict_row(j: Judgment, texts: _Texts) -> dict[str, Cell]:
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
        "question": texts.asked(j.model, j.question_id, j.turn),
        "answer": texts.said(j.model, j.question_id, j.turn, j.sample),
        "opponent_answer": texts.said(j.opponent, j.question_id, j.turn, j.opponent_sample),
        "verdict": verdict,
        "score": j.score if j.is_mark else None,
        # A mark's reply covers every criterion, so it is shown only when it could not be read.
        "reason": j.reason or (None if j.is_mark and j.status == "ok" else j.reply),
        "status": "ok" if j.status == "ok" else "error",
        "error": j.error,
    }


def _sheet(title: str, rows: Sequence[Mapping[str, Cell]], always: Sequence[str]) -> Sheet:
    """Without the columns that no row uses."""
    names = rows[0] if rows else always
    columns = [name for name in names if name in always or any(row[name] is not None for row in rows)]
    return Sheet(title, columns, [[row[name] for name in columns] for row in rows])


def label_sheets(
    result: RunResult,
    count: int,
    seed: int,
    descriptions: Mapping[str, str] | None = None,
    unsure_below: float | None = None,
) -> tuple[Sheet, Sheet] | None:
    """The sheet and its instructions. None unless the run has one judge, and the answers that it judged."""
    own = judgments_to_label(result.judgments, result.rater)
    if unsure_below is None:
        items = label_items(own, result.answers, seed)[:count]
    else:
        sure = sureness(own)
        unsure = label_items([j for j in own if sure[case_of(j)] < unsure_below], result.answers, seed)
        items = [PickedItem(*astuple(item)) for item in unsure[:count]]
    if not items:
        return None
    words, first, texts = section(result.language, "sheet"), items[0], _Texts(result)
    lines: list[str]
    header, lines, inputs = words[f"header_{first.mode}"], [], {}
    for name, judged in {j.criterion: j for j in own}.items():
        steps = label_steps(judged)
        lines = lines or [words[first.mode].format(low=steps and steps[0], high=steps and steps[-1])]
        choices = ["A", "B", words["tie"]] if first.opponent else steps or ["○", "×"]
        inputs[f"{header}: {name}" if name else header] = choices if len(choices) <= _MOST_OFFERED else []
        if name:
            entry = words["scale"].format(low=steps[0], high=steps[-1]) if steps else words["mark"]
            description = (descriptions or {}).get(name, name)
            lines.append(f"{name}: {entry}" + ("" if description == name else f"\n{description}"))
    lines += [words[key] for key in ("order" if unsure_below is None else "picked", "keep", "rater", "long", "return")]

    shown = [_shown(item, texts, words) for item in items]
    names = dict.fromkeys(name for row in sorted(shown, key=len, reverse=True) for name in row)
    columns = [name for name in names if name.startswith(words["answer"]) or any(row.get(name) for row in shown)]
    inputs["rater"] = []
    rows: list[list[Cell]] = [
        [*(row.get(name) for name in columns), *[None] * len(inputs), code]
        for row, code in zip(shown, item_codes(items), strict=True)
    ]
    # The code is wide enough not to make its row taller than the answer does.
    widths = dict.fromkeys(inputs, 18) | {ITEM: 60}
    title = words["instructions"]
    return (
        Sheet("labels", [*columns, *inputs, ITEM], rows, widths, inputs),
        Sheet(title, [title], [[line] for line in lines], {title: 110}),
    )


def _shown(item: LabelItem, texts: _Texts, words: Mapping[str, str]) -> dict[str, str | None]:
    """What the labeller reads, by header."""
    sides = dict(zip((" A", " B") if item.opponent else ("",), item.models, strict=True))
    row: dict[str, str | None] = {}
    for side, model in sides.items():
        row[words["earlier"] + side] = "\n\n".join(
            f"[{words['question']}]\n{texts.asked(model, item.question_id, turn) or ''}\n\n"
            f"[{words['answer']}]\n{texts.said(model, item.question_id, turn) or ''}"
            for turn in range(1, item.turn)
        )
    row[words["question"]] = texts.asked(item.model, item.question_id, item.turn)
    ending = {words["answer"] + side: texts.said(model, item.question_id, item.turn) for side, model in sides.items()}
    if question := texts.questions.get(item.question_id):
        ending = {words["reference"]: question.reference(item.turn)} | ending
        ours = {column_name(name) for name in (*row, *ending, *LABEL_HEADERS, *RATER, ITEM, words["instructions"])}
        answers = [texts.answers.get((model, item.question_id, item.turn)) for model in item.models]
        question = as_judged(question, [answer for answer in answers if answer])
        # A user's column must not pass for one of ours when the sheet is read back.
        for name, text in question.fields.items():
            row[f"original_{name}" if name.partition(":")[0] in ours else name] = text
    return row | ending
