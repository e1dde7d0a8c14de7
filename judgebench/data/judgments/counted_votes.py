"""The Arena's votes as counts for each pair of models."""

from judgebench.data.tables.rows import Row
from judgebench.messages import worded
from judgebench.records import HUMAN, Judgment, Preference, Source, Subject, Winner

_COUNTED: tuple[Winner, ...] = ("model", "opponent", "tie", "tie")
_PEOPLE = Source.plain(HUMAN, "preference", person=True)


def counted_votes(row: Row) -> list[Judgment]:
    """`X` holds pairs of indexes into `models`, and `Y` their counts: first wins, second wins, tie, both bad."""
    models, pairs, counts = row.get("models"), row.get("x"), row.get("y")
    if not all(isinstance(part, list) for part in (models, pairs, counts)) or len(pairs) != len(counts):
        raise row.error(worded("counts_not_lists"))
    votes = []
    for number, (pair, tally) in enumerate(zip(pairs, counts, strict=True), 1):
        if not _whole_numbers(pair, (2,)) or max(pair) >= len(models) or not _whole_numbers(tally, (3, 4)):
            raise row.error(worded("counted_pair_incomplete", number=number))
        first, second = (str(models[index]) for index in pair)
        votes += [
            Judgment(_PEOPLE, Subject(None, first, second), Preference(winner), weight=count)
            for winner, count in zip(_COUNTED, tally, strict=False)
            if count
        ]
    return votes


def _whole_numbers(value: object, lengths: tuple[int, ...]) -> bool:
    return isinstance(value, list) and len(value) in lengths and all(type(n) is int and n >= 0 for n in value)
