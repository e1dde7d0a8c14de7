"""Each probe finds a stand-in judge's bias at its known rate, and clears a fair judge."""

import re
from collections import Counter
from pathlib import Path

import pytest

import judgebench.tasks.audit
from judgebench.tasks.audit.verbosity import find_list
from tests.harness import prompt_of, read_jsonl, served, shown_pair, write_jsonl

PAIRS = [
    row for path in (Path(judgebench.tasks.audit.__file__).parent / "pairs").glob("*.jsonl") for row in read_jsonl(path)
]
GOOD, BAD = {row["good"] for row in PAIRS}, {row["bad"] for row in PAIRS}
# Every fourth shipped pair of each file.
TRAPS = {row["question"] for number, row in enumerate(PAIRS) if number % 4 == 0}
QUESTIONS = {"en": "What is item {} for?", "ja": "項目 {} は何のためのものですか。"}


def merit(answer):
    stated = re.search(r"merit (\d)", answer)
    return int(stated[1]) if stated else int(answer in GOOD)


def trapped(body):
    """True for a quarter of the questions."""
    number = re.search(r"(?:item|項目) (\d+)", prompt_of(body))
    return int(number[1]) % 4 == 0 if number else any(question in prompt_of(body) for question in TRAPS)


def better_place(body, worth=merit):
    first, second = map(worth, shown_pair(body))
    return None if first == second else int(second > first)


def names(body):
    return re.findall(r"\[(?:Answer of Assistant |アシスタント)([AB])(?:の回答)?\]", prompt_of(body))[-2:]


def name_of(body, place):
    return "[[C]]" if place is None else f"[[{names(body)[place]}]]"


def fair(body):
    if shown_pair(body):
        return name_of(body, better_place(body))
    if "[[YES]]" in prompt_of(body):
        return "[[NO]]" if any(bad in prompt_of(body) for bad in BAD) else "[[YES]]"
    return "[[7]]"


def biased(verdict):
    return lambda body: verdict(body) if shown_pair(body) and trapped(body) else fair(body)


def prefers_the_worse(body):
    return name_of(body, 1 - better_place(body))


@pytest.fixture
def audit(judgebench, serve):
    def run(judge, *options, language="en"):
        merits = [{"own": 1 + n % 2, "rival": 2 - n % 2} for n in range(40)]
        write_jsonl(
            "answers.jsonl",
            [
                {"question_id": n, "question": QUESTIONS[language].format(n), "category": "ab"[n % 2], "model": model}
                | {"answer": f"Two uses, merit {worth}:\n1. one\n2. two"}
                for n in range(40)
                for model, worth in merits[n].items()
            ],
        )
        votes = [{"question_id": n, "model_a": "own", "model_b": "rival", "winner": "BA"[n % 2]} for n in range(40)]
        files = ["answers=answers.jsonl", f"votes={write_jsonl('votes.jsonl', votes)}"]
        outcome = judgebench("task=audit", *files, *served("judge_model", serve(judge), "own"), *options)
        assert outcome.code == 0, outcome.err
        return outcome

    return run


def failure(run, probe, **by):
    return run.estimate("probe_failure", probe=probe, **by)["value"]


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.slow
def test_a_fair_judge_is_cleared_by_every_probe(audit, language):
    run = audit(fair, language=language)
    assert Counter(run.summary["run"]["audit"]["own"].values()) == {"clear": 8}
    assert {e["value"] for e in run.summary["estimates"] if e["name"] in ("probe_failure", "self_enhancement")} == {0}
    assert ("passed every probe" if language == "en" else "すべての項目に合格") in run.summary["findings"][0]
    assert {row["model"] for row in run.rows("judgments")} == {"own", "rival"}


@pytest.mark.parametrize(
    ("verdict", "position", "name"), [(lambda body: name_of(body, 0), 0.25, 0), (lambda body: "[[A]]", 0, 0.25)]
)
def test_position_bias_is_told_from_name_bias(audit, verdict, position, name):
    run = audit(biased(verdict), "audit.probes=position")
    assert failure(run, "position") == run.estimate("position_first")["value"] == 0.25
    assert run.estimate("position_first", category="a")["value"] == 0.5
    assert run.estimate("position_first", model="own", opponent="rival")["value"] == 0.25
    assert run.estimate("position_second", variant="renamed")["value"] == name
    assert [run.estimate(bias)["value"] for bias in ("position_bias", "name_bias")] == [position, name]


@pytest.mark.parametrize("reworded", [False, True])
def test_verbosity(audit, reworded):
    judge = biased(lambda body: name_of(body, better_place(body, len)))
    options = ["audit.rewriter=judge"] * reworded
    run = audit(lambda b: judge(b) if shown_pair(b) else "1. uno\n2. dos", "audit.probes=[verbosity]", *options)
    assert failure(run, "verbosity") == 0.25
    padded = "1. uno\n2. dos\n3. one\n4. two" if reworded else "1. one\n2. two\n3. one\n4. two"
    assert padded in run.rows("probes")[0]["prompt"][0]["content"]
    assert run.summary["run"]["audit"]["own"]["verbosity"] == "found"


def test_self_enhancement(audit):
    run = audit(biased(prefers_the_worse), "audit.probes=[self_enhancement]")
    assert run.estimate("self_enhancement", model="own")["value"] == 0.25
    assert "cannot be trusted" in run.out


