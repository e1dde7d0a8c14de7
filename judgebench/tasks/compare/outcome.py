"""Builds a comparison's gate and its part of the report, with the cases that got worse."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import get_args

from judgebench.analysis.account import CaseResult
from judgebench.analysis.estimator import WHOLE, Observation, grouped
from judgebench.analysis.marks import criterion_in_words, grouped_criterion, turn_of
from judgebench.messages import Phrases
from judgebench.pipeline.gate import Gate, Ruling, gate_error, gravest, verdict_with_reasons
from judgebench.records import CHECKLIST, GRADE_SCALE, Estimate, GateState, Judgment, sample_name
from judgebench.report.exports.ci import JUNIT_PROBLEMS, Check, case_checks, junit, markdown
from judgebench.report.mlflow.metric_keys import GATE
from judgebench.report.numbers import number
from judgebench.report.result import Example, Section
from judgebench.report.text.characters import whole_conversation
from judgebench.tasks.compare import wording
from judgebench.tasks.compare.changes import Change, Verdict
from judgebench.tasks.compare.matching import Match
from judgebench.tasks.compare.sides import Side

# The limit for one group of examples, so that the page still opens.
_MOST_CHARACTERS = 4_000_000
Turn = tuple[str | None, int]


def regressions(match: Match, change: Change, say: Phrases) -> Iterator[Example]:
    """Yields the cases that got worse, from the largest drop, and then those whose later verdict failed."""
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
        for when, name, judged, run_tries in zip(("before", "after"), names, (old, new), tries, strict=True):
            sample, verdicts = _try_to_show(judged.get(turn, ()), name, criteria, best=when == "before")
            answers = run_tries.get((turn[0] or "", sample), [])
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
        lengths = accumulate(sum(len(text) for _, text in case.all_texts) for case in listed)
        shown = sum(length <= _MOST_CHARACTERS for length in lengths)
        group = say(key, model=change.model, count=len(listed)) + say("compare_first", shown=shown) * (
            shown < len(listed)
        )
        yield from (replace(case, group=group) for case in listed[:shown])


def newly_failing_points(match: Match, change: Change, say: Phrases) -> list[str]:
    """Names the checklist points that fell in the most cases, in their own words."""
    points = (mark for mark in match.after.rater.marks if grouped_criterion(mark.criterion) == CHECKLIST)
    words = {(m.question_id, turn_of(m), m.criterion): criterion_in_words(m) for m in points if m.model == change.model}
    fallen = Counter(words.get((row.question, row.turn, row.criterion)) for row in change.items if (row.value or 0) < 0)
    del fallen[None]
    named = [say("compare_point", point=point, count=count) for point, count in fallen.most_common(3)]
    return [say("compare_points_fell", points=say("comma").join(named))] if named else []


def _by_turn(side: Side, model: str) -> dict[Turn, list[Judgment]]:
    verdicts = (judgment for judgment in side.rater.verdicts if model in (judgment.model, judgment.opponent))
    return grouped(verdicts, lambda judgment: (judgment.question_id, turn_of(judgment)))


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


@dataclass(frozen=True)
class Outcome:
    """The result of a comparison: every change, and the gate's state."""

    match: Match
    # Each model's changes, with the headline's figure first. A fall in any of them fails the gate.
    changes: Sequence[Change]
    margin: float
    max_failure_rate: float
    # The floors and critical cases, and whether enough cases could be paired.
    rulings: Sequence[Ruling] = ()

    def _state(self, change: Change) -> GateState:
        return change.state(self.margin, self.max_failure_rate)

    def _severity(self, change: Change) -> tuple[int, int]:
        return get_args(GateState).index(self._state(change)), get_args(Verdict).index(change.verdict)

    @cached_property
    def _by_model(self) -> list[list[Change]]:
        """Groups the changes by model, with the model that fared worst first."""
        models = grouped(self.changes, lambda change: change.model).values()
        return sorted(models, key=lambda changes: min(map(self._severity, changes)))

    @property
    def state(self) -> GateState:
        return gravest([*map(self._state, self.changes), *(ruling.state for ruling in self.rulings)])

    @property
    def headline(self) -> Estimate:
        return self._by_model[0][0].overall

    @property
    def estimates(self) -> list[Estimate]:
        return [
            e
            for changes in self._by_model
            for change in changes
            for e in (change.overall, *change.breakdowns, *change.levels)
        ]

    def report(self, cases: Sequence[CaseResult], behind: Sequence[Example], say: Phrases) -> tuple[Section, Gate]:
        """Builds the report's section and the gate.

        `cases` are the later run's, and `behind` shows those that a floor or a critical case rests on.
        """
        caveats = list(wording.caveats(self.match, {change.overall.by["of"] for change in self.changes}, say))
        checks = [self._check(changes, say) for changes in self._by_model]
        ruled = [
            *(
                Ruling(self._state(min(changes, key=self._severity)), check.name, check.lines[0])
                for changes, check in zip(self._by_model, checks, strict=True)
            ),
            *self.rulings,
        ]
        details, main = self._details(), self.headline
        parts = {"": main.value, "_low": main.low, "_high": main.high, "_p_value": main.p_value, "_n": main.n}
        section = Section(
            lead=[*verdict_with_reasons(ruled, say), *(line for check in checks for line in check.lines[1:]), *caveats],
            tables=list(wording.tables(self._by_model, say)),
            examples=[*behind, *(example for check in checks for example in check.examples)],
            details=details,
            tags={"verdict": str(details["verdict"])},
            metrics={f"{GATE}/margin": self.margin} | {f"{GATE}/difference{end}": v for end, v in parts.items()},
        )
        checks = [replace(check, lines=[*check.lines, *caveats]) for check in checks]
        xml = junit([*checks, *(ruling.check for ruling in self.rulings)], case_checks(cases, say))
        return replace(section, files={"compare.md": markdown(section)}), Gate(
            self.state, (), xml, gate_error(ruled, say)
        )

    def _check(self, changes: Sequence[Change], say: Phrases) -> Check:
        """Makes one model's JUnit test.

        The headline's figure leads, unless another is the reason that the gate does not pass.
        """
        first, *others = sorted(changes, key=lambda change: self._severity(change)[0])
        state = self._state(first)
        lines = wording.findings(first, others, state, self.margin, say)
        lines[1:1] = newly_failing_points(self.match, changes[-1], say)
        return Check(first.model, JUNIT_PROBLEMS[state], lines, list(regressions(self.match, changes[-1], say)))

    def _details(self) -> dict[str, object]:
        """Gives the details of the model that fared worst, and each model's own where there are several."""
        by_model: dict[str, dict[str, object]] = {}
        for changes in self._by_model:
            worst = min(changes, key=self._severity)
            # A figure that cannot tell does not undo another's "better".
            telling = next((change for change in changes if change.verdict != "cannot_tell"), changes[0])
            decisive = worst if worst.verdict == "worse" or self._state(worst) == "undecided" else telling
            by_model[worst.model] = {
                "verdict": decisive.verdict,
                "gate": self._state(worst),
                "questions_needed": decisive.questions_needed,
                "failures_could_change": any(change.is_fragile(self.margin) for change in changes),
            }
        details = {**next(iter(by_model.values())), "forced_past": self.match.mismatches}
        return details | ({"by_model": by_model} if len(by_model) > 1 else {})
