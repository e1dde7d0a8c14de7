"""The cases that two runs share, and what became of the others."""

from collections import defaultdict
from dataclasses import dataclass, replace

from judgebench.analysis.raters import Rater
from judgebench.messages import note
from judgebench.pipeline.stored_run import cases_of_runs
from judgebench.runs.pairing import case_keys
from judgebench.tasks.compare.sides import Side


@dataclass(frozen=True)
class Overlap:
    shared: frozenset[str]
    earlier: int
    # The ids that are added, removed or edited.
    named: dict[str, list[str]]
    # By column, the shared cases in which it changed.
    changed: dict[str, list[str]]

    @property
    def too_thin(self) -> bool:
        return 2 * len(self.shared) < self.earlier


def paired(before: Side, after: Side) -> tuple[Side, Overlap]:
    """Gives the earlier run under the later one's ids, and what the two share."""
    old, new = cases_of_runs([before.run, after.run])
    old_keys, new_keys = case_keys([old, new])
    ids = {key: name for name, key in new_keys.items()}
    now = {name: ids[old_keys[name]] for name in old if old_keys[name] in ids}
    shared = set(now.values())
    if any(old[name].asked is None or new[later].asked is None for name, later in now.items()):
        note("ids_trusted")
    moved = {name: now.get(name, f"{name} (before)" if name in shared else name) for name in old}
    unpaired = [moved[name] for name in old if name not in now]
    # The later run was asked these, though it has no verdict on them.
    unanswered = [name for name in unpaired if name not in new and name in after.info.unanswered]
    named = {
        "added": [name for name in new if name not in shared and name not in unpaired],
        "removed": [name for name in unpaired if name not in new and name not in unanswered],
        "edited": [name for name in unpaired if name in new],
    }
    changed = defaultdict(list)
    for name, later in now.items():
        if old[name].expected and new[later].expected:
            for column in sorted({column for column, _ in old[name].columns.items() ^ new[later].columns.items()}):
                changed[column].append(later)
    overlap = Overlap(frozenset({*shared, *unanswered}), len(old), {k: own for k, own in named.items() if own}, changed)
    return (before if all(name == later for name, later in moved.items()) else _renumbered(before, moved)), overlap


def _renumbered(before: Side, moved: dict[str, str]) -> Side:
    note("renumbered")
    judgments = [j.on(question_id=moved[j.question_id or ""]) for j in before.rater.judgments]
    return replace(
        before,
        rater=Rater(before.rater.name, before.rater.mode, judgments),
        answers=[replace(a, question_id=moved[a.question_id]) for a in before.answers if a.question_id in moved],
        questions=[replace(q, id=moved[q.id]) for q in before.questions if q.id in moved],
    )
