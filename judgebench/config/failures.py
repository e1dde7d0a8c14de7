"""Turns Hydra's and the system's errors into judgebench's own."""

import difflib
import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import extract_tb

from hydra.errors import HydraException, MissingConfigException
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from judgebench.config.overrides import unseal
from judgebench.config.presets import preset_names
from judgebench.credentials import printable, with_bare_addresses
from judgebench.errors import InputError, JudgebenchError
from judgebench.messages import worded


@contextmanager
def translated_errors() -> Iterator[None]:
    """Raises any error that the command line shows without a traceback as one of `judgebench.errors`."""
    try:
        yield
    except Exception as error:
        expected = as_judgebench_error(error)
        if expected is None or expected is error:
            raise
        raise expected from None


def cause_of(error: BaseException) -> str:
    """Describes an error in words that are safe to print."""
    return printable(with_bare_addresses(str(as_judgebench_error(error) or repr(error))))


def as_judgebench_error(error: BaseException) -> JudgebenchError | None:
    """Gives the judgebench error that stands for this one, or None if it is unexpected and so a bug."""
    if isinstance(error, JudgebenchError):
        return error
    if isinstance(error, MissingConfigException) and "/" in (error.missing_cfg_file or ""):
        group, _, name = (error.missing_cfg_file or "").partition("/")
        close = difflib.get_close_matches(name, preset_names(group), n=1)
        hint = (
            worded("preset_hint", close=close[0]) if close else worded("hub_model_hint", name=name) * (group == "model")
        )
        return InputError(
            worded("no_such_preset", group=group, name=name, hint=hint, group2=", ".join(preset_names(group)))
        )
    if isinstance(error, HydraException | OmegaConfBaseException | YAMLError):
        lines = f"{error} {error.__cause__ or ''}".splitlines()
        text = " ".join(line.strip() for line in lines[:4] if not re.search(r"hydra\.cc|object_type", line))
        return InputError(with_bare_addresses(unseal(text)).replace("++", ""))
    frames = extract_tb(error.__traceback__)
    if isinstance(error, ValueError) and frames and frames[-1].name == "update" and "omegaconf" in frames[-1].filename:
        # OmegaConf takes the key for an index.
        return InputError(worded("key_inside_a_list", key=str(error).rpartition(": ")[2]))
    if isinstance(error, OSError) and error.filename:
        return InputError(f"{error.filename}: {error.strerror}.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return InputError(worded("disk_full", strerror=error.strerror))
    return None
