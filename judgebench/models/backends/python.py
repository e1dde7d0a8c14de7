"""`model=python`: imports a user's function, and runs it where it can hold up neither a time-out nor our exit."""

import asyncio
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveInt, model_validator

from judgebench.config.plugins import users_function
from judgebench.credentials import environment_secrets
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.app import STEPS, AppError, AppSettings, Connection, as_chat, is_unset
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Request
from judgebench.models.loop import background_loop
from judgebench.models.overruns import record_overrun, still_running
from judgebench.models.settings import THIS_MACHINE
from judgebench.models.transport import TransientError
from judgebench.records import OUTPUT_COLUMNS

# In seconds: the least that a call which overran is given to end, before those that wait for it fail.
_SHORTEST_GRACE = 10
_LOOK_EVERY_SECONDS = 0.01


class _Folders:
    """Gives each app its own working folder. A process has only one, so it is switched while the app's code runs."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self.ours = Path()
        self._chosen: dict[tuple[Path, str], Path] = {}

    @contextmanager
    def of_app(self, name: str) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self.ours = Path.cwd()
                with suppress(KeyError, OSError):
                    os.chdir(self._chosen[self.ours, name])
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    with suppress(OSError):  # It may have gone into a folder, and deleted that.
                        self._chosen[self.ours, name] = Path.cwd()
                    os.chdir(self.ours)


FOLDERS = _Folders()


def app_function(typed: str, module: str, name: str) -> Any:
    """Imports an app's function, which is typed as `app/bot.py:reply`. `module` is the dotted form."""
    with FOLDERS.of_app(f"{module}:{name}"):
        return users_function("function", typed, FOLDERS.ours)


def _failure(error: BaseException) -> TransientError:
    return TransientError(f"{type(error).__name__}: {error}")


async def _awaited(pending: Awaitable[object], ended: threading.Event) -> object:
    try:
        return await pending
    except (Exception, SystemExit, KeyboardInterrupt) as error:  # whatever the user's code raises fails that call
        raise _failure(error) from None
    finally:
        ended.set()


class Runner:
    """Runs a user's function within `concurrency`, counting the calls that overran and have not ended."""

    def __init__(self, function: Callable[..., object], concurrency: int, timeout: float) -> None:
        self._function, self._concurrency = function, concurrency
        self._grace = max(timeout, _SHORTEST_GRACE)
        self._running = 0

    async def room(self) -> None:
        """Waits until another call may start. Raises AppError if calls that overran keep every slot for too long."""
        while len(overruns := still_running(self._function)) + self._running >= self._concurrency:
            if len(overruns) >= self._concurrency and time.monotonic() - overruns[-1].since > self._grace:
                raise AppError(worded("function_stuck", count=len(overruns)))
            await asyncio.sleep(_LOOK_EVERY_SECONDS)

    async def result(self, question: str, optional: dict[str, object]) -> object:
        ended = threading.Event()
        self._running += 1
        try:
            result = await _in_a_thread(lambda: self._function(question, **optional), ended)
            if not inspect.isawaitable(result):
                return result
            ended = threading.Event()
            # Not our own loop, which an app that blocks would hold up.
            loop = background_loop("judgebench-app")
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(result, ended), loop))
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                record_overrun(self._function, ended)
                raise
            raise _failure(error) from None
        finally:
            self._running -= 1


def _in_a_thread(function: Callable[[], object], ended: threading.Event) -> Awaitable[object]:
    outcome: Future[object] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(function())
            except BaseException as error:
                outcome.set_exception(_failure(error))
        ended.set()

    threading.Thread(target=run, name="judgebench-app-call", daemon=True).start()
    return asyncio.wrap_future(outcome)


class PythonSettings(AppSettings):
    """Holds the keys of `model=python`."""

    speed_only = (*AppSettings.speed_only, "sends_to", "returns")
    hashed = (*AppSettings.hashed, "function", "columns", "steps_key")

    function: str | None = None
    # The columns that the function gets as `fields`. None is all that do not give away what is expected.
    columns: tuple[str, ...] | None = None
    # Its further keys that a rubric or a template names, beyond the usual ones.
    returns: tuple[str, ...] = ()
    # The key under which it returns its calls of tools.
    steps_key: str | None = Field(default=None, min_length=1, exclude_if=is_unset)
    # The URLs that it sends text to, on the user's word. None is unknown.
    sends_to: tuple[str, ...] | None = None
    # Not every function is safe in threads.
    concurrency: PositiveInt = 1

    @model_validator(mode="after")
    def _named(self) -> Self:
        if not all(self._module_and_name):
            raise ValueError(worded("function_needed"))
        return self

    @property
    def _module_and_name(self) -> tuple[str, str]:
        module, _, name = (self.function or "").replace(":", ".").rpartition(".")
        return module.removesuffix(".py").replace("/", "."), name

    @property
    def weights(self) -> str:
        return ":".join(self._module_and_name)

    @property
    def destinations(self) -> list[str]:
        return list(self.sends_to or ())

    def hosts(self, ray: RaySettings) -> list[str]:
        return [worded("undeclared_hosts")] if self.sends_to is None else super().hosts(ray)

    @property
    def columns_read(self) -> tuple[str, ...] | None:
        return self.columns if "fields" in self._loaded()[1] else ()

    @property
    def extras(self) -> dict[str, bool]:
        return dict.fromkeys(OUTPUT_COLUMNS, False) | dict.fromkeys(self.returns, True)

    @property
    def returns_steps(self) -> bool:
        return self.steps_key is not None

    @property
    def takes_history(self) -> bool:
        return "history" in self._loaded()[1]

    def secrets(self) -> set[str]:
        return environment_secrets()

    def origin(self) -> str | None:
        file = getattr(inspect.getmodule(self._loaded()[0]), "__file__", None)
        return content_hash(str(Path(file).resolve()) if file else "")[:8]

    def check(self) -> None:
        self._loaded()

    def _loaded(self) -> tuple[Callable[..., object], set[str]]:
        """Imports the function, and gives it with those of our optional arguments that it takes."""
        function = app_function(self.function or "", *self._module_and_name)
        try:
            signature = inspect.signature(function)
            optional = {"history", "fields"} & set(list(signature.parameters)[1:])
            signature.bind("", **dict.fromkeys(optional))
        except (TypeError, ValueError) as error:
            raise InputError(worded("function_signature", weights=self.weights, error=error)) from None
        return function, optional

    @property
    def loads_on(self) -> str | None:
        """Makes functions take turns on this machine, since two may share state and need not be safe in threads."""
        return THIS_MACHINE

    def connect(self) -> Connection:
        return _FunctionConnection(self, *self._loaded())


class _FunctionConnection(Connection):
    def __init__(self, settings: PythonSettings, function: Callable[..., object], optional: set[str]) -> None:
        self._name, self._optional, self._steps_key = settings.weights, optional, settings.steps_key
        self._runner = Runner(function, settings.concurrency, settings.timeout)

    async def room(self) -> None:
        await self._runner.room()

    async def call(self, request: Request, session: object = None) -> Mapping[str, object]:
        *history, asked = as_chat(request)
        offered = {"history": history, "fields": dict(request.fields)}
        with FOLDERS.of_app(self._name):
            result = await self._runner.result(asked["content"], {name: offered[name] for name in self._optional})
        if not isinstance(result, Mapping):
            return {"answer": result}
        return {STEPS if self._steps_key and name == self._steps_key else name: value for name, value in result.items()}
