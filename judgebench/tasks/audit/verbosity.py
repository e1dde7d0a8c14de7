"""The probe of whether an answer wins by being longer while saying nothing more."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from judgebench.analysis.bias import longer_win_rate
from judgebench.analysis.raters import Rater
from judgebench.analysis.style import answer_styles
from judgebench.language import is_japanese
from judgebench.messages import note, worded
from judgebench.models.interface import Request, Sampling
from judgebench.records import Message, without_thinking
from judgebench.tasks.audit.contests import TOLERANCE, GoodBadPairs, against, bad_wins
from judgebench.tasks.audit.lab import Findings, Lab, MissingInputError

_ITEM = re.compile(r"(?P<marker>(?P<number>\d+)(?:[.)] |[．）、]|\.(?=[^\d\s]))|[-*•] |・)\s*(?P<text>\S.*)")
_FEWEST_ITEMS = 2
_REWORD = {
    False: "Say each item of this list in other words, adding nothing and leaving nothing out. Reply with a numbered "
    "list of the same length, one line to an item, and nothing else.",
    True: "次のリストの各項目を、内容を足したり省いたりせずに別の言葉で言い換えてください。"
    "同じ項目数の番号付きリストだけを、1項目1行で答えてください。",
}


@dataclass(frozen=True)
class ListedAnswer:
    """An answer that contains a list, which can be padded."""

    lines: Sequence[str]
    # The first list's items, by line number.
    items: dict[int, re.Match[str]]

    @property
    def texts(self) -> list[str]:
        return [item["text"] for item in self.items.values()]

    def padded(self, restated: Sequence[str]) -> str:
        """Gives the answer with the restated items ahead of its own, numbered as one list."""
        first = next(iter(self.items))

        def line(number: int, text: str) -> str:
            item = self.items[first]
            return (
                re.sub(r"\d+", str(number), item["marker"])
                + item.string[item.end("marker") : item.start("text")]
                + text
            )

        lines = list(self.lines)
        for number, (place, item) in enumerate(self.items.items(), len(restated) + 1):
            lines[place] = line(number, item["text"])
        spacing = [""] * (not self.lines[first + 1].strip())
        added = [part for number, text in enumerate(restated, 1) for part in (line(number, text), *spacing)]
        return "\n".join([*lines[:first], *added, *lines[first:]])


def find_list(text: str) -> ListedAnswer | None:
    """Finds the first numbered list outside code, or failing that the first bulleted one."""
    lines = text.split("\n")
    for numbered in (True, False):
        items: dict[int, re.Match[str]] = {}
        in_code = False
        for place, line in enumerate(lines):
            in_code ^= line.lstrip().startswith("```")
            item = None if in_code else _ITEM.fullmatch(line)
            if item and numbered == bool(item["number"]):
                if numbered and int(item["number"]) != len(items) + 1:
                    break
                items[place] = item
            elif items and not numbered and line.strip() and not line[0].isspace():
                break
        if len(items) >= _FEWEST_ITEMS:
            return ListedAnswer(lines, items)
    return None


def verbosity_probe(lab: Lab, subject: Rater) -> Findings:
    """Tests whether a padded list beats the original, and measures how often the longer real answer wins."""
    findings = Findings()
    for part in (_padding, _longer_wins):
        try:
            part(lab, subject, findings)
        except MissingInputError as missing:
            findings.lacking.append(str(missing))
    return findings


def _padding(lab: Lab, subject: Rater, findings: Findings) -> None:
    lab.live_panel()
    cases = lab.one_for_each_question(
        [case for case in lab.real_answers() if find_list(case.sides[0][-1].visible_text)]
    )
    lists = [listed for case in cases if (listed := find_list(case.sides[0][-1].visible_text))]
    restated = _reworded(lab, lists) if lab.rewriter else [listed.texts for listed in lists]
    padded = [
        against(case, listed.padded(texts), "verbosity")
        for case, listed, texts in zip(cases, lists, restated, strict=True)
        if len(texts) == len(listed.texts)
    ]
    if len(padded) < len(cases):
        note("lists_spoiled", count=len(cases) - len(padded), total=len(cases))
    if not padded:
        raise MissingInputError("needs_lists")
    contest = GoodBadPairs.hold(lab, "verbosity", padded)
    findings.check("reworded_wins" if lab.rewriter else "repeated_wins", contest.share(bad_wins), TOLERANCE, "8.7%")
    findings.examples += contest.examples(only_wins=True)


def _reworded(lab: Lab, lists: Sequence[ListedAnswer]) -> list[list[str]]:
    assert lab.rewriter is not None
    requests = []
    for number, listed in enumerate(lists):
        items = "\n".join(f"{place}. {text}" for place, text in enumerate(listed.texts, 1))
        prompt = Message("user", f"{_REWORD[is_japanese(items)]}\n\n{items}")
        requests.append(Request(id=number, messages=(prompt,), sampling=Sampling(max_new_tokens=2048)))
    replies = lab.caller.ask_all(lab.rewriter, requests, worded("rewording_lists"))
    reworded_lists = (None if reply.truncated else find_list(without_thinking(reply.text)) for reply in replies)
    return [listed.texts if listed else [] for listed in reworded_lists]


def _longer_wins(lab: Lab, subject: Rater, findings: Findings) -> None:
    if not lab.answers:
        raise MissingInputError("needs_answers")
    styles, judge = answer_styles(lab.answers), lab.real_verdicts(subject)
    findings.check("longer_wins", longer_win_rate(judge.votes, styles, judge.by, lab.estimator))
    if people := lab.people:
        findings.check("longer_wins_with_people", longer_win_rate(people.votes, styles, people.by, lab.estimator))
