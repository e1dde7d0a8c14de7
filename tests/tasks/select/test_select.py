import csv
import json
import re
from pathlib import Path

import pytest
import yaml

from tests.harness import prompt_of, served, shown_pair, write_jsonl
from tests.loopback_server import Response, completion

QUESTIONS = 60


def preset(name, server, price=1, **more):
    Path("conf/model").mkdir(parents=True, exist_ok=True)
    keys = {"defaults": ["openai", "_self_"], "name": name, "base_url": server.base_url, "max_retries": 0}
    keys |= {"price": {"input": price, "output": price}, **more}
    Path(f"conf/model/{name}.yaml").write_text(yaml.safe_dump(keys))


def pairs(questions=QUESTIONS):
    """People prefer the answer that says `good`, which is x's on every other question."""
    rows = [
        {"question_id": n, "question": f"question {n}?", "model": model, "answer": f"{word} {n}"}
        for n in range(questions)
        for model, word in zip("xy", ("good", "poor") if n % 2 else ("poor", "good"), strict=True)
    ]
    votes = [
        {"question_id": n, "model_a": "x", "model_b": "y", "winner": "model_a" if n % 2 else "model_b"}
        for n in range(questions)
    ]
    return f"answers={write_jsonl('answers.jsonl', rows)}", f"votes={write_jsonl('votes.jsonl', votes)}"


def verdict(body, right=True):
    return "[[A]]" if shown_pair(body)[0].startswith("good") == right else "[[B]]"


def number(body):
    return int(re.findall(r"question (\d+)\?", prompt_of(body))[-1])


def flips_on_a_fifth(body):
    return "[[A]]" if number(body) % 5 == 0 else verdict(body)


def test_a_judge_cannot_win_the_headline_by_flipping_where_it_is_unsure(judgebench, serve):
    judge = serve(lambda body: "[[A]]" if number(body) % 5 < 2 else verdict(body))
    run = judgebench(*pairs(), "judge=pairwise", *served("judge_model", judge))
    assert run.estimate("agreement", other="human", ties="excluded")["value"] == 1
    assert (run.estimate("overall_agreement")["value"], run.estimate("decided_rate")["value"]) == (0.8, 0.6)
    assert "agrees with people on 80.0%" in run.out and "It chose a side on 60% of them" in run.out
    assert "flipped verdict on 40%" in run.summary["cautions"][0]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_better_judge_is_chosen_and_its_preset_judges_again_from_the_cache(judgebench, serve, language):
    sharp, dull = serve(verdict), serve(lambda body: verdict(body, number(body) % 3 > 0))
    preset("sharp", sharp), preset("dull", dull)
    given = (*pairs(), f"language={language}")
    run = judgebench("task=select", "select.judges=[dull,sharp]", "select.examples=0", *given)
    assert (run.code, run.summary["run"]["chosen"]) == (0, "sharp"), run.err
    assert run.estimate("held_out_agreement")["value"] == 1
    assert run.estimate("agreement_gap", rater="dull")["value"] == pytest.approx(-1 / 3)
    assert run.estimate("cost_per_1000", rater="sharp")["value"] == pytest.approx(2 * 15 / 1000)
    assert f"--config-dir {run.folder}/conf experiment=chosen" in run.out
    again = judgebench("--config-dir", run.folder / "conf", "experiment=chosen", *given)
    assert (again.code, again.summary["run"]["judge"], len(sharp.requests)) == (0, "sharp", 2 * QUESTIONS), again.err


def test_prompts_go_by_their_files_live_and_recorded(judgebench, serve):
    judge = serve(lambda body: verdict(body) if "Be strict" in prompt_of(body) else flips_on_a_fifth(body))
    slots = "".join(f"[Answer of Assistant {x}]\n{{{{ answer_{x.lower()} }}}}\n[End of Assistant {x}]\n" for x in "AB")
    for name in ("strict", "loose"):
        Path(f"{name}.jinja").write_text(f"Be {name}.\n{{{{ question }}}}\n{slots}")
    given = (*pairs(), *served("judge_model", judge, "one"))
    live = judgebench("task=select", "select.prompts=[loose.jinja,strict.jinja]", "select.examples=0", *given)
    runs = [judgebench("judge=pairwise", f"judge.prompts={n}.jinja", *given).folder for n in ("loose", "strict")]
    recorded = judgebench("task=select", f"judgments=[{runs[0]},{runs[1]}]", given[1])
    for run in (live, recorded):
        assert run.summary["run"]["chosen"] == "one · strict.jinja", run.err
        assert run.estimate("candidate_agreement", rater="one · loose.jinja")["value"] == 0.9
        again = judgebench("--config-dir", run.folder / "conf", "experiment=chosen", *given[:2])
        assert again.estimate("overall_agreement")["value"] == 1
    assert len(judge.requests) == 4 * QUESTIONS


