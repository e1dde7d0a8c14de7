"""Reads and writes AlpacaEval's model_outputs.json and annotations.json."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from judgebench.benchmarks.alpaca_eval.scoring import duels_by_model
from judgebench.benchmarks.base import Judged
from judgebench.benchmarks.fastchat_export import file_names
from judgebench.data.judgments.other_tools import instruction_id
from judgebench.data.questions.extracted_text import extract_text
from judgebench.data.questions.foreign_answers import failed
from judgebench.data.tables.reading import rows_if_json
from judgebench.messages import note, some_of, worded
from judgebench.records import Answer, Question, only_reasoning

# The columns of an answer and of its model's name: in outputs, and in annotations.
_SIDES = (("output", "generator"), ("output_2", "generator_2"))


def read_outputs(path: Path, name: str, questions: Sequence[Question]) -> list[Answer] | None:
    """Reads the answers in a file of outputs or annotations. None for a file in any other layout."""
    rows = rows_if_json(path)
    side = next((side for side in _SIDES if rows and rows[0].values.keys() >= {"instruction", side[0]}), None)
    if side is None:
        return None
    by_id, answers, unknown = {question.id: question for question in questions}, dict[tuple[str, str], Answer](), []
    for row in rows:
        if (question := by_id.get(instruction_id(row.text("instruction") or ""))) is None:
            unknown.append(str(row.number))
            continue
        model, reply = row.text(side[1]) or name, extract_text(row.get(side[0]))
        if (model, question.id) in answers:
            raise row.error(worded("instruction_answered_twice", model=model))
        answer = Answer(model=model, question_id=question.id, question=question.turns[0], text=reply.text)
        if reply.text is None:
            answer = failed(answer, reply.cause or worded("answer_is_null"))
        elif only_reasoning(reply.text):
            answer = failed(answer, worded("answer_only_reasoning"))
        answers[model, question.id] = replace(answer, truncated=reply.cut_off)
    if unknown:
        note("instructions_unknown", file=path.name, count=len(unknown), rows=some_of(unknown))
    return list(answers.values())


def exported_files(judged: Judged, baseline: str) -> dict[str, str]:
    """Lays out a run as AlpacaEval's results/ folder, with the rows in the order of the instructions."""
    asked = {q.id: {"dataset": q.category, "instruction": q.turns[0]} for q in judged.questions}
    kept = [answer for answer in judged.answers if answer.status == "ok" and not answer.sample]
    if len(kept) < len(judged.answers):
        note("alpaca_export_leaves_out", count=len(judged.answers) - len(kept))
    texts = {(answer.model, answer.question_id): answer.visible_text for answer in kept}
    folders = file_names(dict.fromkeys(answer.model for answer in judged.answers))
    files: dict[str, list[dict[str, object]]] = {
        f"{folder}/model_outputs.json": [
            {**row, "output": texts[model, question], "generator": model}
            for question, row in asked.items()
            if (model, question) in texts
        ]
        for model, folder in folders.items()
    }
    judges = [rater for rater in judged.raters if rater.compares and not rater.judgments[0].person]
    for judge, place in zip(judges, file_names(f"{j.name} {j.mode}" for j in judges).values(), strict=True):
        for model, duels in duels_by_model(judged, judge, baseline).items():
            first = {d.outcome.question: d.outcome.value for d in duels if d.texts and d.outcome.samples == (0, 0)}
            if first:
                files[f"{folders[model]}/{place}/annotations.json"] = [
                    {
                        **row,
                        "output_1": texts[baseline, question],
                        "generator_1": baseline,
                        "output_2": texts[model, question],
                        "generator_2": model,
                        "annotator": judge.name,
                        "preference": None if (chance := first[question]) is None else 1 + chance,
                    }
                    for question, row in asked.items()
                    if question in first
                ]
    return {
        f"alpaca_eval/{name}": json.dumps(rows, ensure_ascii=False, indent=2) + "\n" for name, rows in files.items()
    }
