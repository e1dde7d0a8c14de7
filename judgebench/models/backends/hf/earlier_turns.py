"""Keeps what the model computed for one turn, so that the next need not read the conversation again."""

from collections import OrderedDict

from judgebench.models.backends.hf.forward import shared_length
from judgebench.models.backends.hf.pages import PAGE, Layers, Pages, pages_for
from judgebench.models.backends.hf.rows import Row
from judgebench.records import Message

_Key = tuple[tuple[Message, ...], int]


class EarlierTurns:
    def __init__(self, most_tokens: int) -> None:
        # Memory goes by whole pages, however few tokens they hold.
        self._most_pages, self._pages = most_tokens // PAGE, 0
        # By conversation and sample, oldest first.
        self._kept: OrderedDict[_Key, tuple[list[int], Layers]] = OrderedDict()

    def keep(self, row: Row, pages: Pages) -> None:
        key, size = (row.request.messages, row.request.sample), pages_for(row.cached)
        if size > self._most_pages:
            return
        self._take(key)
        while self._pages + size > self._most_pages:
            self._take(next(iter(self._kept)))
        self._kept[key] = row.tokens(0, row.cached), pages.copied(row, row.cached)
        self._pages += size

    def recall(self, row: Row) -> tuple[int, Layers]:
        """Gives how many of the row's first tokens are known, and their pages."""
        tokens, layers = self._take((row.request.messages[:-2], row.request.sample))
        # A reply may be tokenized differently the second time, or be rewritten by the template.
        return shared_length(tokens, row.prompt[:-1]), layers

    def forget(self) -> None:
        self._kept.clear()
        self._pages = 0

    def _take(self, key: _Key) -> tuple[list[int], Layers]:
        tokens, layers = self._kept.pop(key, ([], {}))
        self._pages -= pages_for(len(tokens))
        return tokens, layers
