"""Makes any judge or rubric into a reward function for TRL's trainers."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import answer_values
from judgebench.analysis.raters import Rater
from judgebench.api.judging import OpenJudge
from judgebench.data.questions.chat_logs import chat_answers, history_of, read_messages
from judgebench.data.questions.columns import REFERENCE
from judgebench.data.tables.parquet import without_fillers
from judgebench.data.tables.rows import Row, as_text, column_name
from judgebench.errors import InputError
from judgebench.identity import content_hash, plain_json
from judgebench.judging.cases import pair_cases, single_cases
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import worded
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.prepare import prepare
from judgebench.records import Answer, Question

# A text, or a list of chat messages.
Text = str | Sequence[Mapping[str, Any]]
_TRAINER_COLUMNS = ("completion_ids", "environments")


class RewardFunction:
    """A reward function that TRL can call. It gives a reward for each completion, or None where the verdict failed."""

    def __init__(self, judge: OpenJudge, columns: Sequence[str] | None, name: str) -> None:
        self.judge, self._columns = judge, columns
        # TRL logs a reward under this.
        self.__name__ = name
        # A trainer calls it in each of its processes, with that process's share of the completions.
        processes = int(os.environ.get("WORLD_SIZE") or 1)
        if processes > 1 and judge.settings.judge.compares:
            raise InputError(worded("rewards_need_one_process"))
        judge.share_budget(processes)

    def __call__(
        self, prompts: Sequence[Text] | str, completions: Sequence[Text], **columns: Any
    ) -> list[float | None]:
        """Judges the completions, and gives a reward for each.

        It raises CallsFailedError once the budget is spent or the judge is gone, since more training would teach
        nothing.
        """
        prompts = [prompts] if isinstance(prompts, str) else prompts
        prompts = [*prompts] * (len(completions) if len(prompts) == 1 else 1)
        if len(prompts) != len(completions):
            raise InputError(worded("completions_misfit", prompts=len(prompts), completions=len(completions)))
        tries = list(_tries(prompts, completions, self._columns_to_show(columns, len(completions))))
        values = self._values(tries) if tries else {}
        rewards = [values.get((question.id, answers[-1].model)) for question, answers in tries]
        return _neutral_where_failed(rewards, [q.id for q, _ in tries]) if "trainer_state" in columns else rewards

    @cached_property
    def _reads_steps(self) -> bool:
        settings = self.judge.settings
        return settings.judge.mode_class(settings.judge, settings.language or "en").reads_steps

    def _columns_to_show(self, columns: Mapping[str, Any], rows: int) -> dict[str, Sequence[Any]]:
        dataset_columns = {
            name: cells for name, cells in columns.items() if isinstance(cells, list) and len(cells) == rows
        }
        if self._columns is None:
            return {name: cells for name, cells in dataset_columns.items() if name not in _TRAINER_COLUMNS}
        if absent := [name for name in self._columns if name not in dataset_columns]:
            raise InputError(
                worded("model_needs_column", absent=", ".join(absent), others=", ".join(dataset_columns) or "-")
            )
        return {name: dataset_columns[name] for name in self._columns}

    def _values(self, tries: Sequence[tuple[Question, list[Answer]]]) -> dict[tuple[str | None, str], float | None]:
        questions = list({question.id: question for question, _ in tries}.values())
        answers = [answer for _, group in tries for answer in group]
        compares = self.judge.settings.judge.compares
        if compares and len(questions) == len(tries):
            raise InputError(worded("rewards_need_rivals"))
        if self._reads_steps:
            # A completion is a whole record, so one with no call made none.
            answers = [replace(answer, steps=answer.steps or ()) for answer in answers]
        with self.judge.running(questions, answers) as (run, workload):
            plan = prepare(run, workload)
            cases = (
                pair_cases(plan.questions, answers, plan.pairs) if compares else single_cases(plan.questions, answers)
            )
            rows = plan.judge.rate_all([case for case in cases if case.turn == len(case.question.turns)], run.caller)
            if run.caller.stopped_by:
                raise run.caller.stopped_by
        name, mode = plan.judge.name, plan.judge.mode.name
        rater = Rater(name, mode, [row for row in rows if (row.rater, row.mode) == (name, mode)])
        if not compares:
            return {
                (question, model): value for (question, _, model, _), value in answer_values(rater.verdicts).items()
            }
        points: dict[tuple[str | None, str], list[float]] = {}
        for model, group in rater.points.items():
            for seen in group:
                if seen.value is not None:
                    points.setdefault((seen.question, model), []).append(seen.value)
        return {place: fmean(group) for place, group in points.items()}


def _neutral_where_failed(rewards: Sequence[float | None], prompts: Sequence[str]) -> list[float | None]:
    """Gives a failed verdict its prompt's mean reward, since beside a second function TRL counts None as 0."""
    known = [(prompt, reward) for prompt, reward in zip(prompts, rewards, strict=True) if reward is not None]
    if not known:
        return list(rewards)
    means = {
        prompt: fmean(reward for _, reward in group) for prompt, group in grouped(known, lambda entry: entry[0]).items()
    }
    overall = fmean(reward for _, reward in known)
    return [
        means.get(prompt, overall) if reward is None else reward
        for prompt, reward in zip(prompts, rewards, strict=True)
    ]


def _tries(
    prompts: Sequence[Text], completions: Sequence[Text], columns: Mapping[str, Sequence[Any]]
) -> Iterator[tuple[Question, list[Answer]]]:
    """Turns each completion into a question and its answers.

    The completions of one prompt count as different models' answers to one question.
    """
    count: Counter[str] = Counter()
    for number, (prompt, completion) in enumerate(zip(prompts, completions, strict=True)):
        cells = {column_name(name): as_text(without_fillers(column[number])) or "" for name, column in columns.items()}
        key = content_hash(plain_json([prompt, cells]))
        count[key] += 1
        messages = [*_messages(prompt, "user"), *_messages(completion, "assistant")]
        chat = read_messages(row := Row(Path("prompts"), "item", number + 1, {}, {}), messages)
        if not (answers := chat_answers(chat, str(count[key]), key)):
            raise InputError(worded("prompt_lacks_question", number=number + 1))
        # The turns before the prompt's last are given, and not the policy's.
        first = min(len(read_messages(row, [*_messages(prompt, "user")]).asked) or 1, len(answers))
        answers = [replace(answer, turn=turn) for turn, answer in enumerate(answers[first - 1 :], 1)]
        reference = next((cells.pop(name) for name in REFERENCE if name in cells), None)
        question = Question(
            id=key,
            turns=tuple(answer.question for answer in answers),
            history=history_of(chat, first),
            references=(*[None] * (len(answers) - 1), reference or None),
            fields=cells | ({"system": chat.system} if chat.system else {}),
        )
        yield question, answers


def _messages(text: Text, role: str) -> Sequence[Mapping[str, Any]]:
    return [{"role": role, "content": text}] if isinstance(text, str) else text


def reward_function(
    judge_model: str | ModelSettings | OpenJudge | None = None,
    judge: JudgeSettings | None = None,
    *,
    columns: Sequence[str] | None = None,
    name: str = "judgebench",
    **keys: Any,
) -> RewardFunction:
    """Makes a judge into a reward function for TRL's trainers.

    `keys` are those of OpenJudge, such as `budget_usd`. `columns` chooses what a judge sees of the dataset.
    """
    if not isinstance(judge_model, OpenJudge):
        return RewardFunction(OpenJudge(judge_model, judge, **keys), columns, name)
    if judge or keys:
        raise InputError(worded("open_judge_has_settings"))
    return RewardFunction(judge_model, columns, name)
