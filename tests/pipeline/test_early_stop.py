import json
import random
import re
from pathlib import Path

import pytest

from judgebench.api import load_run
from tests.harness import prompt_of, served, shown_pair, write_jsonl

LEVELS = {"weak": 2, "fair": 5, "good": 7, "best": 7.8}
UPSIDE_DOWN = {"weak": 7, "best": 2}
PRICED = ["judge_model.price.input=1000", "judge_model.price.output=0"]


def quality(model, question, levels=LEVELS):
    return int(levels[model] + random.Random(f"{model}{question}").uniform(-1, 3))


def by_quality(body):
    if "response_format" in body:
        mark = "pass" if int(re.findall(r"quality (\d+)", prompt_of(body))[-1]) > 7 else "fail"
        return json.dumps({"1": {"reason": "So.", "mark": mark}})
    if pair := shown_pair(body):
        first, second = (int(text.split()[-1]) for text in pair)
        return "[[A]]" if first > second else "[[B]]" if second > first else "[[C]]"
    return f"[[{re.findall(r'quality ([0-9]+)', prompt_of(body))[-1]}]]"


@pytest.fixture
def judge(serve):
    return serve(by_quality)


@pytest.fixture
def contest(judgebench, judge):
    def call(*more, levels=LEVELS, questions=128, jury=False, **options):
        rows = [
            {"id": n, "question": f"Q{n}", "model": model, "answer": f"{model} quality {quality(model, n, levels)}"}
            for n in range(questions)
            for model in levels
        ]
        judge_keys = [] if jury else served("judge_model", judge)
        return judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *judge_keys, *more, **options)

    return call


def rounds(run):
    assert run.code == 0, run.err
    return run.summary["run"]["early_stop"]["rounds"]


@pytest.mark.parametrize(
    "mode",
    [
        [],
        *(
            pytest.param(mode, marks=pytest.mark.slow)
            for mode in (["judge=pairwise"], ["judge=rubric", "judge.rubric=r.txt"])
        ),
    ],
    ids=str,
)
def test_the_best_is_found_with_few_calls_and_reads_the_same_later(contest, judgebench, judge, mode):
    Path("r.txt").write_text("good: It is good.\n")
    run = contest("early_stop=best", *mode, *PRICED)
    played, made = rounds(run), len(judge.requests)
    assert next(iter(played)) == "best" and played["weak"] == [1] and len(played["best"]) > 1
    assert list(run.summary["run"]["tied_for_best"].values()) == [["best"]]
    assert run.summary["headline"]["by"]["model"] == "best" and "best beats good" in run.out and "Jennison" in run.out

    again = judgebench("task=analyze", f"judgments={run.folder / 'judgments.jsonl'}")
    assert again.summary["estimates"] == run.summary["estimates"] and rounds(again) == played
    assert load_run(run.folder).headline.standing.place == 1

    saved = run.summary["run"]["early_stop"]["saved"]
    whole = contest(*mode, *PRICED, out=run.folder.name)
    assert "early_stop" not in whole.summary["run"] and whole.summary["run"]["usage"]["cached_calls"] == made
    assert made < len(judge.requests) * 0.7
    assert saved["calls"] == len(judge.requests) - made
    assert saved["usd"] == pytest.approx(whole.summary["run"]["usage"]["cost_usd"])
    contest("early_stop=best", *mode, out=run.folder.name)
    assert "early_stop" not in whole.summary["run"]


def test_intervals_are_wider_than_the_same_verdicts_give_without_looks(contest, judgebench):
    run = contest("early_stop=best")
    rows = [{key: value for key, value in row.items() if key != "look"} for row in run.rows("judgments")]
    plain = judgebench("task=analyze", f"judgments={write_jsonl('plain.jsonl', rows)}")
    for name, by in (("score", {"model": "weak"}), ("difference", {"model": "best", "opponent": "good"})):
        ours, theirs = run.estimate(name, **by), plain.estimate(name, **by)
        assert ours["value"] == pytest.approx(theirs["value"])
        assert ours["high"] - ours["low"] > 1.3 * (theirs["high"] - theirs["low"])


