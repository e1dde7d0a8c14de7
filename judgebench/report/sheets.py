"""A run as spreadsheets: its results, and a blind sheet for people to label."""

from collections.abc import Mapping, Sequence

from judgebench.data.judgments.label_sheet_rows import ITEM, LABEL_HEADERS
from judgebench.data.judgments.raters import RATER
from judgebench.data.labelling.item_codes import item_codes
from judgebench.data.labelling.items import LabelItem, label_items, label_mode
from judgebench.data.tables.rows import column_name
from judgebench.data.tables.writing import Cell, Sheet
from judgebench.records import GRADE_SCALE, Judgment, MarkRule, Mode
from judgebench.report.result import RunResult

_WORDS = {
    "en": {
        "question": "question",
        "earlier": "earlier turns",
        "reference": "reference",
        "answer": "answer",
        "tie": "tie",
        "instructions": "instructions",
        "single": "Grade each answer from 1 (worst) to 10 (best).",
        "pairwise": "Write A or B for the better answer, or tie. The sides are shuffled in every row.",
        "factcheck": "Write ○ if every statement in the answer is true, and × if any is false.",
        "rubric": "Mark each answer on each criterion.",
        "mark": "○ (pass) or × (fail)",
        "scale": "a number from {:g} to {:g}",
        "order": "Work from the top and skip nothing, as skipping hard rows spoils the sample. You may stop anywhere.",
        "keep": "Keep the `item` column and the headers as they are. Add a column for comments if you like.",
        "rater": "If several people label, write your name under `rater` in each of your rows.",
        "long": "A long text may not fit its row: select the cell to read all of it.",
        "return": "Save this file and give it to judgebench as votes=FILE.",
    },
    "ja": {
        "question": "質問",
        "earlier": "これまでの会話",
        "reference": "模範解答",
        "answer": "回答",
        "tie": "引き分け",
        "instructions": "記入方法",
        "single": "各回答を 1（最低）から 10（最高）で採点してください。",
        "pairwise": "良いほうの回答を A か B で、同等なら「引き分け」と記入してください。左右は行ごとに無作為です。",
        "factcheck": "回答の記述がすべて正しければ ○、誤りが一つでもあれば × を記入してください。",
        "rubric": "各回答を観点ごとに判定してください。",
        "mark": "○（合格）または ×（不合格）",
        "scale": "{:g} から {:g} の数値",
        "order": "上から順に、飛ばさずに記入してください（難しい行を飛ばすと偏ります）。途中でやめても構いません。",
        "keep": "item 列と見出しは変更しないでください。コメント用の列は追加できます。",
        "rater": "複数人で記入する場合は、担当した各行の rater 列に名前を書いてください。",
        "long": "長い文章は行に収まらないことがあります。セルを選択すると全文を読めます。",
        "return": "保存したファイルを votes=ファイル名 で judgebench に渡してください。",
    },
}
_FIGURES = ("value", "low", "high", "n", "questions", "failed", "p_value", "chance")


class _Texts:
    def __init__(self, result: RunResult) -> None:
        self.questions = {question.id: question for question in result.questions}
        self.answers = {(answer.model, answer.question_id, answer.turn): answer for answer in result.answers}

    def asked(self, model: str, question_id: str | None, turn: int) -> str | None:
        if answer := self.answers.get((model, question_id or "", turn)):
            return answer.question
        question = self.questions.get(question_id or "")
        return question.turns[turn - 1] if question and turn <= len(question.turns) else None

    def said(self, model: str | None, question_id: str | None, turn: int) -> str | None:
        answer = self.answers.get((model or "", question_id or "", turn))
        return answer.visible_text if answer else None


def result_sheets(result: RunResult) -> list[Sheet]:
    """The estimates, and a row for each verdict."""
    breakdowns = list(dict.fromkeys(key for estimate in result.estimates for key in estimate.by))
    estimates: list[dict[str, Cell]] = [
        {"name": e.name}
        | {key: e.by.get(key) for key in breakdowns}
        | {key: getattr(e, key) for key in _FIGURES}
        | dict(zip(("bound_low", "bound_high"), e.bounds or (None, None), strict=True))
        | {"rough": "yes" if e.rough else None}
        for e in result.estimates
    ]
    texts = _Texts(result)
    verdicts = [_verdict_row(judgment, texts) for judgment in result.judgments]
    return [
        _sheet("estimates", estimates, ("name", "value", "low", "high")),
        _sheet("verdicts", verdicts, ("verdict",)),
    ]


