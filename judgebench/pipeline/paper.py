"""The tables of Zheng et al. 2023 that a run asks for, with the paper's values beside ours."""

from collections.abc import Iterator
from dataclasses import replace

from judgebench.analysis.comparisons import vote_agreement
from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import AGREEMENT
from judgebench.analysis.raters import raters_of
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.recorded import load_recorded
from judgebench.messages import Phrases
from judgebench.pipeline.settings import RunSettings
from judgebench.records import HUMAN, Estimate
from judgebench.report import paper_tables
from judgebench.report.result import Measured, Table


def tables_of_the_paper(result: Measured, settings: RunSettings) -> Iterator[Table]:
    say = Phrases(result.language)
    for number in (2, 3, 4, 12):
        if number in settings.paper_tables and result.rater:
            yield paper_tables.bias_table(number, result, say)
    if 5 in settings.paper_tables:
        yield paper_tables.agreement_table(result, say)
    if 6 in settings.paper_tables:
        yield paper_tables.arena_table(result.find(AGREEMENT, variant="arena"), say)
    if 8 in settings.paper_tables:
        yield paper_tables.score_table(result, say)


def arena_agreement(settings: RunSettings) -> list[Estimate]:
    """Computes GPT-4's agreement with people for the paper's Table 6, which has data of its own."""
    if 6 not in settings.paper_tables:
        return []
    folder = DataFolder(settings.data_dir)
    recorded = load_recorded(
        [folder.fetch("arena/gpt-4-0125-preview.jsonl")], [folder.fetch("arena/human.jsonl")], settings.files
    )
    judge, people = raters_of(recorded.judgments)
    estimates = vote_agreement(
        judge.vote_labels, people.vote_labels, judge.by | {"other": HUMAN}, Estimator(settings.seed)
    )
    return [replace(e, by=e.by | {"variant": "arena"}) for e in estimates if "turn" not in e.by]


def paper_findings(result: Measured, settings: RunSettings) -> list[str]:
    """Gives sentences on whether the paper is reproduced, if the run asks for both Tables 5 and 8.

    Otherwise it gives an empty list.
    """
    return paper_tables.verdict(result, Phrases(result.language)) if {5, 8} <= set(settings.paper_tables) else []