def test_order_plays_only_unsettled_neighbours(contest):
    run = contest("early_stop=order", "judge=pairwise")
    assert list(rounds(run)) == ["best", "good", "fair", "weak"]
    later = {frozenset((row["model"], row["opponent"])) for row in run.rows("judgments") if row["look"]["round"] > 1}
    assert frozenset(("best", "good")) in later and not later & {
        frozenset(("best", other)) for other in ("weak", "fair")
    }


def test_two_models_head_to_head_in_japanese(contest):
    run = contest("early_stop=best", "judge=pairwise", "language=ja", levels={"a": 7, "b": 3})
    assert rounds(run) == {"a": [1], "b": [1]} and run.summary["run"]["tied_for_best"] == {"win_rate": ["a"]}
    assert 0.5 < run.summary["headline"]["low"] < 0.9 and "a は b を上回りました" in run.out


def test_equal_models_stay_unless_a_margin_ends_it(contest):
    equal = {"levels": {"a": 5, "b": 5}, "questions": 256}
    run = contest("early_stop=best", **equal)
    assert rounds(run)["a"] == [1, 2, 3, 4, 5] and sorted(run.summary["run"]["tied_for_best"]["score"]) == ["a", "b"]
    assert "can detect a difference of about" in run.out
    run = contest("early_stop=best", "early_stop.margin=1.5", **equal)
    assert 1 < len(rounds(run)["a"]) < 5 and "within 1.50 of the leader" in run.out


def test_a_dropped_model_is_asked_no_more_and_a_budget_stop_resumes_on_the_same_path(judgebench, judge, serve):
    server = serve(
        lambda body: f"{body['model']} {prompt_of(body)} quality {quality(body['model'], prompt_of(body)[1:])}"
    )
    Path("conf/model").mkdir(parents=True)
    for name in LEVELS:
        Path(f"conf/model/{name}.yaml").write_text(f"defaults: [openai]\nname: {name}\nbase_url: {server.base_url}\n")
    write_jsonl("q.jsonl", [{"id": n, "question": f"Q{n}"} for n in range(128)])
    command = ["questions=q.jsonl", f"models=[{','.join(LEVELS)}]", "early_stop=best", *served("judge_model", judge)]
    command += ["judge_model.price.input=0", "judge_model.price.output=1000", "judge.max_new_tokens=5"]
    assert judgebench(*command, "budget_usd=0.4").code == 3
    resumed = judgebench(*command)
    asked = [body["model"] for body in server.requests]
    assert asked.count("weak") == 16 < asked.count("best")
    assert len(judge.requests) == len(asked) == len(resumed.rows("answers"))
    assert judgebench(*command, "cache_dir=other").summary["estimates"] == resumed.summary["estimates"]


def test_a_benchmarks_figure_from_a_part_is_marked_and_not_ranked(judgebench, serve, data_dir):
    instructions = json.loads(next((data_dir / "alpaca_eval/model_outputs").glob("*.json")).read_bytes())
    for name in ("good", "poor"):
        rows = [{"instruction": row["instruction"], "output": f"{name}!!", "generator": name} for row in instructions]
        Path(f"{name}.json").write_text(json.dumps(rows))

    def respond(body):
        text = prompt_of(body)
        ours = text.find("!!") < text.rfind('"M"')
        return "mM"[ours != ("good!!" in text)]

    given = "benchmark=alpaca_eval", "answers=[good.json,poor.json]", "early_stop=best", "judge.verdict=text"
    given += (f"benchmark.length_control={data_dir / 'alpaca_eval/derived/df_gamed_standin.csv'}",)
    run = judgebench(*given, *served("judge_model", serve(respond)))
    assert all(own == [1] for own in rounds(run).values()) and len(rounds(run)) == 2
    assert (run.summary["headline"]["name"], run.summary["headline"]["questions"]) == ("alpaca_win_rate", 25)
    assert "part of the questions" in run.summary["findings"][0] and run.summary["run"]["as_published"] is False


