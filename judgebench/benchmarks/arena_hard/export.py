"""A run's answers and judgments as the tool keeps them, under arena_hard/."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from judgebench.analysis.estimator import grouped
from judgebench.benchmarks.arena_hard.score import Game, Version, by_model
from judgebench.benchmarks.arena_hard.style import style_counts
from judgebench.data.judgments.arena_hard_games import LEVELS
from judgebench.data.questions.question_files import FAILURE_MARKER
from judgebench.data.runs.fastchat_export import file_names
from judgebench.identity import content_hash
from judgebench.messages import note
from judgebench.records import Answer, Judgment

_LABELS: dict[object, str] = {(level.winner, level.strong): label for label, level in LEVELS.items()}


def files(
    version: Version, answers: Sequence[Answer], judges: Mapping[str, Sequence[Game]], category: str | None
) -> dict[str, str]:
    texts = {}
    models = grouped((answer for answer in answers if not answer.sample), lambda answer: answer.model)
    every = [game for games in judges.values() for game in games]
    names = file_names(dict.fromkeys([*models, *by_model(every)]))
    for model, own in models.items():
        texts[f"model_answer/{names[model]}"] = _lines(_answer_row(answer, version) for answer in own)
    for judge, folder in file_names(judges).items():
        for model, games in by_model([game for game in judges[judge] if _is_first(game)]).items():
            matches = grouped(games, lambda game: game.match).values()
            texts[f"model_judgment/{folder}/{names[model]}"] = _lines(_match_row(m, version, category) for m in matches)
    if models:
        note("arena_hard_export_tokens")
    if any(answer.sample for answer in answers) or not all(map(_is_first, every)):
        note("arena_hard_export_first")
    return {f"arena_hard/{name}.jsonl": text for name, text in texts.items()}


def _is_first(game: Game) -> bool:
    return not (game.model[1] or game.baseline[1] or game.judgment.repeat)


def _lines(rows: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def _answer_row(answer: Answer, version: Version) -> dict[str, Any]:
    text = answer.visible_text if answer.status == "ok" else FAILURE_MARKER
    counts, answer_id = style_counts(text), content_hash([answer.model, answer.question_id, text])
    if version == "v2.0":
        messages = [{"role": "user", "content": answer.question}, {"role": "assistant", "content": {"answer": text}}]
        return {
            "uid": answer.question_id,
            "ans_id": answer_id,
            "model": answer.model,
            "messages": messages,
            "metadata": counts,
        }
    choices = [{"index": 0, "turns": [{"content": text, "token_len": counts["token_len"]}]}]
    return {
        "question_id": answer.question_id,
        "answer_id": answer_id,
        "model_id": answer.model,
        "choices": choices,
        "conv_metadata": counts,
    }


def _match_row(orders: Sequence[Game], version: Version, category: str | None) -> dict[str, Any]:
    one = orders[0]
    by_first = {game.judgment.model: game.judgment for game in orders}
    row = {"judge": one.judgment.rater, "model": one.model[0], "baseline": one.baseline[0]}
    games = [_game(by_first.get(first), version) for first in (one.baseline[0], one.model[0])]
    question = one.judgment.question_id
    return (
        ({"uid": question, "category": category} if version == "v2.0" else {"question_id": question})
        | row
        | {"games": games}
    )


def _game(judgment: Judgment | None, version: Version) -> dict[str, Any]:
    prompt, reply = (judgment.prompt, judgment.reply or "") if judgment else ((), "")
    score = _LABELS.get((judgment.winner, judgment.strong)) if judgment else None
    if version == "v2.0":
        return {"score": score, "judgment": {"answer": reply}, "prompt": [asdict(message) for message in prompt]}
    return {"user_prompt": prompt[-1].content if prompt else "", "judgment": reply, "score": score}
