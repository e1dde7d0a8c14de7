"""What every task does around its own work: notes, models, the run folder, MLflow and the exit status."""

import re
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from judgebench import __version__
from judgebench.analysis.figures import FAILURE_RATE
from judgebench.data.runs.folder import REPORT, RunFolder
from judgebench.errors import CallsFailedError
from judgebench.identity import content_hash, new_run_name, plain_json
from judgebench.messages import (
    Note,
    Phrases,
    collected_notes,
    current_language,
    notes_dropped,
    notes_held,
    notes_in,
    worded,
)
from judgebench.models.cache import CachedModel
from judgebench.models.caller import Caller
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.dry_run import print_plan
from judgebench.pipeline.privacy import Recipients
from judgebench.pipeline.saving import note_older_exports, place_for, save_result
from judgebench.pipeline.settings import Invocation, RunSettings
from judgebench.pipeline.spending import Spending
from judgebench.pipeline.tracked import track
from judgebench.report.mlflow.store import Tracker
from judgebench.report.result import RunResult
from judgebench.report.text.terminal import plain, print_result, terminal


def sweep_folder(output_dir: str | Path | None, name: str) -> Path:
    return Path(output_dir).expanduser() if output_dir else Path("outputs") / name


def output_folder(output_dir: str | Path | None, invocation: Invocation) -> Path:
    root = sweep_folder(output_dir, invocation.sweep or new_run_name())
    if invocation.sweep is None:
        return root
    return root / f"{invocation.job}_{re.sub(r'[^0-9A-Za-z.=-]+', '_', ' '.join(invocation.varied))[:80]}".rstrip("_.")


class _DryRunOverError(Exception):
    """Leaves the task before it can act on figures made from placeholders."""


class Run:
    def __init__(self, settings: RunSettings, *, saved: bool = True, progress: bool = True) -> None:
        """A run that is not `saved` prints nothing, and leaves no folder and no MLflow run."""
        self.settings, self.saved = settings, saved
        self.caller = Caller(show_progress=progress and not settings.dry_run)
        self.console = terminal()
        self.console.quiet = settings.dry_run or not saved
        self.folder = RunFolder(output_folder(settings.output_dir, settings.invocation))
        self.tracker = Tracker(settings.tracking_uri)
        self.notes: list[Note] = []
        self._recipients = Recipients(self.tracker, settings.local_only, settings.ray)
        self._said, self._language = "", current_language()
        self._spending = Spending(settings)
        self._cleanup, self._until_spoken = ExitStack(), ExitStack()
        self._identity: dict[str, Any] = {}
        self._started = time.time()

    def __enter__(self) -> Self:
        self._cleanup.push(self._until_spoken)
        self._until_spoken.enter_context(notes_held())
        self.notes = self._cleanup.enter_context(collected_notes())
        if self.settings.language:
            self.speak(self.settings.language)
        if self.settings.dry_run:
            # Whatever a task writes by itself is thrown away.
            self.folder = RunFolder(Path(self._cleanup.enter_context(TemporaryDirectory())))
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        self._cleanup.close()
        return isinstance(error, _DryRunOverError)

    @property
    def language(self) -> str:
        return self._language

    def speak(self, language: str) -> None:
        """Notes are shown in this language from here on."""
        self._language = language
        self._cleanup.enter_context(notes_in(language))
        self._until_spoken.close()

    def model(self, settings: ModelSettings) -> CachedModel:
        self._recipients.add_model(settings)
        model = self._spending.add(settings)
        self._cleanup.callback(model.close)
        if self._said:
            self.say_who_receives_text()
        return model

    def say_who_receives_text(self) -> None:
        statement = self._recipients.statement("would" if self.settings.dry_run else "will", self._language)
        if self.saved and statement != self._said:
            self._said = statement
            terminal().print(plain(statement), soft_wrap=True)

    def begin(self, identity: dict[str, Any], inputs: object = None) -> None:
        """After the checks and before the first call. The identity and the inputs say which run this is."""
        self._identity = {"task": self.settings.task, **identity, "seed": self.settings.seed}
        self._identity["fingerprint"] = content_hash(plain_json([self._identity, inputs]))
        self.say_who_receives_text()
        if self.settings.dry_run:
            # From here on, a note would be about placeholders.
            self._cleanup.enter_context(notes_dropped())
        elif self.saved:
            self._experiment = self.tracker.experiment_id(self.settings.experiment_name)
            self.folder.claim(self._identity["fingerprint"], sums_up="sweep" in identity)

    def finish(self, result: RunResult, name: str) -> RunResult:
        """Saves, prints and logs the result, and only then raises if too much failed."""
        if self.settings.dry_run:
            print_plan(self._spending.models, self.settings, terminal(), self._language)
            raise _DryRunOverError
        failure = self.caller.stopped_by or self._too_many_failures(result)
        result.info = {
            "name": " | ".join(filter(None, [" ".join(self.settings.invocation.varied), name])),
            **self._identity,
            **result.info,
        }
        result.info |= {"status": "failed" if failure else "finished", "version": __version__}
        result.info |= {"usage": self._spending.usage(), "prices": self._spending.prices()}
        if varied := self.settings.invocation.varied:
            result.info["varied"] = dict(each.split("=", 1) for each in varied)
        result.info["sent_to"] = list(self._recipients.senders)
        if self.saved:
            self.folder = place_for(result, self.folder)
            note_older_exports(self.folder, self.settings)
        result.notes = list(dict.fromkeys(found.text(result.language) for found in self.notes))
        result.notes += [str(failure)] if failure else []
        if self.saved:
            self._publish(result)
        if failure:
            raise failure
        return result

    def _publish(self, result: RunResult) -> None:
        artifacts = save_result(result, self.folder, self.settings)
        print_result(result, self.console)
        run_id = track(
            result,
            self.settings,
            self.tracker,
            experiment_id=self._experiment,
            identity=self._identity,
            folder=self.folder.path,
            artifacts=artifacts,
            started=self._started,
        )
        say = Phrases(result.language)
        place = say("results_in", folder=self.folder.path, run=run_id)
        self.console.print(plain(f"\n{self._spending.statement(result.language)}{place}"), soft_wrap=True)
        self.console.print(plain(say("report_at", path=(self.folder.path / REPORT).resolve())), soft_wrap=True)
        if command := result.next_command or self.settings.next_command:
            self.console.print(plain(say("next_command", command=command)), soft_wrap=True)

    def _too_many_failures(self, result: RunResult) -> CallsFailedError | None:
        worst = max(
            (e for e in result.find(FAILURE_RATE) if e.by.get("rater", result.rater) == result.rater),
            key=lambda estimate: estimate.value,
            default=None,
        )
        if not self._spending.models or worst is None or worst.value <= self.settings.max_failure_rate:
            return None
        rows = result.answers if worst.by["stage"] == "generation" else [*result.judgments, *result.probe_judgments]
        cause, _ = Counter(row.error for row in rows if row.error).most_common(1)[0]
        return CallsFailedError(
            worded(
                "too_many_failures",
                failed=worst.failed,
                n=worst.n,
                stage=worded(f"in_{worst.by['stage']}"),
                by=worst.by.get("model", result.rater),
                max_failure_rate=self.settings.max_failure_rate,
                cause=cause,
            )
        )