def _verdict_row(j: Judgment, texts: _Texts) -> dict[str, Cell]:
    winners = {"model": j.model, "opponent": j.opponent}
    verdict: Cell = winners.get(j.winner, j.winner) if j.winner else j.score
    if j.passed is not None:
        verdict = "pass" if j.passed else "fail"
    return {
        "question_id": j.question_id,
        "turn": j.turn,
        "category": j.category,
        "rater": j.rater,
        "mode": j.mode,
        "model": j.model,
        "opponent": j.opponent,
        "criterion": j.criterion,
        "repeat": j.repeat or None,
        "count": None if j.weight == 1 else j.weight,
        "question": texts.asked(j.model, j.question_id, j.turn),
        "answer": texts.said(j.model, j.question_id, j.turn),
        "opponent_answer": texts.said(j.opponent, j.question_id, j.turn),
        "verdict": verdict,
        "score": j.score if j.is_mark else None,
        # A mark's reply covers every criterion, so it is shown only when it could not be read.
        "reason": j.reason or (None if j.is_mark and j.status == "ok" else j.reply),
        "status": j.status,
        "error": j.error,
    }


def _sheet(title: str, rows: Sequence[Mapping[str, Cell]], always: Sequence[str]) -> Sheet:
    """Without the columns that no row uses."""
    names = rows[0] if rows else always
    columns = [name for name in names if name in always or any(row[name] is not None for row in rows)]
    return Sheet(title, columns, [[row[name] for name in columns] for row in rows])


def label_sheets(
    result: RunResult, count: int, seed: int, descriptions: Mapping[str, str] | None = None
) -> tuple[Sheet, Sheet] | None:
    """The sheet and its instructions. None unless the run has one judge, and the answers that it judged."""
    own = [j for j in result.judgments if not j.person and j.rater == result.rater]
    # A comparison may come with the fact checks that were made for it.
    own = [j for j in own if j.opponent is not None] or own
    own = [j for j in own if label_mode(j.mode) == label_mode(own[0].mode)]
    items = label_items(own, result.answers, seed)[:count]
    if not items:
        return None
    words, mode, texts = _WORDS[result.language], items[0].mode, _Texts(result)
    label = LABEL_HEADERS[mode][result.language]
    lines, inputs = [words[mode]], {label: _choices(mode, None, words)}
    if mode == "rubric":
        rules = {j.criterion: j.rule or MarkRule() for j in own if j.criterion}
        inputs = {f"{label}: {name}": _choices(mode, rule.scale, words) for name, rule in rules.items()}
        for name, rule in rules.items():
            entry = words["scale"].format(*rule.scale) if rule.scale else words["mark"]
            description = (descriptions or {}).get(name, name)
            lines.append(f"{name}: {entry}" + ("" if description == name else f"\n{description}"))
    lines += [words[key] for key in ("order", "keep", "rater", "long", "return")]

    shown = [_shown(item, texts, words) for item in items]
    names = dict.fromkeys(name for row in sorted(shown, key=len, reverse=True) for name in row)
    columns = [name for name in names if name.startswith(words["answer"]) or any(row.get(name) for row in shown)]
    inputs["rater"] = []
    rows: list[list[Cell]] = [
        [*(row.get(name) for name in columns), *[None] * len(inputs), code]
        for row, code in zip(shown, item_codes(items), strict=True)
    ]
    # The code is wide enough not to make its row taller than the answer does.
    widths = dict.fromkeys(inputs, 18) | {ITEM: 60}
    title = words["instructions"]
    return (
        Sheet("labels", [*columns, *inputs, ITEM], rows, widths, inputs),
        Sheet(title, [title], [[line] for line in lines], {title: 110}),
    )


def _choices(mode: Mode, scale: tuple[float, float] | None, words: Mapping[str, str]) -> list[str]:
    if mode == "pairwise":
        return ["A", "B", words["tie"]]
    if scale := GRADE_SCALE if mode == "single" else scale:
        return [str(n) for n in range(int(scale[0]), int(scale[1]) + 1)] if scale[1] - scale[0] <= 10 else []
    return ["○", "×"]


def _shown(item: LabelItem, texts: _Texts, words: Mapping[str, str]) -> dict[str, str | None]:
    """What the labeller reads, by header."""
    sides = dict(zip((" A", " B") if item.opponent else ("",), item.models, strict=True))
    row: dict[str, str | None] = {}
    for side, model in sides.items():
        row[words["earlier"] + side] = "\n\n".join(
            f"[{words['question']}]\n{texts.asked(model, item.question_id, turn) or ''}\n\n"
            f"[{words['answer']}]\n{texts.said(model, item.question_id, turn) or ''}"
            for turn in range(1, item.turn)
        )
    row[words["question"]] = texts.asked(item.model, item.question_id, item.turn)
    ending = {words["answer"] + side: texts.said(model, item.question_id, item.turn) for side, model in sides.items()}
    if question := texts.questions.get(item.question_id):
        ending = {words["reference"]: question.reference(item.turn)} | ending
        labels = [header for names in LABEL_HEADERS.values() for header in names.values()]
        ours = {column_name(name) for name in (*row, *ending, *labels, *RATER, ITEM, words["instructions"])}
        # A user's column must not pass for one of ours when the sheet is read back.
        for name, text in question.fields.items():
            row[f"original_{name}" if name.partition(":")[0] in ours else name] = text
    return row | ending
