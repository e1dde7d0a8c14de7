import re
from dataclasses import replace

import pytest

from judgebench.messages import Phrases
from judgebench.report.boards import boards
from judgebench.report.html.cases import browser_data
from judgebench.report.html.render import render_report
from judgebench.report.html.verdicts import verdicts
from judgebench.report.result import RunResult
from tests.harness import grade, vote
from tests.report.runs import asked, contest, finished, graded

SAY = Phrases("en", "page")


def sections(result):
    return re.findall(r'<section id="(\w+)"', render_report(result))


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
