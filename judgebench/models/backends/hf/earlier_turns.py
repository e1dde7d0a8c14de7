"""Keeps what the model computed for one turn, so that the next need not read the conversation again."""

from judgebench.models.backends.hf.forward import shared_length
from judgebench.models.backends.hf.pages import Layers, Pages
from judgebench.models.backends.hf.rows import Row
from judgebench.records import Message


class EarlierTurns:
    def __init__(self, most_tokens: int) -> None:
        self._most_tokens = most_tokens
        # By conversation and sample, oldest first.
        self._kept: dict[tuple[tuple[Message, ...], int], tuple[list[int], Layers]] = {}

    def keep(self, row: Row, pages: Pages) -> None:
        if row.cached > self._most_tokens:
            return
        while row.cached + sum(len(tokens) for tokens, _ in self._kept.values()) > self._most_tokens:
            del self._kept[next(iter(self._kept))]
        self._kept[row.request.messages, row.request.sample] = row.tokens(0, row.cached), pages.copied(row, row.cached)

    def recall(self, row: Row) -> tuple[int, Layers]:
        """How many of its first tokens are known, and their pages."""
        tokens, layers = self._kept.pop((row.request.messages[:-2], row.request.sample), ([], {}))
        # A reply may be tokenized differently the second time, or be rewritten by the template.
        return shared_length(tokens, row.prompt[:-1]), layers

    def forget(self) -> None:
        self._kept.clear()
