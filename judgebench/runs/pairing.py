"""Finds which cases of several runs are the same case: those that ask the same and expect the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from judgebench.identity import content_hash
from judgebench.records import CHECKLIST, REMARKS, SYSTEM, TIMINGS, Answer, Judgment, Question

# Columns that say what is expected by their very names.
_EXPECTING = re.compile(rf"{CHECKLIST}|expect.*|期待.*|criteria|score_rubric|score\d+_description|eval_aspect")


@dataclass(frozen=True)
class StoredCase:
    """Holds what identifies a case in a stored run."""

    # Hashes. A run that has no answer to a case lacks what it expects, and another tool's verdicts lack both.
    asked: str | None
    expected: str | None = None
    # Its other columns, which travel with it, and the system messages of its tries.
    columns: Mapping[str, str] = field(default_factory=dict)
    # Whether it is known by its id alone, as its tries differ in what the user says.
    goes_by_id: bool = False
    # For a logged conversation: its first message, and how many turns it ran to.
    logged: tuple[str, int] | None = None


def stored_cases(
    judgments: Sequence[Judgment], questions: Sequence[Question], answers: Sequence[Answer], checked: Collection[str]
) -> dict[str, StoredCase]:
    """Gives a run's judged cases by their ids. `checked` are the columns that hold its checks' expected values."""
    known, systems = {question.id: question for question in questions}, defaultdict[str, set[str]](set)
    for answer in answers:
        systems[answer.question_id].update(filter(None, map(answer.extras.get, SYSTEM)))
    cases, from_files = {}, {answer.question_id for answer in answers if "answers" in answer.traits}
    for name, asked in {j.question_id or "": j.question_hash for j in judgments}.items():
        if (question := known.get(name)) is None:
            cases[name] = StoredCase(asked)
            continue
        cells = [{n: text for n, text in fields.items() if text} for fields in (question.fields, *question.turn_fields)]
        expecting = {n for row in cells for n in row if n in checked or _EXPECTING.fullmatch(n)}
        expected = [[*filter(None, question.references)], [*filter(None, question.expected)]]
        by_column = {n: [row.get(n) for row in cells] for n in sorted({n for row in cells for n in row})}
        others = {
            n: content_hash(texts)
            for n, texts in by_column.items()
            if n not in {*expecting, *REMARKS, *TIMINGS, *SYSTEM}
        }
        if told := systems[name].union(filter(None, [question.system])):
            others["system"] = content_hash(sorted(told))
        wanted = content_hash([expected, {n: texts for n, texts in by_column.items() if n in expecting}])
        logged = (question.turns[0], len(question.turns)) if name in from_files else None
        cases[name] = StoredCase(
            asked or content_hash(question.wording), wanted, others, question.open_ended and not question.goal, logged
        )
    return cases


def case_keys(runs: Sequence[Mapping[str, StoredCase]]) -> list[dict[str, str]]:
    """Gives each run's cases, by their ids, a key that the same case has in every run, whatever its id is there."""
    alike: dict[Hashable, list[dict[str, StoredCase]]] = defaultdict(lambda: [{} for _ in runs])
    for number, run in enumerate(runs):
        for name, case in run.items():
            case = _completed(name, case, runs)
            alike[_asked(name, case, runs), case.expected][number][name] = case
    keys: list[dict[str, str]] = [{} for _ in runs]
    for identity, waiting in alike.items():
        # Several cases may ask and expect the same. Their other columns tell them apart, or else their ids.
        for clue in _CLUES if any(len(cases) > 1 for cases in waiting) else ():
            clues = [{name: clue(name, case) for name, case in cases.items()} for cases in waiting]
            uses = [Counter(cases.values()) for cases in clues]
            for cases, clue_of, paired in zip(waiting, clues, keys, strict=True):
                for name, value in clue_of.items():
                    if all(counts[value] < 2 for counts in uses) and sum(counts[value] for counts in uses) > 1:
                        paired[name] = content_hash([identity, value])
                        del cases[name]
        for cases, paired in zip(waiting, keys, strict=True):
            paired |= {name: content_hash([identity, place]) for place, name in enumerate(cases)}
    return keys


_CLUES: tuple[Callable[[str, StoredCase], str], ...] = (
    lambda name, case: content_hash(dict(case.columns)),
    lambda name, case: f"id {name}",
)


def _asked(name: str, case: StoredCase, runs: Sequence[Mapping[str, StoredCase]]) -> str:
    """Gives what a case asks. What a user said after the bot had spoken is a try's doing, and no edit of the case."""
    namesakes = [run[name] for run in runs if name in run]
    logs = {
        namesake.logged
        for namesake in namesakes
        if namesake.logged and case.logged and namesake.logged[0] == case.logged[0]
    }
    return f"id {name}" if len(logs) > 1 or any(namesake.goes_by_id for namesake in namesakes) else case.asked or name


def _completed(name: str, case: StoredCase, runs: Sequence[Mapping[str, StoredCase]]) -> StoredCase:
    """Takes what a run did not store of a case from another run's case of that id."""
    for other in (run[name] for run in runs if name in run) if case.expected is None else ():
        if other.asked and case.asked in (None, other.asked):
            case = replace(case, asked=other.asked, expected=case.expected or other.expected)
    return case
