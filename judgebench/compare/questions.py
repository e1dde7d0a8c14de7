"""Which questions of two runs are the same question."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from judgebench.analysis.raters import Rater
from judgebench.compare.sides import Side
from judgebench.identity import content_hash
from judgebench.messages import note, some_of


class _Content(NamedTuple):
    wording: str | None
    # The references and other columns, which the judge may see.
    context: str


@dataclass(frozen=True)
class Overlap:
    shared: frozenset[str]
    left_out: int
    mismatches: list[str]


def _contents(side: Side) -> dict[str, _Content]:
    questions = {question.id: question for question in side.questions}
    hashes = {judgment.question_id or "": judgment.question_hash for judgment in side.rater.judgments}
    contents = {}
    for key, wording in hashes.items():
        if question := questions.get(key):
            context = content_hash([question.references, question.fields])
            contents[key] = _Content(wording or content_hash(question.turns), context)
        else:
            contents[key] = _Content(wording, "")
    return contents


def renumbered(before: Side, after: Side) -> Side:
    """`before` under the ids of `after`, if it has exactly the same questions and only their numbers moved."""
    old, new = _contents(before), _contents(after)
    ids = {content: key for key, content in new.items()}
    if old == new or not len(old) == len(new) == len(ids) or set(old.values()) != ids.keys():
        return before
    if any(content.wording is None for content in ids):
        return before
    note("renumbered")
    moved = {key: ids[content] for key, content in old.items()}
    judgments = [j.on(question_id=moved[j.question_id or ""]) for j in before.rater.judgments]
    return replace(
        before,
        rater=Rater(before.rater.name, before.rater.mode, judgments),
        answers=[replace(a, question_id=moved[a.question_id]) for a in before.answers if a.question_id in moved],
        questions=[replace(q, id=moved[q.id]) for q in before.questions if q.id in moved],
    )


def overlap(before: Side, after: Side) -> Overlap:
    old, new = _contents(before), _contents(after)
    both = sorted(old.keys() & new.keys())
    reworded = [key for key in both if old[key].wording != new[key].wording]
    recast = [key for key in both if old[key].wording == new[key].wording and old[key] != new[key]]
    # Rows with one wording ("Review this.") are told apart only by their other columns.
    uses = Counter(c.wording for c in old.values()) | Counter(c.wording for c in new.values())
    shared = frozenset(both).difference(reworded, (key for key in recast if uses[old[key].wording] > 1))
    if any(old[key].wording is None for key in shared):
        note("ids_trusted")
    kinds = {
        "questions judged only before": sorted(old.keys() - new.keys()),
        "questions judged only after": sorted(new.keys() - old.keys()),
        "the wording of questions": reworded,
        "the references or other columns of questions": recast,
    }
    mismatches = [f"{kind} ({some_of(keys, 4)})" for kind, keys in kinds.items() if keys]
    return Overlap(shared, len(old.keys() | new.keys()) - len(shared), mismatches)
