"""Says whether two runs can be compared, which model goes with which, and which cases they share."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from judgebench.analysis.raters import Rater
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.runs.pairing import case_keys
from judgebench.runs.stored_run import cases_of_runs
from judgebench.tasks.compare.sides import Side


@dataclass(frozen=True)
class Overlap:
    """The cases that two runs share, and how the rest differ."""

    shared: frozenset[str]
    earlier: int
    # The ids that are added, removed or edited.
    named: dict[str, list[str]]
    # By column, the shared cases in which it changed.
    changed: dict[str, list[str]]

    @property
    def too_few_shared(self) -> bool:
        """Whether fewer than half of the earlier run's cases are shared."""
        return 2 * len(self.shared) < self.earlier


def paired(before: Side, after: Side) -> tuple[Side, Overlap]:
    """Gives the earlier run under the later one's ids, and what the two share."""
    old, new = cases_of_runs([before.run, after.run])
    old_keys, new_keys = case_keys([old, new])
    ids = {key: name for name, key in new_keys.items()}
    later_id = {name: ids[old_keys[name]] for name in old if old_keys[name] in ids}
    shared = set(later_id.values())
    if any(old[name].asked is None or new[later].asked is None for name, later in later_id.items()):
        note("ids_trusted")
    moved = {name: later_id.get(name, f"{name} (before)" if name in shared else name) for name in old}
    unpaired = [moved[name] for name in old if name not in later_id]
    # The later run was asked these, though it has no verdict on them.
    unanswered = [name for name in unpaired if name not in new and name in after.info.unanswered]
    named = {
        "added": [name for name in new if name not in shared and name not in unpaired],
        "removed": [name for name in unpaired if name not in new and name not in unanswered],
        "edited": [name for name in unpaired if name in new],
    }
    changed = defaultdict(list)
    for name, later in later_id.items():
        if old[name].expected and new[later].expected:
            for column in sorted({column for column, _ in old[name].columns.items() ^ new[later].columns.items()}):
                changed[column].append(later)
    overlap = Overlap(
        frozenset({*shared, *unanswered}), len(old), {k: kind_ids for k, kind_ids in named.items() if kind_ids}, changed
    )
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


@dataclass(frozen=True)
class Match:
    """Two runs, with their models and cases paired."""

    before: Side
    after: Side
    # Labels before and after, of the models that are gated and of those that they were set against.
    models: list[tuple[str, str]]
    opponents: list[tuple[str, str]]
    unpaired: list[str]
    overlap: Overlap
    # What differs, which only a forced comparison has.
    mismatches: list[str]

    @property
    def questions(self) -> frozenset[str]:
        return self.overlap.shared


def match_runs(before: Side, after: Side, force: bool) -> Match:
    """Pairs two runs' models and cases.

    It raises InputError if they cannot be compared, or differ and `force` is off.
    """
    if before.rater.measure != after.rater.measure:
        raise InputError(
            worded(
                "runs_of_other_kinds",
                old_mode=before.rater.mode,
                new_mode=after.rater.mode,
                new_figure=after.rater.measure.name,
                old_figure=before.rater.measure.name,
            )
        )
    if before.rater.scale != after.rater.scale:
        raise InputError(worded("runs_on_other_scales"))
    before, questions = paired(before, after)
    mismatches = [*_judge_mismatches(before, after), *_user_mismatches(before, after)]
    old, new = set(before.texts), set(after.texts)
    opponents: list[tuple[str, str]] = []
    if after.rater.compares:
        old_fixed, new_fixed = _baselines(before, after, questions.shared)
        old_rivals, new_rivals = old_fixed or old, new_fixed or new
        opponents = _by_name(old_rivals, new_rivals)
        mismatches += _opponent_mismatches(before, after, opponents, old_rivals ^ new_rivals, questions.shared)
        old, new = old - old_fixed, new - new_fixed
    if mismatches and not force:
        raise InputError(worded("runs_differ", mismatches="; ".join(mismatches)))
    if not questions.shared:
        raise InputError(worded("no_shared_question"))
    if not (models := _by_name(old, new)):
        raise InputError(worded("no_shared_model", old=some_of(sorted(old)), new=some_of(sorted(new))))
    unpaired = sorted((old | new).difference(*models))
    return Match(before, after, models, opponents, unpaired, questions, mismatches)


