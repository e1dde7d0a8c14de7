"""Turns a finished run into items for people to label, and their choices into labels."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from judgebench.data.labelling.items import (
    LabelItem,
    by_item,
    criteria_rules,
    judgments_to_label,
    label_items,
    label_steps,
)
from judgebench.data.labelling.vote_store import WINNERS, Label, answer_hash
from judgebench.data.run_folder import CONFIG, JUDGMENTS, RunFolder, is_run_file
from judgebench.errors import InputError
from judgebench.identity import content_hash, record_text
from judgebench.judging.rubric.files import load_rubric
from judgebench.messages import Phrases, note, worded
from judgebench.records import Answer, Grade, Judgment, JudgmentRow, Mark, MarkRule, Preference, Verdict, first_samples
from judgebench.report.material import material_of, was_shown
from judgebench.runs.stored_run import StoredRun
from judgebench.tasks.arena.guard import RefusedError
from judgebench.tasks.arena.markup import to_html

# Vote stores hold a hash of these fields, so the lists never change.
_ITEM_FIELDS = ("mode", "question_id", "turn", "model", "opponent", "question_hash", "answers_hash")
_RULE_FIELDS = ("weight", "must_pass", "scale", "pass_at")
# The tags that `Answer.transcript` puts round all that the assistant did not say.
_TAGGED = re.compile(r"<(tool_call|tool_result|tool_error|user_after|unread)>(.*?)</\1>|<(no_tool_\w+)/>", re.S)


def _parts(answer: Answer) -> list[dict[str, str]]:
    """Splits an answer into its words, its calls and their results, so that the page can set them apart."""

    def words(text: str) -> dict[str, str]:
        return {"kind": "words", "text": text, "html": to_html(text)}

    transcript = answer.transcript
    if transcript == answer.visible_text:
        return [words(transcript)]
    parts, position = [], 0
    for tagged in _TAGGED.finditer(transcript):
        parts.append(words(transcript[position : tagged.start()].strip()))
        parts.append({"kind": tagged[1] or tagged[3], "text": tagged[2] or ""})
        position = tagged.end()
    parts.append(words(transcript[position:].strip()))
    return [part for part in parts if part["text"] or part["kind"] != "words"]


def _texts(answers: Sequence[Answer]) -> list[tuple[str, str, int, str]]:
    return [(a.model, a.question_id, a.turn, answer_hash(a)) for a in answers]


def _fingerprint(
    items: Sequence[LabelItem], texts: Sequence[tuple[str, str, int, str]], rules: dict[str | None, MarkRule | None]
) -> str:
    item_texts = [record_text("LabelItem", item, _ITEM_FIELDS) for item in items]
    rule_texts = {name: rule and record_text("MarkRule", rule, _RULE_FIELDS) for name, rule in rules.items()}
    return content_hash([item_texts, sorted(texts), rule_texts])


class JudgedRun:
    def __init__(self, folder: Path, seed: int) -> None:
        if RunFolder(folder).recorded("status") in (None, "started") or not is_run_file(folder / JUDGMENTS):
            raise InputError(worded("arena_run_unfinished", folder=folder))
        self.stored = StoredRun(folder)
        recorded = self.stored.recorded
        self.judgments = judgments_to_label(recorded.judgments, self.stored.info.judge)
        if any(judgment.kind == "reward" for judgment in self.judgments):
            raise InputError(worded("rewards_have_no_scale", key="arena.run"))
        self.folder, self.answers = folder, recorded.answers
        self.items = label_items(self.judgments, self.answers, seed)
        if not self.items:
            raise InputError(worded("arena_run_unjudged", folder=folder))
        self.language = self.stored.language
        self.rater, self.mode, self.kind = self.judgments[0].rater, self.items[0].mode, self.items[0].kind
        self._questions = {question.id: question for question in recorded.questions}
        self._answers = {(a.model, a.question_id, a.turn, a.sample): a for a in self.answers}
        self._rules = criteria_rules(self.judgments)
        self._judged_on = by_item(self.judgments)
        unworded = self.items[0].by_criterion and not any(j.wording or j.material for j in self.judgments)
        self._descriptions = self._older_descriptions() if unworded else {}
        self._seed = seed
        self.fingerprint = _fingerprint(self.items, _texts(self.answers), self._rules)

    def _older_descriptions(self) -> dict[str | None, str]:
        """Finds the criteria's descriptions in the rubric's file, for a run that stored none.

        Only those that the judge's prompts held are kept. The key None is the rubric's own description.
        """
        try:
            rubric = load_rubric(yaml.safe_load((self.folder / CONFIG).read_bytes())["judge"]["rubric"], self.language)
        except (InputError, OSError, KeyError, TypeError, yaml.YAMLError):
            note("rubric_not_found")
            return {}
        today: dict[str | None, str] = {criterion.name: criterion.description for criterion in rubric.criteria}
        today[None] = rubric.description
        called = [j for j in self.judgments if j.prompt][: len(today)]
        kept = {name: text for name, text in today.items() if was_shown(text, called)}
        if called and kept != today:
            note("rubric_changed")
        return kept

    def _choices(self, judged: Judgment) -> list[str]:
        return ["a", "b", "tie"] if self.kind == "preference" else label_steps(judged) or ["pass", "fail"]

    def _is_about_whole_conversation(self, judged: Judgment) -> bool:
        if judged.rule is None or not judged.rule.once:
            return False
        if judged.rule.origin != "rubric" or not self._questions[judged.question_id or ""].open_ended:
            return True
        # With no fixed turns, a criterion for the last reply is marked once too. Only the wording tells them apart.
        before, _, after = Phrases(self.language, "prompts")("whole_conversation", text="\0").partition("\0")
        return (judged.wording or "").startswith(before) and (judged.wording or "").endswith(after)

    def take_order(self, fingerprint: str) -> bool:
        """Puts the items in a store's order. False if it is another run's store.

        An older store has the first tries alone, at every turn where any try was judged, and may go turn by turn.
        """
        if fingerprint == self.fingerprint:
            return True
        answers = first_samples(self.answers)
        first = {(answer.model, answer.question_id): answer.sample for answer in answers}
        on_first = [
            j.on(
                sample=first.get((j.model, j.question_id or ""), 0),
                opponent_sample=first.get((j.opponent or "", j.question_id or ""), 0),
            )
            for j in self.judgments
        ]
        for by_case in (True, False):
            if (
                _fingerprint(items := label_items(on_first, answers, self._seed, by_case), _texts(answers), self._rules)
                == fingerprint
            ):
                self.items = items
                return True
        return False

    def can_be_labelled(self, position: int) -> bool:
        """True if the judge was asked about this item. An older store may list one that it was not."""
        return bool(self._judged_on(self.items[position]))

    def _asked(self, item: LabelItem) -> dict[str | None, Judgment]:
        """Gives what the judge was asked about this very try and turn, by criterion."""
        return {j.criterion: j for j in self._judged_on(item)}

    def _turns(self, item: LabelItem) -> list[list[Answer]]:
        return [
            [self._answers[model, item.question_id, turn, sample] for model, sample in item.sides]
            for turn in range(1, item.turn + 1)
        ]

    def shown(self, position: int) -> dict[str, Any]:
        """Gives all that the browser gets of an item, which is no name, id or verdict."""
        item = self.items[position]
        turns = self._turns(item)
        material = material_of(self._questions[item.question_id], turns[-1], self._judged_on(item))
        return {
            "position": position,
            "mode": self.mode,
            "turns": [
                {
                    "question": sides[0].question,
                    "answers": [_parts(answer) for answer in sides],
                    "texts": [answer.transcript for answer in sides],
                    "reference": material.reference(sides[0].turn),
                }
                for sides in turns
            ],
            "description": material.description or self._descriptions.get(None),
            "reference": material.reference(item.turn),
            "context": dict(material.columns),
            "fields": [
                {
                    "name": name,
                    "description": j.wording or (name and self._descriptions.get(name, "")),
                    "choices": self._choices(j),
                    "pass_at": j.rule.pass_at if j.rule and j.rule.scale else None,
                    "whole_conversation": self._is_about_whole_conversation(j),
                }
                for name, j in self._asked(item).items()
            ],
        }

    def label(self, position: int, rater: str, values: Sequence[str]) -> Label:
        if not 0 <= position < len(self.items):
            raise RefusedError(400, "bad_request")
        asked = self._asked(self.items[position])
        rules, allowed = {name: j.rule for name, j in asked.items()}, [*map(self._choices, asked.values())]
        if len(values) != len(allowed) or any(
            value not in choices for value, choices in zip(values, allowed, strict=True)
        ):
            raise RefusedError(400, "bad_request")
        item = self.items[position]
        turns = self._turns(item)
        shown = tuple(answer for turn in turns for answer in turn)
        sides, category = turns[-1], self._questions[item.question_id].category
        traits = {"model_traits": sides[0].traits, "opponent_traits": sides[1].traits if item.opponent else {}}
        judgments = (
            item.label(
                rater,
                self._verdict(value, rule),
                category=category,
                criterion=criterion,
                rule=rule,
                **traits,
            )
            for (criterion, rule), value in zip(rules.items(), values, strict=True)
        )
        return Label(tuple(JudgmentRow.of(j.by(scale=self.judgments[0].scale)) for j in judgments), shown)

    @staticmethod
    def values_of(label: Label) -> list[str]:
        """Gives the choices that a label was made from."""
        votes = {"model": "a", "opponent": "b", "tie": "tie"}
        return [
            votes[row.winner]
            if row.winner
            else f"{row.score:g}"
            if row.score is not None
            else "pass"
            if row.passed
            else "fail"
            for row in label.judgments
        ]

    def _verdict(self, value: str, rule: MarkRule | None) -> Verdict:
        if self.kind == "preference":
            return Preference(WINNERS[value])
        if self.kind == "grade":
            return Grade(float(value))
        return Mark(rule.passes(float(value)), float(value)) if rule and rule.scale else Mark(value == "pass")
