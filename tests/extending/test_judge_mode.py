"""A five-level pairwise mode that exists only here."""

import json
import re
import sys
from pathlib import Path

import openpyxl
import pytest

import judgebench as package
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.modes.pairwise import Pairwise
from judgebench.records import Grade, Preference
from judgebench.settings import Settings
from tests.harness import prompt_of, served, write_jsonl
from tests.tasks.arena.sites import running_site


class StarLevels(JudgeMode):
    kind = "preference"

    class Options(Settings):
        focus: str = "accuracy"

    def prompt(self):
        return "Mind {{ focus }}. {{ question }}\n<a>{{ answer_a }}</a>\n<b>{{ answer_b }}</b>"

    def read(self, reply, case):
        if not (found := re.findall(r"\[\[([AB])(>>|>|=)[AB]\]\]", reply)):
            return None
        side, sign = found[-1]
        return Preference("tie" if sign == "=" else "model" if side == "A" else "opponent", strong=sign == ">>")


class Reworded(Pairwise):
    def prompt(self):
        return "My words. {{ answer_a }} {{ answer_b }}"


class Confused(StarLevels):
    def read(self, reply, case):
        return Grade(5)


def by_stars(body):
    first, second = (text.count("*") for text in re.findall(r"<[ab]>(.*)</", prompt_of(body)))
    return {2: "[[A>>B]]", 1: "[[A>B]]", 0: "[[A=B]]", -1: "[[B>A]]", -2: "[[B>>A]]"}[first - second]


@pytest.fixture
def five_level(judgebench, serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "own_modes", sys.modules[__name__])
    Path("conf/judge").mkdir(parents=True)
    Path("conf/judge/five.yaml").write_text("mode: own_modes.StarLevels\n")
    server = serve(by_stars)

    def run(stars, *arguments):
        rows = [{"id": n, "question": f"Q{n}?", "new": "*" * stars[n % len(stars)], "old": "**"} for n in range(12)]
        given = [f"answers={write_jsonl('a.jsonl', rows)}", "columns.answer=new,old", "judge.against=old"]
        return judgebench(*given, "judge=five", *served("judge_model", server), *arguments)

    run.server = server
    return run


def test_it_is_evaluated_and_reported(five_level):
    run = five_level([4, 3, 2], "judge.options.focus=tone", "export=[csv,fastchat]")
    assert run.estimate("win_rate", model="new", mode="star_levels")["value"] == pytest.approx(5 / 6)
    assert run.estimate("position_consistency")["value"] == 1
    assert prompt_of(five_level.server.requests[0]).startswith("Mind tone.")
    assert sum(row["strong"] for row in run.rows("judgments")) == 8
    report = (run.folder / "report.html").read_text(encoding="utf-8")
    assert "new beats old, judged by judge_model (star_levels)" in report and "new wins, by far" in report


def test_its_run_is_labelled_and_compared_without_its_code(five_level, judgebench, monkeypatch):
    before, after = five_level([4], "label_sheet.items=4"), five_level([0, 1, 1])
    monkeypatch.delitem(sys.modules, "own_modes")
    book = openpyxl.load_workbook(sheet := before.folder / "labels.xlsx")
    header, *rows = book.active.iter_rows()
    column = {cell.value: index for index, cell in enumerate(header)}
    for row in rows:
        row[column["vote"]].value = "A" if row[column["answer A"]].value == "****" else "B"
    book.save(sheet)
    with running_site(Path("arena.db"), run=before.folder) as site:
        item = site.post("next", rater="kim")["item"]
        assert item["fields"][0]["choices"] == ["a", "b", "tie"]
        site.post("label", rater="kim", position=item["position"], values=["tie"])
    analysed = judgebench("task=analyze", f"judgments={before.folder}", f"votes=[{sheet},arena.db]")
    agreement = analysed.estimate("agreement", mode="star_levels", other="human", ties="included")
    assert (agreement["value"], agreement["n"]) == (0.8, 5)
    compared = judgebench("task=compare", f"compare.before={before.folder}", f"compare.after={after.folder}")
    assert compared.code == 1 and compared.estimate("difference", opponent="new")["value"] == -1


def test_it_is_audited_as_itself(five_level):
    run = five_level([4, 3], "task=audit", "audit.probes=position")
    assert run.estimate("position_consistency", mode="star_levels")["value"] == 1


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("judge.options.focal=x", "judge.options.focal"),
        ("judge.verdict=logprobs", "names no symbols"),
        ("judge.few_shot=true", "has no examples"),
        ("judge.rename_assistants=true", "cannot be renamed"),
        ("judge.mode=own_modes.Confused", "gives a preference, but read Grade"),
        ("judge.mode=own_modes.Absent", "cannot be loaded"),
        ("judge.mode=json.JSONDecoder", "is not a subclass"),
        ("judge.mode=pairwse", "is none of "),
    ],
)
def test_what_a_mode_cannot_do_is_refused(five_level, override, message):
    run = five_level([4], override)
    assert run.code == 2 and message in run.err


def test_a_benchmarks_prompts_never_replace_a_modes_own(five_level, judgebench, serve, data_dir):
    server = serve(lambda _: "[[A]]")
    options = ["answers=released", "limit=1", "judge.mode=own_modes.Reworded", *served("judge_model", server)]
    assert "max_turns=1" in judgebench(*options).err
    assert judgebench(*options, "max_turns=1").code == 0
    assert {prompt_of(body)[:9] for body in server.requests} == {"My words."}


def test_a_data_file_cannot_name_code(judgebench):
    Path("planted.py").write_text("open('ran', 'w')")
    row = {"format_version": 1, "rater": "j", "mode": "planted.Mode", "kind": "grade", "question_id": "1"}
    Path("j.jsonl").write_text(json.dumps(row | {"model": "m", "score": 5}))
    assert judgebench("task=analyze", "judgments=j.jsonl").estimate("score")["value"] == 5
    assert not Path("ran").exists()


def test_the_package_hardly_tests_a_modes_name():
    name = r"""["'](single|pairwise|reference|rubric|factcheck)["']"""
    test = re.compile(rf"mode\b[^\n]*?(?:[!=]=|\bin\b) \(?{name}|mode (?:==|!=) plain_mode|== _RAW_REPLIES")
    files = (path for path in Path(package.__file__).parent.rglob("*.*") if path.suffix in (".py", ".js", ".html"))
    assert len([found for path in files for found in test.findall(path.read_text(encoding="utf-8"))]) <= 8
