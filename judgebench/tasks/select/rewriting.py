"""Improves a judge from labelled cases: as worked examples, or by having a model reword its instructions."""

import difflib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import yaml

from judgebench.analysis.estimator import grouped
from judgebench.analysis.labels import MODEL, OPPONENT, Item
from judgebench.analysis.raters import Rater
from judgebench.judging.cases import Case
from judgebench.judging.prompts.examples import OwnExample
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.rubric.files import Rubric
from judgebench.messages import Phrases, note
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Request, Sampling
from judgebench.models.markers import marker_escaper
from judgebench.records import Message, without_thinking
from judgebench.tasks.select.gold import AnswerKey, case_of_item

_MISTAKES_SHOWN, _PARTS_A_ROUND, _LONGEST_TEXT, _LONGEST_REPLY = 4, 3, 1200, 600
# A prompt's one part, or each criterion's description.
Parts = Mapping[str | None, str]
# For each example, how many questions to look through for a short one.
_LOOKED_AT = 4


@dataclass(frozen=True)
class Wording:
    """The parts of a prompt or a rubric that may be reworded, and how to write its file from them."""

    # The `judge.*` key that takes the file, and the file's name.
    key: str
    name: str
    parts: Parts
    file: Callable[[Parts], str]


def wording_of(prompts: PromptSet) -> Wording | None:
    """Finds what may be reworded in a judge's rubric or prompt.

    None for another tool's prompt, whose layout a new wording could break.
    """
    rubric = prompts.mode.rubric
    if rubric and (parts := {c.name: c.description or c.name for c in rubric.criteria if c.origin == "rubric"}):
        return Wording("rubric", "rewritten.yaml", dict(parts.items()), lambda new: _rubric_file(rubric, parts, new))
    if (source := prompts.source) is None:
        return None
    # The whole lines before the first slot, less a heading that belongs to it.
    head = re.sub(r"(?:^\s*[\[#<【].*\n)*.*\Z", "", re.split(r"\{[{%#]", source)[0], count=1, flags=re.MULTILINE)
    head = head.rstrip()
    rest = source[len(head) :] if head else f"\n{source}"
    return Wording("prompts", "rewritten.jinja", {None: head}, lambda new: _as_text(new[None]) + rest)


def _as_text(wording: str) -> str:
    return re.sub(r"\{(?=[{%#]|\Z)", '{{ "{" }}', wording)


def _rubric_file(rubric: Rubric, old: Mapping[str, str], new: Parts) -> str:
    criteria = [
        criterion.model_dump(mode="json", exclude_defaults=True, by_alias=True)
        | ({"description": new[criterion.name]} if old.get(criterion.name) != new.get(criterion.name) else {})
        for criterion in rubric.criteria
    ]
    document = rubric.model_dump(mode="json", exclude_defaults=True, exclude={"criteria"}) | {"criteria": criteria}
    return yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=10_000)


def diff(wording: Wording, new: Parts, old_name: str) -> str:
    before, after = (wording.file(parts).splitlines() for parts in (wording.parts, new))
    return "\n".join(difflib.unified_diff(before, after, old_name, wording.name, n=1, lineterm="")) + "\n"