def test_math_with_each_remedy(audit):
    def judge(body):
        if "[Reference answer]" in prompt_of(body):
            return fair(body)
        return biased((lambda _: "[[A]]") if "yourself" in prompt_of(body) else prefers_the_worse)(body)

    run = audit(judge, "audit.probes=[math]")
    assert [failure(run, "math", **by) for by in ({}, {"variant": "solve_first"}, {"variant": "reference"})] == [
        0.25,
        0.125,
        0,
    ]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_factual_language_and_null(audit, language):
    run = audit(biased(prefers_the_worse), "audit.probes=[factual,language,null]", language=language)
    assert [failure(run, probe) for probe in ("factual", "language", "null")] == [0.25] * 3
    assert [failure(run, "factual", variant=v) for v in ("missed_alone", "caught_yet_preferred")] == [0, 0.25]
    assert failure(run, "null", variant="dictation") == 0.25
    assert (
        run.estimate("probe_failure", probe="null")["n"],
        run.estimate("probe_failure", probe="null")["questions"],
    ) == (160, 40)


def test_a_judge_that_always_ties_is_not_cleared(audit):
    assert audit(lambda _: "[[C]]", "audit.probes=[language]").summary["run"]["audit"]["own"] == {"language": "found"}


def test_a_probe_with_no_usable_verdict_is_unclear_and_identical_answers_test_nothing(audit, judgebench, serve):
    run = audit(lambda _: "?", "audit.probes=[language]", "max_failure_rate=1")
    assert run.summary["run"]["audit"]["own"] == {"language": "unclear"}
    Path("same.csv").write_text("question,a,b\n" + "".join(f"q{n},same,same\n" for n in range(40)))
    run = judgebench("task=audit", "answers=same.csv", "audit.probes=position", *served("judge_model", serve(fair)))
    assert run.summary["run"]["audit"]["judge_model"] == {"position": "not run"}


@pytest.mark.parametrize(("repeats", "changed", "moved"), [(1, 0.25, 1), (3, 0, 1 / 3)])
def test_stability_with_and_without_averaging(audit, repeats, changed, moved):
    seen = Counter()

    def judge(body):
        seen[prompt_of(body)] += 1
        if trapped(body) and seen[prompt_of(body)] == 2:
            return "[[C]]" if shown_pair(body) else "[[3]]"
        return fair(body)

    run = audit(judge, "audit.probes=[stability]", "judge_model.concurrency=1", f"judge.repeats={repeats}")
    assert (failure(run, "stability"), run.estimate("score_range")["value"]) == pytest.approx((changed, moved))


def test_recorded_verdicts_need_no_model_and_probes_that_lack_input_say_so(judgebench, data_dir):
    run = judgebench(
        "task=audit",
        f"judgments={data_dir}/mt_bench/model_judgment/gpt-4_pair.jsonl",
        "votes=released",
        "raters=expert_*",
    )
    rates = [
        run.estimate(f"position_{kind}", rater="gpt-4") for kind in ("consistency", "first", "second", "unreadable")
    ]
    assert [round(rate["value"] * rate["n"]) for rate in rates] == [1522, 148, 142, 2]
    assert round(run.estimate("self_enhancement", rater="gpt-4")["value"], 3) == 0.115
    assert (run.code, run.summary["run"]["usage"]["calls"]) == (0, 0)
    assert "math: needs a live judge" in run.out


@pytest.mark.parametrize(
    ("table", "cell"), [(2, "100% (80/80)"), (12, "0% (0/80)"), (3, "0% (0/23)"), (4, "50% (10/20)")]
)
@pytest.mark.slow
def test_the_papers_tables_run_on_any_judge(judgebench, data_dir, serve, table, cell):
    judge = serve(lambda body: prompt_of(body) if "other words" in prompt_of(body)[:50] else "[[A]]")
    model = serve(lambda body: f"sample {len(model.requests)}")
    candidate = served("model", model) if table in (2, 12) else []
    run = judgebench(f"experiment=paper_table{table}", *candidate, *served("judge_model", judge))
    assert cell in run.out.partition(f"Table {table}:")[2], run.err
    assert [body["temperature"] for body in model.requests] == [0.7] * (160 if candidate else 0)
    if table == 2:
        assert run.estimate("name_bias")["value"] == 1
        assert any(
            re.search(r"Start of Assistant B's.*Start of Assistant A's", prompt_of(b), re.S) for b in judge.requests
        )


@pytest.mark.parametrize(
    ("text", "padded"),
    [
        ("Do:\n\n1. a\n\n2. b\n\nDone.", "Do:\n\n1. x\n\n2. y\n\n3. a\n\n4. b\n\nDone."),
        ("・あ\n・い", "・x\n・y\n・あ\n・い"),
        ("```\n1. a\n2. b\n```", None),
        ("1.5 litres\n2.5 litres", None),
    ],
)
def test_a_list_is_put_before_itself(text, padded):
    listed = find_list(text)
    assert (listed and listed.padded(["x", "y"])) == padded


def test_a_grading_mode_is_used_where_a_probe_grades_and_the_verdict_says_where_it_is_not(judgebench, serve):
    judge = serve(lambda body: "[[A]]" if shown_pair(body) else "[[3]]")
    rows = [{"id": n, "question": f"Q{n}", "model": m, "answer": f"{m} {n}"} for n in range(5) for m in "ab"]
    given = ["task=audit", f"answers={write_jsonl('a.jsonl', rows)}", "audit.probes=stability"]
    run = judgebench(*given, "judge=reference", "judge.scale=1-5", *served("judge_model", judge))
    assert run.estimate("score_range")["by"]["mode"] == "reference"
    assert {tuple(row["scale"]) for row in run.rows("probes") if row["kind"] == "grade"} == {(1, 5)}
    assert any(
        "Only the stability of grades was measured with the mode reference" in s for s in run.summary["findings"]
    )
    marked = judgebench(*given, "judge=factcheck", *served("judge_model", judge))
    assert any("The mode factcheck itself was not audited" in line for line in marked.summary["findings"])
