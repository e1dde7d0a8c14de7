"""Makes a blind sheet for people to label, which shows them what the judge saw."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

from judgebench.data.judgments.mark_rows import ITEM, LABEL_HEADERS
from judgebench.data.judgments.raters import RATER
from judgebench.data.labelling.items import (
    LabelItem,
    PickedItem,
    by_item,
    item_codes,
    judgments_to_label,
    label_items,
    label_steps,
)
from judgebench.data.tables.rows import column_name
from judgebench.data.tables.writing import Cell, Sheet
from judgebench.messages import section
from judgebench.records import Judgment, Material
from judgebench.records.pooling import case_of, confidence
from judgebench.report.exports.sheets import Texts
from judgebench.report.material import material_of
from judgebench.report.result import Measured

_MOST_OFFERED = 11
# In place of a criterion that the judge was not asked there. It reads back as "not applicable".
_NOT_ASKED = "—"


def label_sheets(
    result: Measured,
    count: int,
    seed: int,
    unsure_below: float | None = None,
) -> tuple[Sheet, Sheet] | None:
    """Makes the sheet to label, and a sheet of instructions.

    None unless the run has one judge, and the answers that it judged.
    """
    judgments = judgments_to_label(result.judgments, result.rater)
    if unsure_below is None:
        items = label_items(judgments, result.answers, seed)[:count]
    else:
        sure = confidence(judgments)
        unsure = label_items([j for j in judgments if sure[case_of(j)] < unsure_below], result.answers, seed)
        items = [PickedItem(*astuple(item)) for item in unsure[:count]]
    if not items:
        return None
    words, first, texts = section(result.language, "sheet"), items[0], Texts(result)
    lines: list[str]
    header, lines, inputs = words[f"header_{first.mode}"], [], {}
    for name, judged in {j.criterion: j for j in judgments}.items():
        steps = label_steps(judged)
        lines = lines or [words[first.mode].format(low=steps and steps[0], high=steps and steps[-1])]
        choices = ["A", "B", words["tie"]] if first.opponent else steps or ["○", "×"]
        inputs[f"{header}: {name}" if name else header] = choices if len(choices) <= _MOST_OFFERED else []
        if name:
            entry = words["scale"].format(low=steps[0], high=steps[-1]) if steps else words["mark"]
            description = name if _is_case_criterion(judged) else judged.wording or name
            lines.append(f"{name}: {entry}" + ("" if description == name else f"\n{description}"))
    lines[1:1] = {j.material.description: None for j in judgments if j.material and j.material.description}
    lines += [words[key] for key in ("order" if unsure_below is None else "picked", "keep", "rater", "long", "return")]

    judged_on = by_item(judgments)
    shown = [_shown(item, judged_on(item), texts, words) for item in items]
    names = dict.fromkeys(name for row in sorted(shown, key=len, reverse=True) for name in row)
    columns = [name for name in names if name.startswith(words["answer"]) or any(row.get(name) for row in shown)]
    inputs["rater"] = []
    rows: list[list[Cell]] = []
    for item, row, code in zip(items, shown, item_codes(items), strict=True):
        asked = {f"{header}: {j.criterion}" if j.criterion else header for j in judged_on(item)} | {"rater"}
        cells = [None if name in asked else _NOT_ASKED for name in inputs]
        rows.append([*(row.get(name) for name in columns), *cells, code])
    # The code is wide enough not to make its row taller than the answer does.
    widths = dict.fromkeys(inputs, 18) | {ITEM: 60}
    title = words["instructions"]
    return (
        Sheet("labels", [*columns, *inputs, ITEM], rows, widths, inputs),
        Sheet(title, [title], [[line] for line in lines], {title: 110}),
    )


def _is_case_criterion(judged: Judgment) -> bool:
    return bool(judged.rule and judged.rule.origin == "case")


def _shown(
    item: LabelItem, judged: Sequence[Judgment], texts: Texts, words: Mapping[str, str]
) -> dict[str, str | None]:
    """Gives the texts that the labeller reads for one item, by header."""
    sides = dict(zip((" A", " B") if item.opponent else ("",), item.sides, strict=True))
    question = texts.questions.get(item.question_id)
    answers = [texts.answers[model, item.question_id, item.turn, sample] for model, sample in item.sides]
    material = material_of(question, answers, judged) if question else Material()

    def earlier(model: str, sample: int, turn: int) -> str:
        parts = {
            "question": texts.asked(model, item.question_id, turn, sample) or "",
            "reference": material.reference(turn),
            "answer": texts.said(model, item.question_id, turn, sample) or "",
        }
        return "\n\n".join(f"[{words[name]}]\n{text}" for name, text in parts.items() if text is not None)

    row: dict[str, str | None] = {
        words["earlier"] + side: "\n\n".join(earlier(*model_and_sample, turn) for turn in range(1, item.turn))
        for side, model_and_sample in sides.items()
    }
    row[words["question"]] = texts.asked(item.model, item.question_id, item.turn, item.sample)
    ending = {
        words["own_criteria"]: "\n".join(
            dict.fromkeys(f"{j.criterion}: {j.wording}" for j in judged if _is_case_criterion(j))
        ),
        words["reference"]: material.reference(item.turn),
        **{words["answer"] + side: answer.transcript for side, answer in zip(sides, answers, strict=True)},
    }
    ours = {column_name(name) for name in (*row, *ending, *LABEL_HEADERS, *RATER, ITEM, words["instructions"])}
    # A user's column must not pass for one of ours when the sheet is read back.
    columns = {f"original_{name}" if name.partition(":")[0] in ours else name: text for name, text in material.columns}
    return row | columns | ending
