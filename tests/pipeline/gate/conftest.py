import json
import re
import shutil
import sys

import pytest

from tests.harness import CASES, prompt_of, served

KEYWORDS = ("30日", "無料")


def marks_by_keyword(body):
    """A point passes if the answer holds its keyword. An answer that holds BAD fails everything."""
    prompt = prompt_of(body)
    material, criteria = re.split(r"^\[(?:Criteria|観点)\]$", prompt, flags=re.M)
    answer = re.findall(r"\]\n([^\[]*)\n\[[^\]]*\]\s*\Z", material)[0]
    marks = {
        number: "BAD" not in answer and all(word in answer for word in KEYWORDS if word in wording)
        for number, wording in re.findall(r"^(\d+)\. (.*)", criteria, re.M)
    }
    return json.dumps({n: {"reason": "By keyword.", "mark": "pass" if met else "fail"} for n, met in marks.items()})


@pytest.fixture
def judge(serve):
    return serve(marks_by_keyword)


@pytest.fixture
def marked(judgebench, judge, tmp_path, monkeypatch):
    """judge=rubric, in a folder that holds the made-up cases."""
    for folder in ("gates", "apps_and_checks"):
        shutil.copytree(CASES / folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return lambda *given, **keys: judgebench("judge=rubric", *served("judge_model", judge), *given, **keys)
