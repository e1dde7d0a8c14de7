"""Draws the items of a run that people are to label, and gives each a code that tells the labeller nothing."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from judgebench.data.labelling.stale_labels import AnswerTexts
from judgebench.messages import worded
from judgebench.records import (
    STORED_KINDS,
    Answer,
    Judgment,
    Kind,
    MarkRule,
    Source,
    Subject,
    Verdict,
    plain_mode,
)

# The versions of a code. An older release refuses a picked item's code, and so never takes it for a random sample.
_RANDOM, _PICKED = 1, 2
_CODE = re.compile(r"jb(\d{1,3})-(\w+)")
_CHECK_BYTES = 5
_FIELDS = TypeAdapter(tuple[str, str, int, str, str | None, str | None, str | None, int, int])
# An item of first tries leaves out their numbers.
_WITHOUT_TRIES = 7


@dataclass(frozen=True, slots=True)
class LabelItem:
    """Names one answer, or a pair with `model` shown first. `mode` is that of the label that a person gives it."""

    mode: str
    question_id: str
    turn: int
    model: str
    opponent: str | None = None
    question_hash: str | None = None
    answers_hash: str | None = None
    sample: int = 0
    opponent_sample: int = 0

    @property
    def kind(self) -> Kind:
        return STORED_KINDS[self.mode]

    @property
    def by_criterion(self) -> bool:
        return self.mode == plain_mode("mark", by_criterion=True)

    def label(self, rater: str, verdict: Verdict, **more: Any) -> Judgment:
        """Builds the judgment for a person's verdict on this item. `more` holds further fields of its subject."""
        hashes: dict[str, Any] = {"question_hash": self.question_hash, "answers_hash": self.answers_hash}
        subject = Subject(self.question_id, self.model, self.opponent, self.turn, **hashes, **more)
        subject = subject._replace(sample=self.sample, opponent_sample=self.opponent_sample)
        return Judgment(Source(rater, self.mode, self.kind, person=True, random_sample=True), subject, verdict)

    @property
    def models(self) -> tuple[str, ...]:
        return (self.model,) if self.opponent is None else (self.model, self.opponent)

    @property
    def sides(self) -> tuple[tuple[str, int], ...]:
        """Gives each model with the number of its try."""
        return tuple(zip(self.models, (self.sample, self.opponent_sample), strict=False))


class PickedItem(LabelItem):
    """Names an item that was chosen because the judge was unsure of it, and not at random."""

    def label(self, rater: str, verdict: Verdict, **more: Any) -> Judgment:
        return LabelItem.label(self, rater, verdict, **more).by(random_sample=False, picked=True)


def label_mode(judgment: Judgment) -> str:
    """Gives the mode under which a person's label on the same item is filed."""
    return plain_mode(judgment.kind, judgment.criterion is not None)


def judgments_to_label(judgments: Iterable[Judgment], judge: str | None) -> list[Judgment]:
    """Keeps one judge's judgments of one kind, without checks.

    Where there are comparisons, the fact checks that were made for them are left out.
    """
    by_judge = [j for j in judgments if not j.person and j.rater == judge and not j.is_check]
    by_judge = [j for j in by_judge if j.opponent is not None] or by_judge
    return [j for j in by_judge if label_mode(j) == label_mode(by_judge[0])]


def by_item(judgments: Iterable[Judgment]) -> Callable[[LabelItem], list[Judgment]]:
    """Looks up the judgments on an item."""
    grouped = defaultdict(list)
    for j in judgments:
        grouped[j.question_id, j.turn, frozenset(j.sides)].append(j)
    return lambda item: grouped[item.question_id, item.turn, frozenset(item.sides)]


def criteria_rules(judgments: Iterable[Judgment]) -> dict[str | None, MarkRule | None]:
    """Gives the rule of each criterion that a person marks. With no criteria, it gives the one entry `None: None`."""
    rules: dict[str | None, MarkRule | None] = {j.criterion: j.rule for j in judgments if j.criterion}
    return rules or {None: None}


def label_steps(judged: Judgment) -> list[str]:
    """Lists the numbers that a person may give. There are none for a vote, or for a pass or fail."""
    scale = judged.scale or (judged.rule and judged.rule.scale)
    return [str(step) for step in range(int(scale[0]), int(scale[1]) + 1)] if scale else []


