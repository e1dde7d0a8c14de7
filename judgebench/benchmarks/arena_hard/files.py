"""Reads and writes the result files of Arena-Hard's own tool."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from judgebench.analysis.estimator import grouped
from judgebench.benchmarks.arena_hard.score import STRONG_WEIGHT, Game, Version, by_model, style_counts
from judgebench.benchmarks.fastchat_export import file_names
from judgebench.data.judgments.files import JudgmentFile
from judgebench.data.judgments.other_tools import LEVELS, UNNAMED_BASELINE, Labels, games
from judgebench.data.judgments.raters import rater_of
from judgebench.data.questions.matching import plain
from judgebench.data.questions.question_files import FAILURE_MARKER
from judgebench.data.questions.turns import listed
from judgebench.data.tables.rows import Row
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.modes.arena_hard import ArenaHard
from judgebench.messages import note, worded
from judgebench.records import Answer, Failure, Judgment, Preference, Question, Source, Subject, Winner

_BATTLE = {"question_id", "model_a", "model_b", "winner"}
_WINNERS: dict[str | None, Winner] = {"model_a": "model", "model_b": "opponent", "tie": "tie"}
_LABELS: dict[object, str] = {(level.winner, level.strong): label for label, level in LEVELS.items()}


def are_games(rows: Sequence[Row]) -> bool:
    """Whether the rows are the tool's judgments, each of which lists its `games`."""
    return bool(rows) and "games" in rows[0].values


def judged_games(rows: Sequence[Row], name: str, baseline: Sequence[Answer], labels: Labels) -> JudgmentFile:
    """Reads the tool's judgment rows, and works out the baseline where they do not name it."""
    recorded, theirs = JudgmentFile(), {answer.question_id: answer for answer in baseline}
    # v0.1 names no baseline, but its prompts quote the baseline's answers.
    quoted = [
        plain(answer.visible_text) in plain(prompt)
        for row in rows
        if (answer := theirs.get(row.id("question_id", "uid") or "")) and (prompt := _first_prompt(row))
    ]
    unnamed = baseline[0].model if baseline and 2 * sum(quoted) >= len(quoted) else UNNAMED_BASELINE
    if baseline and not quoted and not all(row.text("baseline") for row in rows):
        note("arena_hard_baseline_assumed", file=rows[0].path.name, baseline=unnamed)
    for row in rows:
        # The question's own category is finer than the row's.
        judgments = [
            j.by(mode=ArenaHard.name).on(category=None) for j in games(row, rater_of(row, name, False), unnamed, labels)
        ]
        recorded.judgments += judgments
        recorded.places += [row.place] * len(judgments)
    return recorded


def _first_prompt(row: Row) -> str | None:
    match listed(row, "games"):
        case [{"user_prompt": str(prompt)}, *_]:
            return prompt
    return None


def _battles_of(rows: Sequence[Row]) -> list[list[Row]]:
    return list(grouped(rows, lambda row: (row.id("question_id"), row.text("model_b"))).values())


def are_battles(rows: Sequence[Row]) -> bool:
    """Whether the rows are the tool's file of battles.

    People's votes may have the same columns, but not one `model_a` throughout and two rows or more of each pair.
    """
    if not rows or any(row.values.keys() != _BATTLE for row in rows):
        return False
    return len({row.text("model_a") for row in rows}) == 1 and len(rows) > 1.5 * len(_battles_of(rows))


def battles(rows: Sequence[Row], rater: str) -> JudgmentFile:
    """Reads battles as judgments in both orders.

    `model_a` is the baseline in both games. A strong game has three rows, and an unreadable game has none.
    """
    recorded, source = JudgmentFile(), Source(rater, ArenaHard.name, "preference")
    for pair_rows in _battles_of(rows):
        row, (first, second) = pair_rows[0], _two_games(pair_rows)
        subject = Subject(row.id("question_id"), row.text("model_a") or "", row.text("model_b"), one_order=True)
        swapped = subject._replace(model=subject.opponent or "", opponent=subject.model)
        recorded.judgments += [
            Judgment(source, subject, first),
            Judgment(source, swapped, second.swapped() if isinstance(second, Preference) else second),
        ]
        recorded.places += [row.place] * 2
    return recorded


def _two_games(rows: Sequence[Row]) -> tuple[Preference, Preference | Failure]:
    """Splits one pair's rows into its two games.

    Where the rows do not tell which order was the strong or the readable one, it is taken to be the first.
    """
    if wrong := next((row for row in rows if row.text("winner") not in _WINNERS), None):
        raise wrong.error(worded("winner_not_known", winners=", ".join(map(str, _WINNERS))))
    winners = [_WINNERS[row.text("winner")] for row in rows]
    for size in (STRONG_WEIGHT, 1):
        first, rest = _game(winners[:size]), winners[size:]
        if first and (second := _game(rest) if rest else Failure(worded("no_recorded_verdict"))):
            return first, second
    raise rows[0].error(worded("not_two_games", count=len(rows)))


def _game(winners: Sequence[Winner]) -> Preference | None:
    strong = len(winners) == STRONG_WEIGHT and set(winners) in ({"model"}, {"opponent"})
    return Preference(winners[0], strong=strong) if strong or len(winners) == 1 else None


def only_on_questions(questions: Sequence[Question], recorded: JudgmentFile, path: Path) -> JudgmentFile:
    """Keeps only the judgments on these questions.

    The files of v2.0 also hold creative writing, which has another baseline and another score.
    """
    asked = {question.id for question in questions}
    kept = [number for number, judgment in enumerate(recorded.judgments) if judgment.question_id in asked]
    if not kept:
        raise InputError(worded("other_arena_hard_version", path=path))
    if others := {judgment.question_id for judgment in recorded.judgments} - asked:
        note("arena_hard_other_questions", file=path.name, count=len(others))
    return replace(recorded, judgments=[recorded.judgments[n] for n in kept], places=[recorded.places[n] for n in kept])


def exported(
    version: Version, answers: Sequence[Answer], judges: Mapping[str, Sequence[Game]], category: str | None
) -> dict[str, str]:
    """Gives the tool's files of answers and judgments, by path. They hold only the first sample and repeat."""
    texts = {}
    models = grouped((answer for answer in answers if not answer.sample), lambda answer: answer.model)
    every = [game for played in judges.values() for game in played]
    names = file_names(dict.fromkeys([*models, *by_model(every)]))
    for model, model_answers in models.items():
        texts[f"model_answer/{names[model]}"] = _lines(_answer_row(answer, version) for answer in model_answers)
    for judge, folder in file_names(judges).items():
        for model, played in by_model([game for game in judges[judge] if _is_first(game)]).items():
            matches = grouped(played, lambda game: game.match).values()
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
    games = [_exported_game(by_first.get(first), version) for first in (one.baseline[0], one.model[0])]
    question = one.judgment.question_id
    return (
        ({"uid": question, "category": category} if version == "v2.0" else {"question_id": question})
        | row
        | {"games": games}
    )


def _exported_game(judgment: Judgment | None, version: Version) -> dict[str, Any]:
    prompt, reply = (judgment.prompt, judgment.reply or "") if judgment else ((), "")
    score = _LABELS.get((judgment.winner, judgment.strong)) if judgment else None
    if version == "v2.0":
        return {"score": score, "judgment": {"answer": reply}, "prompt": [asdict(message) for message in prompt]}
    return {"user_prompt": prompt[-1].content if prompt else "", "judgment": reply, "score": score}
