"""Runs a server until this script's input closes, which happens however judgebench ends, SIGKILL included."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

_GRACE_SECONDS = 15


def keep(command: list[str]) -> int:
    """Runs the command, stops its whole process group at the end, and gives its exit code."""
    # Only recorded: an exception from a signal could land in the middle of stopping the server.
    signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))
    try:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        print(error)
        return 127
    while server.poll() is None and not signals and not select.select([sys.stdin], [], [], 0.1)[0]:
        pass
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(server.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            server.wait(_GRACE_SECONDS)
        os.killpg(server.pid, signal.SIGKILL)
        # Workers hold their memory until they are gone.
        for _ in range(40):
            server.poll()
            time.sleep(0.05)
            os.killpg(server.pid, 0)
    code = server.wait()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1:]))
