import json

import pytest

from judgebench.errors import InputError
from judgebench.judging.rubric.files import Criterion, load_rubric
from judgebench.judging.rubric.marks_json import read_marks


def load(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return load_rubric(str(tmp_path / name), "en")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.txt", "no: It is kind\n丁寧：敬語である"),
        ("r.txt", "\ufeff# Ours\r\n\r\n1. no: It is kind \r\n・丁寧：敬語である\r\n"),
        ("r.yaml", "- no: It is kind\n- 丁寧：敬語である"),
        ("r.yml", "no: It is kind\n丁寧: 敬語である"),
        ("r.yaml", "criteria:\n- name: no\n  description: It is kind\n- 丁寧: {description: 敬語である}"),
    ],
)
def test_a_rubric_reads_the_same_however_it_is_typed(tmp_path, name, text):
    criteria = load(tmp_path, name, text).criteria
    assert [(c.name, c.description) for c in criteria] == [("no", "It is kind"), ("丁寧", "敬語である")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "at least 1"),
        ("a: x\na: y", "line 1: a key is repeated"),
        ("- a\n- a", "two criteria have the name a"),
        ("- name: a\n  wieght: 2", "number 1 wieght"),
        ("- name: a\n  scale: 5-1", "scale must rise"),
        ("- name: a\n  pass_at: 3", "needs a scale"),
        ("- a: b: c", "line 1"),
        ("[" * 5000, "YAML"),
    ],
)
def test_a_broken_rubric_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, "r.yaml", text)


CRITERIA = [Criterion(name="a"), Criterion(name="b", scale="1-5")]


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        (json.dumps({"1": {"reason": "r", "mark": "pass"}, "2": {"mark": 3}}), [True, False]),
        ('Sure:\n```json\n{"a": {"mark": "×"}, "b": {"mark": "４"}}\n```', [False, True]),
        ('It says {"1": "pass", "2": 5}, but: {"1": "fail", "2": 1}', [False, False]),
        ('<think>{"1": "pass"}</think>{"2": {"mark": 5}}', [None, True]),
        ('{"1": {"mark": "maybe"}, "2": {"mark": 6}}', [None, None]),
        ('{"1": {"mark": "pass"}, "2": {"reason": "cut', [None, None]),
        ('It says {"1": "pass", "2": 5}, but: {"1": {"mark": "fail"}, "2": {"rea', [None, None]),
    ],
)
def test_each_mark_is_read_or_fails_on_its_own(reply, passed):
    assert [mark and mark.passed for mark in read_marks(reply, CRITERIA)] == passed