def label_items(
    judgments: Iterable[Judgment], answers: Sequence[Answer], seed: int, by_case: bool = True
) -> list[LabelItem]:
    """Gives each judged item of every try once, in a seeded order of which any prefix is a random sample.

    The verdict plays no part, and a failed one neither: only items with no answer to show are left out. A case passes
    or fails as a whole, so its marked turns are drawn together, unless `by_case` is false.
    """
    answered = {(a.model, a.sample, a.question_id, a.turn) for a in answers if a.status == "ok"}
    items, texts = set(), AnswerTexts(answers)
    for j in judgments:
        if j.question_id is not None and all((*side, j.question_id, j.turn) in answered for side in j.sides):
            (model, sample), *others = sorted(j.sides)
            opponent, its_sample = others[0] if others else (None, 0)
            hashes = j.question_hash, texts.hashes(j)[tuple(number for _, number in j.sides)]
            items.add(LabelItem(label_mode(j), j.question_id, j.turn, model, opponent, *hashes, sample, its_sample))

    def place(item: LabelItem) -> tuple[bytes, int]:
        return _shuffle_key(replace(item, turn=1) if by_case and item.kind == "mark" else item, seed), item.turn

    return [_with_sides_drawn(item, seed) for item in sorted(items, key=place)]


def _shuffle_key(item: LabelItem, seed: int) -> bytes:
    """Gives an item's place in the random order. It is a hash, so that the order of the input does not matter."""
    tries = [item.sample, item.opponent_sample] if item.sample or item.opponent_sample else []
    return hashlib.sha256(
        json.dumps([seed, item.mode, item.question_id, item.turn, item.models, *tries]).encode()
    ).digest()


def _with_sides_drawn(item: LabelItem, seed: int) -> LabelItem:
    if item.opponent is None or _shuffle_key(item, seed)[-1] % 2:
        return item
    return replace(
        item, model=item.opponent, opponent=item.model, sample=item.opponent_sample, opponent_sample=item.sample
    )


def item_codes(items: Sequence[LabelItem]) -> list[str]:
    """Gives each item a code that keeps an honest labeller blind, though it is no secret.

    The codes are of one length, which would otherwise give away the length of a model's name.
    """
    fields = (astuple(item)[: None if item.sample or item.opponent_sample else _WITHOUT_TRIES] for item in items)
    contents = [json.dumps(values, separators=(",", ":")).encode() for values in fields]
    length = max(map(len, contents), default=0)
    length += -length % 5  # base 32 then needs no padding
    versions = (_PICKED if isinstance(item, PickedItem) else _RANDOM for item in items)
    return [_code(content.ljust(length), version) for content, version in zip(contents, versions, strict=True)]


def is_item_code(text: str) -> bool:
    return bool(_CODE.match(text.casefold()))


def item_of(code: str) -> LabelItem:
    """Decodes an item's code. Raises ValueError if it was altered, or written by a newer version."""
    match = _CODE.fullmatch(code.casefold())
    if match and int(match[1]) > _PICKED:
        raise ValueError(worded("item_code_newer"))
    try:
        packed = base64.b32decode(match[2], casefold=True) if match else b""
    except ValueError:
        packed = b""
    check = packed[:_CHECK_BYTES]
    content = _masked(packed[_CHECK_BYTES:], check)
    version = int(match[1]) if match else _RANDOM
    if check != _checksum(content, version):
        raise ValueError(worded("item_code_changed"))
    return (PickedItem if version == _PICKED else LabelItem)(
        *_FIELDS.validate_python([*json.loads(content), 0, 0][: _WITHOUT_TRIES + 2])
    )


def _code(content: bytes, version: int) -> str:
    check = _checksum(content, version)
    return f"jb{version}-{base64.b32encode(check + _masked(content, check)).decode().lower()}"


def _checksum(content: bytes, version: int) -> bytes:
    return hashlib.sha256(content + b"picked" * (version == _PICKED)).digest()[:_CHECK_BYTES]


def _masked(content: bytes, key: bytes) -> bytes:
    """Masks or unmasks bytes by XOR. The mask differs by row, so two rows of one model have nothing in common."""
    mask = hashlib.shake_128(key).digest(len(content))
    return bytes(one ^ other for one, other in zip(content, mask, strict=True))