def test_a_sweep_allows_for_the_looks_and_a_comparison_refuses(contest, judgebench):
    sweep = contest("-m", "early_stop=best", "judge.max_new_tokens=10,20")
    assert sweep.code == 0, sweep.err
    assert sweep.summary["run"]["tied_for_best"] == {"score": ["best"]} and "stopped at 16 questions" in sweep.out
    job = next(sweep.folder.glob("0_*"))
    refused = judgebench("task=compare", f"compare.before={job}", f"compare.after={job}")
    assert refused.code == 2 and "ran with early_stop" in refused.err


@pytest.mark.parametrize(
    ("more", "options", "said"),
    [
        (["early_stop=best", "gate.min_score=5"], {}, "gate needs every case"),
        (["early_stop=best"], {"questions": 20}, "needs 32 questions"),
        (["early_stop=best"], {"levels": {"a": 5}}, "two or more models"),
        (["early_stop.margin=1"], {}, "early_stop=best or"),
        (["early_stop=best", "task=audit"], {}, "would not use early_stop"),
        (["judge=pairwise", "detect=3"], {}, "give 0.03"),
        (["wanted_width=0.1", "dry_run=true"], {}, "give detect="),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(contest, judge, more, options, said):
    run = contest(*more, **options)
    assert (run.code, judge.requests) == (2, []) and said in run.err, run.err


def test_detect_goes_by_the_runs_own_paired_variance(contest, judgebench):
    from statistics import variance

    levels = {"a": 5, "b": 5}
    run = contest(*PRICED, levels=levels)
    expected = variance(quality("a", n, levels) - quality("b", n, levels) for n in range(128)) * (2.8016 / 0.2) ** 2
    planned = judgebench("task=analyze", f"judgments={run.folder}", "detect=0.2")
    by = run.summary["headline"]["by"]
    by |= {"opponent": "ab"[by["model"] == "a"]}
    needed = planned.estimate("questions_needed", **by)
    assert needed["low"] < needed["value"] == pytest.approx(expected, rel=0.02) and needed["value"] < needed["high"]
    assert planned.estimate("cost_needed", **by)["value"] == pytest.approx(needed["value"] * 2 * 0.01)
    assert "judge.repeats=2 would show" in planned.out
    assert (
        f"about {needed['value']:.0f} questions"
        in judgebench("task=analyze", f"judgments={run.folder}", "detect=0.2", "dry_run=true").out
    )

    sides = [contest(*PRICED, levels={name: 5}).folder for name in levels]
    compared = judgebench("task=compare", f"compare.before={sides[0]}", f"compare.after={sides[1]}", "detect=0.2")
    assert compared.summary["run"]["questions_needed"] == needed["value"]


@pytest.mark.parametrize(
    ("noisy", "advice"), [("question", "More questions"), ("sample", "More samples"), ("judge", "A steadier judge")]
)
def test_the_plan_names_what_helps_most(judgebench, serve, noisy, advice):
    draw = random.Random(0)

    def answer(model, question, sample):
        seed = {"question": f"{model}{question}", "sample": f"{model}{question}{sample}"}.get(noisy)
        return f"{model}{sample} quality {random.Random(seed).randint(2, 8) if seed else 5}"

    rows = [
        {"id": n, "question": f"Q{n}", "model": model, "sample": sample, "answer": answer(model, n, sample)}
        for n in range(40)
        for model in "ab"
        for sample in range(2)
    ]
    judge = serve(lambda body: f"[[{draw.randint(2, 8)}]]" if noisy == "judge" else by_quality(body))
    given = f"answers={write_jsonl('a.jsonl', rows)}", "judge.repeats=2", "judge_model.concurrency=1"
    assert f"{advice} help" in judgebench(*served("judge_model", judge), *given, "detect=0.5").out


def test_a_dry_run_gives_a_range_and_a_sweep_its_total(contest, judge):
    run = contest("dry_run=true", "detect=0.5", *PRICED, levels={"a": 5, "b": 5})
    assert "about 55 to 227 questions" in run.out and "1.35 to 2.70" in run.out and "They would cost" in run.out
    sweep = contest("-m", "dry_run=true", "limit=10,20", "sweep_budget_usd=0.01", *PRICED)
    assert "The whole sweep, 2 jobs: 80 calls to make" in sweep.out and "sweep_budget_usd=0.01 is likely" in sweep.out
    assert not judge.requests


def test_a_sweeps_budget_caps_its_jobs_together(contest, judge):
    price = ["judge_model.price.input=0", "judge_model.price.output=1000", "judge.max_new_tokens=5"]
    sweep = contest("-m", "judge_model.name=x,y,z", "limit=10", "budget_usd=0.25", "sweep_budget_usd=0.3", *price)
    assert sweep.code == 3 and "sweep_budget_usd=0.3" in sweep.err and 59 <= len(judge.requests) <= 60


@pytest.mark.parametrize("mode", ["single", "pairwise"])
def test_people_who_disagree_with_the_race_keep_their_own_winner(contest, mode):
    votes = [
        {"question_id": n, "model_a": "weak", "model_b": "best", "winner": "model_a" if n % 10 else "model_b"}
        for n in range(40)
    ]
    grades = [{"question_id": n, "model": m, "score": s + n % 3} for n in range(40) for m, s in UPSIDE_DOWN.items()]
    labels = write_jsonl("v.jsonl", votes if mode == "pairwise" else grades)
    run = contest("early_stop=best", f"judge={mode}", f"votes={labels}", levels={"weak": 2, "best": 7}, questions=40)
    assert "best beats weak" in run.out and "weak beats best, judged by people" in run.out
    assert "Cannot tell" not in run.out


def test_a_race_for_the_order_shows_every_rating(contest):
    run = contest("early_stop=order", "judge=pairwise", levels={"weak": 2, "fair": 5, "good": 7.5})
    ratings = [estimate for estimate in load_run(run.folder).estimates if estimate.name == "rating"]
    assert {rating.by["model"] for rating in ratings if rating.is_comparable} == {"weak", "fair", "good"}
    assert "The order is good > fair > weak." in run.out


def test_a_difference_counts_only_the_items_that_both_models_have(judgebench, judge):
    rows = [
        {"id": n, "question": f"Q{n}", "model": model, "answer": f"quality {quality(model, n)}"}
        | ({"answer": "$ERROR$"} if model == "good" and n % 2 else {})
        for n in range(64)
        for model in ("good", "best")
    ]
    keys = "early_stop=best", "max_failure_rate=0.9", *served("judge_model", judge)
    run = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *keys)
    assert {e["n"] - e["questions"] for e in run.summary["estimates"] if e["name"] == "difference"} == {0}


def test_a_jurys_members_with_its_verdicts_have_its_differences(contest, judge):
    Path("conf/model").mkdir(parents=True)
    for name in ("one", "two"):
        Path(f"conf/model/{name}.yaml").write_text(f"defaults: [openai]\nname: {name}\nbase_url: {judge.base_url}\n")
    run = contest("early_stop=best", "judge=pairwise", "judge.jury=[one,two]", questions=64, jury=True)
    differences = [e for e in run.summary["estimates"] if e["name"] == "difference" and e["by"]["model"] == "best"]
    assert len(differences) == 9 and len({(e["by"]["opponent"], e["value"], e["low"]) for e in differences}) == 3
    assert len(rounds(run)["best"]) > len(rounds(run)["weak"]) and "tying with itself" in " ".join(run.out.split())
