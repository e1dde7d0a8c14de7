"""Writes a run's questions, answers and judgments in the layout of FastChat's llm_judge."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any, TypeVar

from judgebench.data.judgments.verdict_rows import FAILED_GRADE, FAILED_WINNER
from judgebench.data.questions.question_files import FAILURE_MARKER
from judgebench.identity import content_hash
from judgebench.records import Answer, Judgment, Question, Winner, plain_mode

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
Rows = list[dict[str, Any]]
VerdictOf = Callable[[Judgment, Judgment], Winner | None]

_FIRST_GAME: dict[Winner | None, str] = {"model": "model_1", "opponent": "model_2", "tie": "tie"}
_SECOND_GAME: dict[Winner | None, str] = {"model": "model_2", "opponent": "model_1", "tie": "tie"}


def fastchat_files(
    questions: Sequence[Question],
    answers: Sequence[Answer],
    judgments: Sequence[Judgment],
    verdict_of: VerdictOf | None = None,
) -> dict[str, Rows]:
    """Gives each file's rows, by relative path. FastChat has no place for people's labels or marks.

    `verdict_of` combines the two orders of a pair that has probabilities, as seen from the first.
    """
    files = {"question.jsonl": [_question_row(question) for question in questions]} if questions else {}
    by_model = _grouped(answers, lambda answer: answer.model)
    for model, name in file_names(by_model).items():
        conversations = _grouped(by_model[model], lambda answer: answer.question_id)
        files[f"model_answer/{name}.jsonl"] = [_answer_row(turns) for turns in conversations.values()]

    judged = [j for j in judgments if not j.person and j.question_id and not j.is_mark]
    # FastChat has one way to grade and one to compare, so a judge that had several goes by several names.
    modes = _grouped(dict.fromkeys((j.rater, j.kind, j.mode) for j in judged), lambda judge_key: judge_key[:2])
    by_judge = _grouped(
        judged,
        lambda j: (
            j.rater if len(modes[j.rater, j.kind]) == 1 or j.mode == plain_mode(j.kind) else f"{j.rater} ({j.mode})"
        ),
    )
    for judge, name in file_names(by_judge).items():
        if grades := [_grade_row(judge, j) for j in by_judge[judge] if j.opponent is None]:
            files[f"model_judgment/{name}_single.jsonl"] = grades
        if pairs := [_pair_row(judge, first, second, verdict_of) for first, second in _pairs(by_judge[judge])]:
            files[f"model_judgment/{name}_pair.jsonl"] = pairs
    return files


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def file_names(names: Iterable[str]) -> dict[str, str]:
    """Gives each name a safe file name. They stay distinct even on a file system that ignores case."""
    files: dict[str, str] = {}
    for name in names:
        safe = re.sub(r"[^\w.-]+", "_", name)[:60].strip("._") or "unnamed"
        taken = {name.casefold() for name in files.values()}
        choices = (safe if number == 1 else f"{safe}-{number}" for number in count(1))
        files[name] = next(file for file in choices if file.casefold() not in taken)
    return files


def _id(question_id: str | None) -> int | str | None:
    """Writes a numeric id as a number. `007` stays text, so that it reads back as the same id."""
    return int(question_id) if question_id and re.fullmatch(r"0|[1-9][0-9]{0,14}", question_id) else question_id


def _question_row(question: Question) -> dict[str, Any]:
    row = {"question_id": _id(question.id), "category": question.category or "general", "turns": list(question.turns)}
    optional = {
        "reference": [text or "" for text in question.references] or None,
        "required_temperature": question.required_temperature,
        # FastChat's own programs pass these over. We read them back.
        "system": question.system,
        "messages": [*map(asdict, question.history), {"role": "user", "content": question.turns[0]}]
        if question.history
        else None,
    }
    return {**row, **{name: value for name, value in optional.items() if value is not None}}


def _answer_row(turns: list[Answer]) -> dict[str, Any]:
    first = turns[0]
    samples = _grouped(sorted(turns, key=lambda a: (a.sample, a.turn)), lambda answer: answer.sample)
    texts = [
        [a.visible_text if a.status == "ok" else FAILURE_MARKER for a in sample_turns]
        for sample_turns in samples.values()
    ]
    return {
        "question_id": _id(first.question_id),
        "answer_id": content_hash([first.model, first.question_id, *texts]),
        "model_id": first.model,
        "choices": [
            {"index": index, "turns": texts[index], **({} if sample == index else {"sample": sample})}
            for index, sample in enumerate(samples)
        ],
    }


def _item(judge: str, judgment: Judgment) -> dict[str, Any]:
    return {
        "question_id": _id(judgment.question_id),
        "turn": judgment.turn,
        "judge": [judge, judgment.mode],
        **({"repeat": judgment.repeat} if judgment.repeat else {}),
        **({"model_sample": judgment.sample} if judgment.sample else {}),
        **({"opponent_sample": judgment.opponent_sample} if judgment.opponent_sample else {}),
    }


def _exchange(judgment: Judgment | None, prefix: str = "") -> dict[str, str]:
    prompts = [message.content for message in judgment.prompt if message.role == "user"] if judgment else []
    reply = FAILURE_MARKER if judgment and judgment.status == "failed" else ""
    return {
        f"{prefix}user_prompt": prompts[-1] if prompts else "",
        f"{prefix}judgment": judgment.reply if judgment and judgment.reply else reply,
    }


def _grade_row(judge: str, judgment: Judgment) -> dict[str, Any]:
    score = FAILED_GRADE if judgment.score is None else judgment.score
    return _item(judge, judgment) | {"model": judgment.model, "score": score} | _exchange(judgment)


def _pairs(judgments: list[Judgment]) -> Iterator[tuple[Judgment, Judgment | None]]:
    pairs = [judgment for judgment in judgments if judgment.opponent is not None]
    yield from ((judgment, None) for judgment in pairs if not judgment.one_order)
    both_orders = _grouped(
        (judgment for judgment in pairs if judgment.one_order),
        lambda j: (j.mode, j.question_id, j.turn, frozenset(j.sides), j.repeat),
    )
    for first, *others in both_orders.values():
        yield first, next((other for other in others if other.model != first.model), None)


def _pair_row(judge: str, first: Judgment, second: Judgment | None, verdict_of: VerdictOf | None) -> dict[str, Any]:
    if not first.one_order:
        games = _as_games(first.winner)
    elif second and verdict_of and first.probabilities and second.probabilities:
        games = _as_games(verdict_of(first, second))
    else:
        games = (
            _FIRST_GAME.get(first.winner, FAILED_WINNER),
            _SECOND_GAME.get(second.winner if second else None, FAILED_WINNER),
        )
    verdicts = {"model_1": first.model, "model_2": first.opponent, "g1_winner": games[0], "g2_winner": games[1]}
    return _item(judge, first) | verdicts | _exchange(first, "g1_") | _exchange(second, "g2_")


def _as_games(verdict: Winner | None) -> tuple[str, str]:
    """Gives the winners of two games that combine to this verdict."""
    if verdict == "inconsistent":
        return "model_1", "model_2"
    winner = _FIRST_GAME.get(verdict, FAILED_WINNER)
    return winner, winner
