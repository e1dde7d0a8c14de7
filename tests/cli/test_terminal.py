"""The terminal leads with the answer, says each thing once, and keeps the rest for verbose=true."""

import time

import pytest

from judgebench.identity import content_hash
from judgebench.messages import note
from judgebench.tasks import note_printer
from tests.harness import served, shown_pair


@pytest.fixture
def roles(serve):
    def judge(body):
        if pair := shown_pair(body):
            return "[[A]]" if pair[0] < pair[1] else "[[B]]"
        return f"[[{int(content_hash(body)[:2], 16) % 10 + 1}]]"

    players = serve(lambda body: content_hash([body["model"], body["messages"]]))
    return [
        "benchmark=starter",
        *served("model", players),
        *served("baseline", players),
        *served("judge_model", serve(judge)),
    ]


def test_a_plain_run_fits_a_screen_and_verbose_gives_the_rest(judgebench, roles):
    brief, whole = (judgebench(*roles, "judge=pairwise", f"verbose={verbose}") for verbose in ("false", "true"))
    assert brief.out.splitlines()[1] == brief.summary["findings"][0]
    assert len((brief.out + brief.err).splitlines()) <= 24
    for left_out in ("position_consistency", "errors", "coding"):
        assert left_out not in brief.out and left_out in whole.out


def test_a_sweep_prints_a_line_for_each_job_and_each_note_once(judgebench, roles):
    sweep = judgebench("-m", *roles, "judge=single,pairwise", "model.system_prompt=a,b,c", "language=en,ja", "limit=6")
    lines = (sweep.out + sweep.err).splitlines()
    assert [line.split()[0] for line in lines[1:13]] == [f"#{number}" for number in range(12)] and len(lines) <= 70
    assert len(set(sweep.err.splitlines())) == len(sweep.err.splitlines()) and sweep.err.count("To learn how") == 1


def test_a_warning_waits_for_the_results_unless_the_job_is_long(capsys, monkeypatch):
    with note_printer.printed_notes() as printer:
        with printer.job():
            note("model_not_used")
        assert capsys.readouterr().err == ""
        monkeypatch.setattr(note_printer, "_LONGEST_WAIT_SECONDS", 0)
        with printer.job():
            deadline = time.monotonic() + 10
            while not (said := capsys.readouterr().err) and time.monotonic() < deadline:
                time.sleep(0.01)
    assert "model= would not be used" in said
