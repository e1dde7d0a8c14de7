import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from judgebench import api
from judgebench.messages import collected_notes
from judgebench.pipeline.exports import exported_files
from judgebench.report.charts.gallery import charts_of
from judgebench.report.result import RunResult, Table
from tests.harness import prompt_of, served, write_jsonl
from tests.report.runs import HOSTILE, contest, graded

EVERY_EXPORT = "export=[latex,markdown,pdf,png]"
DOCUMENT = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{tables}\end{document}"


def paper_files(result, kinds):
    return {name: text.encode() for name, text in exported_files(result, SimpleNamespace(export=kinds))[0].items()}


def need(program):
    if not shutil.which(program) and not os.environ.get("CI"):
        pytest.skip(f"{program} is not installed")


def text_of(pdf):
    need("pdftotext")
    return subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True).stdout.decode()


@pytest.fixture
def compiled(tmp_path):
    def compile_(fragment):
        need("pdflatex")
        (tmp_path / "tables.tex").write_bytes(fragment)
        (tmp_path / "paper.tex").write_text(DOCUMENT)
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0 and "Overfull" not in done.stdout and "too large" not in done.stdout, done.stdout
        return text_of((tmp_path / "paper.pdf").read_bytes())

    return compile_


def test_latex_compiles_and_names_stay_text(compiled):
    names = [r"\input{absent}", "[1em]a", "*b", "50% & #1", "$x_1^2$ ~", "}{", 'a--b <c> |d| "e" !`', "é\x00\n\n≤"]
    rows = [[name, "-0.50 [-0.70, 0.10]"] for name in (*names, *map(str, range(90)))]
    result = RunResult(tables=[Table(names[0], ["[a]", "b_c"], rows, names), Table("Wide", [HOSTILE], [[HOSTILE]])])
    with collected_notes() as notes:
        text = compiled(paper_files(result, ["latex"])["tables.tex"])
    assert notes == [] and text.count("−0.50 [−0.70, 0.10]") == 98
    assert all(name in text for name in (r"\input{absent}", "[1em]a", "*b", "50% & #1", "}{", "a--b <c> |d|"))


def test_a_leaderboard_keeps_its_intervals_and_failures(compiled):
    result = contest()
    files = paper_files(result, ["latex", "markdown"])
    rating = result.find("rating", model="ant", rater="judge")[0]
    written = f"{rating.value:.0f} [{rating.low:.0f}, {rating.high:.0f}]"
    assert written in compiled(files["tables.tex"])
    row = next(line for line in files["tables.md"].decode().replace("\\", "").splitlines() if line.startswith("| ant"))
    assert row.startswith(f"| ant | {written}~ |") and row.endswith("| 46 | 23 | 2 |")


def test_japanese_is_text_in_a_pdf_and_latex_says_which_engine_it_needs():
    result = contest("ja")
    assert "カテゴリ別の勝率" in text_of(charts_of(result)["categories"].file("pdf"))
    with collected_notes() as notes:
        paper_files(graded(3, ("日本語",)), ["latex"])
        assert paper_files(RunResult(), ["pdf", "markdown"]) == {}
    assert [found.key for found in notes] == ["latex_needs_unicode", "nothing_to_export", "nothing_to_export"]


def test_a_sweep_its_jobs_and_a_comparison_export(judgebench, serve, compiled):
    write_jsonl("q.jsonl", [{"id": n, "question": str(n)} for n in range(8)])
    judge = serve(lambda body: "[[8]]" if "large" in prompt_of(body) else "[[4]]")
    roles = [*served("model", serve(lambda body: body["model"]), "small"), *served("judge_model", judge)]
    roles = [role for role in roles if not role.startswith("model.name=")]
    sweep = judgebench("-m", "questions=q.jsonl", *roles, "model.name=small,large", EVERY_EXPORT, out="sweep")
    assert sweep.code == 0, sweep.err
    assert "The effect of each factor" in compiled((sweep.folder / "tables.tex").read_bytes())
    assert {f"{name}.{kind}" for name in ("sweep", "effects") for kind in ("svg", "pdf", "png")} <= {
        path.name for path in (sweep.folder / "charts").iterdir()
    }
    loaded = api.load_run(sweep.folder)
    assert loaded.charts[:2] == ["sweep", "effects"] and loaded.chart("sweep") is not loaded.chart("sweep")
    with pytest.raises(KeyError, match="It has: sweep"):
        loaded.chart("absent")
    before, after = sorted(path.parent for path in sweep.folder.glob("*/tables.tex"))
    assert "| large | 8.00" in (after / "tables.md").read_text(encoding="utf-8")
    gate = judgebench("task=compare", f"compare.before={before}", f"compare.after={after}", EVERY_EXPORT)
    assert "4.00" in compiled((gate.folder / "tables.tex").read_bytes()), gate.err
