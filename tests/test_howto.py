"""Follows the how-to page, in each language, against an app on loopback."""

import json
import re
import shlex
from pathlib import Path

import openpyxl
import pytest

from judgebench.cli.main import run
from tests.app_server import running_app
from tests.harness import pick, prompt_of

CASES = 40


def write_workbook(page):
    header, _, *examples = (row.split(" | ") for row in re.findall(r"^\| ?(.*?) ?\|$", page, re.M))
    book = openpyxl.Workbook()
    book.active.append(header)
    for number in range(1, CASES + 1):
        _, question, points, priority = examples[number % 2]
        book.active.append([number, f"{question} #{number}", points.replace("<br>", "\n"), priority])
    book.save("cases.xlsx")


def fill_in(path):
    book = openpyxl.load_workbook(path)
    rows = list(book.worksheets[0].iter_rows())
    assert "The policy" in [cell.value for cell in rows[-1]]
    header = next(row for row in rows if any(str(cell.value).startswith(("mark:", "判定:")) for cell in row))
    for row in rows[header[0].row :]:
        for title, cell in zip(header, row, strict=True):
            if str(title.value).endswith(("no_promises", "約束しない")):
                cell.value = "○"
    book.save(path)


def estimates(folder):
    return json.loads(Path(folder, "summary.json").read_bytes())["estimates"]


@pytest.mark.parametrize("name", ["howto.md", "howto.ja.md"])
def test_the_page_goes_from_a_workbook_to_a_failing_gate(name, judgebench, serve, tmp_path, tracking_uri, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / name).read_text(encoding="utf-8")
    faulty = {1}

    def bot(body, headers):
        assert headers["Authorization"] == "Bearer a-token-for-tests"
        promises = int(body["message"].rpartition("#")[2]) in faulty
        return {"reply": "I guarantee it" if promises else "We will look", "sources": [{"text": "The policy"}]}

    def respond(body):
        assert "The policy" in prompt_of(body)
        first = {"mark": "fail", "reason": "it promises"} if "I guarantee" in prompt_of(body) else "pass"
        return json.dumps({"1": first, "2": "pass", "3": "pass"})

    server = serve(respond)
    judge = re.search(r'JUDGE="(.*?)"', page)[1] + f" judge_model.base_url={server.base_url}"
    judge += f" cache_dir={tmp_path}/cache"
    monkeypatch.setenv("JUDGE", judge)
    monkeypatch.setenv("BOT_TOKEN", "a-token-for-tests")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri)
    write_workbook(page)
    preset, rubric = re.findall(r"```yaml\n(.*?)```", page, re.S)
    Path("rubric.yaml").write_text(rubric, encoding="utf-8")
    Path("conf/model").mkdir(parents=True)

    with running_app(bot) as app:
        Path("conf/model/bot.yaml").write_text(preset.replace("http://localhost:8000/chat", app.url))
        outcomes = []
        for command in re.findall(r"^judgebench (.*)", page, re.M):
            if "votes=" in command:
                fill_in("runs/v1/labels.xlsx")
            if "runs/v2" in command:
                faulty |= set(range(2, 14))
            code = run(shlex.split(command.replace("$JUDGE", judge)))
            outcomes.append((code, len(app.bodies), len(server.requests)))
        assert outcomes == [(0, 0, 0), (0, 40, 40), (0, 40, 40), (1, 80, 52), (1, 80, 52)]

        exec(re.search(r"```python\n(.*?)```", page, re.S)[1], tests := {})
        with pytest.raises(AssertionError, match="it promises"):
            tests["test_the_bot"]()
        faulty.clear()
        tests["test_the_bot"]()

    assert [pick(estimates(f"runs/{v}"), "case_pass_rate")["value"] for v in ("v1", "v2")] == [39 / 40, 27 / 40]
    marked = [cell.value for row in openpyxl.load_workbook("runs/v1/marked.xlsx").worksheets[0] for cell in row]
    assert "×" in marked and any("it promises" in str(value) for value in marked)
    assert pick(estimates("runs/check"), "agreement")["n"] == 30
    assert "<failure" in Path("runs/change/junit.xml").read_text(encoding="utf-8")
    assert Path("runs/change/compare.md").exists()
