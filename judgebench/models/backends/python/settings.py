"""`model=python`."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

from pydantic import Field, PositiveInt, model_validator

from judgebench.credentials import environment_secrets
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.app import STEPS, AppSettings, Connection, as_chat, is_unset
from judgebench.models.backends.python.loading import FOLDERS, app_function
from judgebench.models.backends.python.running import Runner
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Request
from judgebench.models.settings import THIS_MACHINE
from judgebench.records import OUTPUT_COLUMNS


class PythonSettings(AppSettings):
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
        if not all(self._place):
            raise ValueError(worded("function_needed"))
        return self

    @property
    def _place(self) -> tuple[str, str]:
        module, _, name = (self.function or "").replace(":", ".").rpartition(".")
        return module.removesuffix(".py").replace("/", "."), name

    @property
    def weights(self) -> str:
        return ":".join(self._place)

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
        """The function, and which of our optional arguments it has."""
        function = app_function(self.function or "", *self._place)
        try:
            signature = inspect.signature(function)
            optional = {"history", "fields"} & set(list(signature.parameters)[1:])
            signature.bind("", **dict.fromkeys(optional))
        except (TypeError, ValueError) as error:
            raise InputError(worded("function_signature", weights=self.weights, error=error)) from None
        return function, optional

    @property
    def loads_on(self) -> str | None:
        """Two functions may share state, and need not be safe in threads."""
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
