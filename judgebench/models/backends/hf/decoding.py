"""Decodes with continuous batching: rows join and leave the batch at any step.

`generate` takes one temperature and one random stream for a whole batch, and holds every row until the last is done. So
greedy and sampled decoding have their own loop, for the architectures that `paths.py` shows it to suit.
"""

from collections import OrderedDict, deque
from typing import Any

import torch

from judgebench.models.backends.hf.hardware import input_device, is_out_of_memory, release_memory
from judgebench.models.backends.hf.paged_attention import Work, read
from judgebench.models.backends.hf.pages import PAGE, Layers, Pages, pages_for
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.backends.hf.rows import Row
from judgebench.models.backends.hf.sampling import next_tokens
from judgebench.models.backends.hf.symbols import shared_length
from judgebench.records import Message

_Key = tuple[tuple[Message, ...], int]
# The most prompt tokens that one step reads. On a CPU, the activations of so few stay in its cache.
_CHUNK_TOKENS, _LARGEST_CHUNK = {"cpu": 1024}, 8192
# A shorter common start is read again, rather than waited for and copied.
_WORTH_SHARING = 16
# What is left of the limits after running out of memory, and how they grow with each step that works.
_BACK_OFF, _RECOVERY = 0.6, 1.01


class EarlierTurns:
    """Keeps the attention cache of finished turns, so that a conversation's next turn need not read them again."""

    def __init__(self, most_tokens: int) -> None:
        # Memory goes by whole pages, however few tokens they hold.
        self._most_pages, self._pages = most_tokens // PAGE, 0
        # By conversation and sample, oldest first.
        self._kept: OrderedDict[_Key, tuple[list[int], Layers]] = OrderedDict()

    def keep(self, row: Row, pages: Pages) -> None:
        key, size = (row.request.messages, row.request.sample), pages_for(row.cached)
        if size > self._most_pages:
            return
        self._take(key)
        while self._pages + size > self._most_pages:
            self._take(next(iter(self._kept)))
        self._kept[key] = row.tokens(0, row.cached), pages.copied(row, row.cached)
        self._pages += size

    def recall(self, row: Row) -> tuple[int, Layers]:
        """Gives how many of the row's first tokens are known, and their pages."""
        tokens, layers = self._take((row.request.messages[:-2], row.request.sample))
        # A reply may be tokenized differently the second time, or be rewritten by the template.
        return shared_length(tokens, row.prompt[:-1]), layers

    def forget(self) -> None:
        self._kept.clear()
        self._pages = 0

    def _take(self, key: _Key) -> tuple[list[int], Layers]:
        tokens, layers = self._kept.pop(key, ([], {}))
        self._pages -= pages_for(len(tokens))
        return tokens, layers


class Batch:
    """Decodes many rows together, a token at a time, within a budget of memory."""

    def __init__(self, model: Any, prompter: Prompter, most_rows: int, most_tokens: int, earlier: EarlierTurns) -> None:
        self._model, self._prompter, self._most_rows, self._earlier = model, prompter, most_rows, earlier
        self._pages = Pages()
        self._active: list[Row] = []
        self._waiting: deque[Row] = deque()
        # In tokens: the cache, and the prompts of one step.
        self._limits = most_tokens, _CHUNK_TOKENS.get(input_device(model).type, _LARGEST_CHUNK)
        self._budget, self._chunk = map(float, self._limits)

    @property
    def is_empty(self) -> bool:
        return not (self._active or self._waiting)

    @property
    def has_room(self) -> bool:
        return len(self._active) + len(self._waiting) < self._most_rows

    def add(self, row: Row) -> None:
        self._waiting.append(row)

    @torch.inference_mode()
    def step(self) -> list[Row]:
        """Runs one forward pass, and gives the rows that got a token or were given up.

        Finished rows leave the batch.
        """
        try:
            return self._step()
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        # Only here has the traceback let go of the step's tensors.
        return self._back_off()

    def _step(self) -> list[Row]:
        self._pages.compact(self._active)
        self._fit_the_budget()
        self._admit()
        work = self._work()
        logits = read(self._model, self._pages, work)
        ready = [row for row, tokens in work if row.cached + tokens == row.length]
        chosen = next_tokens(logits, ready) if ready else []
        # Up to here, the step can be taken again.
        for row, tokens in work:
            row.cached += tokens
        for row, token in zip(ready, chosen, strict=True):
            row.reply.append(token)
            row.stopped = self._prompter.has_stopped(row.reply)
        for row in ready:
            if row.finished:
                self._leave(row)
        self._budget, self._chunk = (
            min(now * _RECOVERY, most) for now, most in zip((self._budget, self._chunk), self._limits, strict=True)
        )
        return ready

    def _leave(self, row: Row) -> None:
        try:
            self._earlier.keep(row, self._pages)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        self._active.remove(row)
        self._pages.release(row)

    def _needed(self, rows: list[Row], more: int = 0) -> int:
        return PAGE * sum(pages_for(row.length + more) for row in rows)

    def _fit_the_budget(self) -> None:
        """Puts the newest rows back to wait until the rest fit.

        They keep their replies so far, and are read again later.
        """
        while len(self._active) > 1 and self._needed(self._active) > self._budget:
            self._pages.release(row := self._active.pop())
            self._waiting.appendleft(row)

    def _admit(self) -> None:
        unread = sum(row.length - row.cached - 1 for row in self._active)
        while self._waiting and unread < self._chunk:
            row = self._waiting[0]
            # With room for every row to grow a while.
            if self._active and self._needed([*self._active, row], more=PAGE) > self._budget:
                return
            known, layers = self._earlier.recall(row)
            if not known and self._active:
                latest = self._active[-1]
                if (known := shared_length(latest.prompt, row.prompt[:-1])) < _WORTH_SHARING:
                    known = 0
                elif latest.cached + _WORTH_SHARING <= known:
                    return
                elif known := min(known, latest.cached):
                    layers = self._pages.copied(latest, known)
            self._active.append(self._waiting.popleft())
            if known:
                self._pages.fill(row, layers, known)
            unread += row.length - row.cached - 1

    def _work(self) -> list[Work]:
        work, room = [], max(int(self._chunk), 1)
        for row in self._active:
            unread = row.length - row.cached
            if tokens := 1 if unread == 1 else min(unread, room):
                room -= tokens * (unread > 1)
                self._pages.extend(row, row.cached + tokens)
                work.append((row, tokens))
        return sorted(work, key=lambda entry: entry[1] > 1)

    def _back_off(self) -> list[Row]:
        self._earlier.forget()
        given_up = []
        if len(self._active) == 1 and (self._chunk <= PAGE or self._active[0].length - self._active[0].cached == 1):
            given_up.append(row := self._active.pop())
            row.too_large = True
            self._pages.release(row)
            # It was this row's fault, and says nothing of the others.
            self._budget, self._chunk = map(float, self._limits)
        else:
            if len(self._active) > 1:
                self._budget = self._needed(self._active) * _BACK_OFF
            self._chunk = max(self._chunk * _BACK_OFF, PAGE)
            self._fit_the_budget()
        self._pages.compact(self._active, tightly=True)
        release_memory()
        return given_up
