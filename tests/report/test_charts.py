import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest

from judgebench.api import Results
from judgebench.messages import collected_notes
from judgebench.records import Estimates, RunInfo
from judgebench.report.charts.gallery import charts_of
from judgebench.report.html.render import render_report
from judgebench.report.result import RunResult
from tests.report.runs import contest, estimate, graded, hostile, swept, trained

JUDGE = {"rater": "judge", "mode": "pairwise"}


def lines(result, name, label, panel=0):
    return [line for line in Results(result).chart(name).axes[panel].lines if line.get_label() == label]


def texts(result, name, tag="text"):
    return [node.text for node in ElementTree.fromstring(charts_of(result)[name].svg).findall(f".//{{*}}{tag}")]


@pytest.mark.parametrize(("questions", "dashed"), [(3, []), (12, [True]), (30, [False])])
def test_a_missing_interval_has_no_bar_and_a_rough_one_is_dashed(questions, dashed):
    assert [bar.is_dashed() for bar in lines(graded(questions), "leaderboard", "_interval")] == dashed


def test_the_heat_map_reads_row_against_column():
    tips = texts(contest(), "head_to_head", "title")
    # 22 wins and one inconsistent verdict, of the 23 that did not fail.
    assert any(re.match(r"ant vs bee: 97\.8% .*~, n=23, 1 error", tip) for tip in tips)
    cells = Results(contest()).chart("head_to_head").axes[0].texts
    written = {tuple(map(round, t.get_position())): t.get_text() for t in cells if "n=" not in t.get_text()}
    assert (written[1, 0], written[0, 1]) == ("98~", "2~")


def test_the_radar_needs_three_categories():
    assert "categories" not in charts_of(graded(2))
    assert lines(graded(3), "categories", "_outline")[0].get_ydata()[0] == pytest.approx(4 / 9)


def test_the_scatter_has_a_point_for_each_pair_of_models():
    estimates = []
    for opponent, gap in (("bee", 0.1), ("cat", 0.5), ("dog", 1.0)):
        pair = JUDGE | {"model": "ant", "opponent": opponent}
        estimates.append(estimate("win_rate_gap", gap, **pair | {"rater": "human"}))
        estimates.append(estimate("agreement", 0.9, other="human", ties="excluded", **pair))
    points = lines(RunResult(estimates=Estimates(estimates)), "agreement_by_gap", "_value")
    assert [point.get_xydata().tolist() for point in points] == [[[0.1, 0.9]], [[0.5, 0.9]], [[1.0, 0.9]]]


def test_a_long_leaderboard_is_whole_on_the_page_and_cut_in_the_image():
    ratings = [estimate("rating", 800 + n, model=f"m{n}", **JUDGE) for n in range(129)]
    result = RunResult(estimates=Estimates(ratings), lead=["Ranked."])
    assert render_report(result).count('scope="row"') == 129
    assert any("top 40 of 129" in text for text in texts(result, "leaderboard"))


def test_a_sweep_has_a_row_for_each_player_a_series_for_each_set_up_and_a_panel_for_each_measure():
    grades, wins = Results(swept()).chart("sweep").axes
    assert [label.get_text() for label in grades.get_yticklabels()] == ["small", "medium", "large"]
    assert (grades.get_xlim(), wins.get_xlim()) == ((1, 10), (0, 1))
    points = [(round(p.get_ydata()[0]), p.get_xdata()[0], p.get_color()) for p in lines(swept(), "sweep", "_value")]
    assert [row for row, _, _ in points] == [0, 0, 1, 1, 2, 2]
    assert [value for _, value, _ in points] == pytest.approx([5, 5.4, 5.8, 6.2, 6.6, 7])
    assert [colour for _, _, colour in points] == [points[0][2], points[1][2]] * 3 and points[0][2] != points[1][2]
    ends = [end for bar in lines(swept(), "effects", "_interval", panel=1) for end in bar.get_xdata()]
    assert ends == pytest.approx([0.24, 0.4, -0.04, 0.2])
    page = render_report(swept())
    assert page.count('role="img"') == 2 and "judge=single language=ja" in page


def test_a_learning_curve_follows_the_steps_and_joins_no_two_trainings():
    result = trained(runs=("sft", "dpo"))
    curves = [curve.get_xydata().tolist() for curve in lines(result, "learning_curve", "_curve")]
    assert curves == [[[200, 5.4], [400, 5.8], [800, 6.6], [1000, 7.0]]] * 2
    assert lines(result, "learning_curve", "_base")[0].get_ydata()[0] == 5.2
    assert not lines(replace(result, info=RunInfo(steps=result.info.steps)), "learning_curve", "_base")
    assert "learning_curve" not in charts_of(trained(steps=(100,)))


def test_images_stay_well_formed_whatever_the_names():
    for chart in charts_of(hostile()).values():
        tags = {node.tag.split("}")[1] for node in ElementTree.fromstring(chart.svg).iter()}
        assert "text" in tags and not tags & {"script", "img", "style"}
        assert chart.file("png").startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
def test_names_are_no_mathematics_and_the_users_settings_are_left_alone(tmp_path):
    result = graded(3, (r"$\nope{$", "_$x^2$"))
    with matplotlib.rc_context({"text.usetex": True}):
        before = dict(matplotlib.rcParams)
        assert {r"$\nope{$", "_$x^2$"} <= set(texts(result, "categories"))
        figure = Results(result).chart("leaderboard")
        assert dict(matplotlib.rcParams) == before
    figure.savefig(tmp_path / "restyled.png")


@pytest.mark.filterwarnings("error")
def test_a_character_that_no_font_has_is_named_and_japanese_is_drawn():
    with collected_notes() as notes:
        charts_of(graded(3, ("日本語モデル",)))["leaderboard"].file("png")
        assert notes == []
        chart = charts_of(graded(3, ("a\U00013000",)))["leaderboard"]
        chart.file("pdf")
    assert "U+13000" in str(notes[0]) and "a\U00013000" in chart.svg


def test_listing_charts_loads_no_matplotlib_and_drawing_no_pyplot(pytestconfig):
    code = """if True:
        import sys
        from judgebench.api import Results
        from tests.report.runs import swept
        results = Results(swept())
        assert results.charts == ["sweep", "effects"] and "matplotlib" not in sys.modules
        results.chart("sweep")
        assert "matplotlib.pyplot" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=pytestconfig.rootpath)
