"""Hands the cores from this thread's OpenMP workers to those of another thread."""

import ctypes
import sys

_SOFT_PAUSE = 1


def dismiss_idle_workers() -> None:
    """Ends the workers that torch started for this thread. They come back when it next needs them.

    With more workers than cores, idle ones included, GNU OpenMP puts them to sleep after every tensor operation.
    """
    # The function is there only once torch has been imported.
    if sys.platform == "linux" and (pause := getattr(ctypes.CDLL(None), "omp_pause_resource_all", None)):
        pause(_SOFT_PAUSE)
