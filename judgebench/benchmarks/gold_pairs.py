"""A benchmark that tests the judge: pairs of answers, of which one is known to be right."""

from collections.abc import Iterable, Sequence
from typing import Any

from judgebench.analysis.comparisons import accuracy_estimates
from judgebench.analysis.figures import ACCURACY, Figure
from judgebench.benchmarks.base import RELEASED, Judged
from judgebench.benchmarks.fastchat import FastChatBenchmark
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.other_tools import OUTPUTS, read_gold_pairs
from judgebench.records import Answer, Estimate, Question


class GoldPairsBenchmark(FastChatBenchmark):
    # In place of `questions` and `answers`: files in LLMBar's layout, which hold both.
    pairs: tuple[str, ...] = ()
    # The votes are right answers and not opinions, so agreement with them is accuracy.
    gold: bool = True

    def load_questions(self, folder: DataFolder) -> list[Question]:
        if not self.pairs:
            return super().load_questions(folder)
        return [pair.question for pair in read_gold_pairs(map(folder.fetch, self.pairs))]

    @property
    def released_models(self) -> Sequence[str]:
        return OUTPUTS if self.pairs else super().released_models

    def load_answers(self, folder: DataFolder, questions: Sequence[Question], models: Sequence[str]) -> list[Answer]:
        if not self.pairs:
            return super().load_answers(folder, questions, models)
        asked = {(question.id, question.turns) for question in questions}
        pairs = read_gold_pairs(map(folder.fetch, self.pairs))
        outputs = [a for pair in pairs if (pair.question.id, pair.question.turns) in asked for a in pair.answers]
        return [answer for model in models for answer in outputs if answer.model == model]

    def usual_settings(self) -> dict[str, Any]:
        return ({"judge": "pairwise", "answers": RELEASED, "votes": RELEASED} if self.gold else {}) | self.usual

    @property
    def about_models(self) -> bool:
        return not self.gold

    @property
    def headline(self) -> Sequence[Figure]:
        return [ACCURACY] if self.gold else []

    def estimates(self, judged: Judged) -> Iterable[Estimate]:
        return accuracy_estimates(judged.raters, judged.estimator) if self.gold else ()
