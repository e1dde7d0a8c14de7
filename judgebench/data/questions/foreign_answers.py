"""Reads the answers in a row that another tool or a person wrote."""

import re
from dataclasses import replace

from judgebench.data.questions.conversations import CaseFile, Conversation
from judgebench.data.questions.extracted_text import ExtractedText
from judgebench.data.questions.question_files import FAILURE_MARKER
from judgebench.data.questions.turns import by_turn, turns_in
from judgebench.data.tables.reading import FileSettings
from judgebench.messages import worded
from judgebench.records import OUTPUT_COLUMNS, SYSTEM, TIMINGS, Answer, Question, only_reasoning

# The names that each note will list, by its key.
Notes = dict[str, list[str]]

# A message or a server's response that was saved as text. It could also be an honest answer, so it is only named.
_WRAPPER = re.compile(r"""\s*\[?\s*\{.{0,500}?["'](role|choices|thought)["']\s*:""", re.DOTALL)
_REASONING_MARKER = re.compile(r"</?think(ing)?>|\[/?THINK\]|<\|channel\|?>")


def foreign_answers(conversation: Conversation, question: Question, file: CaseFile, notes: Notes) -> list[list[Answer]]:
    """Reads a row's answers to a question, as a list of turns for each model and sample."""
    if conversation.guessed_models:
        notes["answer_columns_guessed"] += conversation.guessed_models
    is_a_try = conversation.sample is not None or question.open_ended
    outputs = {
        name: text
        for name, text in conversation.fields.items()
        if name in (*OUTPUT_COLUMNS, *TIMINGS, *recorded_columns(file.settings))
        or (is_a_try and not question.fields.get(name))
    }
    extras = {
        n: text for n, text in outputs.items() if n not in question.fields or text not in ("", question.fields[n])
    }
    if unused := [name for name, text in conversation.fields.items() if text and name not in question.fields | extras]:
        notes["answer_columns_unused"] += [name for name in unused if name not in notes["answer_columns_unused"]]
    models = []
    drawn = [
        (name, *sample_and_texts)
        for name, first in conversation.answers.items()
        for sample_and_texts in (conversation.samples or {conversation.sample or 0: first}).items()
    ]
    for name, sample, texts in drawn:
        model, asked, turns = name or file.name, conversation.asked, len(question.turns)
        asked, texts = _after_the_history(question, asked, texts)
        bare = not asked and not conversation.row.column("choices", "model_id")
        if bare and tuple(reply.text for reply in texts.values()) == question.turns:
            raise conversation.row.error(worded("turns_hold_the_question"))
        if each_turn := _listed_turns(conversation, texts, turns):
            texts = by_turn(each_turn, 1)
            if "lists_as_turns" not in conversation.notes:
                notes["answers_listed"].append(worded("model_on_id", model=model, id=question.id))
        if not asked and len(texts) == 2 * turns:
            # Older FastChat forks saved question, answer, question, answer.
            both = list(texts.values())
            asked = {turn: reply.text or "" for turn, reply in enumerate(both[::2], 1)}
            texts = dict(enumerate(both[1::2], 1))
        answers = []
        for turn, reply in texts.items():
            if turn > turns and not question.open_ended:
                raise conversation.row.error(worded("answer_to_absent_turn", turn=turn, id=question.id, turns=turns))
            answer = Answer(
                model=model,
                question_id=question.id,
                turn=turn,
                sample=sample,
                question=asked.get(turn) or question.turns[min(turn, turns) - 1],
                text=reply.text,
                truncated=reply.cut_off,
                extras=extras,
                steps=reply.steps,
                closing=reply.closing,
                unread=reply.unread,
            )
            if unknown := [part.name for part in reply.unread if part.hides != "names"]:
                notes["parts_unread"] += unknown
            if cause := _cause_of_failure(reply):
                answer = failed(answer, cause)
            if key := _remark(answer, reply, in_sheet=conversation.row.unit == "row"):
                notes[key].append(worded("model_on_id", model=model, id=question.id))
            answers.append(answer)
        models.append(answers)
    return models


def recorded_columns(files: FileSettings) -> tuple[str, ...]:
    """Gives the columns that belong to a try even where they are blank: its outcomes, and how it was set up."""
    return *SYSTEM, "greeting", *files.outcomes


def _after_the_history(
    question: Question, asked: dict[int, str], texts: dict[int, ExtractedText]
) -> tuple[dict[int, str], dict[int, ExtractedText]]:
    """Takes the case's fixed history off a log that begins with it."""
    fixed = len(question.script) - len(question.turns)
    fixed_replies = [message.content for message in question.history if message.role == "assistant"][-fixed:]
    if not fixed or len(asked) <= fixed or fixed_replies != [reply.text for reply in texts.values()][:fixed]:
        return asked, texts
    later_asked = {turn - fixed: text for turn, text in asked.items() if turn > fixed}
    return later_asked, {turn - fixed: reply for turn, reply in texts.items() if turn > fixed}


def failed(answer: Answer, cause: str) -> Answer:
    """Gives a copy of the answer that is marked as failed, with this cause."""
    return replace(answer, text=None, status="failed", error=cause)


def _listed_turns(conversation: Conversation, texts: dict[int, ExtractedText], turns: int) -> list[str | None] | None:
    """Splits a cell that answers a whole conversation into turns. A list that answers a plain question stays text."""
    if (
        len(texts) != 1
        or conversation.one_turn
        or conversation.row.column("messages", "choices", "turns", "question_1", "turn_1")
    ):
        return None
    [reply] = texts.values()
    items = turns_in(reply.text)
    if "lists_as_turns" in conversation.notes:
        return items
    return items if items and len(items) == turns > 1 and len(conversation.asked) != 1 else None


def _cause_of_failure(reply: ExtractedText) -> str | None:
    if reply.text is None:
        return reply.cause or worded("answer_is_null")
    if reply.text.strip() == FAILURE_MARKER:
        return worded("answer_is_a_marker", failure_marker=FAILURE_MARKER)
    return worded("answer_only_reasoning") if only_reasoning(reply.text) else None


def _remark(answer: Answer, reply: ExtractedText, *, in_sheet: bool) -> str | None:
    if answer.text is None:
        return "answers_only_reasoning" if only_reasoning(reply.text or "") else None
    if not answer.text.strip() and not answer.steps:
        return "answers_empty" if in_sheet else None  # a blank cell may be an oversight
    if reply.structure or _WRAPPER.match(answer.text):
        return "answers_structured"
    if answer.visible_text != answer.text:
        return "answers_reasoning_hidden"
    return "answers_reasoning_kept" if _REASONING_MARKER.search(answer.text) else None
