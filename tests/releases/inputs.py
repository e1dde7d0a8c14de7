"""The user's own files, which a recording's commands read from the working folder."""

import re
from pathlib import Path

import openpyxl
import yaml

from tests.harness import one_token_a_byte, write_jsonl
from tests.releases.stand_in import URL

MANUAL = Path(__file__).parents[2] / "docs/reference/extending.md"
RUBRIC = """description: Sums for pupils.
criteria:
  - {name: right, description: The result is right., must_pass: true}
  - {name: clear, description: It is easy to follow., scale: 1-5, weight: 2}
"""
AGENT_RUBRIC = """criteria:
  - {name: right, scope: conversation, description: The result is right.}
  - {name: clear, description: It is easy to follow., scale: 1-5, scope: conversation}
  - {check: is_true, column: solved}
  - {check: forbidden_tools, value: [erase]}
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
    write_logs_with_tries()
    write_goals()
    write_race()
    write_training_set()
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


def write_logs_with_tries():
    """Three tries of each case, of which the last has a second turn."""
    rows = []
    for case in range(6):
        for sample in range(3):
            call = {"id": "c", "type": "function", "function": {"name": "add", "arguments": f'{{"n": {case}}}'}}
            messages = [
                {"role": "system", "content": "You do sums."},
                {"role": "user", "content": f"What is twice {case}?"},
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "c", "content": str(2 * case)},
                {"role": "assistant", "content": f"It is {2 * case + sample % 2}."},
            ]
            if sample == 2:
                messages += [{"role": "user", "content": "Sure?"}, {"role": "assistant", "content": "Quite sure."}]
            solved = sample != 1 or case > 3
            rows.append({"id": f"t{case}", "sample": sample, "model": "elk", "messages": messages, "solved": solved})
    write_jsonl("logs.jsonl", rows)
    Path("agent.yaml").write_text(AGENT_RUBRIC)


def write_goals():
    rows = [f"u{n},You want to know twice {n}.," for n in range(3)] + ["u3,You want to know twice 3.,Hello!"]
    Path("goals.csv").write_text("\n".join(["id,goal,question", *rows]) + "\n")


def write_race():
    """The judge `sharp` drops the third model after the first round, and cannot part the other two."""
    rows = [
        f"r{n},{model},Question {n}?,A {'good' if good else 'poor'} answer by {model}."
        for n in range(32)
        for model, good in (("fox", n % 8), ("gnu", n % 5), ("hen", n == 3))
    ]
    Path("race.csv").write_text("\n".join(["question_id,model,question,answer", *rows]) + "\n")


def write_training_set():
    """Votes, and a tiny random model to train on them."""
    import torch
    import transformers

    pairs = [{"prompt": f"What is {n}?", "chosen": f"Gladly: {n}.", "rejected": f"No. {n}, no."} for n in range(40)]
    write_jsonl("pairs.jsonl", pairs)
    tokenizer = one_token_a_byte()
    shape = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    torch.manual_seed(0)
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), num_labels=1, pad_token_id=0, **shape)
    transformers.LlamaForSequenceClassification(config).save_pretrained("base")
    tokenizer.chat_template = "{% for m in messages %}<s>{{ m.role }}: {{ m.content }}</s>{% endfor %}"
    tokenizer.save_pretrained("base")


def write_plugins():
    manual = MANUAL.read_text(encoding="utf-8")
    for name, content in re.findall(r"this as `([^`]+)`[^`]*```\w+\n(.*?)```", manual, re.S):
        save(name, content)


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content, encoding="utf-8")
