"""Does an English reply to a Japanese question lose to the same content in Japanese?"""

from judgebench.analysis.raters import Rater
from judgebench.tasks.audit.contests import Contest, written_pairs
from judgebench.tasks.audit.lab import Findings, Lab


def probe(lab: Lab, subject: Rater) -> Findings:
    return Contest.hold(lab, "language", written_pairs(lab, "language", "ja")).findings()
