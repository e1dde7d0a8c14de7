import socket
import subprocess
import sys

import pytest


def test_a_look_up_of_another_machine_is_refused_and_recorded(connection_log):
    with pytest.raises(ConnectionRefusedError):
        socket.getaddrinfo("example.invalid", 80)
    child = subprocess.run([sys.executable, "-c", "import socket; socket.getaddrinfo('child.invalid', 80)"])
    assert (child.returncode, connection_log.read_text().split()) == (1, ["example.invalid", "child.invalid"])
    connection_log.write_text("")
