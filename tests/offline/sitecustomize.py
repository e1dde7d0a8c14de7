"""Refuses, and records, every connection to another machine but a download of a model from Hugging Face.

Python imports this file at start-up when its folder is on PYTHONPATH, so it also holds in a test's subprocesses.
"""

import ipaddress
import os
import socket
import sys
import traceback
from pathlib import Path

LOG = "JUDGEBENCH_TEST_CONNECTIONS"


def is_this_machine(host):
    host = host.decode() if isinstance(host, bytes) else host
    if host in (None, "", "localhost", socket.gethostname()):
        return True
    try:
        address = ipaddress.ip_address(host)
        # Only an address of this machine can be bound.
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as probe:
            probe.bind((host, 0))
    except (ValueError, OSError):
        return False
    return True


def refuse_outside_connections(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple) and arguments[0].type == socket.SOCK_STREAM:
        host = arguments[1][0]
    else:
        return
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    if is_this_machine(host) or any(name.startswith("huggingface_hub.") for name in callers):
        return
    if log := os.environ.get(LOG):
        with Path(log).open("a") as file:
            print(host, file=file)
    raise ConnectionRefusedError(f"A test may not connect to {host}.")


sys.addaudithook(refuse_outside_connections)
