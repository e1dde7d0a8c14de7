import html
import re
from dataclasses import replace

import pytest

from judgebench.messages import Phrases
from judgebench.records import MarkRule, RunInfo, Usage
from judgebench.report.boards import boards
from judgebench.report.html.cases import browser_data
from judgebench.report.html.render import render_report
from judgebench.report.html.verdicts import verdicts
from judgebench.report.result import RunResult
from tests.harness import grade, judgment, vote
from tests.report.runs import asked, contest, finished, graded, marked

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
    page = render_report(RunResult(questions=questions, answers=long))
    assert len(page) < 5_200_000
    assert re.search(r"holds 2\d\d of 300 answers and pairs", page)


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


@pytest.mark.parametrize(
    ("result", "title"),
    [
        (graded(3), "ant scores 6.00 out of 10."),
        (graded(6, ("ant", "bee")), "Cannot tell ant and bee apart."),
        (contest(), "ant is the best of 3 models."),
        (marked(criteria=2), "ant passes 35 of 40 cases."),
        (RunResult(lead=["v1.2 fails “Rude. Late”: 5% [1%, 9%]. More."]), "v1.2 fails “Rude. Late”: 5% [1%, 9%]."),
        (RunResult(lead=["The paper is reproduced: " + "every figure, " * 9]), "The paper is reproduced."),
        (RunResult(opening=["ゲートは不合格です。理由。"], language="ja"), "ゲートは不合格です。"),
    ],
)
def test_the_title_is_the_answer_in_one_sentence(result, title):
    assert re.search(r"<h1>(.*)</h1>", render_report(result))[1] == title


@pytest.mark.parametrize("probabilities", [(0.8, 0.2, 0.0), None])
def test_a_judge_whose_orders_are_pooled_is_said_to_be(probabilities):
    pairs = [("ant", "bee"), ("bee", "ant")]
    votes = [vote(*pair, 1, "model", one_order=True, probabilities=probabilities) for pair in pairs]
    page = html.unescape(render_report(finished(judgments=votes)))
    assert (SAY("orders_pooled") in page) == bool(probabilities)


def test_the_japanese_page_words_its_checks_and_keys():
    check = {"criterion": "max_length", "wording": "max_length 200", "rule": MarkRule(origin="check")}
    mark = judgment(rater="checks", mode="rubric", model="ant", question_id="q0", passed=False, **check)
    info = RunInfo(status="finished", mode="rubric", usage=Usage(calls=1))
    page = render_report(finished(*asked(1, ["ant"]), [mark], language="ja", info=info))
    shown = re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", page, flags=re.S)
    assert "文字数の上限：200" in shown
    assert set(re.findall(r"[A-Za-z_]{4,}", shown)) <= {"judgebench", "JavaScript"}
