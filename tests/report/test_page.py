import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.page.boards import boards
from judgebench.report.page.cases import browser_data
from judgebench.report.page.images import chart_images
from judgebench.report.page.render import render_report
from judgebench.report.page.verdicts import verdicts
from judgebench.report.result import RunResult
from tests.harness import grade, vote
from tests.report.runs import asked, contest, finished, graded, hostile

SAY = Phrases("en", "page")


def sections(result):
    return re.findall(r'<section id="(\w+)"', render_report(result))


def drawn(result, name, tag):
    return ElementTree.fromstring(chart_images(result)[name]).findall(f".//{{*}}{tag}")


def figure(name, value, **by):
    return Estimate(name=name, by={"rater": "judge", "mode": "pairwise"} | by, value=value, n=9, questions=9)


def test_a_section_without_data_is_left_out():
    assert sections(finished(*asked(2))) == ["questions"]
    assert sections(graded(1)) == ["leaderboard", "questions"]
    assert sections(contest()) == ["leaderboard", "agreement", "bias", "questions"]
    counts = [vote("ant", "bee", None, winner, rater="human", person=True, weight=9) for winner in ("model", "tie")]
    assert "questions" not in sections(finished(judgments=counts))


def test_each_rater_is_ranked_by_the_figure_that_suits_it():
    leads = [(board.rater, board.lead.figure.name, board.models) for board in boards(contest(), SAY)]
    assert leads == [("judge", "rating", ["ant", "bee", "cat"]), ("human", "win_rate", ["ant", "bee"])]
    assert boards(graded(3, ("ant", "bee", "cat")), SAY)[0].lead.figure.name == "score"


@pytest.mark.parametrize(("questions", "dashes"), [(3, []), (12, ["4 2"]), (30, [None])])
def test_a_missing_interval_has_no_bar_and_a_rough_one_is_dashed(questions, dashes):
    bars = drawn(graded(questions), "leaderboard.svg", "line[@class='interval']")
    assert [bar.get("stroke-dasharray") for bar in bars] == dashes


def test_the_heat_map_reads_row_against_column():
    cells = [title.text for title in drawn(contest(), "head_to_head.svg", "title")]
    # 22 wins and one inconsistent verdict, of the 23 that did not fail.
    assert any(re.match(r"ant vs bee: 97\.8% .*~, n=23, 1 failed", cell) for cell in cells)
    assert any(cell.startswith("bee vs ant: 2.2%") for cell in cells)


def test_the_radar_needs_three_categories():
    assert "categories.svg" not in chart_images(graded(2))
    assert float(drawn(graded(3), "categories.svg", "circle")[0].get("cy")) == -round(128 * 4 / 9, 1)


def test_the_scatter_has_a_point_for_each_pair_of_models():
    estimates = []
    for opponent, gap in (("bee", 0.1), ("cat", 0.5), ("dog", 1.0)):
        estimates.append(figure("win_rate_gap", gap, rater="human", model="ant", opponent=opponent))
        estimates.append(figure("agreement", 0.9, other="human", ties="excluded", model="ant", opponent=opponent))
    points = drawn(RunResult(estimates=estimates), "agreement_by_gap.svg", "circle[@cx]")
    assert [float(point.get("cx")) for point in points] == [98, 266, 476]


def test_a_long_leaderboard_is_whole_on_the_page_and_cut_in_the_image():
    result = RunResult(estimates=[figure("rating", 800 + n, model=f"m{n}") for n in range(129)], lead=["Ranked."])
    assert render_report(result).count('scope="row"') == 129
    assert b"top 40 of 129" in chart_images(result)["leaderboard.svg"]


def test_images_stay_well_formed_whatever_the_names():
    for image in chart_images(hostile()).values():
        tags = {node.tag.split("}")[1] for node in ElementTree.fromstring(image).iter()}
        assert "text" in tags and not tags & {"script", "img"}


def test_a_full_browser_keeps_failures_and_disagreements_and_says_so():
    data = browser_data(contest(), SAY, most_bytes=600)
    assert [question["id"] for question in data["questions"]] == ["q1", "q3"]
    questions, answers = asked(300, ["ant"])
    long = [replace(answer, text=answer.question_id + "x" * 19_000) for answer in answers]
    html = render_report(RunResult(questions=questions, answers=long))
    assert len(html) < 5_200_000
    assert re.search(r"holds 2\d\d of 300 answers and pairs", html)


@pytest.mark.parametrize(
    ("people", "disagrees"), [(["model"], False), (["model", "opponent"], False), (["model", "tie", "tie"], True)]
)
def test_a_judge_disagrees_when_more_people_chose_something_else(people, disagrees):
    votes = [vote("ant", "bee", 1, winner, rater="human", person=True) for winner in people]
    assert verdicts([vote("bee", "ant", 1, "opponent"), *votes], [], SAY)[0].disagrees is disagrees


def test_grades_are_set_against_peoples_votes():
    grades = [[grade("ant", 1, 4)], [grade("bee", 1, 9)]]
    judge, _ = verdicts([vote("ant", "bee", 1, "model", rater="kim", person=True)], grades, SAY)
    assert (judge.label, judge.disagrees) == ("bee wins", True)
