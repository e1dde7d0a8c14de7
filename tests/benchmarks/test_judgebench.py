import pytest
import yaml

from tests.harness import prompt_of, read_jsonl, served, write_jsonl

O1_MINI = "judgebench_pairs/outputs/o1-mini-2024-09-12.jsonl"
CATEGORIES = {"knowledge": 154, "reasoning": 98, "math": 56, "coding": 42}
PUBLISHED = {
    "o1-mini-2024-09-12": (230, [58.44, 62.24, 82.14, 78.57]),
    "Skywork/Skywork-Reward-Gemma-2-27B": (225, [59.74, 66.33, 83.93, 50.00]),
}


def check_published(run, rater):
    correct, rates = PUBLISHED[rater]
    overall = run.estimate("judge_accuracy", rater=rater)
    assert (overall["value"], overall["n"]) == (pytest.approx(correct / 350), 350)
    for (category, pairs), rate in zip(CATEGORIES.items(), rates, strict=True):
        part = run.estimate("judge_accuracy", rater=rater, category=category)
        assert (round(100 * part["value"], 2), part["n"]) == (rate, pairs) and part["low"] < rate / 100 < part["high"]


def test_the_tools_own_files_give_the_published_figures(judgebench, data_dir):
    run = judgebench("task=analyze", "benchmark=judgebench", "judgments=released")
    for rater in PUBLISHED:
        check_published(run, rater)
    assert "cannot be compared" not in run.err
    stricter = run.estimate("judge_accuracy", rater="o1-mini-2024-09-12", variant="combined_verdict")
    assert stricter["value"] == pytest.approx(203 / 350)
    assert not {"win_rate", "rating"} & {estimate["name"] for estimate in run.summary["estimates"]}


def test_a_replay_of_the_recorded_replies_gives_them_too(judgebench, serve, data_dir):
    rows = read_jsonl(data_dir / O1_MINI)

    def replay(body):
        shown = prompt_of(body)
        (row,) = (row for row in rows if all(row[f"response_{side}"].strip() in shown for side in "AB"))
        swapped = shown.find(row["response_B"].strip()) < shown.find(row["response_A"].strip())
        return row["judgments"][swapped]["judgment"]["response"]

    judge = served("judge_model", server := serve(replay), "o1-mini-2024-09-12")
    check_published(run := judgebench("benchmark=judgebench", *judge), "o1-mini-2024-09-12")
    official = yaml.safe_load((data_dir / "arena_hard/v0.1/judge_config.yaml").read_bytes())
    assert server.requests[0]["messages"][0]["content"] == official["system_prompt"]
    assert "cannot be compared" not in run.err


@pytest.fixture
def own_pairs(tmp_path):
    """Six pairs, of which A is right in the even ones."""
    rows = [
        {"pair_id": f"p{n}", "source": "livebench-math-x", "question": f"Q{n}", "label": "B>A" if n % 2 else "A>B"}
        | {"response_A": "wrong one" if n % 2 else "sound one", "response_B": "sound one" if n % 2 else "wrong one"}
        for n in range(6)
    ]
    write_jsonl(tmp_path / "pairs.jsonl", rows)
    return rows, ["benchmark=judgebench", f"benchmark.pairs={tmp_path / 'pairs.jsonl'}"]


def results(rows, *decisions, prompt="vanilla"):
    def game(decision):
        return decision and {"judgment": {"judge_model": "j", "response": "…"}, "decision": decision}

    return [
        row | {"judge_name": prompt, "judgments": list(map(game, own))}
        for row, own in zip(rows, decisions, strict=True)
    ]


def test_a_missing_verdict_counts_as_a_tie_and_is_shown(judgebench, own_pairs):
    rows, benchmark = own_pairs
    both = [(None, None), ("B>A", "A>B"), ("A>B", "A=B"), ("A>B", "A>B"), ("A>B", None), ("A=B", "A=B")]
    run = judgebench("task=analyze", *benchmark, f"judgments={write_jsonl('r.jsonl', results(rows, *both))}")
    found = run.estimate("judge_accuracy", rater="j")
    assert (found["value"], found["n"], found["failed"]) == (0.5, 6, 2)
    assert found["bounds"] == pytest.approx([2 / 6, 4 / 6]) and "counts as a tie" in run.err


def test_one_model_under_two_prompts_is_two_judges(judgebench, own_pairs):
    rows, benchmark = own_pairs
    write_jsonl("a.jsonl", results(rows, *[(row["label"],) for row in rows]))
    write_jsonl("b.jsonl", results(rows[:5], *[("A>B",)] * 5, prompt="arena_hard"))
    run = judgebench("task=analyze", *benchmark, "judgments=[a.jsonl,b.jsonl]")
    overall = [e for e in run.summary["estimates"] if e["name"] == "judge_accuracy" and "category" not in e["by"]]
    assert sorted(e["value"] for e in overall) == [0.6, 1] and "judged 5 of the 6 pairs" in run.err


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"pair_id": "other"}, "benchmark=judgebench_claude"),
        ({"label": "A>B"}, "are not those"),
        ({"response_A": "sound one"}, "are not those"),
        ({"judgments": []}, "one or two `judgments`"),
    ],
)
def test_results_on_other_pairs_are_refused(judgebench, own_pairs, change, said):
    rows, benchmark = own_pairs
    recorded = results(rows, *[("A>B", "B>A")] * 6)
    recorded[1] |= change
    run = judgebench("task=analyze", *benchmark, f"judgments={write_jsonl('r.jsonl', recorded)}")
    assert run.code == 2 and said in run.err


@pytest.mark.parametrize(
    "options", [[], ["task=audit", "audit.probes=[position]"], ["judge.orders=one", "language=ja"]]
)
def test_a_live_judge_needs_no_candidate(judgebench, serve, own_pairs, options):
    def judge(body):
        return "[[A>B]]" if prompt_of(body).find("sound one") < prompt_of(body).find("wrong one") else "[[B>A]]"

    run = judgebench(*own_pairs[1], "judge=five_level", *served("judge_model", serve(judge)), *options)
    found = run.estimate("judge_accuracy", category="math")
    assert (run.code, found["value"], found["n"]) == (0, 1, 6)
    assert any("100.0%" in finding for finding in run.summary["findings"])
    assert "task=audit" in options or ("judge.mode" in run.err and "judge_model;" not in run.err)
