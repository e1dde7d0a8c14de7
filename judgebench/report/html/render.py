"""Puts a run's page together."""

import base64
import hashlib
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import figure_of
from judgebench.messages import Phrases
from judgebench.report.boards import Board, boards
from judgebench.report.cautions import cautions
from judgebench.report.charts.canvas import RATE_AXIS
from judgebench.report.charts.chart import Chart
from judgebench.report.charts.gallery import charts_of, suffix_of
from judgebench.report.criteria import markings
from judgebench.report.findings import headlines
from judgebench.report.html import listings
from judgebench.report.html.cases import browser_data
from judgebench.report.html.templates import fill, script_json, static
from judgebench.report.numbers import flattened
from judgebench.report.own_figures import all_tables
from judgebench.report.result import RunResult

_MOST_BREAKDOWNS = 24
_MOST_MODELS_BROKEN_DOWN = 40


def render_report(result: RunResult, charts: Mapping[str, Chart] | None = None) -> str:
    """Pass the `charts` that are also saved as files, and each is drawn only once."""
    charts = charts_of(result) if charts is None else charts
    say, phrases = Phrases(result.language, "page"), Phrases(result.language)
    script = static("links.js", "tabs.js", "examples.js", "cases.js", "browser.js", "place.js")
    browser = browser_data(result, say)
    marked = markings(result)
    page = fill(
        "report.html",
        result.language,
        result=result,
        tables=list(all_tables(result, phrases)),
        findings=headlines(result, phrases),
        cautions=cautions(result, phrases),
        examples={group: [] for group in result.bars} | grouped(result.examples, lambda example: example.group),
        leading_charts=_inline(charts, *result.charts, "learning_curve"),
        panels=[
            _panel(result, board, say, charts, suffix_of(n, board)) for n, board in enumerate(boards(result, say), 1)
        ],
        agreement=listings.agreement(result, say),
        scatter=Markup().join(_inline(charts, "agreement_by_gap")),
        bias=listings.bias(result, say),
        trouble=listings.trouble(result, say),
        rate_axis=RATE_AXIS,
        criteria=[marking for marking in marked if marking.criteria],
        tallies=[m for m in marked if m.rater is marked[0].rater] if browser and browser["marked"] else [],
        browser=browser,
        browser_json=script_json(browser),
        info=flattened(result.info.stored() | _said_elsewhere(result)).items(),
        style=static("page.css", "browser.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return str(page)


def _inline(charts: Mapping[str, Chart], *names: str) -> list[Markup]:
    return [Markup(charts[name].svg) for name in names if name in charts]


def _panel(result: RunResult, board: Board, say: Phrases, charts: Mapping[str, Chart], suffix: str) -> dict[str, Any]:
    tables = []
    for field in ("category", "turn"):
        parts = board.parts(result, field)
        if len(parts) > 1:
            labels = {part: say("turn", turn=part) if field == "turn" else part for part in sorted(parts)}
            shown = {label: parts[part] for part, label in list(labels.items())[:_MOST_BREAKDOWNS]}
            name = next(
                figure_of(estimate).title(say.language) for cells in parts.values() for estimate in cells.values()
            )
            every = [model for model in board.models if model in board.lead.cells or not board.behind]
            models = every[:_MOST_MODELS_BROKEN_DOWN]
            cut = len(shown) < len(parts) or len(models) < len(every)
            title = say(f"by_{field}", name=name)
            tables.append({"title": title, "parts": shown, "models": models, "cut": cut})
    drawn = _inline(charts, f"categories{suffix}", f"head_to_head{suffix}")
    return {"board": board, "charts": drawn, "breakdowns": tables}


def _said_elsewhere(result: RunResult) -> dict[str, None]:
    """A task's tables say the same as its lists and mappings, in words."""
    own = [key for key, value in result.details.items() if isinstance(value, Mapping | list)]
    return dict.fromkeys([*own, "unchecked"])
