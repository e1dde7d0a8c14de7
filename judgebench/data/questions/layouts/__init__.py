"""Other tools' questions and answers. Each file rewrites the rows that it recognises in our own columns."""

from judgebench.data.questions.layouts import arena_hard, openai_batch, promptfoo, ragas, sharegpt
from judgebench.data.tables.rows import Row


def in_our_columns(rows: list[Row], *, answers: bool) -> list[Row]:
    promptfoo.check(rows[0], answers=answers)
    return [sharegpt.adapted(ragas.adapted(arena_hard.adapted(row))) for row in openai_batch.adapted(rows)]
