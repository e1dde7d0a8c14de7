"""export=failures: the cases that failed, as a file for `questions=`. It holds no answer and no verdict."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from judgebench.analysis.account import CaseResult
from judgebench.analysis.estimator import grouped
from judgebench.data.questions.columns import EXPECTED, USUAL
from judgebench.messages import note, some_of
from judgebench.records import CHECKLIST, REMARKS, TIMINGS, Answer, Question

FAILURES = "failures.jsonl"
# Columns about the answer that failed. A judge of the next answer would be shown them.
_OF_THE_ANSWER = (*REMARKS, *TIMINGS, "tool_calls", "retrieved_contexts")
_VERDICT = re.compile(
    r"((human|judge|user)_)?(reward|score|grade|rating|label|verdict|pass|passed|pass_fail|success|feedback|reason)"
    r"|result|outcome|評価|点数|得点|結果|理由|判定(結果|理由)"
)
_EXPECTING = (CHECKLIST, *USUAL[EXPECTED])


def failure_file(questions: Sequence[Question], answers: Sequence[Answer], cases: Sequence[CaseResult]) -> str:
    """Writes each failed case once, as JSON Lines.

    Where its tries differ in what the user says, the first that failed gives the words.
    """
    tries = grouped(answers, lambda answer: (answer.model, answer.question_id, answer.sample))
    first = {case.question_id: case for case in reversed(cases) if case.state == "failed"}
    asked = [
        _as_asked(question, tries[case.model, case.question_id, case.sample])
        for question in questions
        if (case := first.get(question.id))
    ]
    failed = [question.without_records() for question in asked]
    # A column may record a try in one case, and belong to the case in another.
    of_cases = {name for question in failed for name, text in question.fields.items() if text}
    recorded = {name for question in asked for name in question.recorded} - of_cases
    names = dict.fromkeys(name for question in asked for name in question.fields)
    filled = {name for q in asked for cells in (q.fields, *q.turn_fields) for name, text in cells.items() if text}
    withheld = [name for name in names if name in (*_OF_THE_ANSWER, *recorded) or _VERDICT.fullmatch(name)]
    # A column of expectations that is blank throughout would be refused by a gate.
    blank = {name for name in _EXPECTING if name not in filled}
    # A sheet's expected results became references when it was read, and do so again.
    as_expected = any(any(q.expected) for q in failed) and not filled.intersection(USUAL[EXPECTED])
    dropped = {*withheld, *blank} - ({EXPECTED} if as_expected else set())
    rows = [row for question in failed for row in _rows(question, EXPECTED if as_expected else "reference")]

    note("failures_written" if failed else "failures_none", count=len(failed), name=FAILURES)
    if said := [name for name in withheld if name in filled]:
        note("failures_lack_columns", name=FAILURES, columns=some_of(said))
    if unjudged := {case.question_id: None for case in cases if case.state == "unjudged"}.keys() - first.keys():
        note("failures_lack_unjudged", name=FAILURES, count=len(unjudged), ids=some_of(sorted(unjudged)))
    kept = ({name: cell for name, cell in row.items() if cell is not None and name not in dropped} for row in rows)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in kept)


def _as_asked(question: Question, answers: Sequence[Answer]) -> Question:
    """Gives a case with the words of this try, unless a simulated user is to find its own again."""
    return question if answers[0].user_model else question.as_tried(answers)


def _rows(question: Question, reference: str) -> Iterator[dict[str, Any]]:
    """Yields one row for a case, or one for each turn where the turns have expectations of their own."""
    turns = question.turns
    case = {"category": question.category, "required_temperature": question.required_temperature}
    if question.history:
        messages = [*map(asdict, question.history), {"role": "user", "content": turns[0]}]
        yield {"id": question.id, "messages": messages, **case, **question.fields, reference: question.reference(1)}
        return
    if not (question.turn_fields or any(question.references) or any(question.expected)):
        yield {"id": question.id, "turns": turns if turns[0] else None, **case, **question.fields}
        return
    for turn, asked in enumerate(turns, 1):
        fields = question.fields | (question.turn_fields[turn - 1] if turn <= len(question.turn_fields) else {})
        if turn < len(turns) and not question.turn_fields:
            # What stands beside a whole conversation is expected of its last answer.
            fields = {name: text for name, text in fields.items() if name not in _EXPECTING}
        turn_cells = {"turn": turn if len(turns) > 1 else None, "question": asked or None}
        yield {"id": question.id, **turn_cells, **case, **fields, reference: question.reference(turn)}
