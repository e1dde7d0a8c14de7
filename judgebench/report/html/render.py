"""Puts a run's page together."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import ACCURACY, CASE_PASS_RATE, CORRECTED, SCORE, figure_of
from judgebench.analysis.ranking import errors_could_reverse, is_shown_ahead, lead_over, tied_for_best
from judgebench.messages import Phrases, section
from judgebench.records import GRADE_SCALE, Estimate
from judgebench.report.boards import Board, boards
from judgebench.report.cautions import Caution, cautions
from judgebench.report.charts.canvas import RATE_AXIS
from judgebench.report.charts.chart import Chart
from judgebench.report.charts.gallery import chart_suffix, charts_of
from judgebench.report.criteria import markings
from judgebench.report.findings import headlines
from judgebench.report.html import listings
from judgebench.report.html.cases import browser_data
from judgebench.report.html.templates import fill, script_json, static
from judgebench.report.html.verdicts import check_name, check_wording
from judgebench.report.numbers import flattened, number
from judgebench.report.own_figures import all_tables
from judgebench.report.result import RunResult
from judgebench.stats.intervals import FEWEST_QUESTIONS

# A full stop within quotes or brackets ends no sentence.
_FIRST_SENTENCE = re.compile(r"(?:“[^”]*”|「[^」]*」|\([^)]*\)|.)*?(?:\.(?= |$)|。|$)", re.S)
_LONGEST_KEPT_WHOLE = 90
# A statement of four words or more, with its evidence after a colon.
_CLAIM = re.compile(r"((?:[^ :“]+ ){3,}[^ :“]+): ")
_INTERVAL = re.compile(r" \[[-+\d.%]+, [-+\d.%]+\]")
_MOST_BREAKDOWNS = 24
_MOST_MODELS_BROKEN_DOWN = 40


class Heading(NamedTuple):
    title: str
    # Whatever the first finding says beyond the title.
    detail: str


def heading(result: RunResult, first_finding: str, doubts: Sequence[Caution], say: Phrases) -> Heading:
    """Gives the winner or the main figure, if that is what the run is about, or else the finding's first sentence."""
    if title := _sweep_winner(result, say) if result.info.sweep else _standing(result, doubts, say):
        return Heading(title, first_finding)
    match = _FIRST_SENTENCE.match(first_finding)
    sentence = match[0] if match else first_finding
    if len(sentence) <= _LONGEST_KEPT_WHOLE:
        title = sentence
    else:
        claim = _CLAIM.match(sentence)
        title = f"{claim[1]}." if claim else _INTERVAL.sub("", sentence)
    return Heading(title, first_finding.removeprefix(title).strip())


def _sweep_winner(result: RunResult, say: Phrases) -> str | None:
    jobs = result.details.get("jobs")
    states = [job["state"] for job in jobs] if isinstance(jobs, list) else []
    # A gate that did not pass matters more than who won.
    if not result.info.tied_for_best or not set(states) <= {"finished", "failed", "gate_passed"}:
        return None
    best = {model for tied in result.info.tied_for_best.values() for model in tied}
    if len(best) > 1:
        return say("title_sweep_tied")
    if failed := states.count("failed"):
        return say("title_sweep_partial", model=best.pop(), count=failed)
    opponent = result.details.get("opponent")
    title = say("title_sweep_best_against" if opponent else "title_sweep_winner", model=best.pop(), opponent=opponent)
    return say("title_with_errors" if result.details.get("errors_could_reverse") else "title", answer=title)


def _standing(result: RunResult, doubts: Sequence[Caution], say: Phrases) -> str | None:
    """Words the winner or the main figure as a title. None if the run's answer is something else, such as a gate."""
    is_corrected = any(e.has_interval for measure in CORRECTED for e in result.find(measure.calibrated))
    if result.lead or result.opening or result.find(ACCURACY) or is_corrected or not (rankings := result.rankings()):
        return None
    ranked = rankings[0]
    title = _winner(result, ranked, say) if len(ranked) > 1 else _main_figure(ranked[0], say)
    leads = filter(None, (lead_over(other, ranked, result.estimates) for other in ranked[1:]))
    if any(caution.severe and caution.rater == ranked[0].by.get("rater") for caution in doubts):
        key = "title_doubted"
    elif result.info.status == "failed":
        key = "title_partial"
    else:
        key = "title_with_errors" if any(map(errors_could_reverse, leads)) else "title"
    return title and say(key, answer=title)


def _winner(result: RunResult, ranked: list[Estimate], say: Phrases) -> str | None:
    if ranked[0].questions < FEWEST_QUESTIONS:
        return say("title_too_few", count=len(ranked))
    if len(ranked) > 2:
        tied = tied_for_best(ranked, result.estimates)
        if len(tied) == 1:
            return say("title_best", model=tied[0], count=len(ranked))
        return say("title_tied", tied=len(tied), count=len(ranked)) if tied else None
    if lead := lead_over(ranked[1], ranked, result.estimates):
        key = "title_beats" if is_shown_ahead(lead) else "title_level"
        return say(key, model=lead.by["model"], opponent=lead.by["opponent"])
    return None


