"""task=train: fit a reward model to people's votes or to a judge's verdicts, and test it on held-out questions."""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from judgebench.analysis.baselines import (
    LONGER_ANSWER,
    agreement_by_pair,
    agreement_of,
    beside,
    credits_among,
    length_labels,
)
from judgebench.analysis.estimator import By, Estimator
from judgebench.analysis.figures import HELD_OUT_AGREEMENT
from judgebench.analysis.labels import MODEL, OPPONENT, Item, Labels
from judgebench.analysis.raters import Rater, raters_of
from judgebench.analysis.style import Styles, answer_styles
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.cases import Case, conversations
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.reward_judge import Messages, conversations_of, new_judge
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import inform, note, some_of, worded
from judgebench.models.backends.hf.checkpoint import check_checkpoint, weights_version
from judgebench.models.backends.reward.settings import TRAINING_RECORD, RewardSettings, TrainingRecord, question_key
from judgebench.pipeline.estimate import measured
from judgebench.pipeline.labels import labels_setup, load_labels
from judgebench.pipeline.prepare import prepare_recorded
from judgebench.pipeline.publish import publish
from judgebench.pipeline.run import Run, with_datasets_as_files
from judgebench.pipeline.task import LIVE_KEYS, Task
from judgebench.records import HUMAN, Answer, Estimate, Judgment, Question, Setup
from judgebench.report.result import Measured, RunResult, Section
from judgebench.stats.intervals import FEWEST_QUESTIONS
from judgebench.tasks.train.outcome import FOREIGN, MODEL_FOLDER, NAME, PEOPLE, TEACHER, Training, training_section
from judgebench.tasks.train.settings import TrainSettings


@dataclass(frozen=True)
class Pairs:
    """The pairs that were voted on, and whose answers are at hand."""

    cases: Mapping[Item, Case]

    @classmethod
    def of(cls, items: Collection[Item], answers: Sequence[Answer]) -> "Pairs":
        by_turn, cases = conversations(answers), {}
        for item in sorted(items):
            there = by_turn[item.question, item.turn]
            named = zip((item.model, item.opponent or ""), item.samples, strict=True)
            sides = tuple(side for model, sample in named if (side := there.get(model, {}).get(sample)))
            if len(sides) == 2:
                case = Case(Question(id=item.question, turns=tuple(a.question for a in sides[0])), sides)
                if not case.failed_answer:
                    cases[item] = case
        return cls(cases)

    @cached_property
    def keys(self) -> dict[Item, str]:
        """Gives each item a key made from its question's wording.

        A question that recurs under another id thus stays on one side of the split.
        """
        return {item: question_key(case.question.turns[0]) for item, case in self.cases.items()}

    @property
    def questions(self) -> set[str]:
        return set(self.keys.values())

    @property
    def styles(self) -> Styles:
        return answer_styles([side[-1] for case in self.cases.values() for side in case.sides])

    def on(self, questions: Collection[str]) -> "Pairs":
        return Pairs({item: case for item, case in self.cases.items() if self.keys[item] in questions})

    def votes(self, labels: Labels) -> Labels:
        return {item: item_labels for item, item_labels in labels.items() if item in self.cases}

    def chosen_and_rejected(self, labels: Labels) -> list[tuple[Messages, Messages]]:
        """Gives a chosen and a rejected conversation for each vote that chose a side."""
        pairs = []
        for item, case in self.cases.items():
            first, second = conversations_of(case)
            sides: dict[float | None, tuple[Messages, Messages]] = {MODEL: (first, second), OPPONENT: (second, first)}
            pairs += [sides[label.value] for label in labels.get(item, ()) if label.value in sides]
        return pairs


def held_out_questions(testable: Collection[str], seen: Collection[str], share: float, seed: int) -> set[str]:
    """Draws the questions to test on. It leaves out `seen`, which the base model was trained on."""
    unseen = sorted(set(testable).difference(seen), key=lambda key: content_hash([seed, key]))
    held_out = set(unseen[: round(share * len(testable))])
    if len(held_out) < FEWEST_QUESTIONS:
        raise InputError(worded("too_few_held_out", count=len(held_out), fewest=FEWEST_QUESTIONS))
    return held_out


