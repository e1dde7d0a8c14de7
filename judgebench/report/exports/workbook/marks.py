"""What is written beside one case."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import case_outcome
from judgebench.data.questions.conversations import Conversation
from judgebench.data.tables.writing import Cell
from judgebench.messages import Phrases
from judgebench.records import CHECKLIST, Answer, Judgment

PASSED, FAILED = "○", "×"


class Entry(NamedTuple):
    header: str
    value: Cell
    # Columns are sorted by this, and then as they come.
    rank: int
    is_text: bool = False
    # None for the whole case.
    row: int | None = None


def entries(
    case: Conversation, answers: Sequence[Answer], verdicts: Sequence[Judgment], on_rows: bool, say: Phrases
) -> Iterator[Entry]:
    own = {reply.text for replies in case.answers.values() for reply in replies.values()}
    if any(answer.text not in own for answer in answers):
        texts = [(a, say("no_answer", error=a.error) if a.text is None else a.transcript) for a in answers]
        yield Entry(say("answer"), _labelled(texts, say), 0, is_text=True)
    if not verdicts:
        yield Entry(say("verdict"), say("not_run"), 1)
        return
    if not verdicts[0].is_mark:
        scores = [j.score for j in verdicts if j.score is not None]
        mean = round(sum(scores) / len(scores), 2) if len(scores) == len(verdicts) else say("unjudged")
        yield Entry(say("verdict"), mean, 1)
    else:
        yield Entry(say("verdict"), symbol(case_outcome(verdicts), say), 1)
    points = []
    for name, marks in grouped(verdicts, lambda j: j.criterion).items():
        if name is None:
            yield Entry(say("reason"), _reasons(marks, say), 1, is_text=True)
        elif marks[0].rule and marks[0].rule.origin == "case" and name.startswith(CHECKLIST):
            points.append((int(name.split()[-1]), marks))
        else:
            yield Entry(name, _mark(marks, say), 3)
            yield Entry(say("reason_for", name=name), _reasons(marks, say), 3, is_text=True)
    yield from _points(case, sorted(points, key=lambda point: point[0]), on_rows, say)


def _points(
    case: Conversation, points: list[tuple[int, list[Judgment]]], on_rows: bool, say: Phrases
) -> Iterator[Entry]:
    rows = case.row.point_rows or (case.row.number,)
    if on_rows and len(rows) == len(points):
        for row, (_, marks) in zip(rows, points, strict=True):
            yield Entry(say("point"), _mark(marks, say), 2, row=row)
            yield Entry(say("reason_for", name=say("point")), _reasons(marks, say), 2, is_text=True, row=row)
        return
    for number, marks in points:
        name = f"{say('point')} {number}"
        yield Entry(name, _mark(marks, say), 2)
        reason = say("point_reason", point=marks[0].wording, reason=_reasons(marks, say))
        yield Entry(say("reason_for", name=name), reason.strip(), 2, is_text=True)


def symbol(passed: bool | None, say: Phrases) -> str:
    return say("unjudged") if passed is None else PASSED if passed else FAILED


def _mark(marks: Sequence[Judgment], say: Phrases) -> str:
    scores = ", ".join(f"{j.score:.3g}" for j in marks if j.score is not None)
    return symbol(case_outcome(marks), say) + (f" ({scores})" if scores else "")


def _reasons(marks: Sequence[Judgment], say: Phrases) -> str:
    def reason(j: Judgment) -> str:
        text = j.error or (j.reason if j.is_mark else j.reply) or ""
        return f"{symbol(j.passed, say)} {text}" if j.is_mark and len(marks) > 1 else text

    return _labelled([(j, reason(j)) for j in marks], say)


def _labelled(texts: Sequence[tuple[Answer | Judgment, str]], say: Phrases) -> str:
    turns, samples = (len({getattr(of, key) for of, _ in texts}) > 1 for key in ("turn", "sample"))
    return "\n".join(
        say("sample", number=of.sample + 1) * samples + say("turn", number=of.turn) * turns + text for of, text in texts
    )