def _main_figure(estimate: Estimate, say: Phrases) -> str | None:
    figure, model, value = figure_of(estimate), estimate.by.get("model"), number(estimate, estimate.value)
    if figure is CASE_PASS_RATE:
        passed, count = round(estimate.value * estimate.n), estimate.n + estimate.failed
        return say(
            "title_tries" if estimate.n > estimate.questions else "title_cases", model=model, passed=passed, count=count
        )
    if figure is SCORE:
        return say("title_score", model=model, value=value, top=f"{(estimate.scale or GRADE_SCALE)[1]:g}")
    return say("title_figure", model=model, value=value, figure=figure.title(say.language)) if model else None


def render_report(result: RunResult, charts: Mapping[str, Chart] | None = None) -> str:
    """Renders a run as one HTML page. Pass the `charts` that are also saved as files, so that each is drawn once."""
    charts = charts_of(result) if charts is None else charts
    say, phrases = Phrases(result.language, "page"), Phrases(result.language)
    script = static("links.js", "tabs.js", "examples.js", "cases.js", "browser.js", "place.js")
    browser = browser_data(result, say)
    marked = markings(result)
    findings = headlines(result, phrases) or [say("report")]
    leaderboards, doubts = boards(result, say), cautions(result, phrases)
    panels = [_panel(result, board, say, charts, chart_suffix(n, board)) for n, board in enumerate(leaderboards, 1)]
    page = fill(
        "report.html",
        result.language,
        result=result,
        tables=list(all_tables(result, phrases)),
        heading=heading(result, findings[0], doubts, say),
        findings=findings[1:],
        order=_order_of_sections(result, leaderboards, has_marks=bool(browser and browser["marked"])),
        cautions=doubts,
        examples={group: [] for group in result.bars} | grouped(result.examples, lambda example: example.group),
        bars_title=next((figure_of(bar).title(say.language) for bars in result.bars.values() for bar in bars), None),
        leading_charts=_inline(charts, *result.charts, "learning_curve"),
        panels=_main_board_first(result, panels),
        agreement=listings.agreement(result, say),
        scatter=Markup().join(_inline(charts, "agreement_by_gap")),
        bias=listings.bias(result, say),
        errors=listings.errors(result, say),
        rate_axis=RATE_AXIS,
        check_name=check_name,
        check_wording=check_wording,
        criteria=[marking for marking in marked if marking.criteria],
        tallies=[m for m in marked if m.rater is marked[0].rater] if browser and browser["marked"] else [],
        browser=browser,
        browser_json=script_json(browser),
        info=_about_the_run(result, say),
        style=static("page.css", "browser.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return str(page)


def _order_of_sections(result: RunResult, leaderboards: list[Board], has_marks: bool) -> list[str]:
    """Lists the page's sections, with those that hold the run's answer first."""
    first = []
    if result.bars or (result.examples and result.examples[0].badges):
        # The kinds of failure, or the cases that a gate rests on.
        first.append("examples")
    if result.info.task == "compare" and not first:
        first += ["main_table", "examples", "tables"]
    elif not all(table.supplement for table in result.tables):
        first += ["tables", "charts", "examples"]
    elif leaderboards and len(leaderboards[0].models) > 1:
        first += ["charts", "leaderboard", "tables"]
    cases = ["questions"] if has_marks else []
    usual = ["charts", *cases, "criteria", "tables", "examples", "leaderboard", "agreement", "bias", "questions", "run"]
    return list(dict.fromkeys([*first, *usual]))


def _main_board_first(result: RunResult, panels: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Puts first the leaderboard that the page's title is about, since the first one is open."""
    by = next((ranked[0].by for ranked in result.rankings()), {})
    return sorted(
        panels, key=lambda panel: (panel["board"].rater, panel["board"].mode) != (by.get("rater"), by.get("mode"))
    )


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


def _about_the_run(result: RunResult, say: Phrases) -> list[tuple[str, str]]:
    """Lists the run's set-up and usage as (label, value), in the reader's language."""
    # A task's tables say the same as its lists and mappings, in words.
    in_tables = [key for key, value in result.details.items() if isinstance(value, Mapping | list)]
    settings = flattened(result.info.stored() | dict.fromkeys([*in_tables, "unchecked"]))
    words = section(say.language, "page")

    def label(key: str) -> str:
        """Words each step of a dotted key. One with no phrase, such as a model's own setting, stays as it is."""
        group, dot, rest = key.partition(".")
        return words.get(f"about_{group}", group) + (f": {words.get(f'about_{rest}', rest)}" if dot else "")

    def value(key: str, text: str) -> str:
        if key in ("status", "gate", "verdict") or text in ("True", "False"):
            return words.get(f"value_{text.lower()}", text)
        return say.term(text) if key == "mode" else say.name(text) if key == "judge" else text

    return [(label(key), value(key, text)) for key, text in settings.items() if text]
