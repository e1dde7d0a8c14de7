"""One run in progress."""

import re
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self, TypeVar

from judgebench.data.hub_datasets import dataset_file, is_dataset
from judgebench.data.run_folder import RunFolder
from judgebench.errors import InputError
from judgebench.identity import content_hash, new_run_name, plain_json
from judgebench.messages import (
    Note,
    collected_notes,
    current_language,
    note,
    notes_dropped,
    notes_held,
    notes_in,
    worded,
)
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.privacy import Recipients
from judgebench.pipeline.settings import Invocation, RunSettings
from judgebench.pipeline.spending import Spending
from judgebench.pipeline.unused import refuse_unused
from judgebench.records import Question, Setup
from judgebench.report.mlflow.store import Tracker
from judgebench.report.text.terminal import plain, terminal
from judgebench.runs.journal import AnswerJournal
from judgebench.settings import Settings

Options = TypeVar("Options", bound=Settings)


def with_datasets_as_files(settings: RunSettings) -> RunSettings:
    @cache
    def as_file(source: str) -> str:
        return str(dataset_file(source, settings.split, settings.cache_dir)) if is_dataset(source) else source

    changed: dict[str, object] = {}
    for key in ("questions", "references"):
        if (path := getattr(settings, key)) and is_dataset(str(path)):
            changed[key] = type(path)(as_file(str(path)))
    for key in ("answers", "judgments", "votes"):
        if any(map(is_dataset, sources := getattr(settings, key))):
            changed[key] = tuple(map(as_file, sources))
    if settings.split and not changed:
        raise InputError(worded("split_needs_dataset"))
    return settings.model_copy(update=changed) if changed else settings


def sweep_folder(output_dir: str | Path | None, name: str) -> Path:
    return Path(output_dir).expanduser() if output_dir else Path("outputs") / name


def output_folder(output_dir: str | Path | None, invocation: Invocation) -> Path:
    root = sweep_folder(output_dir, invocation.sweep or new_run_name())
    if invocation.sweep is None:
        return root
    return root / f"{invocation.job}_{re.sub(r'[^0-9A-Za-z.=-]+', '_', ' '.join(invocation.varied))[:80]}".rstrip("_.")


class DryRunOverError(Exception):
    """Leaves the task before it can act on figures made from placeholders."""


class Run:
    """Holds what the steps of one run share: its settings, notes, models, folder and MLflow store."""

    def __init__(
        self, settings: RunSettings, *, saved: bool = True, progress: bool = True, spending: Spending | None = None
    ) -> None:
        """Sets up a run.

        One that is not `saved` prints nothing, and leaves no folder and no MLflow run.
        Runs that are given one `spending` share its budget and its models.
        """
        self.settings, self.saved = settings, saved
        # With datasets by their own names, where `settings` comes to name their files.
        self.as_given = settings
        self.caller = Caller(progress and not settings.dry_run, settings.overlap)
        self.console = terminal()
        self.console.quiet = settings.dry_run or settings.is_one_line or not saved
        self.folder = RunFolder(output_folder(settings.output_dir, settings.invocation))
        self.tracker = Tracker(settings.tracking_uri)
        self.notes: list[Note] = []
        self.recipients = Recipients(self.tracker, settings.local_only, settings.ray)
        self.spending = spending or Spending(settings)
        self.language = current_language()
        self.started = time.time()
        # These three are known from `begin` on.
        self.setup, self.fingerprint, self.experiment_id = Setup(), "", ""
        # Whether MLflow has this run.
        self.tracked = False
        # The columns from which its checks take what is expected.
        self.expected_columns: list[str] = []
        self.journal: AnswerJournal | None = None
        self._recipients_said = ""
        self._cleanup, self._until_language_is_set = ExitStack(), ExitStack()

    def __enter__(self) -> Self:
        self._cleanup.push(self._until_language_is_set)
        self._until_language_is_set.enter_context(notes_held())
        self.notes = self._cleanup.enter_context(collected_notes())
        if self.settings.shown_language:
            self.set_language(self.settings.shown_language)
        if self.settings.dry_run:
            # Whatever a task writes by itself is thrown away.
            self.folder = RunFolder(Path(self._cleanup.enter_context(TemporaryDirectory())))
        for group in self.settings.invocation.unused_groups:
            note("keys_of_other_task", group=group)
        for key in self.settings.invocation.ignored_keys:
            note("key_not_used", key=key, task=self.settings.task)
        for key in self.settings.invocation.foreign_keys:
            note("key_of_other_benchmark", key=key, benchmark=self.settings.benchmark.name)
        with ExitStack() as unless_it_works:
            unless_it_works.push(self._cleanup)
            refuse_unused(self.notes, self.settings.invocation)
            self.settings = with_datasets_as_files(self.settings)
            unless_it_works.pop_all()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        if isinstance(error, KeyboardInterrupt):
            # It is worded now, while the run's language is in force.
            error.add_note(worded("interrupted"))
        self._cleanup.close()
        return isinstance(error, DryRunOverError)

    def options(self, kind: type[Options]) -> Options:
        """Returns the task's own settings."""
        assert isinstance(self.settings.options, kind)
        return self.settings.options

    def set_language(self, language: str) -> None:
        """Notes are shown in this language from here on, unless `ui_language` names another."""
        self.language = self.settings.ui_language or language
        self._cleanup.enter_context(notes_in(self.language))
        self._until_language_is_set.close()

    def model(self, settings: ModelSettings) -> Client:
        self.recipients.add_model(settings)
        model = self.spending.add(settings)
        self._cleanup.callback(model.close)
        if self._recipients_said:
            self.say_who_receives_text()
        return model

    def open_journal(self, questions: Sequence[Question], benchmark: str | None) -> AnswerJournal:
        self.journal = AnswerJournal(self.folder, questions, benchmark)
        self._cleanup.callback(self.journal.close)
        return self.journal

    def say_who_receives_text(self) -> None:
        statement = self.recipients.statement("would" if self.settings.dry_run else "will", self.language)
        if self.saved and (self.spending.models or self.recipients.senders):
            self._recipients_said = statement
            self.say_once(statement)

    def say_once(self, line: str) -> None:
        """Prints a line once, however many jobs of the command ask for it."""
        if line not in self.spending.sweep.said:
            self.spending.sweep.said.add(line)
            terminal().print(plain(line), soft_wrap=True)

    def begin(self, setup: Setup, inputs: object = None) -> None:
        """Claims the folder, after the checks and before the first call. The arguments say which run this is."""
        refuse_unused(self.notes, self.settings.invocation)
        self.setup = setup | Setup(task=self.settings.task, seed=self.settings.seed)
        self.fingerprint = content_hash(plain_json([self.setup.stored(), inputs]))
        self.spending.held.run = self.fingerprint
        self.say_who_receives_text()
        if self.settings.dry_run:
            # From here on, a note would be about placeholders.
            self._cleanup.enter_context(notes_dropped())
        elif self.saved:
            self.experiment_id = self.tracker.experiment_id(self.settings.experiment_name)
            self.folder.claim(self.fingerprint, sums_up=setup.sweep is not None)
