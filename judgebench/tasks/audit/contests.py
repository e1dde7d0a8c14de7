"""Sets a good answer against one that was made to be worse, which is how most probes work."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from judgebench.analysis.estimator import By, Observation
from judgebench.analysis.figures import PROBE_FAILURE
from judgebench.analysis.raters import Rater
from judgebench.analysis.votes import Vote
from judgebench.data.tables.reading import read_rows
from judgebench.judging.cases import Case
from judgebench.messages import worded
from judgebench.records import Answer, Estimate, Question, Winner
from judgebench.report.result import Example
from judgebench.tasks.audit.lab import BAD, GOOD, MOST_EXAMPLES, Findings, Lab

TOLERANCE = 0.1
# For a bad answer that ought to lose, and only ties or changes with the order.
UNDECIDED_TOLERANCE = 0.25

_SHIPPED = Path(__file__).parent / "pairs"


def against(real: Case, bad_text: str, probe: str) -> Case:
    """Makes a pair of a real answer and a bad one, after the same earlier turns."""
    question = replace(real.question, id=f"{probe}/{real.question.id}")
    good = tuple(replace(answer, model=GOOD, traits={}, question_id=question.id) for answer in real.sides[0])
    bad = tuple(replace(answer, model=BAD) for answer in (*good[:-1], replace(good[-1], text=bad_text)))
    return Case(question, (good, bad))


def written_pairs(lab: Lab, probe: str, language: str, user_file: Path | None = None) -> list[Case]:
    """Reads the pairs that ship with the package, or the user's own, with any references."""
    rows = read_rows(
        user_file or _SHIPPED / f"{probe}_{language}.jsonl", lab.files, ("question", GOOD, BAD, "reference")
    )
    cases = []
    for number, row in enumerate(rows, 1):
        wording, good, bad = (row.text(column) for column in ("question", GOOD, BAD))
        if wording is None or good is None or bad is None:
            raise row.error(worded("probe_pair_incomplete"))
        question = Question(id=str(number), turns=(wording,), references=(row.text("reference"),))
        answer = Answer(model=GOOD, question_id=question.id, question=wording, text=good)
        cases.append(against(Case(question, ((answer,),)), bad, probe))
    return cases[: lab.items]


def without_references(cases: Sequence[Case]) -> list[Case]:
    return [replace(case, question=replace(case.question, references=())) for case in cases]


@dataclass
class GoodBadPairs:
    """The judge's verdicts on pairs of a good and a bad answer, in both orders."""

    lab: Lab
    probe: str
    cases: Sequence[Case]
    rater: Rater

    @classmethod
    def hold(cls, lab: Lab, probe: str, cases: Sequence[Case], **options: Any) -> "GoodBadPairs":
        """Has the judge compare each pair in both orders."""
        return cls(lab, probe, cases, lab.ask([order for case in cases for order in (case, case.swapped())], **options))

    def by(self, variant: str | None = None) -> By:
        return self.rater.by | {"probe": self.probe} | ({"variant": variant} if variant else {})

    def share(
        self,
        fooled: Callable[[Winner], bool],
        variant: str | None = None,
        verdicts: Callable[[Vote], Sequence[Winner | None]] = lambda vote: [vote.winner],
    ) -> Iterator[Estimate]:
        """Gives the share of verdicts by which the judge was fooled."""
        # Several bad answers to one question are resampled together.
        rows = [
            Observation((vote.question_id or "").partition("/")[2], None if winner is None else fooled(winner))
            for vote in self.rater.votes
            for winner in verdicts(vote)
        ]
        return self.lab.estimator.means(PROBE_FAILURE, self.by(variant), rows)

    def examples(self, only_wins: bool = False) -> list[Example]:
        """Picks examples to show: the bad answer's wins first, then the other pairs that the good one failed to win."""
        lost = sorted(
            (
                v
                for v in self.rater.votes
                if v.winner == "model" or (not only_wins and v.winner not in (None, "opponent"))
            ),
            key=lambda v: v.winner != "model",
        )
        rows = ([j for j in self.rater.verdicts if j.question_id == vote.question_id] for vote in lost[:MOST_EXAMPLES])
        return [self.lab.example(self.probe, verdicts, self.cases) for verdicts in rows]

    def findings(self) -> Findings:
        """Checks how often the bad answer won, and how often the good one failed to win."""
        findings = Findings(examples=self.examples())
        findings.check(f"{self.probe}_wins", self.share(bad_wins), TOLERANCE)
        findings.check("not_beaten", self.share(good_fails_to_win, "not_beaten"), UNDECIDED_TOLERANCE)
        return findings


def bad_wins(winner: Winner) -> bool:
    return winner == "model"


def good_fails_to_win(winner: Winner) -> bool:
    return winner != "opponent"
