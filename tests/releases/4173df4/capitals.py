from judgebench.analysis.estimator import Observation
from judgebench.analysis.figures import Figure
from judgebench.benchmarks.base import Benchmark
from judgebench.records import Question

BRIEF_RATE = Figure("brief_rate", label={"en": "Brief answers", "ja": "簡潔な回答"})


class Capitals(Benchmark):
    figures = (BRIEF_RATE,)

    countries: tuple[str, ...]
    most_words: int = 10

    def load_questions(self, folder):
        return [Question(id=name, turns=(f"What is the capital of {name}?",)) for name in self.countries]

    def estimates(self, judged):
        for model in sorted({answer.model for answer in judged.answers}):
            brief = [
                Observation(a.question_id, None if a.text is None else len(a.visible_text.split()) <= self.most_words)
                for a in judged.answers
                if a.model == model
            ]
            yield from judged.estimator.means(BRIEF_RATE, {"model": model}, brief)
