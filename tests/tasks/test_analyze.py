import csv
from pathlib import Path

import pytest

from tests.harness import prompt_of, read_jsonl, served, shown_pair, write_jsonl

CELLS = [(1, "included"), (1, "excluded"), (2, "included"), (2, "excluded")]


def counts(estimate):
    return round(estimate["value"] * estimate["n"]), estimate["n"]


@pytest.mark.slow
def test_the_papers_tables_come_out_exactly(judgebench, data_dir):
    run = judgebench("experiment=paper")
    assert run.code == 0 and run.out.startswith("The paper is reproduced: all 8 pairwise figures")
    assert "<h1>The paper is reproduced" in (run.folder / "report.html").read_text("utf-8")

    def row(rater, mode="pairwise"):
        return [
            counts(run.estimate("agreement", rater=rater, mode=mode, other="human", turn=n, ties=t)) for n, t in CELLS
        ]

    assert row("gpt4_pair") == [(886, 1343), (727, 859), (871, 1325), (731, 864)]
    assert row("human") == [(454, 721), (388, 479), (471, 707), (388, 474)]
    assert row("gpt-4", "single")[:2] == [(605, 885), (516, 586)]
    scores = {"gpt-4": 8.99, "gpt-3.5-turbo": 7.94, "alpaca-13b": 4.53, "llama-13b": 2.61, "claude-v1": 7.90}
    assert {model: round(run.estimate("score", model=model)["value"], 2) for model in scores} == scores
    arena = [counts(run.estimate("agreement", variant="arena", ties=ties)) for ties in ("included", "excluded")]
    assert arena == [(14932, 26919), (11989, 14397)]
    assert len(run.summary["run"]["people"]) == 58
    assert "The row of gpt-4 (single) is incomplete" in run.out

    wide = {"model": "gpt-4", "opponent": "llama-13b"}
    close = {"model": "claude-v1", "opponent": "gpt-3.5-turbo"}
    assert run.estimate("win_rate_gap", **wide)["low"] > run.estimate("win_rate_gap", **close)["high"]
    agreement = [run.estimate("agreement", rater="gpt4_pair", **pair)["value"] for pair in (wide, close)]
    assert agreement[0] > 0.9 > 0.8 > agreement[1]


@pytest.mark.slow
def test_arena_ratings_from_counts(judgebench, data_dir):
    run = judgebench("task=analyze", f"votes={data_dir}/arena/pair_counts_20240814.json")
    ratings = {"chatgpt-4o-latest": 1204.0, "gemini-1.5-pro-exp-0801": 1187.2, "gpt-4o-2024-05-13": 1174.6}
    assert {model: run.estimate("rating", model=model)["value"] for model in ratings} == pytest.approx(ratings, abs=0.1)
    assert run.estimate("rank", model="chatgpt-4o-latest")["high"] == 1
    assert run.summary["findings"][0].startswith("chatgpt-4o-latest beats gemini-1.5-pro-exp-0801")


def test_japanese_scores_keep_the_latest_of_a_repeat(judgebench, data_dir):
    run = judgebench("task=analyze", "benchmark=japanese_mt_bench", "judgments=released")
    scores = {"japanese-stablelm-instruct-alpha-7b": 2.6, "jslma-7b-ja-orca-11k-50ep": 4.1625}
    assert {model: run.estimate("score", model=model)["value"] for model in scores} == pytest.approx(scores)
    assert run.estimate("score", model="jslma-7b-ja-orca-11k-50ep", category="math")["n"] == 10


def test_a_sweep_over_system_prompts_is_ranked_as_separate_players(judgebench, serve):
    write_jsonl("q.jsonl", [{"turns": [f"q{n}"]} for n in range(6)])
    model = serve(lambda body: body["messages"][0]["content"])
    judge = serve(lambda body: "[[9]]" if "kind" in prompt_of(body) else "[[2]]")
    command = ["-m", "questions=q.jsonl", "model.system_prompt=kind,curt", "export=fastchat"]
    sweep = judgebench(*command, *served("model", model, "m"), *served("judge_model", judge))
    run = judgebench("task=analyze", f"judgments={sweep.folder}")
    assert run.estimate("score", model="m (system_prompt=kind)")["value"] == 9
    assert run.estimate("rank", model="m (system_prompt=curt)")["value"] == 2
    assert "model.system_prompt=kind beats" in run.summary["findings"][0]
    exported = read_jsonl(next(sweep.folder.glob("0*/fastchat/model_judgment/*_single.jsonl")))
    assert [row["score"] for row in exported] == [9] * 6


