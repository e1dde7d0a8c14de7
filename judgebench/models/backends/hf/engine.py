"""A loaded model: sends each request to the fast loop, `generate` or symbol scoring."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import torch
import transformers

from judgebench.messages import worded
from judgebench.models.backends.hf.batching import Row, batches
from judgebench.models.backends.hf.cpu_kernels import speed_up
from judgebench.models.backends.hf.decoding import decode_batch
from judgebench.models.backends.hf.earlier_turns import EarlierTurns
from judgebench.models.backends.hf.generating import generate_row, search_beams
from judgebench.models.backends.hf.hardware import release_memory, token_budget
from judgebench.models.backends.hf.loading import load_tokenizer, load_weights
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.backends.hf.symbols import Choice, SymbolScorer
from judgebench.models.backends.hf.tested import is_tested
from judgebench.models.formats import ChatFormat
from judgebench.models.interface import Reply, Request
from judgebench.models.progress import step

# Beyond this a CPU gains nothing. A GPU is limited by its memory instead.
_MOST_ROWS = {"cpu": 80, "mps": 80}


class Engine:
    def __init__(self, settings: HfOptions, chat_format: ChatFormat, system: str | None) -> None:
        self._settings = settings
        self._prompter = Prompter(load_tokenizer(settings), settings, chat_format, system)
        self._model = load_weights(settings)
        self._fast = settings.fast_loop and is_tested(self._model)
        if settings.cpu_kernels and is_tested(self._model):
            speed_up(self._model)
        config = self._model.config.get_text_config()
        for source in (config, self._model.generation_config):
            ends = getattr(source, "eos_token_id", None)
            self._prompter.end_tokens.update([ends] if isinstance(ends, int) else ends or ())
        # A checkpoint's own sampling defaults would make models differ in more than their weights.
        self._model.generation_config = transformers.GenerationConfig()
        self._context = settings.context_length or getattr(config, "max_position_embeddings", None) or sys.maxsize
        self._most_rows = settings.batch_size or _MOST_ROWS.get(self._model.device.type, 256)
        # A GPU reads prompts quickly, and its memory is better spent on a larger batch.
        on_cpu = all(parameter.device.type == "cpu" for parameter in self._model.parameters())
        self._earlier = EarlierTurns(token_budget(self._model) // 3 if on_cpu and self._fast else 0)
        self._always_sent = {"dtype": str(self._model.dtype).removeprefix("torch.")}

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        rows: list[Row] = []
        choices: list[Choice] = []
        for request in requests:
            try:
                if request.symbols:
                    choices.append(self._choice(request))
                else:
                    rows.append(self._row(request))
            except ValueError as error:
                yield Reply(id=request.id, error=str(error))
        yield from self._score(choices)
        yield from self._generate(rows)

    def _room(self, length: int) -> int:
        if length >= self._context:
            raise ValueError(worded("prompt_too_long", length=length, context=self._context))
        return self._context - length

    def _row(self, request: Request) -> Row:
        prompt = self._prompter.encode(request.messages)
        wanted = request.sampling.max_new_tokens + self._settings.reasoning_tokens
        return Row(request, prompt, min(wanted, self._room(len(prompt))))

    def _choice(self, request: Request) -> Choice:
        choice = Choice.of(request, self._prompter)
        self._room(len(choice.prompt) + max(map(len, choice.endings)) - 1)
        return choice

    def _score(self, choices: list[Choice]) -> Iterator[Reply]:
        scorer = SymbolScorer(self._model, self._fast)
        # In this order, prompts that start alike are neighbours.
        for choice in sorted(choices, key=lambda choice: choice.prompt):
            request = choice.request
            try:
                probabilities = dict(zip(request.symbols, scorer.probabilities(choice), strict=True))
            except torch.OutOfMemoryError:
                yield Reply(id=request.id, error=worded("out_of_memory"))
                continue
            yield Reply(
                id=request.id,
                text=request.reply_with(max(probabilities, key=probabilities.__getitem__)),
                symbol_probabilities=probabilities,
                prompt_tokens=len(choice.prompt),
                completion_tokens=0,
                sent=self._always_sent | {"logprobs": True},
            )

    def _generate(self, rows: list[Row]) -> Iterator[Reply]:
        budget = (self._settings.batch_tokens or token_budget(self._model)) if self._fast else 0
        self._earlier.begin(rows)
        waiting = [[row] for row in rows if not self._batched(row)]
        waiting += batches((row for row in rows if self._batched(row)), self._most_rows, budget)
        while waiting:
            batch = waiting.pop(0)
            if len(batch) > self._most_rows:
                waiting[:0] = batches(batch, self._most_rows, budget)
                continue
            unfinished = list(batch)
            try:
                for row in self._run(batch):
                    if row.request.streamed:
                        yield from self._next_piece(row)
                    if row.finished or row.request.sampling.num_beams > 1:
                        unfinished.remove(row)
                        yield self._reply(row)
                continue
            except torch.OutOfMemoryError:
                pass  # Handled below, once the traceback has let go of the batch's tensors.
            release_memory()
            if len(batch) == 1:
                yield Reply(id=batch[0].request.id, error=worded("out_of_memory"))
            else:
                self._most_rows = len(batch) // 2
                waiting.insert(0, [Row(row.request, row.prompt, row.limit) for row in unfinished])

    def _batched(self, row: Row) -> bool:
        return self._fast and row.request.sampling.num_beams == 1

    def _run(self, batch: list[Row]) -> Iterator[Row]:
        if batch[0].request.sampling.num_beams > 1:
            yield search_beams(self._model, self._prompter, batch[0])
        elif self._fast:
            with step(worded("writing", count=len(batch))) as report:
                yield from decode_batch(self._model, self._prompter, batch, self._earlier, report)
        else:
            yield from generate_row(self._model, self._prompter, batch[0])

    def _next_piece(self, row: Row) -> Iterator[Reply]:
        text = self._prompter.decode(row.reply) if row.finished else self._prompter.settled(row.reply)
        if piece := text[row.shown :]:
            row.shown = len(text)
            yield Reply(id=row.request.id, text=piece, partial=True)

    def _reply(self, row: Row) -> Reply:
        return Reply(
            id=row.request.id,
            text=self._prompter.decode(row.reply),
            truncated=not row.stopped,
            prompt_tokens=len(row.prompt),
            completion_tokens=len(row.reply),
            sent=asdict(replace(row.request.sampling, max_new_tokens=row.limit)) | self._always_sent,
        )
