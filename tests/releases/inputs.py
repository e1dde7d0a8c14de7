"""The user's own files, which a recording's commands read from the working folder."""

import re
from pathlib import Path

import openpyxl
import yaml

from tests.harness import write_jsonl
from tests.releases.stand_in import URL

MANUAL = Path(__file__).parents[2] / "docs/extending.md"
RUBRIC = """description: Sums for pupils.
criteria:
  - {name: right, description: The result is right., must_pass: true}
  - {name: clear, description: It is easy to follow., scale: 1-5, weight: 2}
"""
APP = """def reply(question, history, fields):
    return {"answer": f"After {len(history)} messages you asked: {question}", "context": ["The book of sums."]}
"""


def write_inputs():
    write_sums()
    write_case_sheet()
    write_candidates_and_grades()
    write_partly_labelled_grades()
    write_plugins()
    Path("sums_app.py").write_text(APP)


def write_sums():
    questions = [
        {
            "question_id": f"q{n}",
            "category": "math" if n % 2 else "writing",
            "turns": [f"What is {n} and {n}?", "And twice that?"][: 2 if n < 2 else 1],
            "reference": [str(2 * n), str(4 * n)][: 2 if n < 2 else 1] if n % 2 else [],
        }
        for n in range(6)
    ]
    answers = [
        question | {"model": model, "choices": [{"turns": [text.format(n=n) for _ in question["turns"]]}]}
        for model, text in (("ant", "1. Take {n}.\n2. Add it again."), ("bee", "答えは{n}です。"))
        for n, question in enumerate(questions)
    ]
    write_jsonl("questions.jsonl", questions)
    write_jsonl("answers.jsonl", answers)
    Path("rubric.yaml").write_text(RUBRIC)


def write_case_sheet():
    book = openpyxl.Workbook()
    book.active.append(["id", "question", "answer", "checklist", "priority"])
    for n in range(4):
        priority = "low" if n else "high"
        book.active.append([f"TC-{n}", f"What is {n} and 1?", f"It is {n + 1}.", "Gives the sum", priority])
    book.save("cases.xlsx")


def write_candidates_and_grades():
    answers, grades = ["question_id,model,question,answer"], ["question_id,model,score"]
    for n in range(10):
        answers.append(f"g{n},cat,Question {n}?,A {'good' if n % 2 else 'poor'} answer.")
        grades.append(f"g{n},cat,{9 if n % 2 else 2}")
    Path("graded.csv").write_text("\n".join(answers) + "\n")
    Path("grades.csv").write_text("\n".join(grades) + "\n")
    for name, price in (("dull", 1), ("sharp", 5)):
        keys = {"defaults": ["openai", "_self_"], "name": name, "base_url": URL, "max_retries": 0}
        save(f"conf/model/{name}.yaml", yaml.safe_dump(keys | {"price": {"input": price, "output": price}}))


def write_partly_labelled_grades():
    """Enough labels for a correction that leans on the judge, and has an interval."""
    judged, labelled = ["question_id,model,judge,score"], ["question_id,model,score"]
    for n in range(48):
        deserved = 1 + n * 3 % 7
        judged.append(f"c{n},cat,lenient,{deserved + 1 + n % 3}")
        if n < 32:
            labelled.append(f"c{n},cat,{deserved}")
    Path("lenient.csv").write_text("\n".join(judged) + "\n")
    Path("deserved.csv").write_text("\n".join(labelled) + "\n")


def write_plugins():
    manual = MANUAL.read_text(encoding="utf-8")
    for name, content in re.findall(r"this as `([^`]+)`[^`]*```\w+\n(.*?)```", manual, re.S):
        save(name, content)


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content, encoding="utf-8")
