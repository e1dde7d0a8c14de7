"""Reads each row of questions or answers as a conversation, whichever layout it has."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from judgebench.data.labelling.vote_store import battle_rows, is_store
from judgebench.data.layouts import case_sheet
from judgebench.data.layouts.known import in_our_columns
from judgebench.data.layouts.other_tools import PASSAGES
from judgebench.data.questions.chat_logs import (
    Chat,
    MalformedChatError,
    has_reply,
    history_of,
    log_with_calls,
    read_messages,
    records_calls,
)
from judgebench.data.questions.columns import ANSWER, CATEGORY, ID, MODEL, QUESTION, REFERENCE, SAMPLE, UNLISTED, USUAL
from judgebench.data.questions.dialects import is_chat, response_messages
from judgebench.data.questions.extracted_text import ExtractedText, ending_of, extract_text, with_ending
from judgebench.data.questions.turns import by_turn, choice_texts, list_in, listed, object_in, try_numbers, turns_in
from judgebench.data.questions.unread import names_in, unread
from judgebench.data.run_folder import ANSWERS, table_files
from judgebench.data.tables.reading import BROKEN, FileSettings, read_rows
from judgebench.data.tables.rows import Row, as_text, column_name
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.records import CHECKLIST, GOAL, REMARKS, Message

_QUESTION_COLUMNS = {*ID, *QUESTION, *REFERENCE, *CATEGORY, "turn", "turns", "messages", "required_temperature"}
_LAYOUT_COLUMNS = {"question_1", "turn_1", "text", "user_input", "conversations", "custom_id", "chosen", "rejected"}
_ANSWER_COLUMNS = {*ANSWER, *MODEL, "choices", "answer_id", "tstamp", "generate_params", "metadata"}
# Never taken for a model's answers in a sheet with one column for each model.
CONTEXT_COLUMNS = {"spec", "context", "system", "source", "no", "no.", "#", "番号", "仕様", "備考"}
CONTEXT_COLUMNS |= {"note", "notes", "comment", "comments", "remarks", "コメント", "メモ", "理由", "reason"}
CONTEXT_COLUMNS |= {"specification", "rules", "policy", "document", "expected", "仕様書", "文脈", "規約", "期待値"}
_USUAL_COLUMNS = {CHECKLIST, *(name for names in USUAL.values() for name in names)}
CONTEXT_COLUMNS |= {*PASSAGES, *REMARKS, *_USUAL_COLUMNS, "重要度", "優先度", "priority", "severity"}
_LIST_OF_TEXTS = re.compile(r"""\[\s*["'].*["']\s*\]\W?\Z""", re.DOTALL)
_HISTORY_AND_RECORDED = TypeAdapter(tuple[tuple[Message, ...], tuple[str, ...]])
# Columns that may name a tool which was never called.
_NO_RECORD = re.compile(
    r"^((available_)?tools|functions|system(_prompt)?|greeting|goal|目的)$|expect|gold|期待|forbid|禁止"
)
_OF_CALLS = re.compile(r"tool|call|action|step|function|ツール")
_NUMBERED = re.compile(r"(question|turn|reference|answer)_?([1-9]\d?)")
_MODEL_COLUMN = re.compile(r"(?:answer|回答)[\s_:(（-]+(.+?)[)）]?|(.+?)[\s_-]+answer", re.IGNORECASE)


@dataclass(slots=True)
class Conversation:
    """Holds what one row says, as texts by turn. A row with a `turn` column holds only that turn."""

    row: Row
    id: str | None
    asked: dict[int, str] = field(default_factory=dict)
    history: tuple[Message, ...] = ()
    references: dict[int, str] = field(default_factory=dict)
    # By model, None where the file names none.
    answers: dict[str | None, dict[int, ExtractedText]] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)
    # The fields that are a try's record, and no part of its case.
    recorded: tuple[str, ...] = ()
    one_turn: bool = False
    # By turn: the fields of its own row, and the expected results that are in no checklist.
    turn_fields: dict[int, dict[str, str]] = field(default_factory=dict)
    expected: dict[int, str] = field(default_factory=dict)
    # The columns that were taken for models only because nothing else explains them.
    guessed_models: tuple[str, ...] = ()
    # FastChat's `choices`, by sample. The first is also in `answers`.
    samples: dict[int, dict[int, ExtractedText]] = field(default_factory=dict)
    # Which try of its case it is, and whether its tries differ in what the user says.
    sample: int | None = None
    open_ended: bool = False
    # Whether it is a log of messages, holds a server's whole response, and would show a call of a tool.
    logged: bool = False
    whole_response: bool = False
    records_calls: bool = False
    # The keys of the notes that this row calls for.
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CaseFile:
    """Stands for a file of questions or answers, which is read once, when its conversations are first asked for."""

    path: Path
    # The name for a model that the file does not name.
    name: str
    settings: FileSettings
    holds_answers: bool = True

    @cached_property
    def conversations(self) -> list[Conversation]:
        return read_conversations(self.path, self.settings, answers=self.holds_answers)


def answer_files(paths: Sequence[Path], files: FileSettings) -> list[CaseFile]:
    """Gives the files of answers that these files and folders hold."""
    return [CaseFile(path, name, files) for path, name in table_files(paths, ANSWERS).items()]


def read_conversations(path: Path, files: FileSettings, *, answers: bool) -> list[Conversation]:
    """Reads a file's rows. With `answers`, a bare `turns` or `text` holds answers, and otherwise questions."""
    expected = _QUESTION_COLUMNS | _LAYOUT_COLUMNS | _USUAL_COLUMNS | (_ANSWER_COLUMNS if answers else set())
    context = CONTEXT_COLUMNS | {column_name(name) for name in files.columns}
    conversations: list[Conversation] = []
    latest: dict[str | None, Conversation] = {}
    noted: dict[str, list[str]] = defaultdict(list)
    if is_store(path):
        rows = battle_rows(path)
    else:
        asking = (*QUESTION, *USUAL["question"], "question_1", "turn_1", "turns", "user_input")
        if files.goal_asks:
            asking, expected = (*asking, *GOAL), expected | {*GOAL}
        rows = read_rows(path, files, expected, [asking, (*ANSWER, *USUAL["answer"])][: 1 + answers], logs=answers)
        rows = case_sheet.adapted(in_our_columns(rows, files, answers=answers), files)
    tries = try_numbers(rows) if answers else None
    # Otherwise `messages` only asks, and other columns answer.
    whole_logs = answers and any(has_reply(list_in(row.get("messages")) or []) for row in rows)
    malformed: list[MalformedChatError] = []
    for position, row in enumerate(rows):
        if tries:
            row = replace(row, values={name: value for name, value in row.values.items() if name not in SAMPLE})
        try:
            conversation = _conversation(row, answers, context, files.answer_columns, whole_logs, files.kept)
        except MalformedChatError as error:
            malformed.append(error)
            if not answers or len(malformed) == len(rows):
                raise malformed[0] from None
            conversation = _unreadable(row, str(error), context)
        conversation.sample = tries[position] if tries else None
        for key in conversation.notes:
            noted[key].append(row.numbered)
        model = row.text(*MODEL)
        if conversation.id is None and (row.turn() or 1) > 1:
            if model not in latest:
                raise row.error(worded("later_turn_needs_id"))
            _continue(latest[model], conversation)
        else:
            latest[model] = conversation
            conversations.append(conversation)
    for key, places in noted.items():
        note(key, path=path, count=len(places), names=some_of(places))
    if any(conversation.records_calls for conversation in conversations):
        for conversation in (case for case in conversations if case.logged or case.whole_response):
            for replies in conversation.answers.values():
                replies |= {turn: reply._replace(steps=reply.steps or ()) for turn, reply in replies.items()}
    return conversations


def asked_in(row: Row) -> Conversation:
    """Reads a row for its questions alone."""
    return _conversation(row, False, set(), [], False)


def _unreadable(row: Row, cause: str, context: set[str]) -> Conversation:
    """Turns a malformed log into a case with a failed answer, so that it is counted."""
    question, answer = {"role": "user", "content": worded("log_unreadable")}, {"role": "assistant", "content": None}
    values = {name: value for name, value in row.values.items() if name not in (*QUESTION, *ANSWER, BROKEN)}
    conversation = _conversation(
        replace(row, values=values | {"messages": [question, answer]}), True, context, [], True
    )
    conversation.answers = {row.text(*MODEL): {1: ExtractedText(None, cause)}}
    conversation.id, conversation.open_ended = conversation.id or row.place, True
    conversation.notes.append("logs_malformed")
    return conversation


def _read_log(conversation: Conversation, messages: list[Any], *, is_whole: bool) -> Chat:
    """Reads a log's messages, and records its system message and greeting in the conversation.

    With `is_whole`, no answer follows, so a last message of the user's closes the conversation.
    """
    chat = read_messages(conversation.row, messages)
    last = len(chat.asked)
    if is_whole and last not in chat.replies and last - 1 in chat.replies:
        chat.replies[last - 1] = chat.replies[last - 1]._replace(closing=chat.asked.pop(last).text)
        conversation.notes.append("logs_end_on_the_user")
    if is_whole and not (chat.asked and chat.replies and all(asked.text for asked in chat.asked.values())):
        raise MalformedChatError(str(conversation.row.error(worded("log_one_sided"))))
    if is_whole and (reply := chat.replies.get(len(chat.asked))) and reply.steps and not reply.text:
        conversation.notes.append("logs_end_on_a_call")
    conversation.logged, conversation.records_calls = True, records_calls(conversation.row, messages)
    opening = {"system": chat.system, "greeting": chat.greeting}
    conversation.fields |= {name: text for name, text in opening.items() if text is not None}
    return chat


def _fix_history(conversation: Conversation, chat: Chat) -> None:
    """Makes all before the last message a fixed history, if the assistant has spoken and the user speaks last."""
    if not (chat.replies or chat.greeting) or not chat.asked or (last := len(chat.asked)) in chat.replies:
        return
    if any(reply.steps for reply in chat.replies.values()):
        raise conversation.row.error(worded("history_with_calls"))
    conversation.history = history_of(chat, last)
    conversation.fields.pop("greeting", None)
    chat.asked, chat.replies = {1: chat.asked[last]}, {}


def missing_column(row: Row, name: str) -> InputError:
    """Builds the error for a column that a row lacks or leaves blank."""
    if name in row.values:
        return row.error(worded("cell_empty", name=name))
    return row.error(worded("column_not_found", name=name, values=some_of(row.headers.values())))


def fill_in(first: Conversation, later: Conversation) -> None:
    """Gives a question what its first row lacked, from a later row of it."""
    first.asked, first.references = later.asked | first.asked, later.references | first.references
    first.expected, first.fields = later.expected | first.expected, _filled_from(first.fields, later.fields)
    first.recorded = tuple(dict.fromkeys(first.recorded + later.recorded))
    first.turn_fields = first.turn_fields | {
        turn: _filled_from(first.turn_fields.get(turn, {}), fields) for turn, fields in later.turn_fields.items()
    }


def _filled_from(first: dict[str, str], later: dict[str, str]) -> dict[str, str]:
    return later | {name: text for name, text in first.items() if text or name not in later}


def _continue(first: Conversation, later: Conversation) -> None:
    if later.asked.keys() & first.asked.keys():
        raise later.row.error(worded("turn_given_twice"))
    fill_in(first, later)
    for model, texts in later.answers.items():
        first.answers.setdefault(model, {}).update(texts)
    for sample, texts in later.samples.items():
        first.samples.setdefault(sample, {}).update(texts)


def _conversation(
    row: Row, answers: bool, context: set[str], named: list[str], whole_logs: bool, kept: Collection[str] = ()
) -> Conversation:
    turn = row.turn()
    conversation = Conversation(row, row.id(*ID), one_turn=turn is not None)
    start = turn or 1
    if "format_version" in row.values:
        return _own_conversation(conversation, start)
    numbered = {name: match for name in row.values if (match := _NUMBERED.fullmatch(name))}
    if row.column(*QUESTION, "turns"):
        # Beside one question, `answer_1` and `answer_2` are two models and not two turns.
        numbered = {}
    used = {row.column(*names) for names in (ID, QUESTION, REFERENCE, CATEGORY)} | set(numbered)
    used |= {"turn", "turns", "messages", "required_temperature", UNLISTED}

    replies: dict[int, ExtractedText] = {}
    question, answer = _question(conversation), row.get(*ANSWER)
    asked = by_turn(question if isinstance(question, list) else [question], start)
    reference = listed(row, *REFERENCE) if "turns" in row.values else [row.get(*REFERENCE)]
    if "lists_as_turns" in conversation.notes:
        reference = turns_in(row.get(*REFERENCE)) or reference
    references = by_turn(reference[0] if reference and isinstance(reference[0], list) else reference, start)
    for name, match in numbered.items():
        {"reference": references, "answer": replies}.get(match[1], asked)[int(match[2])] = extract_text(
            row.values[name]
        )
    whole_chat = answer if answers and is_chat(answer) else question if is_chat(question) else None
    messages = _messages(row) or whole_chat
    with_calls = answers and not is_chat(answer) and log_with_calls(messages, row.get(*QUESTION), answer)
    if messages := with_calls or messages:
        elsewhere = row.column(*ANSWER, "choices", *map(column_name, named)) or _model_columns(row)
        replied = with_calls or is_chat(answer) or (whole_logs and not elsewhere)
        chat = _read_log(conversation, messages, is_whole=bool(answers and replied))
        if not answers:
            _fix_history(conversation, chat)
        # A row for one turn may hold the messages of that turn alone.
        shift = start - 1 if len(chat.asked) == 1 else 0
        asked = {turn + shift: words for turn, words in chat.asked.items()}
        replies |= {turn + shift: words for turn, words in chat.replies.items()}
    elif bare := row.column("turns") or (
        None if row.column(*(ANSWER if answers else QUESTION)) else row.column("text")
    ):
        used.add(bare)
        texts = by_turn(listed(row, bare) if bare == "turns" else [row.get(bare)], start)
        if answers and not row.column("choices", *ANSWER):
            replies = texts
        else:
            asked = texts or asked
    conversation.asked, conversation.references = _filled(asked), _filled(references)
    if any(text.structure for text in (*asked.values(), *references.values())):
        conversation.notes.append("structures_as_text")

    if answers:
        used |= _ANSWER_COLUMNS - set(ANSWER) | {row.column(*ANSWER)}
        if row.column(*map(column_name, named)):
            used |= _read_named_columns(conversation, named, start)
        elif column := row.column(*ANSWER):
            value = row.values[column]
            # A message's parts are a list too, but one text.
            if isinstance(value, list) and extract_text(value).structure and not (whole_chat or with_calls):
                replies |= by_turn(value, start)
            elif not is_chat(value) and not with_calls:
                alone = value[0] if isinstance(value, list) and len(value) == 1 and whole_chat else value
                replies |= by_turn([alone], max(asked or [start]))
        elif choices := listed(row, "choices"):
            replies = by_turn(choice_texts(row, choices[0]), start)
            conversation.samples = {_sample(c, n): by_turn(choice_texts(row, c), start) for n, c in enumerate(choices)}
        elif not replies:
            used |= _read_model_columns(
                conversation, [name for name in row.values if name not in used | context], start
            )
        if response_messages(answer) is not None:
            conversation.whole_response = True
            conversation.records_calls |= bool(row.get("tools"))
    if numbered:
        # A sheet has as many columns as its longest conversation.
        replies = {turn: text for turn, text in replies.items() if text.text or turn in conversation.asked}
    if replies:
        conversation.answers[row.text(*MODEL)] = replies
    system_message = conversation.fields.get("system")
    conversation.fields |= {
        name: as_text(value) or "" for name, value in row.values.items() if name and name not in used
    }
    if replies and (conversation.logged or conversation.whole_response):
        _take_in_other_columns(conversation, replies, {*context, *kept})
    if "system" in conversation.fields and isinstance(blocks := row.get("system"), list):
        conversation.fields["system"] = extract_text(blocks).text or ""
    if system_message:
        both = dict.fromkeys([conversation.fields["system"], system_message])
        conversation.fields["system"] = "\n\n".join(filter(None, both))
    conversation.open_ended = bool(answers and conversation.logged and row.text(*GOAL))
    if turn is not None:
        conversation.turn_fields = {turn: conversation.fields}
    if isinstance(unlisted := row.get(UNLISTED), list):
        conversation.expected = _filled(by_turn(unlisted, start))
    elif unlisted:
        conversation.expected = {max(conversation.asked, default=start): unlisted}
    return conversation


def _take_in_other_columns(conversation: Conversation, replies: dict[int, ExtractedText], known: set[str]) -> None:
    """Lets a log's last reply know of a failure, or of calls, that its row keeps in columns of their own."""
    row, last = conversation.row, max(replies)
    calls = sum(len(reply.steps or ()) for reply in replies.values())
    parts = []
    for name in (name for name in conversation.fields if name not in known and not _NO_RECORD.search(name)):
        cell = object_in(row.values[name])
        if isinstance(cell, list) and len(cell) > calls and _OF_CALLS.search(name):
            parts.append(unread(name, {name: cell}, "calls"))
        elif (isinstance(cell, list | dict) or _OF_CALLS.search(name)) and (names := names_in(cell)):
            parts.append(unread(name, " ".join(sorted(names)), "names"))
    has_error = "error" not in known and (row.text("error") or "").lower() not in ("", "false", "0", "none", "{}", "[]")
    # Beside `messages`, a status may be that of a ticket or of a test.
    ending = "error" if has_error else ending_of(row.values | ({} if conversation.whole_response else {"status": None}))
    replies[last] = with_ending(replies[last]._replace(unread=(*replies[last].unread, *parts)), ending)


def _messages(row: Row) -> list[Any]:
    try:
        if cause := row.get(BROKEN):
            raise row.error(cause)
        messages = listed(row, "messages")
        if "messages" in row.values and not messages and not row.column(*QUESTION, "turns"):
            raise row.error(worded("cell_empty", name="messages"))
    except InputError as error:
        raise MalformedChatError(str(error)) from None
    return messages


def _sample(choice: Any, position: int) -> int:
    """Gives the sample number of one of FastChat's choices: its position, unless our export has stated a later one."""
    stated = choice.get("sample") if isinstance(choice, dict) else None
    return stated if isinstance(stated, int) and stated > position else position


def _question(conversation: Conversation) -> Any:
    """Reads the question's cell as a text, turns or messages.

    A list in a cell is turns, unless a plain answer beside it shows that the list itself is what was asked.
    """
    row = conversation.row
    value = row.get(*QUESTION)
    if not isinstance(value, str):
        # The parts of one message are not turns.
        return value if extract_text(value).structure else extract_text(value)
    if is_chat(messages := list_in(value)):
        return messages
    turns = None if conversation.one_turn else turns_in(value)
    if turns and (not row.text(*ANSWER) or turns_in(row.get(*ANSWER))):
        conversation.notes.append("lists_as_turns")
        return turns
    # Also a list that is too damaged to be read.
    return ExtractedText(value, structure=_LIST_OF_TEXTS.match(value) is not None)


def _filled(texts: dict[int, ExtractedText]) -> dict[int, str]:
    return {turn: extracted.text for turn, extracted in texts.items() if extracted.text and extracted.text.strip()}


def _own_conversation(conversation: Conversation, turn: int) -> Conversation:
    values = conversation.row.values
    conversation.asked = {turn: text} if (text := as_text(values.get("question"))) else {}
    conversation.references = {turn: text} if (text := as_text(values.get("reference"))) else {}
    conversation.answers = {conversation.row.text("model"): {turn: ExtractedText(as_text(values.get("text")))}}
    conversation.fields = values["fields"] if isinstance(values.get("fields"), dict) else {}
    conversation.expected = {turn: text} if (text := as_text(values.get("expected"))) else {}
    conversation.open_ended = values.get("open_ended") is True
    try:
        conversation.history, conversation.recorded = _HISTORY_AND_RECORDED.validate_python(
            (values.get("history", ()), values.get("recorded", ()))
        )
    except ValidationError as error:
        raise conversation.row.error(worded("not_an_answer_row", loc="history", msg=error.errors()[0]["msg"])) from None
    conversation.turn_fields = {turn: cells} if isinstance(cells := values.get("turn_fields"), dict) else {}
    return conversation


def _read_named_columns(conversation: Conversation, named: list[str], turn: int) -> set[str]:
    row = conversation.row
    for header in named:
        if (name := column_name(header)) not in row.values:
            raise row.error(worded("answer_column_not_found", header=header, values=some_of(row.headers.values())))
        conversation.answers[_model_name(row.headers[name])] = by_turn([row.values[name]], turn)
    return set(map(column_name, named))


def _read_model_columns(conversation: Conversation, columns: list[str], turn: int) -> set[str]:
    row = conversation.row
    if row.column(*MODEL):
        return set()
    marked = {name: match[0] for name in columns if (match := _MODEL_COLUMN.fullmatch(row.headers[name]))}
    models = {name: _model_name(header) for name, header in marked.items()}
    if not models:
        models = {name: row.headers[name] for name in columns if name and not name.startswith("unnamed:")}
        conversation.guessed_models = tuple(models.values())
    for name, model in models.items():
        conversation.answers[model] = by_turn([row.values[name]], turn)
    return set(models)


def _model_columns(row: Row) -> list[str]:
    return [name for name in row.values if name not in REFERENCE and _MODEL_COLUMN.fullmatch(name)]


def _model_name(header: str) -> str:
    match = _MODEL_COLUMN.fullmatch(header)
    model = (match[1] or match[2]) if match else header
    return header if model.isdigit() else model
