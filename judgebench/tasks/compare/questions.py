"""Which questions of two runs are the same question."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from judgebench.analysis.raters import Rater
from judgebench.identity import content_hash
from judgebench.messages import note
from judgebench.records import OUTPUT_COLUMNS, REMARKS, TIMINGS
from judgebench.tasks.compare.sides import Side


class _Content(NamedTuple):
    wording: str | None
    # The references and other columns, which the judge may see.
    material: str = ""
    # The columns that a system under test fills in. They tell cases apart only where the wording does not.
    passages: str = ""

    def is_same_as(self, other: "_Content") -> bool:
        """Whether they are one case. Of a case that has no answer, a run stores only the wording."""
        return self == other if self.material and other.material else self.wording == other.wording


@dataclass(frozen=True)
class Overlap:
    shared: frozenset[str]
    earlier: int
    # The ids that are added, removed, edited, or compared despite other passages.
    named: dict[str, list[str]]

    @property
    def too_thin(self) -> bool:
        return 2 * len(self.shared) < self.earlier


def _contents(side: Side) -> dict[str, _Content]:
    questions = {question.id: question for question in side.questions}
    hashes = {judgment.question_id or "": judgment.question_hash for judgment in side.rater.judgments}
    contents = {}
    for key, wording in hashes.items():
        if question := questions.get(key):
            filled = {name: text for name, text in question.fields.items() if text and name not in (*REMARKS, *TIMINGS)}
            passages = [filled.pop(name, None) for name in OUTPUT_COLUMNS]
            by_turn = [{n: text for n, text in own.items() if n not in OUTPUT_COLUMNS} for own in question.turn_fields]
            material = content_hash([[*filter(None, question.references)], filled, by_turn if any(by_turn) else []])
            contents[key] = _Content(wording or content_hash(question.turns), material, content_hash(passages))
        else:
            contents[key] = _Content(wording)
    return contents


def renumbered(before: Side, after: Side) -> Side:
    """`before` under the ids of `after`, wherever only a question's number moved, as when a row is inserted."""
    old, new = _identities(before, after)
    ids, uses = {identity: key for key, identity in new.items()}, Counter(old.values()) | Counter(new.values())
    found = {key: ids[own] for key, own in old.items() if own.wording and own in ids and uses[own] == 1}
    if all(key == now for key, now in found.items()):
        return before
    note("renumbered")
    taken = set(found.values())
    moved = {key: found.get(key, f"{key} (before)" if key in taken else key) for key in old}
    judgments = [j.on(question_id=moved[j.question_id or ""]) for j in before.rater.judgments]
    return replace(
        before,
        rater=Rater(before.rater.name, before.rater.mode, judgments),
        answers=[replace(a, question_id=moved[a.question_id]) for a in before.answers if a.question_id in moved],
        questions=[replace(q, id=moved[q.id]) for q in before.questions if q.id in moved],
    )


def _identities(before: Side, after: Side) -> list[dict[str, _Content]]:
    sides = [_contents(before), _contents(after)]
    uses = Counter(c.wording for c in sides[0].values()) | Counter(c.wording for c in sides[1].values())
    return [{key: c if uses[c.wording] > 1 else c._replace(passages="") for key, c in side.items()} for side in sides]


def overlap(before: Side, after: Side) -> Overlap:
    (old, new), whole = _identities(before, after), (_contents(before), _contents(after))
    shared = [key for key in new if key in old and old[key].is_same_as(new[key])]
    if any(old[key].wording is None for key in shared):
        note("ids_trusted")
    # The later run was asked these, though it has no verdict on them.
    shared += [key for key in old if key not in new and key in after.info.unanswered]
    named = {
        "added": [key for key in new if key not in old],
        "removed": [key for key in old if key not in new and key not in shared],
        "edited": [key for key in new if key in old and not old[key].is_same_as(new[key])],
        "other_passages": [key for key in shared if key in new and not whole[0][key].is_same_as(whole[1][key])],
    }
    return Overlap(frozenset(shared), len(old), {kind: keys for kind, keys in named.items() if keys})
