"""Reads a run's folder back. Nothing in it is taken for the name of code."""

from pathlib import Path

from pydantic import TypeAdapter

from judgebench.analysis.figures import Figure
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.questions.answer_files import own_answer
from judgebench.data.questions.embedded import embedded_questions
from judgebench.data.runs.finding import is_ours
from judgebench.data.runs.folder import ANSWERS, JUDGMENTS, SUMMARY, VOTES, RunFolder
from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.errors import InputError
from judgebench.messages import collected_notes, worded
from judgebench.records import FORMAT_VERSION, Estimate
from judgebench.report.result import RunResult


def load_result(folder: Path) -> tuple[RunResult, list[str]]:
    """With the findings and cautions as the run worded them."""
    if not (folder / SUMMARY).is_file():
        raise InputError(worded("run_lacks_summary", folder=folder, summary=SUMMARY))
    try:
        summary = RunFolder(folder).summary()
        if summary["format_version"] > FORMAT_VERSION:
            raise InputError(worded("run_newer", folder=folder))
        info = summary["run"]
        if info["status"] == "started":
            raise InputError(worded("run_not_finished", folder=folder))
        result = RunResult(
            info=info,
            benchmark=info.get("benchmark"),
            model=info.get("model"),
            rater=info.get("judge"),
            estimates=TypeAdapter(list[Estimate]).validate_python(summary["estimates"]),
            notes=list(summary["notes"]),
        )
        result.language = info.get("language") or result.language
        result.use_figures(TypeAdapter(list[Figure]).validate_python(summary.get("figures", [])))
        findings = [*summary["findings"], *summary["cautions"]]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(worded("summary_damaged", folder=folder / SUMMARY)) from error
    files = FileSettings()
    with collected_notes() as notes:
        if is_ours(folder / ANSWERS):
            result.answers = [own_answer(row) for row in read_rows(folder / ANSWERS, files)]
            embedded = embedded_questions([folder / ANSWERS], files)
            result.questions = embedded.questions if embedded else ()
        verdicts = [folder / name for name in (JUDGMENTS, VOTES) if is_ours(folder / name)]
        result.judgments = load_recorded(verdicts, [], files).judgments
    result.notes = list(dict.fromkeys([*result.notes, *(found.text(result.language) for found in notes)]))
    return result, findings
