"""Reads the questions that answer files carry themselves, so that such a file can be judged alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from judgebench.data.questions.columns import EXPECTED, MODEL, QUESTION
from judgebench.data.questions.conversations import CaseFile, Conversation, fill_in
from judgebench.data.questions.foreign_answers import recorded_columns
from judgebench.data.questions.matching import QuestionIndex, plain
from judgebench.data.questions.question_files import as_question, unused_ids, without_cells
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.messages import note, some_of, unchecked, worded
from judgebench.records import CHECKLIST, GOAL, OUTPUT_COLUMNS, TIMINGS, Question


@dataclass(frozen=True, slots=True)
class EmbeddedQuestions:
    questions: list[Question]
    # The benchmark that our own rows name.
    benchmark: str | None


def embedded_questions(sources: Sequence[CaseFile]) -> EmbeddedQuestions | None:
    """Gives the cases that the answers are tries at. None if the files hold only ids and answers, as FastChat's do."""
    conversations = [conversation for source in sources for conversation in source.conversations]
    rows = [conversation for conversation in conversations if conversation.asked]
    if not rows:
        if blank := next(
            (conversation.row for conversation in conversations if conversation.row.column(*QUESTION)), None
        ):
            raise blank.error(worded("cell_empty", name=blank.headers[blank.column(*QUESTION) or ""]))
        return None
    benchmarks = {
        conversation.row.text("benchmark") for conversation in rows if "format_version" in conversation.row.values
    }
    if len(benchmarks) > 1:
        names = some_of(sorted(name or worded("own_questions") for name in benchmarks))
        raise InputError(
            worded("answers_to_several_sets", paths=some_of(str(source.path) for source in sources), names=names)
        )

    files = sources[0].settings
    answer_columns, open_ended = _answers_own_columns(rows), _open_ended(rows)
    try_columns = _tries_own_columns(rows, files)
    rows = [_with_records_named(conversation, try_columns[_case_of(conversation)], files) for conversation in rows]
    rows = [
        replace(
            without_cells(conversation, try_columns[_case_of(conversation)], answer_columns),
            open_ended=conversation.id in open_ended or conversation.open_ended,
        )
        for conversation in rows
    ]
    merged: dict[str, Conversation] = {}
    differing: list[str] = []
    for conversation in rows:
        if conversation.id is not None:
            differing += _merge(merged, conversation.id, conversation)
    index = QuestionIndex(as_question(question_id, conversation) for question_id, conversation in merged.items())
    numbers = unused_ids(set(merged))
    for conversation in rows:
        if conversation.id is None:
            question = index.find(conversation, reuse=False)
            if question is None:
                question = as_question(next(numbers), conversation)
                index.add(question)
                index.take(question, conversation)
            differing += _merge(merged, question.id, conversation)
    if differing:
        asks = {CHECKLIST, EXPECTED, "reference", *files.needed}
        (unchecked if asks.intersection(differing) else note)("question_rows_differ", names=some_of(differing))
    questions = [as_question(question_id, conversation) for question_id, conversation in merged.items()]
    return EmbeddedQuestions(questions, next(iter(benchmarks), None))


def refuse_unknown_question_column(sources: Sequence[CaseFile]) -> None:
    """Raises unless files with no question column are plainly answers to a benchmark: ids, answers and no more."""
    for source in sources:
        for conversation in source.conversations:
            from_a_benchmarks_tool = conversation.row.column("choices", "turns", "answer_id", "format_version")
            if not from_a_benchmarks_tool and (
                conversation.id is None or conversation.fields or conversation.guessed_models
            ):
                raise conversation.row.error(
                    worded("question_column_unknown", headers=some_of(conversation.row.headers.values()))
                )


def _answers_own_columns(rows: Sequence[Conversation]) -> set[str]:
    """Finds the columns, such as passages, that differ between the answers to one question and so are no part of it."""
    seen: dict[tuple[str, object], set[str]] = defaultdict(set)
    for conversation in rows:
        for name in (*OUTPUT_COLUMNS, *TIMINGS):
            text = conversation.fields.get(name)
            # A blank is a model's own finding, but not under a name that given material goes by too.
            own_blank = (
                text == ""
                and name not in ("context", "文脈")
                and conversation.row.text(*MODEL)
                and 1 in conversation.asked
            )
            if text or own_blank:
                seen[name, conversation.id or tuple(conversation.asked.values())].add(text or "")
    return {name for (name, _), texts in seen.items() if len(texts) > 1}


def _case_of(conversation: Conversation) -> object:
    return conversation.id or tuple(conversation.asked.values())


def _tries_own_columns(rows: Sequence[Conversation], files: FileSettings) -> dict[object, set[str]]:
    """Gives each case the columns that differ between its tries. What a case asks for is never a try's own."""
    recorded = recorded_columns(files)
    asks = {CHECKLIST, *GOAL, *files.needed}.difference(recorded)
    seen: dict[tuple[object, str, tuple[int, ...]], set[str]] = defaultdict(set)
    for conversation in rows:
        is_a_try = conversation.sample is not None or conversation.open_ended
        cells = {name: text for name, text in conversation.fields.items() if is_a_try and text and name not in asks}
        # Of a try's record, a blank is a value too.
        for name, text in (cells | {name: conversation.fields.get(name, "") for name in recorded}).items():
            seen[_case_of(conversation), name, tuple(conversation.turn_fields)].add(text)
    differing: dict[object, set[str]] = defaultdict(set)
    for (case, name, _), texts in seen.items():
        differing[case] |= {name} if len(texts) > 1 else set()
    # A column that differs in several cases records every try. In just one, it may be a slip in typing.
    cases = Counter(name for names in differing.values() for name in names)
    everywhere = {name for name, count in cases.items() if count > 1}
    return {case: differing[case] | everywhere for case in map(_case_of, rows)}


def _with_records_named(conversation: Conversation, try_columns: set[str], files: FileSettings) -> Conversation:
    if "format_version" in conversation.row.values:
        return conversation
    of_a_log = recorded_columns(files) if conversation.logged else files.outcomes
    names = {*OUTPUT_COLUMNS, *TIMINGS, *of_a_log, *try_columns}
    return replace(conversation, recorded=tuple(name for name in conversation.fields if name in names))


def _open_ended(rows: Sequence[Conversation]) -> set[str]:
    """Gives the ids of the cases whose tries differ in what the user says."""
    said: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for conversation in rows:
        if conversation.id is not None and conversation.sample is not None and not conversation.one_turn:
            said[conversation.id].add(tuple(map(plain, conversation.asked.values())))
    named = {conversation.id for conversation in rows if conversation.open_ended and conversation.id is not None}
    return named | {case for case, scripts in said.items() if len(scripts) > 1}


def _merge(merged: dict[str, Conversation], question_id: str, conversation: Conversation) -> list[str]:
    """Fills in what the earlier rows of a question lacked, and names the columns in which this one disagrees."""
    first = merged.setdefault(question_id, replace(conversation))
    # A turn's row is held only against other rows of that turn.
    pairs = [(first.turn_fields.get(turn, {}), fields) for turn, fields in conversation.turn_fields.items()]
    differing = [
        name
        for earlier, fields in pairs or [(first.fields, conversation.fields)]
        for name, text in fields.items()
        if text and (earlier.get(name) or text) != text
    ]
    for name, earlier_texts, texts in (
        ("reference", first.references, conversation.references),
        (EXPECTED, first.expected, conversation.expected),
    ):
        differing += [name] * any(earlier_texts.get(turn, text) != text for turn, text in texts.items())
    fill_in(first, conversation)
    return differing
