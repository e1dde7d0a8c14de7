"""Reads the runs of successive releases, and follows what became of each case over them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from judgebench.analysis.account import Scope, State, account
from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import HEADLINES, Figure
from judgebench.analysis.raters import Rater
from judgebench.data.run_folder import SUMMARY
from judgebench.errors import InputError
from judgebench.identity import by_number
from judgebench.messages import note, some_of, worded
from judgebench.records import Question
from judgebench.runs.pairing import case_keys
from judgebench.runs.stored_run import StoredRun, cases_of_runs

Outcome = Literal["failed", "unjudged", "absent", "passed"]


def outcome_of(tries: Iterable[State]) -> Outcome:
    """Combines a case's tries into its outcome in one release. It passes only if every try does."""
    states = set(tries)
    if "failed" in states:
        return "failed"
    return "unjudged" if "unjudged" in states else "passed" if states == {"passed"} else "absent"


@dataclass(frozen=True)
class History:
    """One case's outcomes over all the releases."""

    case: str
    wording: str
    # One for each release, oldest first.
    outcomes: tuple[Outcome, ...]

    @property
    def first_break(self) -> tuple[int, int] | None:
        """Gives the releases in which the case last passed and then first failed. Any between them did not judge it."""
        passed = None
        for release, outcome in enumerate(self.outcomes):
            if outcome == "failed" and passed is not None:
                return passed, release
            passed = release if outcome == "passed" else passed
        return None


@dataclass(frozen=True)
class Release:
    name: str
    run: StoredRun
    rater: Rater
    model: str

    @property
    def figure(self) -> Figure:
        return HEADLINES[self.rater.judgments[0].kind]

    @cached_property
    def questions(self) -> dict[str, Question]:
        return {question.id: question for question in self.run.recorded.questions}

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """Gives each case's outcome, by its id."""
        info = self.run.info
        scope = Scope(cut_short=info.cut_short, unanswered=info.unanswered)
        cases = account([verdict for verdict in self.rater.verdicts if verdict.model == self.model], scope)
        tries = grouped(cases, lambda case: case.question_id)
        return {case: outcome_of(attempt.state for attempt in case_tries) for case, case_tries in tries.items()}


def read_releases(sources: Sequence[Path], force: bool) -> list[Release]:
    """Reads the releases in the order given, and checks that they were judged alike.

    A folder of runs stands for them in the order of their names.
    """
    folders = [folder for source in sources for folder in _runs_in(source)]
    if len(folders) < 2 or len({folder.resolve() for folder in folders}) < len(folders):
        raise InputError(worded("releases_too_few"))
    names = [folder.resolve().name for folder in folders]
    names = names if len(set(names)) == len(names) else [*map(str, folders)]
    releases = [_release(name, folder) for name, folder in zip(names, folders, strict=True)]
    first = releases[0]
    for later in releases[1:]:
        if (later.figure, later.rater.scale) != (first.figure, first.rater.scale):
            raise InputError(worded("releases_of_other_kinds", first=first.name, later=later.name))
    for position, later in enumerate(releases):
        for earlier in releases[:position][::-1]:
            if differences := some_of(_differences(earlier, later)):
                values = {"earlier": earlier.name, "later": later.name, "differences": differences}
                if not force:
                    raise InputError(worded("releases_judged_differently", **values))
                note("releases_forced", **values)
                break
    return releases


def _runs_in(source: Path) -> list[Path]:
    inside = [] if (source / SUMMARY).is_file() else [file.parent for file in source.glob(f"*/{SUMMARY}")]
    # A timeline may have been saved beside its releases.
    runs = [folder for folder in inside if "releases" not in (StoredRun(folder).info.model_extra or {})]
    return sorted(runs, key=by_number) or [source]


def _release(name: str, folder: Path) -> Release:
    run = StoredRun(folder)
    if run.info.status == "started":
        raise InputError(worded("run_not_finished", folder=folder))
    if run.info.model is None or run.rater is None or run.rater.compares:
        raise InputError(worded("release_unusable", folder=folder))
    if run.info.status != "finished":
        note("release_failed", name=name)
    if run.info.unchecked:
        note("release_unchecked", name=name, causes=" ".join(run.info.unchecked))
    return Release(name, run, run.rater, run.info.model)


def _differences(earlier: Release, later: Release) -> Iterator[str]:
    """Yields the keys, traits and criteria in which two releases' judging differs."""
    before, after = (_judging(release) for release in (earlier, later))
    yield from (key for key in before | after if before.get(key) != after.get(key))
    before, after = (_criteria(release) for release in (earlier, later))
    # A criterion may apply to some cases only, and then its absence says nothing.
    same_cases = earlier.run.info.questions_hash == later.run.info.questions_hash
    shared = before.keys() | after.keys() if same_cases else before.keys() & after.keys()
    yield from sorted(name for name in shared if before.get(name) != after.get(name))


def _judging(release: Release) -> dict[str, object]:
    info = release.run.info
    traits = info.judge_traits or release.rater.judgments[0].rater_traits or {"judge_model": release.rater.name}
    user = {f"user_model.{key}": value for key, value in info.user_traits.items()}
    return {"judge": release.rater.mode, **traits, "judge.prompts": info.prompts_hash, **user}


def _criteria(release: Release) -> dict[str, object]:
    common = (mark for mark in release.rater.marks if mark.rule and mark.rule.origin != "case")
    return {str(mark.criterion): mark.rule for mark in common}


def cases_by_key(releases: Sequence[Release]) -> list[dict[str, str]]:
    """Gives each release's ids by a key that a case keeps when it is renumbered, and loses when it is edited."""
    keys = case_keys(cases_of_runs([release.run for release in releases]))
    # A case with no verdict goes by the key that its id has in another release.
    usual = {case: key for release_keys in keys for case, key in release_keys.items()}
    return [
        {release_keys.get(case) or usual.get(case, case): case for case in release.outcomes}
        for release, release_keys in zip(releases, keys, strict=True)
    ]


def histories(releases: Sequence[Release], keys: Sequence[dict[str, str]]) -> list[History]:
    """Gives each case's history, under its latest id."""
    latest = {key: (release, case) for release, ids in zip(releases, keys, strict=True) for key, case in ids.items()}
    if edited := [case for case, uses in Counter(case for _, case in latest.values()).items() if uses > 1]:
        note("release_cases_edited", ids=some_of(edited))
    return [
        History(
            case,
            (question.goal or question.turns[0]) if (question := last.questions.get(case)) else "",
            tuple(r.outcomes[ids[key]] if key in ids else "absent" for r, ids in zip(releases, keys, strict=True)),
        )
        for key, (last, case) in latest.items()
    ]
