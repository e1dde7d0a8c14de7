"""The cases that got worse, with the judge's reasons."""

from collections.abc import Iterator, Sequence

from judgebench.analysis.estimator import grouped
from judgebench.compare.changes import Change
from judgebench.compare.matching import Match
from judgebench.compare.sides import Side
from judgebench.messages import Phrases, note
from judgebench.records import GRADE_SCALE, Judgment, on_first_samples
from judgebench.report.numbers import number
from judgebench.report.result import Example

_MOST_SHOWN = 50
Turn = tuple[str | None, int]


def regressions(match: Match, change: Change, say: Phrases) -> Iterator[Example]:
    """The largest drops first, then the items that had no usable pair and failed after."""
    names = str(change.overall.by["opponent"]), change.model
    old, new = _by_turn(match.before, names[0]), _by_turn(match.after, names[1])
    if any(answer.sample for answer in (*match.before.answers, *match.after.answers)):
        note("first_sample_shown")
    turns = grouped(change.items, lambda item: (item.question, item.turn))
    dropped = {turn: drops for turn, rows in turns.items() if (drops := [r for r in rows if (r.value or 0) < -1e-9])}
    sizes = {turn: sum(row.value or 0 for row in drops) / len(turns[turn]) for turn, drops in dropped.items()}
    failed = [
        turn
        for turn, rows in turns.items()
        if any(row.value is None for row in rows) and any(j.status == "failed" for j in new.get(turn, ()))
    ]
    asked = {(a.question_id, a.turn): a.question for a in (*match.before.answers, *match.after.answers)}
    for key, listed in (("compare_got_worse", sorted(sizes, key=sizes.__getitem__)), ("compare_failed_after", failed)):
        group = say(key, model=change.model, count=len(listed))
        if len(listed) > _MOST_SHOWN:
            group += say("compare_first", shown=_MOST_SHOWN)
        for turn in listed[:_MOST_SHOWN]:
            item = (turn[0] or "", turn[1])
            title = say("compare_case", question=turn[0], turn=turn[1])
            criteria = [row.criterion for row in dropped.get(turn, ())] if listed is not failed else []
            if criteria:
                named = match.after.rater.marks and ", ".join(filter(None, criteria))
                title += f": {named or number(change.overall, sizes[turn])}"
            texts = [
                (say("compare_question"), asked.get(item)),
                (say("compare_answer_before"), match.before.texts[names[0]].get(item)),
                (say("compare_answer_after"), match.after.texts[names[1]].get(item)),
                (say("compare_reason_before"), _reasons(old.get(turn, ()), criteria)),
                (say("compare_reason_after"), _reasons(new.get(turn, ()), criteria)),
            ]
            yield Example(group, title, [(heading, text) for heading, text in texts if text])


def _by_turn(side: Side, model: str) -> dict[Turn, list[Judgment]]:
    own = (
        judgment
        for judgment in on_first_samples(side.rater.verdicts, side.answers)
        if model in (judgment.model, judgment.opponent)
    )
    return grouped(own, lambda judgment: (judgment.question_id, judgment.turn))


def _reasons(judgments: Sequence[Judgment], criteria: Sequence[str | None]) -> str:
    shown = [j for j in judgments if not (j.is_mark and criteria) or j.criterion in criteria]
    return "\n\n".join(dict.fromkeys(map(_reason, shown)))


def _reason(judgment: Judgment) -> str:
    if judgment.error:
        return judgment.error
    if judgment.is_mark:
        return " ".join(filter(None, ["○" if judgment.passed else "✕", judgment.criterion, "-", judgment.reason]))
    if judgment.opponent:
        return f"A = {judgment.model}, B = {judgment.opponent}\n{judgment.reply or judgment.winner}"
    return f"{judgment.score or 0:g}/{(judgment.scale or GRADE_SCALE)[1]:g}\n{judgment.reply or ''}".rstrip()
