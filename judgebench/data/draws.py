"""Numbers the samples of several runs, so that a new draw is added and one that comes again counts once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from operator import eq
from typing import Any

from judgebench.identity import content_hash
from judgebench.records import Answer

# What one pass over the questions gave, by item.
Draw = dict[Hashable, Any]


class Draws:
    """Recognises a draw (one pass over the questions) that an earlier file held too.

    Whole passes are compared, as two independent ones may well agree on a single short answer or grade.
    """

    def __init__(self, same: Callable[[Any, Any], bool] = eq) -> None:
        self._same = same
        self._known: dict[int, Draw] = {}

    def place(self, draws: Mapping[int, Draw]) -> dict[int, int]:
        """Gives each draw of one file its new number: that of the known draw that it matches, or an unused one."""
        placed: dict[int, int] = {}
        for number, draw in sorted(draws.items()):
            free = [n for n in dict.fromkeys([number, *self._known]) if n not in placed.values()]
            shared = {n: draw.keys() & self._known.get(n, {}).keys() for n in free}
            fitting = [n for n in free if all(self._same(draw[item], self._known[n][item]) for item in shared[n])]
            unused = max(self._known, default=-1) + 1
            placed[number] = max(fitting, key=lambda n: len(shared[n]), default=unused)
            self._known.setdefault(placed[number], {}).update(draw)
        return placed


class SampleNumbers:
    """Renumbers each model's samples, file by file, so that different draws get different numbers."""

    def __init__(self) -> None:
        self._players: dict[tuple[str, str], Draws] = defaultdict(Draws)
        # The models that have a sample from a further file.
        self.pooled: list[str] = []

    def renumbered(self, answers: Sequence[Answer]) -> list[Answer]:
        """Gives one file's answers with their new sample numbers.

        An answer with no traits keeps its number, since nothing says that another text came from the same player.
        """
        players = [(answer.model, content_hash(answer.traits)) for answer in answers]
        draws: dict[tuple[str, str], dict[int, Draw]] = defaultdict(dict)
        for player, answer in zip(players, answers, strict=True):
            if answer.traits:
                draw = draws[player].setdefault(answer.sample, {})
                if answer.status == "ok":
                    draw[answer.question_id, answer.turn, answer.question] = answer.text
        placed = {player: self._players[player].place(player_draws) for player, player_draws in draws.items()}
        self.pooled += [
            model for (model, _), numbers in placed.items() if any(old != new for old, new in numbers.items())
        ]
        return [
            replace(answer, sample=placed[player][answer.sample]) if answer.traits else answer
            for player, answer in zip(players, answers, strict=True)
        ]