def _by_name(old: set[str], new: set[str]) -> list[tuple[str, str]]:
    return [(min(old), min(new))] if len(old) == len(new) == 1 else [(name, name) for name in sorted(old & new)]


def _judge_mismatches(before: Side, after: Side) -> Iterator[str]:
    if before.rater.mode != after.rater.mode:
        yield worded("differs_in_mode", old=before.rater.mode, new=after.rater.mode)
    old, new = (side.info.judge_traits or side.rater.judgments[0].rater_traits for side in (before, after))
    # A name is all that is known of a recorded judge.
    if not (old and new) and before.rater.name != after.rater.name:
        yield worded("runs_differ_in_judge", old=before.rater.name, new=after.rater.name)
    traits = [key for key in sorted(old.keys() | new.keys()) if old.get(key) != new.get(key)]
    none = worded("none_given")
    for key in traits:
        yield worded("differs_in_trait", key=key, old=old.get(key, none), new=new.get(key, none))
    if "prompts" not in traits and len({side.info.prompts_hash for side in (before, after)} - {None}) > 1:
        yield worded("runs_differ_in_prompts")
    criteria = before.rules.keys() | after.rules.keys()
    if changed := sorted(str(c) for c in criteria if before.rules.get(c, "absent") != after.rules.get(c, "absent")):
        yield worded("differs_in_criteria", changed=some_of(changed, 4))


def _user_mismatches(before: Side, after: Side) -> Iterator[str]:
    """Yields how the runs' simulated users differ, since another user makes another test."""
    old, new = before.info.user_traits, after.info.user_traits
    none = worded("none_given")
    if bool(old) != bool(new):
        yield worded(
            "differs_in_user",
            key="user_model",
            old=before.info.user_model or none,
            new=after.info.user_model or none,
        )
        return
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            yield worded("differs_in_user", key=key, old=old.get(key, none), new=new.get(key, none))


def _changed(before: Side, after: Side, names: tuple[str, str], questions: Collection[str]) -> list[str] | None:
    """Lists the questions that a model answered differently. None if its answers are not at hand."""
    old, new = before.texts[names[0]], after.texts[names[1]]
    both = [key for key in old if key in new and key[0] in questions]
    return [key[0] for key in both if old[key] != new[key]] if both else None


def _answered(side: Side, model: str, questions: Collection[str]) -> set[tuple[str, int, int]]:
    return {key for key in side.texts[model] if key[0] in questions}


def _baselines(before: Side, after: Side, questions: Collection[str]) -> tuple[set[str], set[str]]:
    """Finds each run's baselines: those that it names, else the models that kept their answers while others changed."""
    named = [{side.baseline} if side.baseline in side.texts and side.baseline else set() for side in (before, after)]
    both = before.texts.keys() & after.texts.keys()
    kept = {model for model in both if not _changed(before, after, (model, model), questions)}
    if kept in (set(before.texts), set(after.texts)):
        # Answers that were lost are a change too.
        whole = {model for model in both if _answered(before, model, questions) <= _answered(after, model, questions)}
        kept = (named[0] | named[1]) & both or (whole if whole != both else set())
    return named[0] or kept, named[1] or kept


def _opponent_mismatches(
    before: Side, after: Side, opponents: list[tuple[str, str]], one_sided: set[str], questions: Collection[str]
) -> Iterator[str]:
    for old, new in opponents:
        changed = _changed(before, after, (old, new), questions)
        if old != new and changed != []:
            yield worded("differs_in_opponent", old=old, new=new)
        elif changed:
            yield worded("differs_in_opponents_answers", new=new, changed=some_of(changed, 4))
    if others := sorted(one_sided.difference(*opponents)):
        yield worded("differs_in_opponents", others=some_of(others, 4))
