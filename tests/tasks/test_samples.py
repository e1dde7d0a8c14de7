"""Seeds and samples, from the command line."""

import csv
import random
import re
from statistics import fmean

import pytest

from tests.harness import prompt_of, read_jsonl, served, shown_pair, write_jsonl
from tests.loopback_server import completion


def worth(text):
    return int(re.findall(r"worth (\d)", text)[-1])


def answer(body):
    draw = random.Random(f"{body.get('seed')}{body['model']}{prompt_of(body)}")
    return completion(f"worth {draw.randint(2, 8)} #{draw.random()}")


def verdict(body):
    if pair := shown_pair(body):
        first, second = map(worth, pair)
        return completion(f"[[{'A' if first > second else 'B' if first < second else 'C'}]]")
    noise = random.Random(f"{body.get('seed')}{prompt_of(body)}").randint(-1, 1) if body.get("temperature") else 0
    return completion(f"[[{worth(prompt_of(body)) + noise}]]")


@pytest.fixture
def live(judgebench, serve, tmp_path):
    write_jsonl(tmp_path / "q.jsonl", [{"question_id": n, "turns": [f"Question {n}?"]} for n in range(8)])
    players, judge = serve(answer), served("judge_model", serve(verdict))

    def run(*more):
        model = [] if any(each.startswith("answers=") for each in more) else served("model", players)
        outcome = judgebench("questions=q.jsonl", *model, *judge, *more)
        assert outcome.code == 0, outcome.err
        return outcome

    run.baseline = served("baseline", players)
    return run


def listed(*runs):
    return f"[{','.join(str(run.folder) for run in runs)}]"


def test_seeds_are_pooled_and_each_counts_once(judgebench, live):
    runs = [live(f"seed={seed}", "label_sheet.items=8", "label_sheet.format=csv") for seed in range(3)]
    mean = fmean(run.estimate("score")["value"] for run in runs)
    pooled = judgebench("task=analyze", f"judgments={listed(*runs, live('seed=1'))}")
    assert [pooled.estimate("score")[key] for key in ("value", "n", "questions")] == [pytest.approx(mean), 24, 8]
    assert any("cannot be told apart without judge.repeats" in line for line in pooled.summary["findings"])
    assert judgebench("task=analyze", f"judgments={listed(runs[2], pooled)}").estimate("score")["n"] == 24
    assert live(f"answers={listed(*runs)}").estimate("score")["value"] == pytest.approx(mean)

    # Labels on the last run's answers meet that run's verdicts, whatever number its sample gets.
    rows = list(csv.DictReader((runs[2].folder / "labels.csv").read_text("utf-8-sig").splitlines(keepends=True)))
    column = list(rows[0])[list(rows[0]).index("rater") - 1]
    labels = [{"item": row["item"], column: worth(str(row)), "rater": "ann"} for row in rows]
    checked = judgebench("task=analyze", f"judgments={listed(*runs)}", f"votes={write_jsonl('l.jsonl', labels)}")
    assert [checked.estimate("agreement", other="human", rater="judge_model")[key] for key in ("value", "n")] == [1, 8]


def test_the_same_answers_under_other_seeds_are_the_judges_repeats(judgebench, live):
    runs = [live(f"seed={seed}", "generation.seed=5", "judge.temperature=1") for seed in (0, 1)]
    pooled = judgebench("task=analyze", f"judgments={listed(*runs)}")
    assert pooled.estimate("score")["value"] == pytest.approx(fmean(run.estimate("score")["value"] for run in runs))
    assert (pooled.estimate("score")["n"], len(pooled.rows("answers"))) == (8, 8)
    assert pooled.estimate("variance_share", source="judge")["value"] > 0


def test_generation_seed_changes_the_answers_alone(live):
    plain, other = (live("limit=3", "generation=sample", *more).rows("answers") for more in ([], ["generation.seed=1"]))
    assert [(a["question_id"], a["traits"]) for a in plain] == [(a["question_id"], a["traits"]) for a in other]
    assert all(one["text"] != two["text"] for one, two in zip(plain, other, strict=True))


def test_samples_meet_their_like_and_survive_an_export(judgebench, live):
    run = live("generation.samples=3", "judge=pairwise", *live.baseline, "export=[fastchat,csv]")
    assert {(j["sample"], j["opponent_sample"]) for j in run.rows("judgments")} == {(0, 0), (1, 1), (2, 2)}
    assert run.estimate("position_consistency")["value"] == 1
    assert "model #3" in (run.folder / "report.html").read_text("utf-8")
    for row in csv.DictReader((run.folder / "verdicts.csv").read_text("utf-8-sig").splitlines(keepends=True)):
        assert (row["verdict"] == row["model"]) == (worth(row["answer"]) > worth(row["opponent_answer"]))
    exported, rate = run.folder / "fastchat", run.estimate("win_rate", model="model")
    assert len(read_jsonl(exported / "model_answer/model.jsonl")[0]["choices"]) == 3
    for again in (
        judgebench("task=analyze", f"judgments={exported / 'model_judgment'}"),
        live(f"answers={exported / 'model_answer'}", "judge=pairwise"),
        live(f"answers={run.folder}", "judge=pairwise"),
    ):
        assert [again.estimate("win_rate", model="model")[key] for key in ("value", "n")] == [rate["value"], 24]


def test_every_choice_meets_an_only_answer_and_a_repeated_row_replaces(live):
    def rows(model, *worths):
        choices = [{"turns": [f"worth {each}"]} for each in worths]
        return [{"question_id": n, "model_id": model, "choices": choices} for n in range(8)]

    write_jsonl("a.jsonl", rows("a", 1, 1, 1) + rows("a", 2, 8) + rows("b", 5))
    run = live("answers=a.jsonl", "judge=pairwise")
    assert [run.estimate("win_rate", model="a")[key] for key in ("value", "n")] == [0.5, 16]
    assert any("replace an earlier row" in line for line in run.summary["notes"])


def test_the_gate_averages_samples(judgebench, live):
    before, after = live(), live("generation.samples=2")
    gate = judgebench("task=compare", f"compare.before={before.folder}", f"compare.after={after.folder}")
    gap = after.estimate("score")["value"] - before.estimate("score")["value"]
    assert gate.estimate("difference", opponent="model")["value"] == pytest.approx(gap)


def test_greedy_decoding_has_one_sample(judgebench, live):
    refused = judgebench("generation=greedy", "generation.samples=2")
    assert refused.code == 2
    assert "every sample is the same" in refused.err
    run = live("generation.default_temperature=0", "generation.samples=2")
    assert len(run.rows("answers")) == 8
    assert any("get one sample" in line for line in run.summary["notes"])