@dataclass(frozen=True)
class _Test:
    """Pairs that the training never saw, and the votes on them."""

    pairs: Pairs
    votes: Labels
    # Whose votes they are.
    voter: str
    teacher: Labels | None = None
    foreign: bool = False


class Train(Task):
    Options = TrainSettings
    ignores = LIVE_KEYS

    def execute(self, run: Run) -> RunResult:
        settings, options = run.settings, run.options(TrainSettings)
        if not options.base or not (settings.votes or settings.judgments):
            raise InputError(worded("train_needs_inputs"))
        check_checkpoint(base := RewardSettings(path=options.base))
        workload, recorded = prepare_recorded(run, settings)
        rows = without_stale_labels(recorded.judgments, workload.answers, recorded.answers)
        raters = [rater for rater in raters_of(rows) if rater.vote_labels]
        teacher = _teacher(raters, options.teacher, bool(settings.judgments))
        tester = _people(raters) or teacher
        pairs = Pairs.of({*teacher.vote_labels, *tester.vote_labels}, workload.answers)

        testable = {key for item, key in pairs.keys.items() if item in tester.vote_labels}
        if not testable:
            raise InputError(worded("train_needs_answers"))
        seen = base.training_questions()
        held_out = held_out_questions(testable, seen, options.held_out, settings.seed)
        learnt_from, test = pairs.on(pairs.questions - held_out), pairs.on(held_out)
        examples = _examples(teacher, pairs, learnt_from)
        trained_on = sorted({*learnt_from.questions, *seen})
        taught = None if teacher is tester else test.votes(teacher.vote_labels)
        tests = [_Test(test, test.votes(tester.vote_labels), tester.name, taught), *_foreign(run, trained_on)]

        recipe = options.model_dump(exclude={"foreign"})
        identity = content_hash([recipe, settings.seed, [[m.content for m in (*a, *b)] for a, b in examples]])
        run.begin(Setup(judge=NAME, mode="pairwise") | workload.setup() | labels_setup(rows), identity)
        if settings.dry_run:
            run.console.quiet = False
            run.console.print(worded("training_plan", pairs=len(examples), held_out=len(held_out)), markup=False)
            return publish(run, "", Measured(), Section())
        trained = _trained(run, examples, TrainingRecord(fingerprint=identity, questions=trained_on))

        verdicts, estimates = _tested(run, trained, tests)
        evidence = workload.evidence(
            [answer for answer in workload.answers if answer.question_id in {item.question for item in test.cases}],
            judgments=[
                *verdicts,
                *(j for j in rows if j.person and j.question_id in {v.question_id for v in verdicts}),
            ],
            rater=NAME,
            mode="pairwise",
        )
        result = measured(evidence, estimates, [HELD_OUT_AGREEMENT])
        training = Training(options, trained, teacher.name, len(examples), len(learnt_from.questions))
        return publish(run, worded("name_of_training", base=options.base), result, training_section(result, training))


def _people(raters: Sequence[Rater]) -> Rater | None:
    return max((rater for rater in raters if rater.name == HUMAN), key=lambda rater: rater.compares, default=None)


def _teacher(raters: Sequence[Rater], name: str | None, judges_given: bool) -> Rater:
    name = name or (None if judges_given else HUMAN)
    if name == HUMAN:
        fitting = [*filter(None, [_people(raters)])]
    else:
        fitting = [rater for rater in raters if rater.name != HUMAN and name in (None, rater.name)]
    if len(fitting) != 1:
        raise InputError(worded("teacher_unclear", names=some_of(rater.name for rater in raters) or "-"))
    return fitting[0]


