"""Manages this process's one connection to Ray: to a cluster that exists, or to one started here that stays on
loopback.
"""

import logging
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from judgebench.errors import InputError
from judgebench.messages import worded

_LOCAL_ENVIRONMENT = {
    # Despite its name this applies on Linux too. Ray then uses loopback, and seeks no route to a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}
# Only text passes through. By default Ray would set aside 30% of the memory.
_OBJECT_STORE_BYTES = 256 * 2**20

_lock = threading.Lock()
_undo = ExitStack()
# On Linux, Ray's processes die with the thread that started them, and this one lasts.
_lasting_thread = ThreadPoolExecutor(1)
# Where this module connected to. Empty if it has not, as in a job that Ray itself runs.
_joined: list[str | None] = []


def import_ray() -> Any:
    try:
        import ray
    except ImportError as error:
        raise InputError(worded("ray_not_installed")) from error
    return ray


def connect(address: str | None, **options: Any) -> None:
    """Connects to the Ray cluster at `address`, or starts a local one.

    `options` go to `ray.init`. A connection that the caller made is used as it is.
    """
    ray = import_ray()
    with _lock:
        if _joined and _joined != [address]:
            disconnect()
        if ray.is_initialized():
            return
        try:
            if threading.current_thread() is threading.main_thread():
                _init(ray, address, options)
            else:
                _lasting_thread.submit(_init, ray, address, options).result()
        except BaseException as error:
            disconnect()
            if address and isinstance(error, OSError | ValueError | RuntimeError | ray.exceptions.RayError):
                cause = str(error).strip().partition("\n")[0]
                raise InputError(worded("ray_unreachable", address=address, cause=cause)) from error
            raise
        _joined.append(address)


def disconnect() -> None:
    """Closes the connection to Ray, and stops a cluster that was started here."""
    _undo.close()
    _joined.clear()


def _init(ray: Any, address: str | None, options: dict[str, Any]) -> None:
    if address is None:
        # Slow to import, and every command imports this module.
        from unittest.mock import patch

        _undo.enter_context(patch.dict(os.environ, _LOCAL_ENVIRONMENT))
        # This process read the variable when it imported Ray.
        _undo.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
        # With the dashboard and usage statistics both off, this server still starts, and asks the metadata services
        # of three clouds where it runs. No option stops that, and nothing here needs the server.
        _undo.enter_context(patch("ray._private.node.Node.start_api_server", lambda *_, **__: None))
        options = {"object_store_memory": _OBJECT_STORE_BYTES, **options, "include_dashboard": False}
        # Describing a TPU asks a metadata service too.
        options["resources"] = {"TPU": 0, **options.get("resources", {})}
    _undo.callback(ray.shutdown)
    # Without "local", Ray would join whichever cluster RAY_ADDRESS or an earlier `ray start` points to.
    ray.init(address or "local", **{"logging_level": logging.ERROR, **options})
