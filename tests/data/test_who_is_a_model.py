from pathlib import Path

import pytest

from tests.harness import served


def votes(*raters, players=("ant", "bee"), name="votes.csv"):
    rows = "".join(f"{n},{rater},{players[0]},{players[1]},model_a\n" for rater in raters for n in range(6))
    Path(name).write_text(f"id,rater,model_a,model_b,winner\n{rows}")
    return f"votes={name}"


@pytest.mark.parametrize("model", ["o3", "kimi-k2", "GLM-4.5"])
def test_a_well_known_model_is_no_person_and_everyone_counted_is_listed(judgebench, model):
    run = judgebench("task=analyze", votes("aiko", "ben", model))
    assert run.summary["run"]["people"] == ["aiko", "ben"]
    assert "2 raters are counted as people: aiko, ben." in run.err and f"not as people: {model}." in run.err
    assert run.estimate("win_rate", model="ant", rater="human")["n"] == 12


def test_the_user_has_the_last_word(judgebench):
    run = judgebench("task=analyze", votes("o3", "bot-a", "bot-b"), "model_raters=[bot-*,typo]", "human_raters=o3")
    assert run.summary["run"]["people"] == ["o3"]
    assert "names typo, which no rater matches" in run.err


def test_a_player_in_the_file_is_no_person(judgebench):
    run = judgebench("task=analyze", votes("aiko", "pebble2", "A", players=("pebble2", "A")))
    assert run.summary["run"]["people"] == ["A", "aiko"]


def test_a_runs_own_judge_is_no_person(judgebench, serve):
    Path("a.csv").write_text("id,question,ant,bee\n" + "".join(f"{n},Q{n},x,y\n" for n in range(6)))
    judge = served("judge_model", serve(lambda _: "[[5]]"), "umpire")
    live = judgebench("answers=a.csv", votes("aiko", "umpire"), *judge)
    again = judgebench("task=analyze", f"judgments={live.folder}", "votes=votes.csv")
    assert live.summary["run"]["people"] == again.summary["run"]["people"] == ["aiko"]
