"""Defines the base class of every layout of questions and answers."""

from abc import ABC, abstractmethod

from judgebench.data.tables.reading import FileSettings
from judgebench.data.tables.rows import Row


class Layout(ABC):
    """Recognises one tool's rows, and rewrites them in our own columns."""

    def __init__(self, files: FileSettings, answers: bool) -> None:
        """Keeps the file's settings.

        `answers` says whether the file is read for its answers, or for its questions alone.
        """
        self.files, self.answers = files, answers

    @abstractmethod
    def matches(self, row: Row) -> bool:
        """Whether the row has this layout."""

    def rewritten(self, rows: list[Row]) -> list[Row]:
        """Gives the rows in our own columns."""
        return [ours for row in rows for ours in (self.rows_of(row) if self.matches(row) else [row])]

    def rows_of(self, row: Row) -> list[Row]:
        """Rewrites one matching row as one or more of ours."""
        return [row]
