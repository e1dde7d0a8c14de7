"""A callback that judges a model while it trains. It imports transformers, so nothing else imports it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import TrainerCallback

from judgebench.answering.player import GenerationSettings, Player
from judgebench.api.judging import OpenJudge
from judgebench.api.results import Results
from judgebench.data.questions.question_files import given_question, read_questions
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import CallsFailedError
from judgebench.messages import note
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.loop import together
from judgebench.records import Answer
from judgebench.tasks.evaluate import evaluate

_MODEL, _START = "model", "start"


class JudgeCallback(TrainerCallback):
    """Has the model in memory answer the questions every so many steps, and logs the judge's figure."""

    def __init__(
        self,
        trainer: Any,
        questions: str | Path | Sequence[str | Sequence[Any]],
        judge: OpenJudge,
        *,
        every: int = 100,
        max_new_tokens: int = 256,
        batch_size: int = 16,
    ) -> None:
        """Reads `questions`, which is a file or a list of texts or chats.

        A pairwise judge compares the model with its own answers from before the training.
        """
        self._trainer, self._judge, self._every = trainer, judge, max(every, 1)
        if isinstance(questions, str | Path):
            self._questions = read_questions(Path(questions).expanduser(), FileSettings())
        else:
            self._questions = [given_question(str(number), question) for number, question in enumerate(questions, 1)]
        generation = GenerationSettings(max_new_tokens=max_new_tokens, temperature=0)
        self._player = Player(_MODEL, {}, Client(_InMemory(trainer, batch_size)), generation, seed=0)
        self._start: list[Answer] = []
        # By step.
        self.results: dict[int, Results] = {}

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: object) -> None:
        if not state.is_world_process_zero:
            return
        if self._judge.settings.judge.compares:
            self._start = [replace(answer, model=_START) for answer in self._answers()]
        else:
            self._evaluate(state, control)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: object) -> None:
        due = state.global_step % self._every == 0 or state.global_step == state.max_steps
        if due and state.is_world_process_zero:
            self._evaluate(state, control)

    def _answers(self) -> list[Answer]:
        caller = Caller(show_progress=False)
        tries = caller.wait(together(self._player.answer(question, caller) for question in self._questions))
        return [answer for answers in tries for answer in answers]

    def _evaluate(self, state: Any, control: Any) -> None:
        try:
            with self._judge.running(self._questions, [*self._answers(), *self._start]) as (run, workload):
                result = evaluate(run, workload)
        except CallsFailedError as error:
            # A judge that fails must not cost the training.
            note("step_not_judged", step=state.global_step, cause=str(error))
            return
        self.results[state.global_step] = Results(result)
        if result.headline is None:
            return
        for figure in result.find(result.headline.name, **result.headline.by | {"model": _MODEL}):
            parts = {"": figure.value, "_low": figure.low, "_high": figure.high, "_failed": figure.failed}
            # Logging clears the flag by which the trainer is about to log its own loss.
            should_log = control.should_log
            self._trainer.log({f"judge/{figure.name}{end}": value for end, value in parts.items() if value is not None})
            control.should_log = should_log


class _InMemory(Model):
    """The trainer's model behind the Model interface. It answers greedily, so it draws no random number."""

    waits_for_all = True

    def __init__(self, trainer: Any, batch_size: int) -> None:
        self._trainer, self._batch_size = trainer, batch_size

    def fingerprint(self) -> str:
        return str(self._trainer.state.global_step)

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        model = self._trainer.accelerator.unwrap_model(self._trainer.model)
        was_training, replies = model.training, []
        model.eval()
        try:
            for start in range(0, len(requests), self._batch_size):
                replies += self._replies(model, requests[start : start + self._batch_size])
        finally:
            model.train(was_training)
        return iter(replies)

    @torch.no_grad()
    def _replies(self, model: Any, requests: Sequence[Request]) -> list[Reply]:
        tokenizer = getattr(self._trainer.processing_class, "tokenizer", self._trainer.processing_class)
        chats = [[{"role": m.role, "content": m.content} for m in request.messages] for request in requests]
        # Not every trainer's settings have them.
        template_options = getattr(self._trainer.args, "chat_template_kwargs", None) or {}
        prompts = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, sanitize_control_tokens=True, return_dict=False, **template_options
        )
        inputs = tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt").to(model.device)
        limit = requests[0].sampling.max_new_tokens
        options = {"max_new_tokens": limit, "do_sample": False, "use_cache": True}
        written = model.generate(**inputs, **options, pad_token_id=tokenizer.pad_token_id)[
            :, inputs.input_ids.shape[1] :
        ]
        ends = {tokenizer.pad_token_id, tokenizer.eos_token_id}
        return [
            Reply(
                id=request.id,
                text=tokenizer.decode(tokens, skip_special_tokens=True).strip(),
                truncated=len(tokens) == limit and tokens[-1] not in ends,
                sent={"max_new_tokens": limit},
            )
            for request, tokens in zip(requests, written.tolist(), strict=True)
        ]
