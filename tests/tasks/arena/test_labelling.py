import json
import random
from pathlib import Path

import pytest

from judgebench.api import load_run
from judgebench.data.labelling.vote_store import read_store
from judgebench.errors import InputError
from judgebench.tasks.arena import labelling
from judgebench.tasks.arena.judged_run import JudgedRun
from judgebench.tasks.arena.leaderboard import Leaderboard
from tests.harness import pick, served, write_jsonl
from tests.tasks.arena.sites import NAMES, good_and_poor, judged_run, prefers_good


def label(client, rater, *values):
    item = client.post("next", rater=rater)["item"]
    values = values or ["a" if "good" in item["turns"][-1]["texts"][0] else "b"]
    client.post("label", rater=rater, position=item["position"], values=values)
    return item


def test_several_raters_label_a_prefix_with_the_stated_overlap(site, store, judgebench, serve):
    run = judged_run(judgebench, serve, "judge=pairwise", questions=45)
    client, order = site(run=run), random.Random(0)
    raters = ["ann", "bo", "千代"]
    items = [label(client, order.choice(raters)) for _ in range(45)]
    in_hand = [client.post("next", rater=rater)["item"] for rater in raters]
    assert sorted(item["position"] for item in items + in_hand) == sorted([*range(40), *range(0, 40, 5)])
    labelled = len({item["position"] for item in items})
    assert not [word for word in ("zebra", "yak", "Hm.", "judge") if word in json.dumps(items)]

    outcome = judgebench("task=analyze", f"judgments={run}", f"votes={store}")
    assert all(row["person"] and row["random_sample"] for row in outcome.rows("votes"))
    assert outcome.estimate("win_rate", model=NAMES[0], rater="human")["value"] == 1
    assert outcome.estimate("agreement", rater="human", other="human", ties="excluded")["n"] == 45 - labelled
    board = Leaderboard(store, JudgedRun(run, 0), lambda name, _: name, 0).compute()
    model, (judge, people, corrected) = board.judged[0]
    assert (model, judge.n, people.questions) == (NAMES[0], 45, labelled)
    assert corrected.low == outcome.estimate("calibrated_win_rate", model=NAMES[0])["low"]
    assert pick(board.agreement, "agreement", rater="judge_model", ties="excluded")["value"] == 1


def test_an_item_left_open_goes_to_the_next_person(site, judgebench, serve, monkeypatch):
    client = site(run=judged_run(judgebench, serve, "judge=pairwise"), overlap=0)
    assert client.post("next", rater="ann")["item"]["position"] == 0
    assert label(client, "bo")["position"] == 1
    monkeypatch.setattr(labelling, "HOLD_SECONDS", 0)
    assert [label(client, "bo")["position"] for _ in range(2)] == [2, 0]


def test_skipped_undone_repeated_and_invalid_entries_are_not_labels(site, store, judgebench, serve):
    client = site(run=judged_run(judgebench, serve))
    label(client, "Ann", "7")
    assert client.post("label", rater=" ann", position=0, values=["3"])["own"] == 1
    assert client.post("label", rater="ann", position=1, values=["11"]) == {"error": "bad_request"}
    assert client.post("label", rater="ann", position=9, values=["5"]) == {"error": "not_handed_out"}
    assert client.post("next", rater="Human") == {"error": "bad_name"}
    client.post("skip", rater="ann", position=1)
    label(client, "ann", "4")
    undone = client.post("undo", rater="ann", position=2)
    assert (undone["item"]["position"], undone["last"], undone["own"]) == (2, 1, 1)
    stored = read_store(store)
    assert ([j.score for j in stored.label_judgments], stored.skipped) == ([7], 1)
    assert [label(client, "bo", "5")["position"] for _ in range(2)] == [0, 1]


