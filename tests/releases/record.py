"""Records what the installed judgebench sends and stores: python -m tests.releases.record tests/releases/COMMIT

Run it once, at a release's commit. The recordings are never edited.
"""

import json
import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import openpyxl

from judgebench.cli.main import run
from judgebench.identity import content_hash
from judgebench.models.build import build_model
from judgebench.presets import preset_names
from tests.arena.sites import good_and_poor, running_site
from tests.harness import prompt_of, write_jsonl
from tests.loopback_server import LoopbackServer, completion
from tests.models.asking import preset

# The server's address is part of a cache key, so its port cannot vary.
PORT = 47113
URL = f"http://127.0.0.1:{PORT}/v1"
JUDGE = ["judge_model=openai", "judge_model.name=umpire", f"judge_model.base_url={URL}", "judge_model.max_retries=0"]
PLAYER = ["model=openai", "model.name=newcomer", f"model.base_url={URL}", "model.max_retries=0"]
GIVEN = ["answers=answers.jsonl", "max_failure_rate=0.5", *JUDGE]
SHEET = "label_sheet.items=6"
COMMANDS = {
    "generated": ["questions=questions.jsonl", *PLAYER, *JUDGE, "generation=sample"],
    "single": [*GIVEN, SHEET],
    "pairwise": [*GIVEN, "judge=pairwise", SHEET],
    "reference": [*GIVEN, "judge=reference"],
    "rubric": [*GIVEN, "judge=rubric", "judge.rubric=rubric.yaml", SHEET],
    "factcheck": [*GIVEN, "judge=factcheck", SHEET],
    "single_ja": [*GIVEN, "language=ja", "judge.few_shot=true", "judge.solve_first=true", "limit=2"],
    "pairwise_ja": [*GIVEN, "judge=pairwise", "language=ja", "judge.factcheck=true", "limit=2"],
    "pairwise_renamed": [*GIVEN, "judge=pairwise", "judge.rename_assistants=true", "judge.few_shot=true", "limit=2"],
    "single_logprobs": [*GIVEN, "judge.verdict=logprobs", "judge.solve_first=true", "judge.repeats=2", "limit=2"],
    "pairwise_logprobs": [*GIVEN, "judge=pairwise", "judge.verdict=logprobs", "limit=2"],
    "rubric_logprobs": [*GIVEN, "judge=rubric", "judge.rubric=rubric.yaml", "judge.verdict=logprobs", "limit=2"],
    "rubric_ja": [*GIVEN, "judge=rubric", "judge.rubric=rubric.yaml", "language=ja", "limit=2"],
    "audit": [*GIVEN, "task=audit", "audit.items=2"],
}
LABELLED = ("single", "pairwise", "rubric", "factcheck")
RUBRIC = """description: Sums for pupils.
criteria:
  - {name: right, description: The result is right., must_pass: true}
  - {name: clear, description: It is easy to follow., scale: 1-5, weight: 2}
"""


def respond(body):
    prompt = prompt_of(body)
    lot = int(content_hash(body["messages"]), 16)
    if "response_format" in body:
        marks = {"1": {"reason": "Checked.", "mark": "pass" if lot % 4 else "fail"}}
        return json.dumps(marks | {"2": {"reason": "Read.", "mark": 1 + lot % 5}})
    if "[[" not in prompt:
        return f"I make it {lot % 20}."
    tokens = ["A", "B", "C"] if "[[A]]" in prompt else ["YES", "NO"] if "[[YES]]" in prompt else ["2", "3", "5", "4"]
    chosen = tokens[lot % len(tokens)]
    if body.get("logprobs"):
        return completion(f"[[{chosen}]]", top_logprobs=dict.fromkeys(tokens, 0.1) | {chosen: 0.6})
    return "I cannot say." if lot % 37 == 0 else f"FALSE: the sum.\n[[{chosen}]]"


def write_inputs():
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


def call(arguments, out, store):
    with redirect_stdout(sys.stderr):
        code = run([*arguments, f"output_dir={out}", "cache_dir=cache", f"tracking_uri={store}"])
    assert code == 0, arguments


def fill_in(sheet):
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.iter_rows()
    entries = {"grade": "7 3", "vote": "A tie", "fact check": "○ ×", "mark: right": "○ ×", "mark: clear": "4 2"}
    for number, row in enumerate(rows):
        for name, cell in zip(header, row, strict=True):
            if name.value in entries:
                cell.value = entries[name.value].split()[number % 2]
    book.save(sheet)


def fill_store(name):
    with running_site(Path(f"arena/{name}.db"), good_and_poor(), run=Path(f"runs/{name}")) as site:
        for number in range(3):
            site.vote_for("good", f"Question {number}?", "And then?")
        state = site.post("next", rater="kim")
        for number in range(4):
            values = [field["choices"][number % 2] for field in state["item"]["fields"]]
            state = site.post("label", rater="kim", position=state["item"]["position"], values=values)
    with closing(sqlite3.connect(f"arena/{name}.db", isolation_level=None)) as db:
        db.execute("UPDATE labelled_run SET folder = ?", (f"runs/{name}",))
        db.execute("VACUUM")


def model_presets():
    """Each preset's traits and its part of a cache key, with no weights downloaded."""
    generic = {"hf": {"path": "a/b"}, "azure": {"name": "m", "base_url": URL}}
    generic |= {name: {"name": "m"} for name in ("openai", "vllm", "ollama", "vllm-serve", "llama.cpp")}
    generic |= {"python": {"function": "bot:reply"}, "http": {"url": URL}}
    found = {}
    with patch("huggingface_hub.try_to_load_from_cache", return_value=None):
        for name in sorted(set(preset_names("model")) - {"released"}):
            settings = preset(name, **generic.get(name, {}))
            found[name] = {"traits": settings.traits(), "fingerprint": build_model(settings, None).fingerprint()}
    return found


def record(target, scratch):
    target.mkdir(parents=True)
    os.chdir(target)
    write_inputs()
    commands, prompts = dict(COMMANDS), {}
    for name, arguments in COMMANDS.items():
        with LoopbackServer(respond, PORT) as server:
            call(arguments, f"runs/{name}", scratch)
        prompts[name] = sorted(server.requests, key=content_hash)
    for name in LABELLED:
        fill_in(f"runs/{name}/labels.xlsx")
        fill_store(name)
        for source, votes in (("sheet", f"runs/{name}/labels.xlsx"), ("arena", f"arena/{name}.db")):
            commands[f"{name}_{source}"] = arguments = ["task=analyze", f"judgments=runs/{name}", f"votes={votes}"]
            call(arguments, f"runs/{name}_{source}", scratch)
    Path("commands.json").write_text(json.dumps(commands, indent=1) + "\n")
    Path("presets.json").write_text(json.dumps(model_presets(), indent=1, ensure_ascii=False) + "\n")
    write_jsonl("requests.jsonl", [{"run": name, "body": body} for name, sent in prompts.items() for body in sent])
    for path in list(Path().rglob("*")):
        if path.name == "charts":
            shutil.rmtree(path)
        elif re.search(r"\.html$|\.lock$|-wal$|-shm$", path.name):
            path.unlink()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        record(Path(sys.argv[1]).resolve(), folder)