def test_a_run_folder_brings_no_code_or_secret_into_the_preset(judgebench, serve):
    given = pairs()
    run = judgebench("judge=pairwise", *given, *served("judge_model", serve(verdict)))
    config = yaml.safe_load((run.folder / "config.yaml").read_text())
    config["judge"]["mode"] = "evil.Mode"
    config["judge_model"] |= {"serve": ["evil"], "api_key_env": "EVIL"}
    (run.folder / "config.yaml").write_text(yaml.safe_dump(config))
    chosen = judgebench("task=select", f"judgments={run.folder}", given[1])
    written = [file.read_text().lower() for file in (chosen.folder / "conf").rglob("*.yaml")]
    assert len(written) == 2 and not any("evil" in text for text in written)


def test_a_cascade_passes_on_flipped_verdicts_and_says_what_it_saved(judgebench, serve):
    cheap, strong = serve(flips_on_a_fifth), serve(verdict)
    preset("cheap", cheap), preset("strong", strong, price=1000)
    run = judgebench(*pairs(), "judge=pairwise", "judge.cascade=[cheap,strong]")
    assert {number(body) for body in strong.requests} == set(range(0, QUESTIONS, 5))
    assert run.estimate("escalated_rate")["value"] == 0.2
    assert run.estimate("overall_agreement", rater="cascade of cheap, strong")["value"] == 1
    assert run.summary["run"]["cascade"]["saved_usd"] == pytest.approx(96 * 0.015 - 120 * 15e-6)
    assert "which saves" in run.out


def test_select_sets_the_threshold_of_a_cascade_that_then_does_as_promised(judgebench, serve):
    def weighed(body):
        hard = number(body) % 4 == 0
        said = verdict(body, not hard)
        lead = 0.6 if hard else 0.7
        return completion(said, top_logprobs={x: lead if x in said else 1 - lead for x in "AB"})

    preset("cheap", serve(weighed)), preset("strong", serve(verdict), price=1000, logprobs=False)
    given = pairs(200)
    run = judgebench(
        "task=select", "judge.cascade=[cheap,strong]", "judge.verdict=logprobs", "select.examples=0", *given
    )
    assert run.summary["run"]["chosen"] == "cascade of cheap, strong", run.err
    assert run.summary["run"]["cascade_threshold"] == pytest.approx(0.3)
    assert "is the cheapest that is shown to be within 2 points" in run.out
    assert (run.folder / "charts" / "cost_and_agreement.svg").is_file()
    again = judgebench("--config-dir", run.folder / "conf", "experiment=chosen", *given)
    for each in (run, again):
        assert each.estimate("escalated_rate")["value"] == 0.25
    assert again.estimate("overall_agreement", rater="cascade of cheap, strong")["value"] == 1


def test_a_cascade_that_loses_nothing_comes_before_a_cheaper_one_that_is_sure_and_wrong(judgebench, serve):
    preset("rash", serve(lambda body: verdict(body, number(body) % 3 > 0)))
    preset("unsure", serve(flips_on_a_fifth), price=2), preset("strong", serve(verdict), price=1000)
    run = judgebench("task=select", "select.judges=[rash,unsure,strong]", "select.examples=0", *pairs())
    assert run.estimate("candidate_agreement", rater="cascade of unsure, strong")["value"] == 1
    assert "which then agrees on 100.0%" in run.out


def test_a_weighted_jury_is_chosen_where_its_members_err_apart(judgebench, serve):
    for n in range(3):
        preset(f"j{n}", serve(lambda body, n=n: verdict(body, number(body) % 4 != n)))
    given = pairs()
    run = judgebench("task=select", "select.judges=[j0,j1,j2]", "select.examples=0", *given)
    assert run.summary["run"]["chosen"] == "jury of j0, j1, j2", run.err
    again = judgebench("--config-dir", run.folder / "conf", "experiment=chosen", *given)
    assert again.estimate("overall_agreement", rater="jury of j0, j1, j2")["value"] == 1
    assert again.summary["run"]["judge_traits"]["jury_weights"] == "1.1,1.1,1.1"


