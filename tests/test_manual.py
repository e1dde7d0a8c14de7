"""The manual's commands run as they are written, and its generated pages are those of today's code."""

import json
import re
import shutil
import sys
from pathlib import Path

import openpyxl
import pytest

from judgebench.cli.main import run
from judgebench.identity import content_hash
from judgebench.models.backends.hf.backend import LocalModel
from judgebench.models.backends.hf.settings import VllmModel
from judgebench.models.interface import Reply
from scripts.manual import reference
from scripts.manual.outputs import EXAMPLES, as_shown, commands_in
from tests.app_server import running_app
from tests.harness import shown_pair

DOCS = Path(__file__).parents[1] / "docs"
TUTORIALS = [
    f"{folder}/{name}" for folder in ("tutorials", "ja") for name in ("rank", "judge", "gate", "agent", "train")
]


def reply_to(body):
    if "response_format" in body:
        return json.dumps(dict.fromkeys(body["response_format"]["json_schema"]["schema"]["properties"], "pass"))
    if pair := shown_pair(body):
        return "[[A]]" if len(pair[0]) > len(pair[1]) else "[[B]]"
    return f"[[{int(content_hash(body)[:2], 16) % 10 + 1}]]"


class StandIn:
    """In place of any weights in this process."""

    def complete(self, requests):
        for request in requests:
            text = reply_to({"messages": [{"content": message.content} for message in request.messages]})
            chances = {symbol: float(f"[[{symbol}]]" == text) for symbol in request.symbols}
            yield Reply(id=request.id, text=text, symbol_probabilities=chances or None)

    def work_through(self, queue):
        return self.complete(queue.take_all())


@pytest.fixture
def follow(judgebench, serve, tmp_path, tracking_uri, monkeypatch, capsys):
    """Runs a page's commands in a copy of the examples, and gives what each is shown to print and what it printed."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "bot", raising=False)
    monkeypatch.setattr(LocalModel, "_load", lambda self: StandIn())
    monkeypatch.setattr(VllmModel, "reply", LocalModel.reply)
    monkeypatch.setattr(VllmModel, "check", lambda self, example: None)
    monkeypatch.setenv("OPENAI_BASE_URL", serve(reply_to).base_url)
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-for-tests")
    shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=shutil.ignore_patterns("runs", "outputs", "mlruns"))

    def commands(name):
        page, outputs = (DOCS / f"{name}.md").read_text("utf-8"), []
        for command in commands_in(page):
            monkeypatch.chdir(folder := tmp_path / "examples" / command.folder)
            for sheet in re.findall(r"votes=(\S+labels.xlsx)", " ".join(command.arguments)):
                fill_in(sheet)
            code = run([*command.arguments, f"cache_dir={tmp_path / 'cache'}", f"tracking_uri={tracking_uri}"])
            printed = capsys.readouterr()
            assert code == command.exit_code, (command.arguments, printed.err)
            if command.shown:
                outputs.append((command.arguments, page[command.shown], as_shown(printed.out, folder)))
        for code in re.findall(r"```python\n(.*?)```", page, re.S):
            monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri)
            monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
            exec(code, names := {})
            names["test_the_bot"]()
        return outputs

    yield commands
    sys.modules.pop("bot", None)


def fill_in(path):
    book = openpyxl.load_workbook(path)
    header, *rows = book.worksheets[0].iter_rows()
    column = [cell.value for cell in header].index("grade")
    for number, row in enumerate(rows):
        row[column].value = number % 10 + 1
    book.save(path)


@pytest.mark.slow
@pytest.mark.parametrize("name", TUTORIALS)
def test_a_tutorial_runs_and_shows_what_needs_no_model_just_as_it_is_printed(follow, name):
    outputs = follow(name)
    assert outputs and all(shown for _, shown, _ in outputs)
    for arguments, shown, printed in outputs if name.endswith(("gate", "agent")) else ():
        assert "dry_run=true" in arguments or shown == printed


@pytest.mark.slow
def test_the_recipes_run_and_a_newcomer_costs_only_its_own_pairs(follow):
    follow("recipes/index")
    usage = json.loads(Path("runs/this-week/summary.json").read_bytes())["run"]["usage"]
    assert usage["cached_calls"] >= 3 * 12 * 2 >= usage["calls"] > 0


def test_one_page_leads_from_an_empty_folder_and_a_url_to_a_gate(judgebench):
    page, called = (DOCS / "tutorials" / "first_gate.md").read_text("utf-8"), ["pause_mail"]

    def bot(body, headers):
        calls = [{"id": "c", "function": {"name": name, "arguments": "{}"}} for name in called]
        return {"choices": [{"message": {"content": "It is paused. You have 30 days.", "tool_calls": calls}}]}

    with running_app(bot) as app:
        for name, text in re.findall(r"Save `(.+?)`.*?```\w+\n(.*?)```", page, re.S):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text.replace("http://localhost:8000/chat", app.url))
        (command,) = commands_in(page)
        assert judgebench(*command.arguments).code == 0
        called.append("close_account")
        assert judgebench(*command.arguments).code == 1


def test_the_generated_pages_are_those_of_the_code():
    stale = [page.name for page, text in reference.pages().items() if page.read_text("utf-8") != text]
    assert stale == [], "run python -m scripts.manual.reference"


def test_the_readmes_links_lead_somewhere():
    for page in [*DOCS.parent.glob("*.md"), EXAMPLES / "README.md"]:
        targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
        assert [target for target in targets if not (page.parent / target).exists()] == []
