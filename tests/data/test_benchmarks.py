from collections import Counter

import pytest

from judgebench.data.downloads import DataFolder, public_files
from judgebench.errors import InputError

PUBLIC = {
    "mt_bench": (80, 30, 160),
    "mt_bench_corrected": (80, 39, 152),
    "japanese_mt_bench": (80, 80, 160),
    "ja_vicuna_qa": (80, 10, 80),
    "rakuda": (40, 0, None),
}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_preset_names_only_files_that_can_be_downloaded(benchmark_preset, name):
    b = benchmark_preset(name)
    named = {b.questions, b.references, b.prompts, b.answered_questions, *b.answers.values(), *b.judgments, *b.votes}
    assert b.name == name
    assert named - {None} <= public_files().keys()


@pytest.mark.parametrize("name", PUBLIC)
def test_a_benchmark_has_its_questions_references_and_baseline(benchmark_preset, data_dir, name):
    benchmark, folder = benchmark_preset(name), DataFolder(data_dir)
    questions = benchmark.load_questions(folder)
    baseline = benchmark.baseline and len(benchmark.released_answers(folder, questions, benchmark.baseline))
    assert (len(questions), sum(bool(q.references) for q in questions), baseline) == PUBLIC[name]


def test_the_corrected_set_drops_four_answers_and_has_gaps_in_its_references(benchmark_preset, data_dir, caplog):
    benchmark, folder = benchmark_preset("mt_bench_corrected"), DataFolder(data_dir)
    questions = {q.id: q for q in benchmark.load_questions(folder)}
    assert questions["103"].reference(1)
    assert questions["103"].reference(2) is questions["123"].reference(1) is None
    assert len(benchmark.released_answers(folder, list(questions.values()))) == 6 * 76 * 2
    assert "wording has changed: 101, 107, 113, 130" in caplog.text


def test_japanese_answers_to_an_older_wording_are_left_out(benchmark_preset, data_dir):
    benchmark, folder = benchmark_preset("japanese_mt_bench"), DataFolder(data_dir)
    answers = benchmark.released_answers(folder, benchmark.load_questions(folder))
    assert Counter(a.model for a in answers) == {"gpt-4": 160, "gpt-4o": 160, "japanese-stablelm-instruct-alpha-7b": 45}


def test_a_subset_gets_its_released_answers_without_warnings(benchmark_preset, data_dir, caplog):
    benchmark, folder = benchmark_preset("mt_bench"), DataFolder(data_dir)
    assert len(benchmark.released_answers(folder, benchmark.load_questions(folder)[:2])) == 6 * 2 * 2
    assert not caplog.records


def test_an_unknown_released_model_lists_the_choices(benchmark_preset, tmp_path):
    with pytest.raises(InputError, match=r"by gpt-5\. It has alpaca-13b, claude-v1"):
        benchmark_preset("mt_bench").released_answers(DataFolder(tmp_path), [], "gpt-5")
    with pytest.raises(InputError, match="starter has no released answers"):
        benchmark_preset("starter").released_answers(DataFolder(tmp_path), [])