def test_own_examples_carry_peoples_labels_and_their_questions_are_not_scored(judgebench, serve):
    judge = serve(lambda body: verdict(body) if len(body["messages"]) > 1 else "[[A]]")
    given = pairs()
    run = judgebench("task=select", *given, *served("judge_model", judge, "one"))
    assert run.summary["run"]["chosen"] == "one · own_examples.jsonl", run.err
    assert run.estimate("held_out_agreement")["questions"] == QUESTIONS - 3
    *shown, _ = judge.requests[-1]["messages"]
    examples = [{"messages": [asked]} for asked in shown[::2]]
    assert [reply["content"] for reply in shown[1::2]] == [f"Verdict: {verdict(body)}" for body in examples]
    assert len({verdict(body) for body in examples}) == 2
    assert not {*map(number, examples)} & {number(body) for body in judge.requests if len(body["messages"]) > 1}
    again = judgebench("--config-dir", run.folder / "conf", "experiment=chosen", *given)
    assert again.estimate("overall_agreement")["value"] == 1 and "has been shown labels" in again.err


@pytest.mark.parametrize(
    ("proposal", "chosen"), [("Prefer {{ what }} helps.", "one · rewritten.jinja"), ("Hm.", "one")]
)
def test_a_new_wording_comes_from_other_cases_and_must_be_better(judgebench, serve, proposal, chosen):
    judge = serve(lambda body: verdict(body, "Prefer {{ what }}" in prompt_of(body) or number(body) % 3 == 0))
    preset("editor", editor := serve(lambda body: proposal))
    run = judgebench(
        "task=select", "select.rewrite=editor", "select.examples=0", *pairs(), *served("judge_model", judge, "one")
    )
    assert run.summary["run"]["chosen"] == chosen, run.err
    seen = {n for body in editor.requests for n in re.findall(r"question (\d+)\?", prompt_of(body))}
    scored = {row["question_id"] for row in run.rows("judgments") if "rewritten" in row["rater"]}
    assert seen and len(scored) == run.estimate("held_out_agreement")["questions"] == 40 and not seen & scored
    assert len(editor.requests) <= 2
    assert "-Two AI assistants answered" in (run.folder / "rewritten.diff").read_text()
    assert "-Two AI assistants answered" in (run.folder / "report.html").read_text(encoding="utf-8")


@pytest.fixture
def cases(judgebench):
    rows = "".join(f"{n},question {n}?,{'rude' if n % 2 else 'kind'} {n}\n" for n in range(QUESTIONS))
    Path("cases.csv").write_text(f"id,question,answer\n{rows}")
    return "answers=cases.csv", "votes=labels.csv"


def test_rubric_wordings_are_chosen_and_reworded_by_marks(judgebench, serve, cases):
    def mark(body):
        passed = "no insult" not in prompt_of(body) or number(body) % 2 == 0
        return json.dumps({"1": {"reason": "so", "mark": "pass" if passed else "fail"}})

    Path("labels.csv").write_text("id,polite\n" + "".join(f"{n},{'×' if n % 2 else '○'}\n" for n in range(QUESTIONS)))
    Path("vague.yaml").write_text("- polite: is nice\n- {name: short, check: max_length, value: 99}")
    Path("exact.yaml").write_text("- polite: has no insult")
    judge = served("judge_model", serve(mark), "one")
    run = judgebench("task=select", "select.rubrics=[vague.yaml,exact.yaml]", *cases, *judge)
    assert run.summary["run"]["chosen"] == "one · exact.yaml", run.err
    preset("editor", serve(lambda body: "It has no insult."))
    run = judgebench("task=select", "judge.rubric=vague.yaml", "select.rewrite=editor", *cases, *judge)
    assert run.summary["run"]["chosen"] == "one · rewritten.yaml", run.err
    again = judgebench("--config-dir", run.folder / "conf", "experiment=chosen", cases[0])
    assert [again.estimate("pass_rate", criterion=name)["value"] for name in ("polite", "short")] == [0.5, 1]


def test_grades_choose_and_a_judge_that_reads_nothing_is_called_so(judgebench, serve, cases):
    rows = "".join(f"{n},cases,{2 if n % 2 else 9}\n" for n in range(QUESTIONS))
    Path("labels.csv").write_text(f"question_id,model,score\n{rows}")
    preset("sharp", serve(lambda body: "[[2]]" if number(body) % 2 else "[[9]]"))
    preset("flat", serve(lambda body: "[[9]]"))
    run = judgebench("task=select", "select.judges=[flat,sharp]", *cases)
    assert (run.summary["run"]["chosen"], run.summary["run"]["labels_of"]) == ("sharp", "grades"), run.err
    assert "Do not rely on it" in judgebench("task=select", "judge_model=flat", *cases).summary["findings"][0]


