"""A marker stands in every part of a conversation, and reaches just the places that should have it."""

import csv
import json
import random
import re
from pathlib import Path

import pytest

from judgebench.api import JudgeSettings, OpenAISettings, reward_function
from judgebench.tasks.arena.judged_run import JudgedRun
from tests.harness import read_jsonl, served, write_jsonl
from tests.tasks.arena.sites import running_site

RUBRIC = ("judge=rubric", "judge.rubric=r.yaml")


def markers(value):
    return set(re.findall(r"MK\w+KM", value if isinstance(value, str) else json.dumps(value)))


def mark(*parts):
    return f"MK{'x'.join(map(str, parts))}KM"


def said(role, *parts):
    return {"role": role, "content": mark(*parts)}


def marks(body):
    return json.dumps({"1": {"mark": "fail" if "x0x" in str(body) else "pass"}})


@pytest.fixture(autouse=True)
def rubric(judgebench):
    Path("r.yaml").write_text("criteria: [{name: good, description: It is good., scope: conversation}]")


def sheet_rows(run):
    with (run.folder / "labels.csv").open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))[1:]


def site_items(run):
    with running_site(Path("arena.db"), run=run.folder) as site:
        while item := site.post("next", rater="ann").get("item"):
            yield item
            site.post("label", rater="ann", position=item["position"], values=["pass"])


def logged_try(case, sample, lot):
    messages = [said("system", "system", case, sample, "s")]
    for turn in range(lot.randint(1, 4)):
        call = {
            "id": "c",
            "function": {"name": "find", "arguments": json.dumps({"q": mark("call", case, sample, turn)})},
        }
        step = [{"role": "assistant", "tool_calls": [call]}, said("tool", "result", case, sample, turn)]
        messages += [
            said("user", "user", case, sample, turn),
            *step * lot.randint(0, 1),
            said("assistant", "reply", case, sample, turn),
        ]
    return {"id": case, "sample": sample, "messages": messages, "context": mark("passage", case, sample, "p")}


@pytest.mark.parametrize("seed", range(3))
def test_each_logged_try_is_shown_whole_and_alone(judgebench, serve, seed):
    lot, judge = random.Random(seed), serve(marks)
    rows = [logged_try(case, sample, lot) for case in "abc" for sample in range(3)]
    tries = sorted(sorted(markers(row)) for row in rows)
    keys = "label_sheet.items=99", "label_sheet.format=csv", "export=[failures]"
    run = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *RUBRIC, *served("judge_model", judge), *keys)
    assert run.code == 0, run.err
    for shown in (judge.requests, sheet_rows(run), site_items(run)):
        assert sorted(sorted(markers(each)) for each in shown) == tries
    assert markers((run.folder / "report.html").read_text()) == markers(rows)
    # Only the first try of each case fails, and a new bot is given nothing that the old one did.
    asked = {each for each in markers(rows) if re.match(r"MKuserx.x0x", each)}
    assert markers(read_jsonl(run.folder / "failures.jsonl")) == asked


@pytest.mark.parametrize("seed", range(3))
def test_what_is_given_reaches_every_model_page_and_export(judgebench, serve, tmp_path, seed):
    lot, cases = random.Random(seed), []
    for case in "abc":
        history = [said(role, role, case, f"h{n}") for n in range(lot.randint(1, 3)) for role in ("user", "assistant")]
        cases.append({"id": case, "messages": [said("system", "system", case), *history, said("user", "last", case)]})
    given, replies = [row["messages"] for row in cases], iter(range(99))
    seen = dict.fromkeys("abc", 0)

    def answer(body):
        case = body["messages"][-1]["content"][-3]
        seen[case] += 1
        return mark("reply", case, seen[case] - 1, next(replies))

    def given_in(shown):
        return {frozenset(each for each in markers(own) if "reply" not in each) for own in shown}

    model, judge = serve(answer), serve(marks)
    keys = "label_sheet.items=99", "label_sheet.format=csv", "export=[failures,preferences,sft]", "sft.floor=1"
    players = *served("model", model), "model.concurrency=1", "generation.samples=2", *served("judge_model", judge)
    run = judgebench(f"questions={write_jsonl('q.jsonl', cases)}", *RUBRIC, *players, *keys)
    assert run.code == 0, run.err
    assert sorted(map(json.dumps, (body["messages"] for body in model.requests))) == sorted(map(json.dumps, given * 2))
    for shown in (judge.requests, sheet_rows(run), list(site_items(run)), read_jsonl(run.folder / "failures.jsonl")):
        assert given_in(shown) == given_in(given)
    for name in ("preferences", "sft"):
        assert [row["prompt"] for row in read_jsonl(run.folder / f"{name}.jsonl")] == given
    assert markers(given) <= markers((run.folder / "report.html").read_text())

    judge.requests.clear()
    rubric = JudgeSettings(mode="rubric", rubric="r.yaml")
    reward = reward_function(OpenAISettings(name="j", base_url=judge.base_url), rubric, cache_dir=tmp_path)
    assert reward(given, [mark("reply", n, 0, 0) for n in "abc"]) == [0, 0, 0]
    assert given_in(judge.requests) == given_in(given)


def test_all_of_tau_benchs_tries_can_be_labelled_and_the_judges_own_marks_change_nothing(judgebench, serve, data_dir):
    def judge(body):
        lot = random.Random(json.dumps(body["messages"]))
        return json.dumps({n: {"mark": "pass" if lot.random() < 0.85 else "fail"} for n in "123"})

    file = next(data_dir.glob("tau*/*4o.jsonl"))
    keys = "judge=rubric", "judge.rubric=agent", "label_sheet.items=999", "label_sheet.format=csv"
    run = judgebench(f"answers={file}", *keys, *served("judge_model", serve(judge)))
    assert len(sheet_rows(run)) == 200
    verdicts = {(j["question_id"], j.get("sample", 0), j["criterion"]): j["passed"] for j in run.rows("judgments")}
    items, lengths = JudgedRun(run.folder, 0).items, {}
    for row in run.rows("answers"):
        lengths[row["question_id"], row["sample"]] = row["turn"]
    assert {(item.question_id, item.sample): item.turn for item in items} == lengths
    with running_site(Path("arena.db"), run=run.folder) as site:
        for _ in range(60):
            shown = site.post("next", rater="ann")["item"]
            item = items[shown["position"]]
            passed = (verdicts[item.question_id, item.sample, field["name"]] for field in shown["fields"])
            site.post(
                "label", rater="ann", position=shown["position"], values=["pass" if p else "fail" for p in passed]
            )
    labelled = judgebench("task=analyze", f"judgments={run.folder}", "votes=arena.db")
    own = run.estimate("case_pass_rate")["value"]
    assert labelled.estimate("calibrated_case_pass_rate")["value"] == pytest.approx(own)
