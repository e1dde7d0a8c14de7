"""promptfoo's sheets of tests: variables, and columns such as `__expected` that instruct promptfoo."""

import re

from judgebench.data.questions.columns import ANSWER
from judgebench.data.tables.content import file_note
from judgebench.data.tables.rows import Row
from judgebench.errors import InputError
from judgebench.messages import some_of, worded

_SPECIAL = re.compile(r"__(expected\d*|description|prefix|suffix|metric|threshold|(metadata|config)(:.*)?)", re.I)


def check(row: Row, *, answers: bool) -> None:
    special = {name: header for name, header in row.headers.items() if _SPECIAL.fullmatch(header)}
    if special and answers and not any(word in name for name in row.values for word in (*ANSWER, "reference")):
        raise InputError(worded("promptfoo_tests", path=row.path))
    if assertions := [header for name, header in special.items() if name.startswith("expected")]:
        file_note("assertions_unused", path=row.path, names=some_of(assertions))
