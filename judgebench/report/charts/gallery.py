"""Which charts a run has."""

import re

from judgebench.messages import Phrases
from judgebench.report.boards import Board, boards
from judgebench.report.charts.agreement import agreement_by_gap
from judgebench.report.charts.chart import Chart
from judgebench.report.charts.learning_curve import learning_curve
from judgebench.report.charts.standings import heat_map, leaderboard, radar
from judgebench.report.result import RunResult


def suffix_of(position: int, board: Board) -> str:
    """The first rater's charts have plain names, so that they line up from run to run."""
    return re.sub(r"[^0-9A-Za-z-]+", "_", f"_{position}_{board.rater[:40]}_{board.mode}") if position > 1 else ""


def charts_of(result: RunResult) -> dict[str, Chart]:
    """By name. None is drawn yet."""
    say = Phrases(result.language, "page")
    ranked = boards(result, say)
    charts = {name: make(result, say) for name, make in result.charts.items()}
    charts["learning_curve"] = learning_curve(result, ranked[0], say) if ranked else None
    for position, board in enumerate(ranked, start=1):
        suffix = suffix_of(position, board)
        charts[f"leaderboard{suffix}"] = leaderboard(board, say)
        charts[f"categories{suffix}"] = radar(result, board, say)
        charts[f"head_to_head{suffix}"] = heat_map(result, board, say)
    charts["agreement_by_gap"] = agreement_by_gap(result, say)
    return {name: chart for name, chart in charts.items() if chart}
