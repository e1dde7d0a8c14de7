"""Turns the kinds of failure into a regression suite: a rubric, and a few cases of each kind."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from judgebench.analysis.account import CaseResult
from judgebench.analysis.estimator import grouped
from judgebench.data.run_folder import CONFIG, RunFolder
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.rubric.checks import Check
from judgebench.judging.rubric.criterion import Criterion
from judgebench.judging.rubric.files import Rubric, load_rubric, rubric_file_hash
from judgebench.messages import note, notes_dropped, some_of, worded
from judgebench.records import Judgment
from judgebench.report.exports.failures import FAILURES, failure_file
from judgebench.tasks.explain.counts import Assigned
from judgebench.tasks.explain.failures import Results
from judgebench.tasks.explain.kinds import Kind

RUBRIC = "kinds.yaml"
# These name code, or read what the old bot did.
_NEVER_COPIED = ("python", "is_true")


def rubric_of(source: str, encoding: str) -> Rubric | None:
    """Loads the rubric that a run was judged by. None if it had none, or if its file is gone or has changed."""
    folder = Path(source).expanduser()
    try:
        name = str(yaml.safe_load((folder / CONFIG).read_bytes())["judge"]["rubric"])
        stored = (RunFolder(folder).summary() or {})["run"].get("rubric_file_hash")
        with notes_dropped():
            return load_rubric(name, "en", encoding) if stored in (None, rubric_file_hash(name)) else None
    except (OSError, InputError, yaml.YAMLError, KeyError, TypeError):
        return None


def suite_files(
    models: Sequence[Results], assigned: Assigned, kinds: Sequence[Kind], rubric: Rubric | None, cases: int
) -> dict[str, str]:
    """Gives the suite's rubric, and up to `cases` of the last run's cases for each kind and criterion that it can test.

    A kind that names a fault becomes a criterion. A failure of any other kind, or of none, keeps the criterion that
    it failed.
    """
    originals = {c.name: c for c in (rubric.criteria if rubric else ()) if not _is_never_copied(c)}
    latest = [results for results in models if results.questions is models[-1].questions]
    failures = [pair for results in latest for pair in zip(results.failures, assigned[results.name], strict=True)]
    by_kind = {
        kind: [failure.verdict for failure, _ in pairs if failure.answer]
        for kind, pairs in grouped(failures, lambda pair: pair[1]).items()
    }
    criteria = {kind.name: _as_fault(kind, by_kind.get(kind, ()), originals) for kind in kinds if kind.is_fault}
    chosen: list[CaseResult] = []
    untested: list[str] = []
    for kind in (*kinds, None):
        is_fault = bool(kind and kind.is_fault)
        testable: dict[str | None, dict[str, Judgment]] = defaultdict(dict)
        for verdict in by_kind.get(kind, ()):
            original = originals.get(verdict.criterion or "")
            if original and not is_fault:
                criteria[original.name] = original.model_dump(mode="json", by_alias=True, exclude_unset=True)
            # A checklist travels with its case.
            if is_fault or original or (verdict.rule and verdict.rule.origin == "case"):
                testable[original.name if original else None][verdict.question_id or ""] = verdict
            else:
                untested.append(kind.name if kind else worded("without_kind"))
        for by_question in testable.values():
            for question, verdict in list(by_question.items())[:cases]:
                chosen.append(CaseResult(verdict.model, question, verdict.sample, "failed", False, ()))
    if untested:
        note("kinds_not_in_suite", names=some_of(untested))
    if not criteria:
        return {}
    setting = rubric.model_dump(mode="json", exclude_unset=True, exclude={"name", "criteria"}) if rubric else {}
    document = setting | {"criteria": list(criteria.values())}
    files = {RUBRIC: yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=120)}
    if chosen:
        files[FAILURES] = failure_file(latest[0].questions, [a for results in latest for a in results.answers], chosen)
    return files


def keep_edited_files(files: Mapping[str, str], folder: RunFolder) -> None:
    """Copies aside an earlier suite that differs from the new one, as people edit it and then run the command again."""
    for name, text in files.items():
        path = folder.path / name
        if path.is_file() and (earlier := path.read_bytes()) != text.encode(errors="backslashreplace"):
            copy = path.with_stem(f"{path.stem}-{content_hash(earlier.hex())[:6]}")
            folder.write_bytes(copy.name, earlier)
            note("suite_replaced", name=name, copy=copy)


def _is_never_copied(criterion: Criterion) -> bool:
    return isinstance(criterion, Check) and criterion.check in _NEVER_COPIED


def _as_fault(kind: Kind, verdicts: Sequence[Judgment], originals: dict[str, Criterion]) -> dict[str, Any]:
    """Writes a kind as a criterion, which is as strict and has the same scope as those that its failures broke."""
    fault: dict[str, Any] = {"name": kind.name, "description": kind.description, "weight": -1}
    scopes = {originals[name].scope if (name := v.criterion or "") in originals else "turn" for v in verdicts}
    if len(scopes) == 1 and scopes != {"turn"}:
        fault["scope"] = scopes.pop()
    if any(verdict.rule and verdict.rule.must_pass for verdict in verdicts):
        fault["must_pass"] = True
    return fault
