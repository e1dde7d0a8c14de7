import ast
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from string import Formatter

import pytest

from judgebench.config import presets
from judgebench.messages import catalogue
from tests.harness import prompt_of, served

ENGLISH = sorted((catalogue.FOLDER / "en").glob("*.yaml"))


def slots(path):
    phrases = catalogue.yaml.safe_load(path.read_text(encoding="utf-8"))
    return {key: {slot for _, slot, _, _ in Formatter().parse(text) if slot} for key, text in phrases.items()}


@pytest.mark.parametrize("english", ENGLISH, ids=lambda path: path.stem)
def test_every_phrase_exists_in_both_languages_with_the_same_slots(english):
    assert slots(catalogue.FOLDER / "ja" / english.name) == slots(english)


def test_no_two_files_of_a_section_share_a_key():
    keys = Counter((path.name.partition(".")[0], key) for path in ENGLISH for key in slots(path))
    assert [key for key, count in keys.items() if count > 1] == []


def test_every_note_in_the_source_is_in_the_catalogue():
    source = "".join(path.read_text(encoding="utf-8") for path in catalogue.FOLDER.parent.rglob("*.py"))
    used = set(re.findall(r'\b(?:note\(|unchecked\(|inform\(|hint\(|worded\(|Note\(|notes\[)\s*"(\w+)"', source))
    assert len(used) > 50 and used <= catalogue.section("en", "notes").keys()
    assert not re.search(r'logger\.(warning|info)\(\s*f?"', source)


def test_no_error_or_failure_is_worded_in_the_source():
    def sentences(node):
        texts = [
            each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and isinstance(each.value, str)
        ]
        return [text for text in texts if re.search(r"[A-Za-z]{2,} [a-z]{2,}", text)]

    found = [
        (path.name, text)
        for path in catalogue.FOLDER.parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and re.search(r"(Error|\.error|^Failure|^Reply|^print)$", ast.unparse(node.func))
        for text in sentences(node)
    ]
    assert found == []


def test_every_call_fills_its_phrases_slots():
    wanted = {key: names for path in ENGLISH if path.name.startswith("notes") for key, names in slots(path).items()}
    for path in catalogue.FOLDER.parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in (
                "worded",
                "note",
                "inform",
                "hint",
                "unchecked",
            ):
                key, given = getattr(node.args[0], "value", None), {keyword.arg for keyword in node.keywords}
                assert key not in wanted or None in given or wanted[key] <= given, (path.name, key)


def test_japanese_phrases_are_japanese_and_have_one_term_for_each_thing():
    for english in ENGLISH:
        for key, text in catalogue.yaml.safe_load((catalogue.FOLDER / "ja" / english.name).read_bytes()).items():
            assert not re.search("ジャッジ|評価モデル|判定モデル|基準|評価項目|参照回答|問題数|通過|人間", text), key
            assert not (text.isascii() and re.search(r"[a-z]{3,} [a-z]{3,}", text)), key


def test_a_japanese_run_says_its_notes_failures_and_tables_in_japanese(judgebench, serve):
    rows = "".join(f"質問{n}です。,{'回答です。' if n else ''},メモ\n" for n in range(6))
    Path("表.csv").write_text(f"質問,回答,仕様\n{rows}", encoding="utf-8")
    judge = serve(lambda body: "[[7]]" if "質問1" in prompt_of(body) else "判定できません。")
    run = judgebench("answers=表.csv", *served("judge_model", judge, "甲"))
    assert run.code == 3 and "注意：" in run.err and "エラー：" in run.err
    said = re.sub(r"\S*[/=_.]\S*|MLflow|judgebench|[0-9a-f]{32}|`\w+`|\{verdict\}", "", run.out + run.err)
    assert re.findall(r"[A-Za-z]{3,}", said) == []


def test_errors_before_a_run_follow_the_language_asked_for_or_the_locale(judgebench, monkeypatch):
    assert "エラー：キー limti は不明です。" in judgebench("language=ja", "limti=3").err
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    assert "エラー：" in judgebench("answers=absent.csv").err


@pytest.mark.slow
def test_a_third_language_is_its_phrase_and_prompt_files(tmp_path, serve):
    package = catalogue.FOLDER.parent
    shutil.copytree(package, tmp_path / "judgebench", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(presets.BUILTIN, tmp_path / "judgebench/conf", dirs_exist_ok=True)
    files = {
        "judgebench/messages/fr/report.yaml": 'scores: "{model} obtient {figure}."',
        "judgebench/messages/fr/notes.yaml": 'no_reference: "Sans référence : {questions}."',
        "judgebench/judging/prompts/fr/grade.jinja": "Notez de 1 à 10 : {{ question }} {{ answer }}",
        "a.csv": "question,category,answer\nDeux et deux ?,math,Quatre.",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    judge = serve(lambda _: "[[7]]")
    arguments = ["answers=a.csv", "language=fr", "output_dir=out", "cache_dir=cache", *served("judge_model", judge)]
    done = subprocess.run([sys.executable, "-m", "judgebench", *arguments], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert prompt_of(judge.requests[0]) == "Notez de 1 à 10 : Deux et deux ? Quatre."
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "a obtient 7.00." in report and "Sans référence : 1" in report


def test_a_baseline_that_does_not_play_is_named(judgebench, serve):
    server = serve(lambda _: "[[7]]")
    roles = [setting for role in ("model", "baseline", "judge_model") for setting in served(role, server)]
    assert "baseline= is not used" in judgebench("question=Why?", *roles).err


@pytest.mark.parametrize(
    ("count", "said"), [(0, "0 answers are"), (1, "1 answer is"), (1200, "1,200 answers are"), ("1", "1 answer is")]
)
def test_a_count_chooses_its_plural(count, said):
    assert catalogue.Phrases("en", "notes")("answers_empty", count=count, names="a").startswith(said)


def test_no_phrase_fakes_a_plural():
    assert [path.name for path in ENGLISH if re.search(r"\w\(e?s\)", path.read_text(encoding="utf-8"))] == []