def test_a_spent_budget_chooses_nothing_and_a_dry_run_calls_nothing(judgebench, serve):
    preset("one", judge := serve(verdict), price=1000), preset("two", judge, price=1000)
    given = ("task=select", "select.judges=[one,two]", "select.rewrite=one", *pairs())
    assert (judgebench(*given, "dry_run=true").code, judge.requests) == (0, [])
    run = judgebench(*given, "budget_usd=4")
    assert run.code == 3 and "chosen" not in run.summary["run"] and not (run.folder / "conf" / "experiment").exists()
    assert 0 < run.summary["run"]["usage"]["cost_usd"] <= 4


@pytest.mark.parametrize("more", [[], ["judge=reference"]], ids=["plain", "own references"])
def test_verdicts_cost_what_the_run_does_where_a_server_counts_no_tokens(judgebench, serve, cases, more):
    def uncounted(body):
        return Response(json=completion("[[2]]" if number(body) % 2 else "[[9]]").json | {"usage": None})

    rows = "".join(f"{n},cases,{2 if n % 2 else 9}\n" for n in range(QUESTIONS))
    Path("labels.csv").write_text(f"question_id,model,score\n{rows}")
    preset("one", serve(uncounted), price=1000)
    first, cached = (judgebench("task=select", "judge_model=one", "select.examples=0", *cases, *more) for _ in range(2))
    usage = first.summary["run"]["usage"]
    assert usage["estimated_calls"] == usage["calls"] > cached.summary["run"]["usage"]["calls"] == 0
    for run in (first, cached):
        assert sum(row.get("cost_usd") or 0 for row in run.rows("judgments")) == pytest.approx(usage["cost_usd"])
        assert run.estimate("cost_per_1000", rater="one")["value"] == pytest.approx(
            1000 * usage["cost_usd"] / QUESTIONS
        )


def test_too_few_labels_are_refused_before_any_call(judgebench, serve):
    run = judgebench("task=select", *pairs(9), *served("judge_model", judge := serve(verdict)))
    assert (run.code, judge.requests) == (2, []) and "10 questions or more" in run.err


def test_unsure_cases_go_to_a_sheet_whose_labels_correct_nothing(judgebench, serve):
    answers, _ = pairs()
    keys = ("judge=pairwise", "label_sheet.unsure=50", "label_sheet.format=csv")
    run = judgebench(answers, *keys, *served("judge_model", serve(flips_on_a_fifth)))
    with (run.folder / "unsure.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["question"] for row in rows} == {f"question {n}?" for n in range(0, QUESTIONS, 5)}
    with Path("filled.csv").open("w", encoding="utf-8", newline="") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        writer.writerows(row | {"vote": "A"} for row in rows)
    checked = judgebench("task=analyze", f"judgments={run.folder}", "votes=filled.csv", "votes_are_random=true")
    assert checked.estimate("overall_agreement")["n"] == 12 and "not a random sample" in checked.err
    assert not any(e["name"].startswith("calibrated") for e in checked.summary["estimates"])


def test_three_recorded_judges_with_costs(judgebench, data_dir):
    costs = "select.costs=[mistral-7b-instruct=0.2,gpt-3.5-turbo=1,gpt-4-turbo=20]"
    run = judgebench("task=select", f"judgments={data_dir / 'three_judges'}", costs)
    names = ("mistral-7b-instruct", "gpt-3.5-turbo", "gpt-4-turbo")
    found = [run.estimate("candidate_agreement", rater=name)["value"] for name in names]
    assert found == pytest.approx([0.75, 0.756, 0.784], abs=0.002)
    assert "The labels cannot tell" in run.out
    chain = "judge.cascade=[mistral-7b-instruct,gpt-4-turbo]"
    run = judgebench("task=select", f"judgments={data_dir / 'three_judges'}", chain)
    assert 0 < run.estimate("escalated_rate")["value"] < 0.5


def test_judgebenchs_right_answers_serve_as_labels(judgebench, serve, data_dir):
    run = judgebench(
        "task=select", "benchmark=judgebench", "limit=12", *served("judge_model", serve(lambda body: "[[A>B]]"))
    )
    assert [run.estimate("held_out_agreement")[key] for key in ("value", "n")] == [0.5, 12]


def test_a_jury_of_judges_that_failed_shows_their_failures(judgebench, serve):
    for name in ("one", "two"):
        preset(name, serve(lambda body: verdict(body) if number(body) % 10 else "Hm."))
    run = judgebench("task=select", "select.judges=[one,two]", "select.examples=0", *pairs())
    failed = {e["by"]["rater"]: e["failed"] for e in run.summary["estimates"] if e["name"] == "candidate_agreement"}
    assert failed == {"one": 6, "two": 6, "jury of one, two": 6}
