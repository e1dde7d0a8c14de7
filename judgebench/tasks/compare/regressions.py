"""The cases that got worse, with the judge's reasons."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from judgebench.analysis.estimator import WHOLE, Observation, grouped
from judgebench.analysis.marks import criterion_in_words, grouped_criterion, turn_of
from judgebench.messages import Phrases
from judgebench.records import CHECKLIST, GRADE_SCALE, Judgment, sample_name
from judgebench.report.conversations import whole_conversation
from judgebench.report.numbers import number
from judgebench.report.result import Example
from judgebench.tasks.compare.changes import Change
from judgebench.tasks.compare.matching import Match
from judgebench.tasks.compare.sides import Side

# In one group, so that the page still opens.
_MOST_CHARACTERS = 4_000_000
Turn = tuple[str | None, int]


def regressions(match: Match, change: Change, say: Phrases) -> Iterator[Example]:
    """The largest drops first, then the items that had no usable pair and failed after."""
    names = str(change.overall.by["opponent"]), change.model
    old, new = _by_turn(match.before, names[0]), _by_turn(match.after, names[1])
    turns = grouped(change.items, lambda item: (item.question, item.turn))
    dropped = {turn: drops for turn, rows in turns.items() if (drops := [r for r in rows if (r.value or 0) < -1e-9])}
    sizes = {turn: sum(row.value or 0 for row in drops) / len(turns[turn]) for turn, drops in dropped.items()}
    failed = [
        turn
        for turn, rows in turns.items()
        if any(row.value is None for row in rows) and any(j.status == "failed" for j in new.get(turn, ()))
    ]
    tries = [
        grouped((a for a in side.answers if a.model == name), lambda a: (a.question_id, a.sample))
        for side, name in zip((match.before, match.after), names, strict=True)
    ]

    def example(turn: Turn, drops: Sequence[Observation]) -> Example:
        criteria = [row.criterion for row in drops]
        title = say("compare_conversation" if turn[1] == WHOLE else "compare_case", question=turn[0], turn=turn[1])
        if drops:
            fallen = (criterion_in_words(mark) for mark in new.get(turn, ()) if mark.criterion in criteria)
            named = match.after.rater.marks and ", ".join(dict.fromkeys(filter(None, fallen)))
            title += f": {named or number(change.overall, sizes[turn])}"
        columns, asked = [], dict[int, str]()
        for when, name, judged, own in zip(("before", "after"), names, (old, new), tries, strict=True):
            sample, verdicts = _try_to_show(judged.get(turn, ()), name, criteria, best=when == "before")
            answers = own.get((turn[0] or "", sample), [])
            said = {answer.turn: answer.transcript for answer in answers if answer.status == "ok"}
            asked |= {answer.turn: answer.question for answer in answers if answer.turn <= turn[1]}
            whole = whole_conversation(answers, say) if turn[1] == WHOLE else None
            texts = [
                *((say("compare_earlier", turn=n), said.get(n)) for n in range(1, turn[1])),
                (sample_name(say(f"compare_answer_{when}"), sample), whole or said.get(turn[1])),
                (say(f"compare_reason_{when}"), _reasons(verdicts, criteria)),
            ]
            columns.append([(heading, text) for heading, text in texts if text])
        tags = {turns[turn][0].category, *map(grouped_criterion, criteria)}
        wordings = [(say("compare_question"), text) for text in asked.values()]
        return Example("", title, wordings, columns, tuple(filter(None, tags)))

    worse = [example(turn, dropped[turn]) for turn in sorted(sizes, key=sizes.__getitem__)]
    for key, listed in (("compare_got_worse", worse), ("compare_failed_after", [example(turn, ()) for turn in failed])):
        lengths = accumulate(sum(len(text) for _, text in each.all_texts) for each in listed)
        shown = sum(length <= _MOST_CHARACTERS for length in lengths)
        group = say(key, model=change.model, count=len(listed)) + say("compare_first", shown=shown) * (
            shown < len(listed)
        )
        yield from (replace(each, group=group) for each in listed[:shown])


def newly_failing_points(match: Match, change: Change, say: Phrases) -> list[str]:
    """The checklists' points that fell in the most cases, in their own words."""
    points = (mark for mark in match.after.rater.marks if grouped_criterion(mark.criterion) == CHECKLIST)
    words = {(m.question_id, turn_of(m), m.criterion): criterion_in_words(m) for m in points if m.model == change.model}
    fallen = Counter(words.get((row.question, row.turn, row.criterion)) for row in change.items if (row.value or 0) < 0)
    del fallen[None]
    named = [say("compare_point", point=point, count=count) for point, count in fallen.most_common(3)]
    return [say("compare_points_fell", points=say("comma").join(named))] if named else []


def _by_turn(side: Side, model: str) -> dict[Turn, list[Judgment]]:
    own = (judgment for judgment in side.rater.verdicts if model in (judgment.model, judgment.opponent))
    return grouped(own, lambda judgment: (judgment.question_id, turn_of(judgment)))


def _try_to_show(
    verdicts: Sequence[Judgment], model: str, criteria: Sequence[str | None], *, best: bool
) -> tuple[int, list[Judgment]]:
    """Gives the number and the verdicts of the model's best or worst try, so that what got worse can be seen."""

    def value(j: Judgment) -> float:
        if j.opponent:
            return {"model": 1, "opponent": -1}.get(j.winner or "", 0) * (1 if j.model == model else -1)
        return -math.inf if j.status == "failed" else float(bool(j.passed)) if j.is_mark else j.score or 0

    def merit(sample: int) -> float:
        return sum(value(j) for j in tries[sample] if not criteria or not j.is_mark or j.criterion in criteria)

    tries = grouped(verdicts, lambda j: dict(j.sides)[model])
    sample = (max if best else min)(tries, key=merit, default=0)
    return sample, tries.get(sample, [])


def _reasons(judgments: Sequence[Judgment], criteria: Sequence[str | None]) -> str:
    shown = [j for j in judgments if not (j.is_mark and criteria) or j.criterion in criteria]
    return "\n\n".join(dict.fromkeys(map(_reason, shown)))


def _reason(judgment: Judgment) -> str:
    if judgment.error:
        return judgment.error
    if judgment.is_mark:
        return " ".join(
            filter(None, ["○" if judgment.passed else "✕", criterion_in_words(judgment), "-", judgment.reason])
        )
    if judgment.opponent:
        return f"A = {judgment.model}, B = {judgment.opponent}\n{judgment.reply or judgment.winner}"
    if judgment.kind == "reward":
        return f"{judgment.score or 0:.3f}"
    return f"{judgment.score or 0:g}/{(judgment.scale or GRADE_SCALE)[1]:g}\n{judgment.reply or ''}".rstrip()