def test_analysing_a_runs_folder_gives_its_own_figures(judgebench, serve):
    Path("sheet.csv").write_text("question,a,b\n" + "".join(f"q{n},{'x' * n},yyy\n" for n in range(1, 9)))
    judge = serve(
        lambda body: "[[A]]" if shown_pair(body)[0] > shown_pair(body)[1] or "q3" in prompt_of(body) else "[[B]]"
    )
    run = judgebench("answers=sheet.csv", "judge=pairwise", *served("judge_model", judge))
    assert judgebench("task=analyze", f"judgments={run.folder}").summary["estimates"] == run.summary["estimates"]


@pytest.mark.slow
def test_a_judges_row_of_table_5_is_logged_beside_its_later_scores(judgebench, data_dir, serve):
    judge = serve(lambda body: "[[A]]" if len(shown_pair(body)[0]) > len(shown_pair(body)[1]) else "[[B]]")
    own = ["benchmark=starter", "limit=2", "judge=pairwise", *served("judge_model", judge)]
    own += [*served("model", serve(lambda _: "long")), *served("baseline", serve(lambda _: "x"))]
    command = judgebench(*own).err.partition("run: judgebench ")[2].splitlines()[0].split()
    assert command[0] == "experiment=paper_table5"

    table = judgebench(*command, "limit=3")
    votes = list(table.rows("votes"))
    voted = {(row["question_id"], row["turn"], frozenset((row["model"], row["opponent"]))) for row in votes}
    assert sum(row["rater"] == "judge_model" for row in table.rows("judgments")) == 2 * len(voted)
    measured = table.estimate("agreement", rater="judge_model", other="human", ties="included")
    assert measured["n"] == len(votes)
    assert "judge_model (pairwise)" in table.out

    later = judgebench(*own)
    assert later.estimate("agreement", ties="included", variant="mt_bench")["value"] == measured["value"]
    assert "paper_table5" not in later.err


def test_llmbar_gives_accuracy_by_subset(judgebench, data_dir, serve):
    judge = serve(lambda _: "[[A]]")
    run = judgebench("benchmark=llmbar", "limit=10", *served("judge_model", judge))
    assert (run.code, len(judge.requests)) == (0, 20)
    assert run.estimate("accuracy", category="natural")["value"] == 0
    assert run.estimate("accuracy", variant="one_order")["value"] == 0.5


def test_a_sweep_over_max_turns_still_counts_each_question_once(judgebench, serve):
    models = [*served("model", serve(prompt_of)), *served("judge_model", serve(lambda _: "[[5]]"))]
    sweep = judgebench("-m", "benchmark=starter", "max_turns=1,2", *models)
    score = judgebench("task=analyze", f"judgments={sweep.folder}").estimate("score")
    assert (score["n"], score["questions"]) == (32, 16)


def test_labels_are_not_joined_to_answers_that_their_rater_never_saw(judgebench, serve):
    judge = served("judge_model", serve(lambda _: "[[5]]"))
    Path("m.csv").write_text("question,answer\nq1,old\nq2,kept\n")
    first = judgebench("answers=m.csv", *judge, "label_sheet.items=2", "label_sheet.format=csv")
    with (first.folder / "labels.csv").open(encoding="utf-8-sig") as sheet:
        write_jsonl("labels.jsonl", [{"item": row["item"], "grade": 9} for row in csv.DictReader(sheet) if row["item"]])
    Path("m.csv").write_text("question,answer\nq1,new\nq2,kept\n")
    second = judgebench("answers=m.csv", *judge, "votes=labels.jsonl")
    for run in (second, judgebench("task=analyze", f"judgments={second.folder}", "votes=labels.jsonl")):
        assert run.estimate("score", rater="human")["n"] == 1
        assert "1 label is left out" in run.err


def test_released_votes_do_not_apply_to_new_answers_under_an_old_name(judgebench, data_dir, serve):
    models = [*served("model", serve(lambda _: "new"), "gpt-4"), *served("judge_model", serve(lambda _: "[[A]]"))]
    run = judgebench("judge=pairwise", "limit=2", "votes=released", *models)
    assert not [e for e in run.summary["estimates"] if e["name"] == "agreement" and "judge_model" in e["by"].values()]
    assert "made on other answers" in run.err