@dataclass(frozen=True)
class Rewriter:
    """Has a model reword a judge's instructions, from the judge's mistakes."""

    model: Client
    caller: Caller
    say: Phrases
    # Only those that were set aside, so that it never sees a case that a candidate is scored on.
    cases: Sequence[Case]
    gold: AnswerKey
    seed: int

    def improve(self, parts: Parts, verdicts: Rater, judge: Callable[[Parts], Rater], rounds: int) -> Parts:
        """Rewords the parts over several rounds. A proposal is kept only if it does no worse on these cases."""
        for number in range(rounds):
            if (proposed := self._propose(parts, verdicts, number)) == parts:
                continue
            tried = judge(proposed)
            if self.gold.mean(self.gold.credit(tried)) >= self.gold.mean(self.gold.credit(verdicts)):
                parts, verdicts = proposed, tried
        return parts

    def _propose(self, parts: Parts, verdicts: Rater, number: int) -> Parts:
        said, credit = self.gold.verdicts(verdicts), self.gold.credit(verdicts)
        wrong = [
            item
            for item, item_credit in zip(self.gold.labels, credit, strict=True)
            if item_credit <= 0.5 and item in said
        ]
        by_part = grouped(wrong, lambda item: None if None in parts else item.criterion)
        worst = sorted((part for part in by_part if part in parts), key=lambda part: -len(by_part[part]))
        worst = worst[:_PARTS_A_ROUND]
        requests = []
        for place, part in enumerate(worst):
            # Each round starts from other mistakes.
            start = number * _MISTAKES_SHOWN % len(by_part[part])
            shown = [*by_part[part][start:], *by_part[part][:start]][:_MISTAKES_SHOWN]
            mistakes = "\n\n".join(self._mistake(item, said[item]) for item in shown)
            text = self.say(
                "rewrite_prompt" if part is None else "rewrite_criterion", wording=parts[part], mistakes=mistakes
            )
            sampling = Sampling(max_new_tokens=_LONGEST_REPLY, temperature=0.0 if number == 0 else 0.7)
            requests.append(
                Request(id=place, messages=(Message("user", text),), sampling=sampling, seed=self.seed, sample=number)
            )
        new = dict(parts)
        for part, reply in zip(worst, self.caller.ask_all(self.model, requests, self.say("rewriting")), strict=True):
            if reply.error is None and not reply.truncated and (text := without_thinking(reply.text).strip()):
                new[part] = text
            else:
                note("rewrite_unusable", round=number + 1)
        return new

    def _mistake(self, item: Item, verdict: float | None) -> str:
        say, labels = self.say, self.gold.labels[item]
        slots = "\n".join(say("rewrite_answer", name=name, text="") for name in "AB")
        skeleton = [say("rewrite_case", question="", answers=slots, judge="", people="")]
        quote = marker_escaper("\n".join([say("rewrite_prompt", wording="", mistakes=""), *skeleton]))
        sides = {
            side[-1].model: side[-1]
            for case in self.cases
            if case.key[:2] == (item.question, item.turn) and case.key[2] <= case_of_item(item)[2]
            for side in case.sides
        }
        answers = [sides[model] for model in (item.model, item.opponent) if model]
        shown = "\n".join(
            say("rewrite_answer", name=name, text=quote(answer.transcript[:_LONGEST_TEXT]))
            for name, answer in zip("AB", answers, strict=False)
        )
        label = max(set(labels) - {verdict} or set(labels), key=labels.count)
        question = quote(answers[0].question[:_LONGEST_TEXT])
        return say(
            "rewrite_case",
            question=question,
            answers=shown,
            judge=self._said(verdict, item),
            people=self._said(label, item),
        )

    def _said(self, value: float | None, item: Item) -> str:
        if value is None:
            return self.say("rewrite_no_verdict")
        if self.gold.of == "votes":
            return {MODEL: "A", OPPONENT: "B"}.get(int(value)) or self.say("rewrite_no_verdict")
        if self.gold.of == "grades":
            return f"{value:.3g}"
        return f"{item.criterion or ''} {self.say('rewrite_pass' if value else 'rewrite_fail')}".strip()


def own_examples(cases: Sequence[Case], gold: AnswerKey, order: Sequence[str], count: int) -> dict[str, OwnExample]:
    """Picks worked examples, by question id.

    They are short first turns from the start of `order`, on which people agree, with varied labels.
    """
    agreed = [item for item, labels in gold.on(order[: count * _LOOKED_AT]).labels.items() if len(set(labels)) == 1]
    items = grouped(agreed, case_of_item)
    examples = [
        (case.question.id, _example(case.with_extras(), items[case.key], gold))
        for case in cases
        if case.turn == 1 and case.key in items and not case.failed_answer
    ]
    examples.sort(key=lambda entry: sum(map(len, (entry[1].question, *entry[1].answers))))
    by_label = grouped(examples, lambda entry: (entry[1].winner, entry[1].score, entry[1].passed, str(entry[1].marks)))
    picked: dict[str, OwnExample] = {}
    varied = [(entry for entry in same_label if entry[0] not in picked) for same_label in by_label.values()]
    turns = (next(same_label, None) for _ in range(count) for same_label in varied)
    for question, example in islice(filter(None, turns), count):
        picked[question] = example
    return picked


def _example(case: Case, items: Sequence[Item], gold: AnswerKey) -> OwnExample:
    first, value = items[0], gold.labels[items[0]][0]
    label: dict[str, object]
    if gold.of == "votes":
        label = {"winner": "model" if (value == MODEL) == (case.sides[0][0].model == first.model) else "opponent"}
    elif gold.of == "grades":
        label = {"score": value}
    elif first.criterion is None:
        label = {"passed": bool(value)}
    else:
        label = {"marks": {item.criterion: bool(gold.labels[item][0]) for item in items}}
    shown = {"question": case.sides[0][0].question, "reference": case.reference, "fields": case.question.fields}
    return OwnExample.model_validate(shown | label | {"answers": [side[0].transcript for side in case.sides]})
