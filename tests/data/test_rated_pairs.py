import json
from collections import Counter

import pytest

from judgebench.data.judgments.raters import KnownRaters
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError

AGREEMENT = {"mistral-7b-instruct": 0.75, "gpt-3.5-turbo": 0.756, "gpt-4-turbo": 0.784}


def write(path, *rows):
    usual = {"instruction": "Hi", "outputs": ["a", "b"], "preferences": {"human": 1}, "probs": [0.1, 0.3]}
    path.write_text("".join(json.dumps(usual | row) + "\n" for row in rows))
    return path


def test_three_judges_agree_with_people_as_published(judgebench, data_dir):
    run = judgebench("task=analyze", f"judgments={data_dir / 'three_judges'}")
    assert run.code == 0
    for judge, share in AGREEMENT.items():
        found = run.estimate("agreement", rater=judge, other="human", ties="included")
        assert (found["value"], found["n"]) == (pytest.approx(share), 500)


@pytest.mark.parametrize("options", [(1, 0), (0, 1), (1, 1)])
def test_a_vote_counts_once_under_either_option(data_dir, options):
    found = load_recorded(*([data_dir / "three_judges"] * given for given in options), FileSettings())
    raters = Counter((j.rater, j.person) for j in found.judgments)
    assert raters == {(judge, False): 500 for judge in AGREEMENT} | {("human", True): 500}
    assert (len(found.questions), len(found.answers)) == (500, 1000)


def test_pairs_join_by_their_texts_whatever_the_files_are_called(tmp_path):
    other = {"outputs": ["c", "d"], "preferences": {"human": 2}, "probs": None}
    paths = [write(tmp_path / "mine.jsonl", {}, other), write(tmp_path / "yours.jsonl", other, {})]
    found = load_recorded([], paths, FileSettings(), known=KnownRaters(models=["mine"])).judgments
    assert sorted(j.winner for j in found if j.person) == ["model", "opponent"]
    assert [j.probabilities for j in found if j.rater == "mine"] == [pytest.approx((0.25, 0.75, 0)), None]


@pytest.mark.parametrize("row", [{"probs": [1]}, {"probs": [-1, 2]}, {"outputs": ["a"]}, {"preferences": {"human": 0}}])
def test_a_bad_row_is_refused(tmp_path, row):
    with pytest.raises(InputError, match=next(iter(row))):
        load_recorded([write(tmp_path / "mine.jsonl", row)], [], FileSettings())
