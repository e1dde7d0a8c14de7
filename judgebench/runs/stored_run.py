"""Reads a run back from its folder, in the format of any release."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from judgebench.analysis.figures import (
    ACCURACY,
    DIFFERENCE,
    HEADLINES,
    HELD_OUT_AGREEMENT,
    PASS_RATE,
    POSITION_CONSISTENCY,
    Figure,
    define,
    figure_of,
)
from judgebench.analysis.ranking import headline_of
from judgebench.analysis.raters import Rater
from judgebench.data.judgments.recorded import Recorded, load_recorded
from judgebench.data.run_folder import JUDGMENTS, SUMMARY, VOTES, RunFolder, is_run_file
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.messages import languages, worded
from judgebench.records import FORMAT_VERSION, Estimate, Estimates, Judgment, RunInfo
from judgebench.runs.pairing import StoredCase, stored_cases


class StoredRun:
    def __init__(self, folder: Path) -> None:
        """Reads the summary. The rows are read when they are asked for."""
        self.folder = folder
        if not (folder / SUMMARY).is_file():
            raise InputError(worded("run_lacks_summary", folder=folder, summary=SUMMARY))
        try:
            summary = RunFolder(folder).summary()
            if summary["format_version"] > FORMAT_VERSION:
                raise InputError(worded("run_newer", folder=folder))
            self.info = RunInfo.model_validate(summary["run"])
            self.estimates = Estimates(TypeAdapter(list[Estimate]).validate_python(summary["estimates"]))
            self.figures = TypeAdapter(list[Figure]).validate_python(summary.get("figures", []))
            self.findings, self.cautions, self.notes = (
                TypeAdapter(list[str]).validate_python(summary.get(key, []))
                for key in ("findings", "cautions", "notes")
            )
            define(self.figures)
            stored = TypeAdapter[Estimate | None](Estimate | None).validate_python(summary.get("headline"))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(worded("summary_damaged", folder=folder / SUMMARY)) from error
        self.headline = stored if "headline" in summary else self._headline_of_a_release()
        self.language = next(code for code in (self.info.ui_language, self.info.language, "en") if code in languages())

    def _headline_of_a_release(self) -> Estimate | None:
        """Works out the headline for an old run folder that does not store one."""
        info = self.info
        if info.task == "compare":
            return next((e for e in self.estimates if figure_of(e) is DIFFERENCE), None)
        figures = [HELD_OUT_AGREEMENT, *self.figures, *HEADLINES.values(), PASS_RATE, ACCURACY, POSITION_CONSISTENCY]
        who = {"rater": info.judge, "mode": info.mode, "model": info.model, "baseline": info.baseline}
        return None if info.sweep else headline_of(self.estimates, figures, **who)

    def standings(self) -> dict[str, Estimate]:
        """Returns the headline's figure for each model. It is empty if the headline is about a judge."""
        if self.headline is None or "model" not in self.headline.by:
            return {}
        by = {key: value for key, value in self.headline.by.items() if key != "model"}
        return {str(e.by["model"]): e for e in self.estimates.find(self.headline.name, **by)}

    @cached_property
    def recorded(self) -> Recorded:
        """Loads the run's rows. They are read alone, since reading runs together renames models that share a name."""
        return load_recorded([*filter(is_run_file, [self.folder / JUDGMENTS])], [], FileSettings())

    @cached_property
    def labels(self) -> Sequence[Judgment]:
        """Returns people's labels on the run's answers."""
        return load_recorded([*filter(is_run_file, [self.folder / VOTES])], [], FileSettings()).judgments

    @cached_property
    def rater(self) -> Rater | None:
        """Its own judge, if it has one."""
        judge = self.info.judge, self.info.mode
        by_judge = [j for j in self.recorded.judgments if (j.rater, j.mode) == judge and j.question_id is not None]
        return Rater(by_judge[0].rater, by_judge[0].mode, by_judge) if by_judge else None

    def cases(self, checked: Collection[str]) -> dict[str, StoredCase]:
        judged = self.rater.judgments if self.rater else ()
        return stored_cases(judged, self.recorded.questions, self.recorded.answers, checked)


def cases_of_runs(runs: Sequence[StoredRun]) -> list[dict[str, StoredCase]]:
    """Gives each run's cases. A column that holds expected values in any run is treated as such in all of them."""
    checked = {column for run in runs for column in run.info.expected_columns}
    return [run.cases(checked) for run in runs]