def test_a_rubric_is_marked_on_its_own_criteria_and_scales(site, store, judgebench, serve, tmp_path):
    (tmp_path / "rubric.yaml").write_text("- name: polite\n  description: No blame.\n- name: clear\n  scale: 1-5\n")
    marks = json.dumps({"1": {"mark": "pass"}, "2": {"mark": 5}})
    run = judged_run(judgebench, serve, "judge=rubric", "judge.rubric=rubric.yaml", respond=lambda _: marks)
    fields = label(site(run=run), "ann", "pass", "2")["fields"]
    assert [(field.pop("pass_at"), field.pop("whole_conversation")) for field in fields] == [(None, False), (4, False)]
    assert fields == [
        {"name": "polite", "description": "No blame.", "choices": ["pass", "fail"]},
        {"name": "clear", "description": "", "choices": ["1", "2", "3", "4", "5"]},
    ]
    outcome = judgebench("task=analyze", f"judgments={run}", f"votes={store}")
    agreed = [outcome.estimate("agreement", of="mark", criterion=name)["value"] for name in ("polite", "clear")]
    assert agreed == [1, 0]


def test_a_fact_check_is_set_against_the_judges(site, store, judgebench, serve):
    run = judged_run(judgebench, serve, "judge=factcheck", respond=lambda _: "[[YES]]")
    client = site(run=run)
    for value in ("pass", "pass", "pass", "fail"):
        label(client, "ann", value)
    outcome = judgebench("task=analyze", f"judgments={run}", f"votes={store}")
    assert outcome.estimate("agreement", of="mark")["value"] == 0.75


def test_labels_are_refused_beside_another_runs_answers(site, store, judgebench, serve):
    label(site(run=judged_run(judgebench, serve)), "ann", "7")
    other = judged_run(judgebench, serve, ending=" Reworded.")
    outcome = judgebench("task=analyze", f"judgments={other}", f"votes={store}")
    assert outcome.code == 2 and "its labels were made on the run in" in outcome.err
    with pytest.raises(InputError, match="holds labels on other answers"):
        site(run=other)


def test_a_new_judge_meets_the_labels_only_on_the_answers_that_were_shown(site, store, judgebench, serve):
    run, other = judged_run(judgebench, serve), judged_run(judgebench, serve, ending=" Reworded.")
    client = site(run=run)
    for _ in range(3):
        label(client, "ann", "9")
    judge = served("judge_model", serve(prefers_good), "new")
    assert judgebench(f"answers={run}", f"votes={store}", *judge).estimate("agreement", of="grade")["n"] == 3
    outcome = judgebench(f"answers={other}", f"votes={store}", *judge)
    assert not [e for e in outcome.summary["estimates"] if e["name"] == "agreement"]
    assert "3 labels are left out" in outcome.err


def test_battles_in_the_same_store_stay_out_of_a_runs_figures(site, store, judgebench, serve):
    run = judged_run(judgebench, serve, "judge=pairwise")
    client = site(good_and_poor(), run=run)
    label(client, "ann")
    client.vote_for("poor", "Hi")
    outcome = judgebench("task=analyze", f"judgments={run}", f"votes={store}")
    assert outcome.estimate("win_rate", model=NAMES[0], rater="human")["n"] == 1


def test_checks_count_for_people_as_for_the_judge_on_the_site_and_in_analyze(site, store, judgebench, serve):
    Path("rubric.yaml").write_text(
        "criteria:\n- {name: kind, description: Kind.}\n- {name: even, check: contains, value: even}"
    )
    rows = [{"id": n, "question": f"Q{n}", "answer": "even" if n % 2 else "odd"} for n in range(12)]
    judge = served("judge_model", serve(lambda _: '{"1": {"reason": "So.", "mark": "pass"}}'))
    run = judgebench(
        f"answers={write_jsonl('a.jsonl', rows)}", "judge=rubric", "judge.rubric=rubric.yaml", *judge
    ).folder
    client = site(run=run, overlap=0)
    for _ in rows:
        client.post(
            "label", rater="kim", position=client.post("next", rater="kim")["item"]["position"], values=["pass"]
        )

    board = Leaderboard(store, JudgedRun(run, 0), lambda name, _: name, 0).compute()
    analysed = load_run(judgebench("task=analyze", f"judgments={run}", f"votes={store}").folder)
    shown = board.judged[0][1]
    assert [estimate.value for estimate in shown] == [0.75] * 3 and board.headline[0][1] == [analysed.headline]
    assert all(estimate in analysed.estimates for estimate in shown)
    assert analysed.estimate("calibrated_pass_rate").n == analysed.estimate("agreement", other="human").n == 12
