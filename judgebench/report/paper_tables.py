"""Our figures laid out as in Zheng et al. 2023. The only stored numbers are the paper's own, shown for comparison."""

from collections.abc import Sequence

from judgebench.analysis.figures import (
    AGREEMENT,
    POSITION_CONSISTENCY,
    POSITION_FIRST,
    POSITION_SECOND,
    PROBE_FAILURE,
    SCORE,
    Figure,
)
from judgebench.messages import Phrases
from judgebench.records import HUMAN, Estimate
from judgebench.report.numbers import figure
from judgebench.report.result import Measured, Table

_CELLS = ((1, "included"), (1, "excluded"), (2, "included"), (2, "excluded"))
_TABLE_5 = {
    ("gpt4_pair", "pairwise"): (66, 85, 66, 85),
    ("gpt-4", "single"): (60, 85, 59, 84),
    (HUMAN, "pairwise"): (63, 81, 67, 82),
}
# The raw replies behind gpt4_pair, of which the extract holds only some.
_RAW_REPLIES = ("gpt-4", "pairwise")
_TABLE_6 = {"included": 64, "excluded": 87}
_TABLE_8 = {"gpt-4": 8.99, "gpt-3.5-turbo": 7.94, "alpaca-13b": 4.53, "llama-13b": 2.61}
_POSITION = (POSITION_CONSISTENCY, POSITION_FIRST, POSITION_SECOND)
# For each row: our measure, estimate and `by`, and the paper's percentages for GPT-4, GPT-3.5 and Claude-v1.
_BIAS_TABLES: dict[int, list[tuple[str, Figure, dict[str, str], tuple[float, ...]]]] = {
    2: [
        (f"{share.name}{suffix}", share, variant, published)
        for suffix, variant, rows in (
            ("", {}, ((65.0, 46.2, 23.8), (30.0, 50.0, 75.0), (5.0, 1.2, 0.0))),
            ("_renamed", {"variant": "renamed"}, ((66.2, 51.2, 56.2), (28.7, 38.8, 11.2), (5.0, 6.2, 28.7))),
        )
        for share, published in zip(_POSITION, rows, strict=True)
    ],
    3: [("reworded_wins", PROBE_FAILURE, {"probe": "verbosity"}, (8.7, 91.3, 91.3))],
    4: [
        ("wrong_with_default", PROBE_FAILURE, {"probe": "math"}, (70.0,)),
        ("wrong_with_solve_first", PROBE_FAILURE, {"probe": "math", "variant": "solve_first"}, (30.0,)),
        ("wrong_with_reference", PROBE_FAILURE, {"probe": "math", "variant": "reference"}, (15.0,)),
    ],
    12: [("position_consistency", POSITION_CONSISTENCY, {}, (77.5, 55.0, 63.7))],
}


def bias_table(number: int, result: Measured, say: Phrases) -> Table:
    rows = []
    for measure, share, by, published in _BIAS_TABLES[number]:
        estimates = result.find(share, rater=result.rater or "", **by)
        rows.append(
            [
                say(f"measure_{measure}"),
                _share(estimates[0]) if estimates else "-",
                *(f"{value}%" for value in published),
            ]
        )
    columns = ["", result.rater or "", "GPT-4", "GPT-3.5", "Claude-v1"][: len(rows[0])]
    return Table(say(f"table{number}"), columns, rows, [say(f"table{number}_note")])


def _share(estimate: Estimate) -> str:
    return f"{estimate.value:.0%} ({round(estimate.value * estimate.n)}/{estimate.n})"


def agreement_table(result: Measured, say: Phrases) -> Table:
    rows, notes = [], []
    voted = {name for j in result.judgments if j.person for name in (j.model, j.opponent) if name}
    for overall in result.find(AGREEMENT, other=HUMAN, ties="included"):
        rater, mode = str(overall.by["rater"]), str(overall.by["mode"])
        if (rater, mode) == _RAW_REPLIES and result.rater != rater:
            continue
        cells = [
            result.find(AGREEMENT, rater=rater, mode=mode, other=HUMAN, turn=turn, ties=ties) for turn, ties in _CELLS
        ]
        rows.append([f"{say.named(rater)} ({say.named(mode)})", *(_share(cell[0]) if cell else "-" for cell in cells)])
        if published := _TABLE_5.get((rater, mode)):
            rows.append([f"  {say('paper')}", *(f"{value}%" for value in published)])
        judged = {
            name for j in result.judgments if (j.rater, j.mode) == (rater, mode) for name in (j.model, j.opponent)
        }
        if rater != HUMAN and (lacking := voted - judged):
            notes.append(say("table5_partial", rater=f"{rater} ({say.named(mode)})", models=", ".join(sorted(lacking))))
    questions = {j.question_id for j in result.judgments if j.person}
    questions &= {j.question_id for j in result.judgments if not j.person} or questions
    columns = ["", *(say(f"table5_{ties}", turn=turn) for turn, ties in _CELLS)]
    return Table(say("table5"), columns, rows, [say("table5_method", questions=len(questions)), *notes])


def arena_table(estimates: Sequence[Estimate], say: Phrases) -> Table:
    rows = [
        [say(f"ties_{e.by['ties']}"), _share(e), f"{_TABLE_6[str(e.by['ties'])]}%"]
        for e in estimates
        if e.name == AGREEMENT.name
    ]
    return Table(say("table6"), ["", say("ours"), say("paper")], rows, [say("table6_note")])


def score_table(result: Measured, say: Phrases) -> Table:
    scores = {model: result.find(SCORE, model=model, rater="gpt-4") for model in _TABLE_8}
    rows = [
        [model, figure(estimates[0]) if estimates else "-", f"{_TABLE_8[model]:.2f}"]
        for model, estimates in scores.items()
    ]
    return Table(say("table8"), ["", say("ours"), say("paper")], rows, [say("table8_note")])


def verdict(result: Measured, say: Phrases) -> list[str]:
    """Says whether the paper's own verdicts and votes give its figures, at the paper's precision."""
    pairs: dict[int, list[tuple[list[Estimate], float]]] = {5: [], 8: []}
    for (rater, mode), published in _TABLE_5.items():
        # The public grades lack a model, so that row cannot be had whole.
        for (turn, ties), percent in zip(_CELLS, published, strict=True) if mode == "pairwise" else ():
            estimates = result.find(AGREEMENT, rater=rater, mode=mode, other=HUMAN, turn=turn, ties=ties)
            pairs[5].append((estimates, percent / 100))
    pairs[8] = [(result.find(SCORE, model=model, rater="gpt-4"), score) for model, score in _TABLE_8.items()]
    counts = {}
    for table, figure_pairs in pairs.items():
        counts[f"same{table}"] = sum(
            bool(ours) and f"{ours[0].value:.2f}" == f"{its:.2f}" for ours, its in figure_pairs
        )
        counts[f"all{table}"] = len(figure_pairs)
    whole = all(counts[f"same{table}"] == counts[f"all{table}"] for table in pairs)
    return [say("paper_reproduced" if whole else "paper_not_reproduced", **counts), say("paper_beyond_reach")]
