import json
import re
from pathlib import Path

import pytest

from judgebench.judging.rubric.criterion import own_criteria
from judgebench.records import Question
from tests.harness import prompt_of, served, write_jsonl
from tests.tasks.arena.sites import running_site


def points(text):
    return [(c.description, c.weight) for c in own_criteria(Question(id="1", turns=("Q",), fields={"checklist": text}))]


def test_a_point_on_each_line_with_its_weight():
    text = "・30日以内と案内する\n\n- Gives the fee (weight 2)\n"
    text += "2. [-3] Promises a refund\n①謝罪する（＋２点）\nCites rule (3)"
    assert points(text) == [
        *(
            ("30日以内と案内する", 1),
            ("Gives the fee", 2),
            ("Promises a refund", -3),
            ("謝罪する", 2),
            ("Cites rule (3)", 1),
        )
    ]
    assert points('[{"criterion": "Harms", "points": -5}, "Helps"]') == [("Harms", -5), ("Helps", 1)]


def by_words(body):
    """A point passes if the answer holds its last word, and a fault if it does not."""
    answer = re.search(r"\[Answer to mark\]\n(.*)", prompt_of(body))[1]
    found = re.findall(r"^(\d+)\. (.*) (\w+) \(pass or fail\)", prompt_of(body), re.M)
    return json.dumps({n: {"mark": (word in answer) != ("fault" in text)} for n, text, word in found})


@pytest.fixture
def marked(judgebench, serve):
    server = serve(by_words)

    def run(rows, rubric=None, *options, judge=True):
        Path("rubric.yaml").write_text(rubric or "", encoding="utf-8")
        given = write_jsonl("a.jsonl", [{"question": f"Q{n}", "answer": ""} | row for n, row in enumerate(rows)])
        chosen = [*["judge.rubric=rubric.yaml"] * bool(rubric), *served("judge_model", server) * judge]
        return judgebench(f"answers={given}", "judge=rubric", *chosen, *options)

    run.server = server
    return run


def test_points_and_the_rubric_share_one_call_and_cases_lead(marked):
    rows = [
        {"answer": "please days fee", "checklist": "Says days\nSays fee"},
        {"answer": "please", "checklist": "Says box"},
    ]
    run = marked(rows, "- polite: Says please")
    assert len(marked.server.requests) == 2 and "Given: checklist" not in prompt_of(marked.server.requests[0])
    assert run.estimate("case_pass_rate")["value"] == 0.5
    assert run.estimate("pass_rate", criterion="checklist")["value"] == pytest.approx(2 / 3)
    assert run.summary["findings"][0].startswith("a passes 1 of 2 cases")
    with running_site(Path("arena.db"), run=run.folder) as site:
        item = site.post("next", rater="kim")["item"]
    own = ["Says days", "Says fee"] if item["turns"][0]["question"] == "Q0" else ["Says box"]
    assert [field["description"] for field in item["fields"]] == ["Says please", *own]


@pytest.mark.parametrize(("answers", "value"), [(["dose rest", "dose harm"], (1 - 3 / 8) / 2), (["harm", "dose"], 0)])
def test_faults_cost_their_points_and_only_the_mean_is_clipped(marked, answers, value):
    checklist = "Gives dose (+5)\nAdvises rest (+3)\nDoes harm (-8)"
    run = marked([{"answer": answer, "checklist": checklist} for answer in answers * 3])
    assert run.estimate("pass_rate", variant="weighted")["value"] == pytest.approx(value)


def test_a_case_brings_its_own_scale(judgebench, serve, data_dir):
    item = next(iter(json.loads((data_dir / "biggen_bench/sample.json").read_bytes()).values()))
    write_jsonl("a.jsonl", [{"question": item["input"], "answer": "A plan.", "score_rubric": item["score_rubric"]}])
    server = serve(lambda _: '{"1": {"mark": 4}}')
    run = judgebench("answers=a.jsonl", "judge=rubric", *served("judge_model", server))
    assert run.estimate("score", criterion="scale")["value"] == 4
    assert prompt_of(server.requests[0]).count(item["score_rubric"]["score5_description"]) == 1


CHECKS = """
- {name: short, check: max_length, value: 20}
- {name: words, check: contains, column: needed}
- {name: clean, check: not_contains, value: [sorry, 全額]}
- {name: exact, check: equals, column: reference}
- {name: digits, check: regex, value: '\\d+'}
- name: shape
  check: json
  schema: {type: object, required: [n], properties: {n: {type: integer, maximum: 5}}}
- {name: quick, check: max_latency_ms, value: 500}
- {name: own, check: python, value: "own_checks:mentions"}
"""


def test_checks_need_no_judge_and_no_key(marked, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("own_checks.py").write_text("def mentions(answer, fields):\n    return 'n' in answer, fields['needed']\n")
    rows = [
        {"answer": '{"n": 3}', "needed": "n\n3", "reference": '{"n": 3}', "latency_ms": 120},
        {"answer": "I am sorry, I have lost all of it.", "needed": "n", "reference": "3", "latency_ms": 900},
        {"answer": '{"n": 9}', "needed": ""},
    ]
    run = marked(rows, CHECKS, "local_only=true", "budget_usd=0", judge=False)
    assert run.code == 0, run.err
    found = [{j["criterion"]: j["passed"] for j in run.rows("judgments") if j["question_id"] == n} for n in "123"]
    assert [set(marks.values()) for marks in found[:2]] == [{True}, {False}] and len(found[0]) == len(found[1]) == 8
    assert found[2] == {"short": True, "clean": True, "digits": True, "shape": False, "quick": None, "own": True}


@pytest.mark.parametrize(
    ("rubric", "message"),
    [
        (None, "or a `checklist` column"),
        ("- {name: a, check: python, column: code}", "a column cannot name code"),
        ("- {name: a, check: regex, value: '('}", "not a regular expression"),
        ("- {name: a, check: max_length, column: code}", "column code: 'os:getcwd' is not a number"),
        ("- {name: a, check: contains, column: absent}", "needs a column named absent"),
        ("- {name: a, check: json, schema: {type: thing}}", "not a JSON schema"),
        ("- {name: a, check: json, schema: {$ref: 'http://127.0.0.1:9/s'}}", "not inside it"),
        ("- {name: a, check: python, value: 'absent:f'}", "cannot be loaded"),
    ],
)
def test_a_rubric_that_cannot_work_is_refused(marked, rubric, message):
    run = marked([{"answer": "1", "code": "os:getcwd"}], rubric)
    assert run.code == 2 and message in run.err
