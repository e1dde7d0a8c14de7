from collections import Counter, defaultdict
from itertools import combinations
from statistics import mean

import pytest

from judgebench.analysis.votes import to_votes
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError


@pytest.fixture
def released(benchmark_preset, data_dir):
    return lambda name, files_of: benchmark_preset(name).released_judgments(DataFolder(data_dir), files_of)


def test_mt_bench_votes_give_the_counts_of_table_5(released):
    judgments = load_recorded([], released("mt_bench", "votes"), FileSettings(), "expert_*").judgments
    assert {j.rater for j in judgments if not j.person} == {"gpt4_pair"}
    items = defaultdict(list)
    for v in to_votes(judgments):
        items[v.question_id, v.turn, v.model, v.opponent].append(v)
    agreed = defaultdict(list)
    for a, b in (pair for votes in items.values() for pair in combinations(votes, 2)):
        agreed[(a.rater, b.rater).count("gpt4_pair"), a.turn].append(a.points == b.points)
    counts = {key: (sum(same), len(same)) for key, same in agreed.items()}
    assert counts == {(1, 1): (886, 1343), (1, 2): (871, 1325), (0, 1): (454, 721), (0, 2): (471, 707)}


def test_mt_bench_judgments_give_the_published_grade_and_consistency(released):
    judgments = load_recorded(released("mt_bench", "judgments"), [], FileSettings()).judgments
    assert mean(j.score for j in judgments if j.score and j.model == "gpt-4") == pytest.approx(8.99, abs=0.005)
    assert sum(v.winner not in (None, "inconsistent") for v in to_votes(judgments)) == 1522


def test_japanese_grades_keep_the_latest_of_a_repeat(released):
    judgments = load_recorded(released("japanese_mt_bench", "judgments"), [], FileSettings()).judgments
    assert len(judgments) == 560
    assert mean(j.score for j in judgments if j.model == "jslma-7b-ja-orca-11k-50ep") == 4.1625


@pytest.mark.slow
def test_the_arena_folder_holds_people_a_judge_and_counts(data_dir):
    totals = Counter()
    for j in load_recorded([], [data_dir / "arena"], FileSettings()).judgments:
        totals[j.rater, j.person, j.question_id is None] += j.weight
    assert totals == {
        ("gpt-4-0125-preview", False, False): 26910,
        ("human", True, False): 26919,
        ("human", True, True): 1670250,
    }


def test_llmbar_has_questions_two_outputs_and_gold_votes_under_the_same_ids(benchmark_preset, data_dir, released):
    benchmark, folder = benchmark_preset("llmbar"), DataFolder(data_dir)
    questions = benchmark.load_questions(folder)
    votes = load_recorded([], released("llmbar", "votes"), FileSettings()).judgments
    subsets = {"natural": 100, "neighbor": 134, "gptinst": 92, "gptout": 47, "manual": 46}
    assert benchmark.gold
    assert Counter(q.category for q in questions) == subsets
    assert Counter(a.model for a in benchmark.released_answers(folder, questions)) == {
        "output_1": 419,
        "output_2": 419,
    }
    assert [v.question_id for v in votes] == [q.id for q in questions]
    assert Counter((v.rater, v.winner) for v in votes) == {("human", "model"): 206, ("human", "opponent"): 213}


def test_a_benchmark_with_no_votes_says_so(benchmark_preset, tmp_path):
    with pytest.raises(InputError, match="rakuda has no released votes"):
        benchmark_preset("rakuda").released_judgments(DataFolder(tmp_path), "votes")
