import io

import pytest
from rich.console import Console

from judgebench.messages import Phrases
from judgebench.records import Answer, Message, Question
from judgebench.report.exports.sheets import result_sheets
from judgebench.report.html.cases import browser_data
from judgebench.report.html.templates import script_json
from judgebench.report.material import seen_columns
from judgebench.report.text.terminal import print_result
from tests.harness import grade
from tests.report.runs import marked


def test_the_terminal_leads_with_cases_then_every_criterion_worst_first():
    console = Console(file=io.StringIO(), width=120)
    print_result(marked(), console)
    text = console.file.getvalue()
    rows = [line.split() for line in text.splitlines() if line[:3] in {f"c{n:02}" for n in range(1, 31)}]
    assert text.startswith("ant passes 35 of 40") and "failed" not in text
    assert (len(rows), rows[0][:3], rows[0][-1]) == (30, ["c30", "4", "39"], "1")


def test_an_error_is_not_a_fail_in_the_sheets():
    estimates, verdicts = result_sheets(marked())
    rows = [dict(zip(verdicts.columns, row, strict=True)) for row in verdicts.rows]
    assert {(row["verdict"], row["status"]) for row in rows} == {("pass", "ok"), ("fail", "ok"), (None, "error")}
    assert "errors" in estimates.columns


def test_a_full_list_keeps_failed_cases_then_errors_and_counts_the_rest():
    data = browser_data(marked(criteria=10, reason="<長い>" * 40), Phrases("en", "page"), most_bytes=60_000)
    assert {"q7", "q17", "q27", "q37", "q3"} < {question["id"] for question in data["questions"]}
    assert data["left_out"] == {"unmet": 0, "unjudged": 0, "met": 40 - data["shown"]}
    assert 55_000 < len(script_json(data).encode()) < 72_000


@pytest.mark.parametrize(
    ("prompt", "seen"),
    [
        (
            "[Given: context]\nReturns take 30 days.\n\n[Given: level]\nA\n\nQ?\nIt is OK to return.",
            ["context", "level"],
        ),
        ("<facts>Returns take 30 days.</facts>\nQ?\nIt is OK to return.", ["context"]),
        ("A judge reads:\nQ?\nIt is OK to return.", []),
    ],
)
def test_a_column_is_seen_only_if_the_prompt_has_it_in_its_own_right(prompt, seen):
    fields = {"context": "Returns take 30 days.", "level": "A", "備考": "OK", "earlier": "It is OK to return."}
    question = Question(id="1", turns=("Q?",), fields=fields)
    answer = Answer(model="ant", question_id="1", question="Q?", text="It is OK to return.")
    judged = [grade("ant", 1, 5, prompt=(Message("user", prompt),))]
    assert [name for name, _ in seen_columns(question, answer, judged)] == seen