def _examples(teacher: Rater, pairs: Pairs, learnt_from: Pairs) -> list[tuple[Messages, Messages]]:
    labels = teacher.vote_labels
    if not (examples := learnt_from.chosen_and_rejected(labels)):
        raise InputError(worded("nothing_to_train_on"))
    undecided = sum(map(len, learnt_from.votes(labels).values())) - len(examples)
    unanswered = sum(len(item_labels) for item, item_labels in labels.items() if item not in pairs.cases)
    if undecided or unanswered:
        note("votes_not_trained_on", undecided=undecided, unanswered=unanswered)
    return examples


def _foreign(run: Run, trained_on: Sequence[str]) -> Iterator[_Test]:
    if not (sources := run.options(TrainSettings).foreign):
        return
    keys = {"votes": sources, "judgments": (), "answers": (), "questions": None, "raters": None, "split": None}
    recorded = load_labels(with_datasets_as_files(run.settings.model_copy(update=keys)))
    people = _people([rater for rater in raters_of(recorded.judgments) if rater.vote_labels])
    pairs = Pairs.of(people.vote_labels if people else (), recorded.answers)
    unseen = pairs.on(pairs.questions.difference(trained_on))
    if people is None or not unseen.cases:
        raise InputError(worded("foreign_set_unusable"))
    if shared := len(pairs.questions) - len(unseen.questions):
        note("foreign_questions_seen", count=shared)
    yield _Test(unseen, unseen.votes(people.vote_labels), HUMAN, foreign=True)


def _trained(run: Run, examples: Sequence[tuple[Messages, Messages]], record: TrainingRecord) -> RewardSettings:
    """Trains the model, unless the run's folder already holds it.

    Checkpoints are kept in the cache, so that the same command goes on from them whatever its output_dir.
    """
    options, folder = run.options(TrainSettings), (run.folder.path / MODEL_FOLDER).resolve()
    trained = RewardSettings(path=str(folder), label=NAME, cut=True, device=options.device)
    if folder.is_dir() and trained.training_record().fingerprint == record.fingerprint:
        inform("already_trained", folder=folder)
        return trained
    # Slow to import, and only a real training needs it.
    from judgebench.tasks.train.fitting import fit

    base = RewardSettings(path=str(options.base))
    version = weights_version(base) if Path(base.path).expanduser().is_dir() else base.path
    scratch = run.settings.cache_dir / "training" / content_hash([record.fingerprint, version])
    scratch.mkdir(parents=True, exist_ok=True)
    with FileLock(scratch.with_suffix(".lock")):
        record.curves = fit(examples, options, run.settings.seed, scratch, folder)
        # Last, since it says that the model is whole.
        run.folder.write_text(f"{MODEL_FOLDER}/{TRAINING_RECORD}", record.model_dump_json())
        shutil.rmtree(scratch)
    return trained


def _tested(run: Run, trained: RewardSettings, tests: Sequence[_Test]) -> tuple[list[Judgment], list[Estimate]]:
    """Tests the trained model, and gives its verdicts on the held-out questions and every test's figures."""
    prompts = PromptSet(JudgeSettings(mode="pairwise"), run.language)
    judge, estimator = new_judge(NAME, run.model(trained), prompts, 0), Estimator(run.settings.seed)
    verdicts, estimates = [], list[Estimate]()
    for test in tests:
        verdicts.append(judge.rate_all([test.pairs.cases[item] for item in test.votes], run.caller))
        judge_credits = agreement_by_pair(Rater(NAME, "pairwise", verdicts[-1]).vote_labels, test.votes)
        by: By = {"rater": NAME, "other": test.voter}
        estimates += agreement_of(judge_credits, by | ({"variant": FOREIGN} if test.foreign else {}), estimator)
        rivals = {
            LONGER_ANSWER: agreement_by_pair(length_labels(test.votes, test.pairs.styles), test.votes),
            TEACHER: agreement_by_pair(test.teacher or {}, test.votes),
            PEOPLE: credits_among(test.votes) if test.voter == HUMAN else {},
        }
        for name, rival in rivals.items():
            estimates += beside(
                judge_credits, rival, by | {"variant": f"{FOREIGN}_{name}" if test.foreign else name}, estimator
            )
    return verdicts[0], estimates
