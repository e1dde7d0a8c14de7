"""Shows what earlier runs measured of a judge: its agreement with MT-Bench's experts, and its rubric's audit."""

import shlex
from collections.abc import Mapping
from dataclasses import replace

from judgebench.benchmarks.base import RELEASED
from judgebench.identity import content_hash
from judgebench.judging.panels import Panel
from judgebench.messages import hint, note, some_of
from judgebench.pipeline.settings import RunSettings
from judgebench.records import HUMAN, Estimate
from judgebench.report.result import Measured
from judgebench.runs.judge_records import JudgeRecord

# Of the questions that the experts voted on, which that run would otherwise follow.
_VOTES_LANGUAGE = "en"
_KEPT = ("overall_agreement", "decided_rate", "agreement", "kappa")


def known_agreement(judge: Panel, result: Measured, settings: RunSettings) -> list[Estimate]:
    """Returns the agreement with people that an earlier run measured for this judge.

    A run on the experts' votes stores its own for later runs. If none is known, it suggests a way to measure it, once
    for each judge.
    """
    if settings.dry_run or not judge.judges[0].model_traits:
        return []
    record = _record_of(judge, settings)
    if unreliable := record.unreliable_criteria():
        note("rubric_unreliable", judge=judge.name, criteria=some_of(unreliable))
    if result.benchmark == "mt_bench" and settings.votes == settings.answers == (RELEASED,):
        record.offer([e for name in _KEPT for e in result.find(name, rater=judge.name, other=HUMAN)])
    # A judge that gave no verdict has a graver fault to mend first.
    if settings.votes or all(judgment.status == "failed" for judgment in result.judgments):
        return []
    if judge.mode.kind == "mark":
        if settings.gate.is_set and judge.mode.marks_points and record.first_time("audit"):
            hint("rubric_untested")
        elif not settings.label_sheet.items and record.first_time("labels"):
            hint("learn_agreement_with_you", judge=judge.name)
        return []
    known = record.read()
    if not known and record.first_time("votes"):
        hint("learn_agreement_with_people", judge=judge.name, command=_command(judge, settings))
    return [replace(e, by=e.by | {"rater": judge.name, "variant": "mt_bench"}) for e in known]


def remember_audit(judge: Panel, settings: RunSettings, statuses: Mapping[str, str]) -> None:
    """Stores which criteria an audit faulted, so that every later run with this judge and rubric says so."""
    record = _record_of(judge, settings)
    still_doubted = [name for name in record.unreliable_criteria() if statuses.get(name) != "clear"]
    record.save_audit(sorted({*still_doubted, *(name for name, state in statuses.items() if state == "found")}))
    if set(statuses.values()) != {"unclear"}:
        record.first_time("audit")


def _record_of(judge: Panel, settings: RunSettings) -> JudgeRecord:
    return JudgeRecord(settings.cache_dir, content_hash([judge.traits, judge.mode.name]))


def _command(judge: Panel, settings: RunSettings) -> str:
    """Builds the command that measures this judge's agreement, with the settings that define the judge."""
    options = {
        "experiment": "paper_table5",
        "judge_model": settings.invocation.presets.get("judge_model"),
        "judge": settings.invocation.presets.get("judge"),
    }
    options |= {k: v for k, v in settings.invocation.overrides.items() if k.startswith(("judge_model.", "judge."))}
    options |= {"judge.verdict": judge.settings.verdict} if judge.settings.verdict != "text" else {}
    options |= {"language": judge.prompts.language} if judge.prompts.language != _VOTES_LANGUAGE else {}
    if (judge.settings.prompts == "benchmark" and settings.benchmark.name != "mt_bench") or judge.prompts.file is None:
        options["judge.prompts"] = str(judge.prompts.file or "builtin")
    options.pop("judge.against", None)
    return shlex.join(["judgebench", *(f"{key}={value}" for key, value in options.items() if value)])
