"""Gives what a run found as objects, as data frames and as HTML for a notebook."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from judgebench.analysis.figures import MEASURES
from judgebench.config.presets import BUILTIN
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.questions.answer_files import answer_rows, read_answer_row
from judgebench.data.questions.conversations import answer_files
from judgebench.data.questions.embedded import embedded_questions
from judgebench.data.run_folder import ANSWERS, JUDGMENTS, REPORT, VOTES, is_run_file
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.messages import Phrases, collected_notes, some_of, worded
from judgebench.pipeline.task import task_class
from judgebench.records import Answer, Estimate, JudgmentRow
from judgebench.report.cautions import cautions
from judgebench.report.charts.gallery import charts_of
from judgebench.report.findings import headlines
from judgebench.report.html.render import render_report
from judgebench.report.result import RunResult
from judgebench.runs.stored_run import StoredRun

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_JUDGMENT_COLUMNS = (
    *("rater", "person", "mode", "question_id", "turn", "category", "model", "opponent", "criterion", "repeat"),
    *("weight", "status", "error", "score", "winner", "passed", "reason", "reply", "sample", "opponent_sample"),
)
_BREAKDOWNS = {"turn", "category", "criterion"}


class Results:
    """What a run found. A notebook shows its findings, notes and overall estimates.

    It has the attributes `headline` (the one estimate that stands for the run), `estimates`, `answers`, `judgments`
    (people's labels included), `findings`, `notes` (what the run dropped or assumed) and `folder`, if it has one.
    """

    def __init__(self, result: RunResult, folder: Path | None = None, findings: list[str] | None = None) -> None:
        self._result = result
        self.folder = folder
        self.estimates: Sequence[Estimate] = list(result.estimates)
        # The one estimate that stands for the run, as in every other view.
        self.headline: Estimate | None = result.headline
        self.answers: Sequence[Answer] = result.answers
        self.judgments: Sequence[JudgmentRow] = [*map(JudgmentRow.of, result.judgments)]
        self.notes: list[str] = list(result.notes)
        if findings is None:
            say = Phrases(result.language)
            findings = headlines(result, say) + [caution.text for caution in cautions(result, say)]
        self.findings: list[str] = findings

    def estimate(self, name: str, **by: str | int) -> Estimate:
        """Finds the estimate that matches, such as `estimate("score")` or `estimate("pass_rate", criterion="tone")`.

        Where a difference is given for two figures, `of` chooses. Without it, you get that of the verdicts' plain mean.
        """
        matches = self._result.find(name, **by)
        if len(matches) > 1 and len({frozenset((e.by | {"of": ""}).items()) for e in matches}) == 1:
            matches = [e for e in matches if e.by.get("of") in {figure.name for figure in MEASURES.values()}] or matches
        if len(matches) != 1:
            known = some_of(str(e.by) for e in matches) or some_of((e.name for e in self.estimates), 20)
            raise KeyError(worded("estimate_not_unique", count=len(matches), name=name, by=by, known=known))
        return matches[0]

    @property
    def charts(self) -> list[str]:
        """Lists the names that `chart` takes."""
        return list(charts_of(self._result))

    def chart(self, name: str) -> "Figure":
        """Draws a chart as a new matplotlib figure, to restyle and save."""
        charts = charts_of(self._result)
        if name not in charts:
            raise KeyError(worded("no_such_chart", name=name, charts=", ".join(charts) or worded("none_given")))
        return charts[name].figure()

    def report_html(self) -> str:
        """Gives the run's report as one HTML page."""
        if self.folder and (self.folder / REPORT).is_file():
            return (self.folder / REPORT).read_text(encoding="utf-8")
        return render_report(self._result)

    def to_frame(self) -> "DataFrame":
        """Gives a data frame with a row for each estimate, and a column for each key of `by`."""
        return _estimates_frame(self.estimates)

    def answers_frame(self) -> "DataFrame":
        """Gives a data frame with a row for each answer."""
        rows = answer_rows(self.answers, self._result.questions, self._result.benchmark)
        return _frame(rows).drop(columns="format_version", errors="ignore")

    def judgments_frame(self) -> "DataFrame":
        """Gives a data frame with a row for each verdict or label."""
        return _frame(([getattr(j, name) for name in _JUDGMENT_COLUMNS] for j in self.judgments), _JUDGMENT_COLUMNS)

    def _repr_html_(self) -> str:
        frame = _estimates_frame([e for e in self.estimates if not _BREAKDOWNS & e.by.keys()])
        table = frame.dropna(axis="columns", how="all").to_html(index=False, na_rep="", escape=True)
        return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in (*self.findings, *self.notes))}</ul>{table}"


def load_run(folder: str | Path) -> Results:
    """Loads the results in a run's output folder. No model is called, and no code that the folder names is loaded."""
    path = Path(folder).expanduser().resolve()
    stored = StoredRun(path)
    return Results(_result_of(stored), path, [*stored.findings, *stored.cautions])


def _result_of(stored: StoredRun) -> RunResult:
    if (info := stored.info).status == "started":
        raise InputError(worded("run_not_finished", folder=stored.folder))
    files, answer_file = FileSettings(), stored.folder / ANSWERS
    answers, embedded = [], None
    with collected_notes() as notes:
        if is_run_file(answer_file):
            (table,) = answer_files([answer_file], files)
            answers = [read_answer_row(conversation.row) for conversation in table.conversations]
            embedded = embedded_questions([table])
        verdicts = [stored.folder / name for name in (JUDGMENTS, VOTES) if is_run_file(stored.folder / name)]
        judgments = load_recorded(verdicts, [], files).judgments
    ours = {path.stem for path in BUILTIN.glob("task/*.yaml")}
    return RunResult(
        info=info,
        language=stored.language,
        benchmark=info.benchmark,
        model=info.model,
        rater=info.judge,
        mode=info.mode,
        baseline=info.baseline,
        cascade=info.cascade,
        questions=embedded.questions if embedded else (),
        answers=answers,
        judgments=judgments,
        estimates=stored.estimates,
        headline=stored.headline,
        own_figures=stored.figures,
        charts=task_class(info.task).charts if info.task and info.task in ours else {},
        notes=list(dict.fromkeys([*stored.notes, *(note.text(stored.language) for note in notes)])),
    )


def _frame(rows: Iterable[Any], columns: Iterable[str] | None = None) -> "DataFrame":
    # Slow to import, and most callers never ask for a frame.
    import pandas as pd

    return pd.DataFrame(list(rows), columns=columns and list(columns))


def _estimates_frame(estimates: Sequence[Estimate]) -> "DataFrame":
    field_names = [name for name in Estimate.__dataclass_fields__ if name not in ("name", "by")]
    columns = dict.fromkeys(["name", *(key for e in estimates for key in e.by), *field_names])
    return _frame(({**e.by, **asdict(e)} for e in estimates), columns)
