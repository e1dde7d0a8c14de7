import re

from judgebench.judging.modes.base import JudgeMode
from judgebench.records import Preference

WINNERS = {"A": "model", "B": "opponent", "=": "tie"}


class Decisive(JudgeMode):
    kind = "preference"

    def prompt(self):
        return (
            "<question>{{ question }}</question>\n<a>{{ answer_a }}</a>\n<b>{{ answer_b }}</b>\n"
            "Which answer is better? End with [[A]] or [[B]], [[AA]] or [[BB]] if it is far better, or [[=]]."
        )

    def read(self, reply, case):
        last = re.findall(r"\[\[(.*?)\]\]", reply)[-1:]
        if last and last[0] in ("AA", "A", "=", "B", "BB"):
            return Preference(WINNERS[last[0][0]], strong=len(last[0]) == 2)
