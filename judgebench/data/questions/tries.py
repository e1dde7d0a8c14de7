"""Several tries of one case in a user's file: they share an id and differ in `sample`."""

from collections import defaultdict
from collections.abc import Sequence

from judgebench.data.questions.columns import ID, MODEL, SAMPLE
from judgebench.data.tables.rows import Row


def try_numbers(rows: Sequence[Row]) -> list[int] | None:
    """Of each row, from 0. None where the file has no such column, or one of that name that means something else."""
    cells = [row.text(*SAMPLE) for row in rows]
    if not any(cells) or "format_version" in rows[0].values or not all((cell or "0").isdecimal() for cell in cells):
        return None
    given = [int(cell) for cell in cells if cell]
    numbers = [int(cell) if cell else min(given) for cell in cells]
    tries: dict[object, set[int]] = defaultdict(set)
    for row, number in zip(rows, numbers, strict=True):
        tries[row.id(*ID) or row.place, row.text(*MODEL)].add(number)
    if any(len(own) > 1 for own in tries.values()):
        return [number - (min(given) == 1) for number in numbers]
    # A file may hold a single try of every case.
    return numbers if len(set(numbers)) == 1 else None
