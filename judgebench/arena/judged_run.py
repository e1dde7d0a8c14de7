"""A finished run, as people are to label it."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from judgebench.arena.markup import to_html
from judgebench.arena.refusal import RefusedError
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.labelling.items import LabelItem, label_items, label_mode
from judgebench.data.labelling.stale_labels import AnswerTexts
from judgebench.data.labelling.stored_votes import WINNERS, Label, answer_hash
from judgebench.data.runs.folder import CONFIG, JUDGMENTS, SUMMARY
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.rubric import load_rubric
from judgebench.records import GRADE_SCALE, Answer, Judgment, MarkRule
from judgebench.settings import Language

logger = logging.getLogger(__name__)


class JudgedRun:
    def __init__(self, folder: Path, seed: int) -> None:
        try:
            info = json.loads((folder / SUMMARY).read_bytes())["run"]
            finished = info["status"] != "started" and (folder / JUDGMENTS).stat().st_size > 0
        except (OSError, ValueError, KeyError, TypeError):
            finished = False
        if not finished:
            raise InputError(f"arena.run={folder} is not the output folder of a finished run with a judge.")
        recorded = load_recorded([folder / JUDGMENTS], [], FileSettings())
        own = [j for j in recorded.judgments if not j.person and j.rater == info.get("judge")]
        # A comparison may come with the fact checks that were made for it.
        own = [j for j in own if j.opponent is not None] or own
        self.judgments = [j for j in own if label_mode(j.mode) == label_mode(own[0].mode)]
        self.folder, self.answers = folder, recorded.answers
        self.items = label_items(self.judgments, self.answers, seed)
        if not self.items:
            raise InputError(f"arena.run={folder} needs one judge's verdicts, and the answers that it judged.")
        self.language: Language = "ja" if info.get("language") == "ja" else "en"
        self.rater, self.mode = own[0].rater, self.items[0].mode
        self._questions = {question.id: question for question in recorded.questions}
        self._answers = {(answer.model, answer.question_id, answer.turn): answer for answer in self.answers}
        rules: dict[str | None, MarkRule | None] = {j.criterion: j.rule for j in self.judgments if j.criterion}
        # One entry for each thing that a person decides about an item.
        self._rules = rules if self.mode == "rubric" else {None: None}
        self._descriptions = self._criteria_descriptions() if self.mode == "rubric" else {}
        texts = sorted((*key, answer_hash(answer)) for key, answer in self._answers.items())
        self.fingerprint = content_hash([self.items, texts, self._rules])

    def _criteria_descriptions(self) -> dict[str | None, str]:
        try:
            source = yaml.safe_load((self.folder / CONFIG).read_bytes())["judge"]["rubric"]
            return {c.name: c.description for c in load_rubric(source, self.language).criteria}
        except (InputError, OSError, KeyError, TypeError, yaml.YAMLError):
            logger.warning("The run's rubric was not found from this folder, so people see only its criteria's names.")
            return {}

    def _choices(self, rule: MarkRule | None) -> list[str]:
        if self.mode == "pairwise":
            return ["a", "b", "tie"]
        if scale := GRADE_SCALE if self.mode == "single" else rule and rule.scale:
            return [str(step) for step in range(int(scale[0]), int(scale[1]) + 1)]
        return ["pass", "fail"]

    def _turns(self, item: LabelItem) -> list[list[Answer]]:
        return [[self._answers[m, item.question_id, turn] for m in item.models] for turn in range(1, item.turn + 1)]

    def shown(self, position: int) -> dict[str, Any]:
        """All that the browser gets of an item: no name, id or verdict."""
        item = self.items[position]
        question = self._questions[item.question_id]
        return {
            "position": position,
            "mode": self.mode,
            "turns": [
                {"question": sides[0].question, "answers": [to_html(answer.visible_text) for answer in sides]}
                for sides in self._turns(item)
            ],
            "reference": question.reference(item.turn),
            "context": {name: text for name, text in question.fields.items() if text},
            "fields": [
                {"name": name, "description": self._descriptions.get(name), "choices": self._choices(rule)}
                for name, rule in self._rules.items()
            ],
        }

    def label(self, position: int, rater: str, values: Sequence[str]) -> Label:
        allowed = [self._choices(rule) for rule in self._rules.values()]
        if not 0 <= position < len(self.items) or len(values) != len(allowed):
            raise RefusedError(400, "bad_request")
        if any(value not in choices for value, choices in zip(values, allowed, strict=True)):
            raise RefusedError(400, "bad_request")
        item = self.items[position]
        turns = self._turns(item)
        shown = tuple(answer for turn in turns for answer in turn)
        sides, texts = turns[-1], AnswerTexts(shown)
        judgments = [
            Judgment(
                rater=rater,
                person=True,
                random_sample=True,
                mode=item.mode,
                question_id=item.question_id,
                question_hash=item.question_hash,
                answers_hash=texts.hash(item.question_id, item.turn, item.model, item.opponent),
                category=self._questions[item.question_id].category,
                turn=item.turn,
                model=item.model,
                opponent=item.opponent,
                model_traits=sides[0].traits,
                opponent_traits=sides[1].traits if item.opponent else {},
                criterion=criterion,
                rule=rule,
                **_verdict(value, rule),
            )
            for (criterion, rule), value in zip(self._rules.items(), values, strict=True)
        ]
        return Label(tuple(judgments), shown)


def _verdict(value: str, rule: MarkRule | None) -> dict[str, Any]:
    if value in WINNERS:
        return {"winner": WINNERS[value]}
    if not value.isdigit():
        return {"passed": value == "pass"}
    return {"score": float(value), "passed": rule.passes(float(value)) if rule else None}
