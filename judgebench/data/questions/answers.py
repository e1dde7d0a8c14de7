"""Reads answers from files: a run's own, FastChat's, sheets and OpenAI-style conversations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from judgebench.data.draws import SampleNumbers
from judgebench.data.questions.answer_files import answer_rows, read_answer_row
from judgebench.data.questions.conversations import CaseFile, Conversation, answer_files, missing_column
from judgebench.data.questions.embedded import EmbeddedQuestions, embedded_questions
from judgebench.data.questions.foreign_answers import Notes, failed, foreign_answers
from judgebench.data.questions.matching import QuestionIndex, plain
from judgebench.data.tables.rows import Row
from judgebench.errors import InputError
from judgebench.identity import content_hash, distinct_names
from judgebench.messages import note, some_of, unchecked, worded
from judgebench.records import Answer, Question

__all__ = ["EmbeddedQuestions", "answer_files", "answer_rows", "embedded_questions", "read_answers"]
_ANSWERS_LOST = ("answers_unmatched", "answers_replaced")


@dataclass(slots=True)
class _Turns:
    row: Row
    answers: dict[int, Answer]


def read_answers(files: Sequence[CaseFile], questions: Sequence[Question]) -> list[Answer]:
    """Gives the answers in these files to these questions, by model, question, sample and turn."""
    index = QuestionIndex(questions)
    notes: Notes = defaultdict(list)
    players: dict[tuple[str, str | None], dict[str, dict[int, _Turns]]] = defaultdict(dict)
    numbers = SampleNumbers()
    for file in files:
        rows = file.conversations
        ours = {
            n: read_answer_row(conversation.row)
            for n, conversation in enumerate(rows)
            if "format_version" in conversation.row.values
        }
        ours = dict(zip(ours, numbers.renumbered(list(ours.values())), strict=True))
        for position, conversation in enumerate(rows):
            question = _question(conversation, index)
            if question is None:
                notes["answers_unmatched"].append(conversation.id or f"{file.path.name} {conversation.row.numbered}")
                continue
            is_own_row = position in ours
            for answers in [[ours[position]]] if is_own_row else foreign_answers(conversation, question, file, notes):
                player = players[answers[0].model, content_hash(answers[0].traits) if is_own_row else None]
                samples = player.setdefault(question.id, {})
                earlier = samples.get(answers[0].sample)
                replaced = [earlier.answers[a.turn] for a in answers if a.turn in earlier.answers] if earlier else []
                if any(answer.error_code != "stopped" for answer in replaced):
                    notes["answers_replaced"].append(conversation.row.place)
                    if not conversation.one_turn:
                        samples.clear()
                turns = samples.setdefault(answers[0].sample, _Turns(conversation.row, {}))
                turns.answers |= {answer.turn: answer for answer in answers}
    if not players:
        raise InputError(
            worded(
                "no_answer_matches",
                paths=some_of(str(file.path) for file in files),
                answers_unmatched=some_of(notes["answers_unmatched"], 4),
                by_id=some_of(index.by_id, 4),
            )
        )
    if numbers.pooled:
        notes["samples_pooled"] = numbers.pooled
    all_answers: list[Answer] = []
    for (_, own_traits), player in players.items():
        drawn = [(turns, q) for q in questions for _, turns in sorted(player.get(q.id, {}).items())]
        answers = [answer for turns, q in drawn for answer in _completed(turns, q, notes)]
        if own_traits is None:
            ordered = sorted(answers, key=lambda a: (a.question_id, a.turn, a.sample))
            traits = {
                "answers": content_hash([(a.question_id, a.turn, a.transcript if a.steps else a.text) for a in ordered])
            }
            answers = [replace(answer, traits=traits) for answer in answers]
        all_answers += answers
    for key, names in notes.items():
        (unchecked if key in _ANSWERS_LOST else note)(key, count=len(names), names=some_of(names))
    rename = distinct_names((answer.model, answer.traits) for answer in all_answers)
    return [replace(answer, model=rename(answer.model, answer.traits)) for answer in all_answers]


def _question(conversation: Conversation, index: QuestionIndex) -> Question | None:
    if not conversation.answers:
        raise missing_column(conversation.row, "answer")
    if conversation.id is None and not conversation.asked:
        raise missing_column(conversation.row, "question")
    return index.find(conversation)


def _completed(turns: _Turns, question: Question, notes: Notes) -> list[Answer]:
    """Puts one conversation's answers in order, and fails every turn after a failed one."""
    question = question.as_tried([answer for _, answer in sorted(turns.answers.items())])
    if max(turns.answers) > len(question.turns):
        raise turns.row.error(worded("too_many_turns_answered", count=len(question.turns), id=question.id))
    answers: list[Answer] = []
    for turn, wording in enumerate(question.turns, 1):
        answer = turns.answers.get(turn)
        if answers and answers[-1].status == "failed" and (answer is None or answer.status == "ok"):
            unanswered = Answer(
                model=answers[-1].model,
                question_id=question.id,
                turn=turn,
                question=wording,
                text=None,
                traits=answers[-1].traits,
                sample=answers[-1].sample,
            )
            answer = failed(answer or unanswered, worded("earlier_turn_failed"))
        if answer is None:
            if turn < max(turns.answers):
                raise turns.row.error(worded("turn_unanswered", id=question.id, turn=turn))
            notes["answers_short"].append(worded("model_on_id", model=answers[0].model, id=question.id))
            break
        if answer.question != wording:
            if plain(answer.question) == plain(wording):
                answer = replace(answer, question=wording)
            else:
                notes["answers_reworded"].append(worded("model_on_id", model=answer.model, id=question.id))
        answers.append(answer)
    return answers
