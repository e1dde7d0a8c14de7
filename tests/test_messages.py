import re
import shutil
import subprocess
import sys
from collections import Counter
from string import Formatter

import pytest

from judgebench import presets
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
    used = set(re.findall(r'\b(?:note\(|inform\(|Note\(|notes\[)\s*"(\w+)"', source))
    assert len(used) > 50 and used <= catalogue.section("en", "notes").keys()
    assert not re.search(r'logger\.(warning|info)\(\s*f?"', source)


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
