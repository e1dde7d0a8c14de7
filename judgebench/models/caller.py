"""Makes every call of a model: through the cache, the budget and the limit on concurrency, to a back end."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import worded
from judgebench.models.cache import from_store
from judgebench.models.client import Client
from judgebench.models.interface import Reply, Request
from judgebench.models.loop import Result, current_work, on_callers_thread, together, wait_for
from judgebench.models.progress import Bars, CallCounts, shown_on
from judgebench.models.turns import Place


class Caller:
    """Makes a run's calls, and winds the run down when no more can be made."""

    def __init__(self, show_progress: bool = True, overlap: bool = True) -> None:
        self.show_progress, self._overlap = show_progress, overlap
        # Once this is set, only models that cost nothing are called, and not those in `stopped`. Every other request
        # is a counted failure, so that partial figures show what they lack.
        self.stopped_by: CallsFailedError | None = None
        self.stopped: set[Client] = set()
        # The models that work beside whichever has their machine, as a simulated user must beside its bot.
        self.guests: set[Client] = set()
        # An error that ends the run, such as a wrong key. It takes a moment to cancel the other tasks, and a call
        # that began in that moment would be billed.
        self._fatal_error: InputError | None = None
        self._places: dict[str, Place] = defaultdict(Place)
        self._asked: dict[object, asyncio.Future[Reply]] = {}
        self._counts = CallCounts()

    def wait(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Runs a coroutine that makes calls, with their progress on show, and gives its result."""
        with ExitStack() as shown:
            if self.show_progress:
                shown.enter_context(shown_on(shown.enter_context(Bars()).bar))
            self._asked, self._counts, self._fatal_error = {}, shown.enter_context(CallCounts()), None
            return wait_for(work)

    def ask_all(self, model: Client, requests: Sequence[Request], activity: str) -> list[Reply]:
        return self.wait(together(self.ask(model, request, activity) for request in requests))

    async def ask(self, model: Client, request: Request, activity: str) -> Reply:
        """Gives the reply to a request. Identical requests share one call."""
        key = model.key(request)
        if reply := model.cached(key, request):
            return reply
        same = model.fingerprint() if model.settings.reusable else model, key
        if same in self._asked:
            reply = await asyncio.shield(self._asked[same])
            model.cached_calls += reply.error is None
            return replace(reply, id=request.id, cached=reply.error is None)
        self._asked[same] = shared = asyncio.get_running_loop().create_future()
        with self._counts.one_more(activity):
            try:
                reply = await self.call(model, request, key)
            except CallsFailedError as error:
                if not isinstance(error, _StoppedError):
                    self.stopped_by = self.stopped_by or error
                    self.stopped.add(model)
                reply = Reply(id=request.id, error=worded("run_stopped", stopped_by=self.stopped_by), code="stopped")
                reply = replace(reply, cost_usd=0.0 if model.meter.price.known else None)
        shared.set_result(reply)
        return reply

    async def call(self, model: Client, request: Request, key: str | None = None) -> Reply:
        """Makes a real call, and stores its reply under `key` if there is one. Raises if no more can be made."""
        self._go_on_with(model)
        if key:
            model.check_cache()
        if not model.meter.is_free:
            await model.meter.budget.case_admitted()
        async with self._turn_of(model), model.slots.taken():
            reply = await self._paid_for(model, request, model.backend.is_in_pending_batch(request))
            while reply.code == "over_budget":
                reply = await self._paid_for(model, request, ordered=False)
            if key:
                await model.save(key, reply)
        # Another run may have collected a batch's row meanwhile.
        return model.checked((reply.cached and from_store(reply, model.backend.secrets())) or reply)

    async def _paid_for(self, model: Client, request: Request, ordered: bool) -> Reply:
        self._go_on_with(model)
        async with model.meter.reserved(request, ordered) as account:
            self._go_on_with(model)
            request = replace(request, attempts=account) if model.settings.hosted else request
            try:
                with current_work().busy():
                    reply = await model.backend.reply(request)
            except InputError as error:
                self._fatal_error = error
                raise
            return reply if reply.code == "over_budget" else account.settled(reply)

    def _go_on_with(self, model: Client) -> None:
        if self._fatal_error:
            raise self._fatal_error
        if self.stopped_by and (model in self.stopped or not model.meter.is_free):
            raise _StoppedError

    def _turn_of(self, model: Client) -> AbstractAsyncContextManager[None]:
        """Waits for the model's machine. Models that gather whole batches take turns too, so that each is whole."""
        in_turn = "batches" if model.backend.waits_for_all else None
        place = (model.settings.loads_on or in_turn) if self._overlap else "run"
        if place is None or model in self.guests:
            return nullcontext()
        return self._places[place].held_by(model, partial(on_callers_thread, model.close))


class _StoppedError(CallsFailedError):
    """The run had been stopped before this call's turn came."""
