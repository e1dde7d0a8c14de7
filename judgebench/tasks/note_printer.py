"""Prints a command's notes on stderr: each once, and warnings after the results."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

from judgebench.credentials import printable
from judgebench.messages import Note, worded

# A longer job shows its warnings while it can still be stopped.
_LONGEST_WAIT_SECONDS = 30


class NotePrinter(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()
        # Each note that is held back, as its line and its bare text.
        self._waiting: dict[str, str] = {}
        self._holding = True

    def emit(self, record: logging.LogRecord) -> None:
        line = worded("note_line", text=printable(record.getMessage()))
        kind = record.msg.key if isinstance(record.msg, Note) and record.msg.is_hint else line
        if kind in self._said:
            return
        self._said.add(kind)
        if self._holding and record.levelno >= logging.WARNING:
            self._waiting[line] = record.getMessage()
        else:
            print(line, file=sys.stderr)

    @contextmanager
    def job(self) -> Iterator[None]:
        timer = Timer(_LONGEST_WAIT_SECONDS, self.print_waiting)
        timer.daemon = self._holding = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self._holding = True

    def drop_quoted_in(self, error: Exception) -> None:
        """Forgets the waiting notes that an error quotes, so that a refusal is not printed as a note too."""
        self.acquire()
        try:
            self._waiting = {line: text for line, text in self._waiting.items() if text not in str(error)}
        finally:
            self.release()

    def print_waiting(self) -> None:
        """Prints the notes that were held back. Until the job ends, further notes are printed at once."""
        self.acquire()
        try:
            sys.stdout.flush()
            for line in self._waiting:
                print(line, file=sys.stderr)
            self._waiting, self._holding = {}, False
        finally:
            self.release()


@contextmanager
def printed_notes() -> Iterator[NotePrinter]:
    """Prints notes until the block ends, with the printer that is already doing so if there is one."""
    logger = logging.getLogger("judgebench")
    if printer := next((handler for handler in logger.handlers if isinstance(handler, NotePrinter)), None):
        yield printer
        return
    before, logger.propagate = (logger.level, logger.propagate), False
    logger.addHandler(printer := NotePrinter())
    logger.setLevel(logger.level or logging.INFO)
    try:
        yield printer
    finally:
        printer.print_waiting()
        logger.removeHandler(printer)
        logger.setLevel(before[0])
        logger.propagate = before[1]
