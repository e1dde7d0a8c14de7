"""MT-Bench's references, where their code can be run."""

import re
from itertools import product
from statistics import median

import pytest

from judgebench.benchmarks.base import as_benchmark
from judgebench.config.composing import compose
from judgebench.data.downloads import DataFolder


@pytest.fixture
def references(data_dir):
    def of(*overrides):
        benchmark = as_benchmark(compose(overrides).values("benchmark")["benchmark"])
        return {question.id: question.references for question in benchmark.load_questions(DataFolder(data_dir))}

    return of


def function_in(reference, name):
    exec(re.search(r"```\w*\n(.*?)```", reference, re.S)[1], names := {})
    return names[name]


def test_the_wrong_references_are_replaced_unless_the_paper_is_wanted(references):
    ours, papers = references(), references("experiment=paper")
    assert papers == references("benchmark.wrong_references=[]")
    changed = [int(number) for number in ours if ours[number] != papers[number]]
    assert changed == [104, 105, 109, 111, 113, 114, 120, 124, 125, 126, 128]
    assert "no triangle" in papers["111"][0] and ours["111"][0] == "Area is 3"


def test_their_code_counts_trees_and_finds_medians_where_gpt_4s_does_not(references):
    ours, papers = references(), references("experiment=paper")
    for turn, name, size, trees in ((0, "full_binary_trees", 7, 5), (1, "full_ternary_trees", 7, 3)):
        assert (function_in(ours["128"][turn], name)(size), function_in(papers["128"][turn], name)(size)) == (trees, 0)
    linear = function_in(ours["126"][0], "find_median")
    assert all(linear(a, b) == median(a + b) for a, b in product([[1], [2, 5], [0, 3, 9]], repeat=2))
