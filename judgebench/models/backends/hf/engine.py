"""Runs a loaded model: sends each request to our loop, to `generate` or to symbol scoring."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence

import transformers

from judgebench.messages import inform, worded
from judgebench.models.backends.hf.cpu_kernels import speed_up
from judgebench.models.backends.hf.decoding import Batch, EarlierTurns
from judgebench.models.backends.hf.generating import generate_rows, search_beams
from judgebench.models.backends.hf.hardware import (
    input_device,
    is_out_of_memory,
    release_memory,
    token_budget,
    without_cudnn_attention,
)
from judgebench.models.backends.hf.loading import load_tokenizer, load_weights
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backends.hf.paths import Paths, paths_for
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.backends.hf.replies import Translator
from judgebench.models.backends.hf.rows import Row
from judgebench.models.backends.hf.symbols import Choice, SymbolScorer
from judgebench.models.backlog import RequestQueue
from judgebench.models.formats import ChatFormat
from judgebench.models.interface import Reply, Request
from judgebench.models.progress import Report, step

# Beyond this a CPU gains nothing. A GPU is limited by its memory instead.
_MOST_ROWS = {"cpu": 80, "mps": 80}
# A padded batch holds every row until its last is done, so a larger one wastes more.
_MOST_PADDED_ROWS = {"cpu": 24, "mps": 24}


class Engine:
    """Loads a checkpoint, and answers requests in the fastest way that suits its architecture."""

    def __init__(self, settings: HfOptions, chat_format: ChatFormat, system: str | None) -> None:
        self._settings = settings
        self._prompter = Prompter(load_tokenizer(settings), settings, chat_format, system)
        self._model = load_weights(settings)
        config = self._model.config.get_text_config()
        for source in (config, self._model.generation_config):
            self._prompter.ends_also_at(getattr(source, "eos_token_id", None))
        # A checkpoint's own sampling defaults would make models differ in more than their weights.
        self._model.generation_config = transformers.GenerationConfig()
        self._paths = paths_for(self._model) if settings.fast_loop else Paths()
        if settings.cpu_kernels and self._paths.writing == "loop":
            speed_up(self._model)
        context = settings.context_length or getattr(config, "max_position_embeddings", None) or sys.maxsize
        device = input_device(self._model).type
        usual = _MOST_ROWS.get(device, 256) if self._paths.writing == "loop" else _MOST_PADDED_ROWS.get(device, 64)
        self._most_rows = 1 if self._paths.writing == "alone" else settings.batch_size or usual
        # A GPU reads prompts quickly, and its memory is better spent on a larger batch.
        self._earlier = EarlierTurns(token_budget(self._model) // (3 if device == "cpu" else 10))
        sent = {"dtype": str(self._model.dtype).removeprefix("torch.")}
        self._translator = Translator(self._prompter, context, settings.reasoning_tokens, sent)
        if settings.engine == "auto" and device == "cuda" and shutil.which("vllm"):
            inform("vllm_is_faster", model=settings.display_name)

    def work_through(self, queue: RequestQueue) -> Iterator[Reply]:
        """Replies until the queue is empty. A request joins the batch as soon as there is room for it."""
        budget = self._settings.batch_tokens or token_budget(self._model)
        batch = Batch(self._model, self._prompter, self._most_rows, budget, self._earlier)
        verdicts: list[Request] = []
        for_generate: list[Row] = []
        with step(worded("writing")) as report:
            progress = _Progress(report)
            while not queue.is_cancelled():
                while batch.has_room and (request := queue.take()):
                    if request.symbols:
                        verdicts.append(request)
                    elif isinstance(row := self._translator.row(request), Reply):
                        yield row
                    elif self._paths.writing == "loop" and request.sampling.num_beams == 1:
                        batch.add(progress.add(row))
                    else:
                        for_generate.append(progress.add(row))
                if verdicts:
                    yield from self._score(verdicts)
                    verdicts = []
                elif for_generate:
                    yield from self._generated(self._next_batch(for_generate, budget))
                elif batch.is_empty:
                    return
                else:
                    yield from self._replies(batch.step())
                progress.show()

    def _score(self, requests: Sequence[Request]) -> Iterator[Reply]:
        translated = [self._translator.choice(request) for request in requests]
        yield from (refusal for refusal in translated if isinstance(refusal, Reply))
        choices = [choice for choice in translated if isinstance(choice, Choice)]
        scorer = SymbolScorer(self._model, self._paths.scores_from_cache)
        # In this order, prompts that start alike are neighbours.
        for choice in sorted(choices, key=lambda choice: choice.prompt):
            yield from _unless_memory_runs_out(choice.request, self._weighed(scorer, choice))

    def _weighed(self, scorer: SymbolScorer, choice: Choice) -> Iterator[Reply]:
        with without_cudnn_attention():
            probabilities = scorer.probabilities(choice)
        yield choice.reply(probabilities, self._translator.always_sent)

    def _next_batch(self, waiting: list[Row], budget: int) -> list[Row]:
        """Takes out the row that has waited longest, with those nearest to it in length that fit beside it."""
        first = waiting[0]
        rows, width, limit = [first], len(first.prompt), first.limit
        mates = [row for row in waiting[1:] if row.request.sampling.num_beams == first.request.sampling.num_beams == 1]
        for row in sorted(mates, key=lambda row: abs(len(row.prompt) - len(first.prompt)))[: self._most_rows - 1]:
            width, limit = max(width, len(row.prompt)), max(limit, row.limit)
            # A row that has finished is still given positions, until the last one is done.
            if width + limit > min(self._translator.context, budget // (len(rows) + 1)):
                break
            rows.append(row)
        waiting[:] = [row for row in waiting if row not in rows]
        return rows

    def _generated(self, rows: list[Row]) -> Iterator[Reply]:
        """Gives the rows' replies through `generate`.

        If memory runs out, the rows that are left start again in two smaller batches.
        """
        try:
            with without_cudnn_attention():
                if rows[0].request.sampling.num_beams == 1:
                    yield from self._replies(generate_rows(self._model, self._prompter, rows))
                    return
                row = search_beams(self._model, self._prompter, rows[0])
            yield from self._next_piece(row) if row.request.streamed else ()
            yield self._translator.reply(row)
            return
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        release_memory()
        if len(rows) == 1:
            yield Reply(id=rows[0].request.id, error=worded("out_of_memory"))
            return
        self._most_rows = max(len(rows) // 2, 1)
        left = [row for row in rows if not row.finished]
        for row in left:
            row.reply = []
        for half in filter(None, (left[: self._most_rows], left[self._most_rows :])):
            yield from self._generated(half)

    def _replies(self, rows: Iterable[Row]) -> Iterator[Reply]:
        for row in rows:
            if row.too_large:
                yield Reply(id=row.request.id, error=worded("out_of_memory"))
                continue
            if row.request.streamed:
                yield from self._next_piece(row)
            if row.finished:
                yield self._translator.reply(row)

    def _next_piece(self, row: Row) -> Iterator[Reply]:
        text = self._prompter.decode(row.reply) if row.finished else self._prompter.settled(row.reply)
        if piece := text[row.shown :]:
            row.shown = len(text)
            yield Reply(id=row.request.id, text=piece, partial=True)


def _unless_memory_runs_out(request: Request, replies: Iterator[Reply]) -> Iterator[Reply]:
    try:
        yield from replies
        return
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
    release_memory()
    yield Reply(id=request.id, error=worded("out_of_memory"))


class _Progress:
    """Reports progress in tokens. A row that ends early counts as having used its whole limit."""

    def __init__(self, report: Report) -> None:
        self._report, self._done = report, 0
        self._rows: list[Row] = []

    def add(self, row: Row) -> Row:
        self._rows.append(row)
        return row

    def show(self) -> None:
        self._done += sum(row.limit for row in self._rows if row.finished)
        self._rows = [row for row in self._rows if not row.finished]
        written, limits = sum(len(row.reply) for row in self._rows), sum(row.limit for row in self._rows)
        self._report(self._done + written, self._done + limits)
