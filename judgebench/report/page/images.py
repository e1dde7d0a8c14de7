"""The main charts as files, for MLflow's artifact viewer."""

import re

from judgebench.messages import Phrases
from judgebench.report.page import charts
from judgebench.report.page.boards import boards
from judgebench.report.result import RunResult

_MOST_RATERS = 4


def chart_images(result: RunResult) -> dict[str, bytes]:
    """By file name. The first rater's have plain names, so that they line up from run to run."""
    say = Phrases(result.language, "page")
    drawn = {"agreement_by_gap": charts.agreement_by_gap(result, say)}
    for position, board in enumerate(boards(result, say)[:_MOST_RATERS], start=1):
        rater = re.sub(r"[^0-9A-Za-z-]+", "_", f"_{position}_{board.rater[:40]}_{board.mode}")
        suffix = rater if position > 1 else ""
        drawn[f"leaderboard{suffix}"] = charts.leaderboard(result, board)
        drawn[f"categories{suffix}"] = charts.radar(result, board)
        drawn[f"head_to_head{suffix}"] = charts.heat_map(result, board)
    return {f"{name}.svg": svg.encode() for name, svg in drawn.items() if svg}
