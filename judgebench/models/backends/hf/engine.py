"""A loaded model: sends each request to the fast loop, `generate` or symbol scoring."""

import shutil
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import transformers

from judgebench.messages import inform, worded
from judgebench.models.backends.hf import continuous
from judgebench.models.backends.hf.cpu_kernels import speed_up
from judgebench.models.backends.hf.decoding import Batch
from judgebench.models.backends.hf.earlier_turns import EarlierTurns
from judgebench.models.backends.hf.generating import generate_row, search_beams
from judgebench.models.backends.hf.hardware import (
    input_device,
    is_out_of_memory,
    release_memory,
    token_budget,
    without_cudnn_attention,
)
from judgebench.models.backends.hf.loading import load_tokenizer, load_weights
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.backends.hf.replies import Translator
from judgebench.models.backends.hf.rows import Row
from judgebench.models.backends.hf.symbols import Choice, SymbolScorer
from judgebench.models.backends.hf.tested import is_tested
from judgebench.models.backlog import RequestQueue
from judgebench.models.formats import ChatFormat
from judgebench.models.interface import Reply, Request
from judgebench.models.progress import Report, step

# Beyond this a CPU gains nothing. A GPU is limited by its memory instead.
_MOST_ROWS = {"cpu": 80, "mps": 80}


class Engine:
    def __init__(self, settings: HfOptions, chat_format: ChatFormat, system: str | None) -> None:
        self._settings = settings
        self._prompter = Prompter(load_tokenizer(settings), settings, chat_format, system)
        self._model = load_weights(settings)
        self._fast = settings.fast_loop and is_tested(self._model)
        # transformers' continuous batching takes only its own attention.
        if settings.cpu_kernels and is_tested(self._model) and settings.engine != "continuous":
            speed_up(self._model)
        config = self._model.config.get_text_config()
        for source in (config, self._model.generation_config):
            self._prompter.ends_also_at(getattr(source, "eos_token_id", None))
        # A checkpoint's own sampling defaults would make models differ in more than their weights.
        self._model.generation_config = transformers.GenerationConfig()
        context = settings.context_length or getattr(config, "max_position_embeddings", None) or sys.maxsize
        device = input_device(self._model).type
        self._most_rows = settings.batch_size or _MOST_ROWS.get(device, 256)
        # A GPU reads prompts quickly, and its memory is better spent on a larger batch.
        self._earlier = EarlierTurns(token_budget(self._model) // (3 if device == "cpu" else 10))
        wanted = settings.engine == "continuous" or (settings.engine == "auto" and device == "cuda")
        self._continuous = wanted and self._fast and continuous.suits(self._model, self._prompter)
        sent = {"dtype": str(self._model.dtype).removeprefix("torch.")}
        self._translator = Translator(self._prompter, context, settings.reasoning_tokens, sent)
        if settings.engine == "auto" and device == "cuda" and shutil.which("vllm"):
            inform("vllm_is_faster", model=settings.display_name)

    def work_through(self, queue: RequestQueue) -> Iterator[Reply]:
        """Replies until the queue is empty. A request joins the batch as soon as there is room for it."""
        # Requests that need no step of a batch: those that are refused, and those that go alone.
        aside: deque[Request | Reply] = deque()
        left_over: list[Row] = []
        with step(worded("writing")) as report:
            progress = _Progress(report)

            def take(fits: Callable[[Request], bool] = self._batched) -> Row | None:
                while not queue.is_cancelled() and (request := queue.take()):
                    if not fits(request):
                        aside.append(request)
                    elif isinstance(row := self._translator.row(request), Reply):
                        aside.append(row)
                    else:
                        return progress.add(row)
                return None

            at_hand = queue.waiting()
            # Two caches would halve the memory of each, so it is all of them or none.
            if self._continuous and at_hand and all(map(continuous.is_plain_greedy, at_hand)):
                greedy = partial(take, fits=continuous.is_plain_greedy)
                for row in continuous.finished_rows(self._model, self._prompter, greedy, left_over):
                    progress.show()
                    yield self._translator.reply(row)
                self._continuous = not left_over
            budget = self._settings.batch_tokens or token_budget(self._model)
            batch = Batch(self._model, self._prompter, self._most_rows, budget, self._earlier)
            while not queue.is_cancelled():
                while batch.has_room and (next_row := left_over.pop() if left_over else take()):
                    batch.add(next_row)
                if choices := [each for each in aside if isinstance(each, Request) and each.symbols]:
                    aside = deque(each for each in aside if isinstance(each, Reply) or not each.symbols)
                    yield from self._score(choices)
                elif aside:
                    yield from self._alone(aside.popleft())
                elif batch.is_empty:
                    return
                else:
                    yield from self._replies(batch.step())
                    progress.show()

    def _score(self, requests: Sequence[Request]) -> Iterator[Reply]:
        translated = [self._translator.choice(request) for request in requests]
        yield from (refusal for refusal in translated if isinstance(refusal, Reply))
        choices = [choice for choice in translated if isinstance(choice, Choice)]
        scorer = SymbolScorer(self._model, self._fast)
        # In this order, prompts that start alike are neighbours.
        for choice in sorted(choices, key=lambda choice: choice.prompt):
            yield from _unless_memory_runs_out(choice.request, self._weighed(scorer, choice))

    def _weighed(self, scorer: SymbolScorer, choice: Choice) -> Iterator[Reply]:
        with without_cudnn_attention():
            probabilities = scorer.probabilities(choice)
        yield choice.reply(probabilities, self._translator.always_sent)

    def _batched(self, request: Request) -> bool:
        return self._fast and request.sampling.num_beams == 1 and not request.symbols

    def _alone(self, request: Request | Reply) -> Iterator[Reply]:
        if isinstance(request, Reply):
            yield request
        elif isinstance(row := self._translator.row(request), Reply):
            yield row
        else:
            yield from _unless_memory_runs_out(request, self._generated(row))

    def _generated(self, row: Row) -> Iterator[Reply]:
        with without_cudnn_attention():
            if row.request.sampling.num_beams == 1:
                yield from self._replies(generate_row(self._model, self._prompter, row))
                return
            search_beams(self._model, self._prompter, row)
        yield from self._next_piece(row) if row.request.streamed else ()
        yield self._translator.reply(row)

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
    """In tokens. A row that ends early counts as having used its whole limit."""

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
