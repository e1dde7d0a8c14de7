"""Reports invalid settings in the keys that the user typed."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.settings import Settings


@contextmanager
def checking(model: type[BaseModel], *group: str) -> Iterator[None]:
    """Turns a validation error of `model` into an InputError. `group` is the key under which its values stand."""
    try:
        yield
    except ValidationError as error:
        keys = list(_keys(model, "".join(f"{name}." for name in group)))
        problems = (_problem({**details, "loc": (*group, *details["loc"])}, keys) for details in error.errors()[:2])
        raise InputError("\n".join(problems)) from None


def _problem(details: Mapping[str, Any], keys: list[str]) -> str:
    key = ".".join(map(str, details["loc"]))
    if details["type"] == "extra_forbidden":
        others = [known for known in keys if known != key]
        close = difflib.get_close_matches(key, others, n=1, cutoff=0.75)
        return worded("key_unknown", key=key) + (
            worded("key_hint", close=close[0]) if close else worded("help_lists_keys")
        )
    if details["type"] == "value_error":
        return f"{key}: {details['ctx']['error']}"
    # A server's command is not shown, because it may hold an API key.
    shown_value = "" if isinstance(details["input"], dict) or "serve" in details["loc"] else f"={details['input']}"
    return worded("value_refused", key=key, given=shown_value, problem=details["msg"])


def _keys(annotation: Any, prefix: str = "") -> Iterator[str]:
    # Every class of settings is a subclass of the bare base, which stands for a task's options.
    if isinstance(annotation, type) and issubclass(annotation, BaseModel) and annotation is not Settings:
        for name, field in annotation.model_fields.items():
            yield prefix + name
            yield from _keys(field.annotation, f"{prefix}{name}.")
        # A plug-in's keys are those of a subclass.
        for subclass in annotation.__subclasses__():
            yield from _keys(subclass, prefix)
    # No key reaches inside a list.
    for member in get_args(annotation) if get_origin(annotation) not in (list, tuple) else ():
        yield from _keys(member, prefix)
