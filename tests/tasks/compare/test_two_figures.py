"""A rubric's run has two figures: the share of cases that pass, and that of individual marks."""

from pathlib import Path

import pytest

from judgebench.api import load_run
from tests.harness import write_jsonl

POINTS = range(10)


@pytest.fixture
def compared(judgebench):
    """Each argument gives the points that an answer lacks, by its number."""
    checks = "".join(f"  - {{name: p{point}, check: contains, value: p{point}}}\n" for point in POINTS)
    Path("rubric.yaml").write_text(f"criteria:\n{checks}")

    def compare(before, after):
        for name, lacks in (("before", before), ("after", after)):
            texts = [" ".join(f"p{point}" for point in POINTS if point not in lacks(n)) + "." for n in range(40)]
            write_jsonl("a.jsonl", [{"id": n, "question": f"Q{n}", "answer": text} for n, text in enumerate(texts)])
            assert judgebench("answers=a.jsonl", "judge=rubric", "judge.rubric=rubric.yaml", out=name).code == 0
        return judgebench("task=compare", "compare.before=before", "compare.after=after", "compare.margin=0.05")

    return compare


def test_a_fall_in_cases_fails_the_gate_though_few_marks_changed(compared):
    run = compared(lambda n: [0] * (n < 2), lambda n: [0] * (n < 11))
    assert run.code == 1 and run.summary["headline"]["by"]["of"] == "case_pass_rate"
    assert run.summary["headline"]["value"] == pytest.approx(0.725 - 0.95)
    assert "the share of cases that pass changed by -22.5%" in run.summary["findings"][0]
    # A program that was written when there was one difference still gets that one.
    assert load_run(run.folder).estimate("difference", opponent="a").value == pytest.approx(-9 / 400)


def test_a_fall_in_marks_fails_the_gate_though_the_same_cases_pass(compared):
    run = compared(lambda n: [0] * (n < 20), lambda n: POINTS if n < 20 else [])
    assert run.code == 1 and run.summary["headline"]["value"] == 0
    assert "The gate failed" in run.summary["findings"][0] and "individual marks" in run.summary["findings"][0]
