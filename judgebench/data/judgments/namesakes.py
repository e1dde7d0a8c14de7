"""Keeps apart the players, raters and questions that several runs call by one name."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from judgebench.data.judgments.files import JudgmentFile, Notes
from judgebench.identity import content_hash, distinct_names
from judgebench.records import Judgment


def note_lookalikes(judgments: Sequence[Judgment], notes: Notes) -> None:
    """Notes names that differ only in case, width or a final stop, since a typo would make a new model or person."""
    models = {j.model for j in judgments} | {j.opponent for j in judgments if j.opponent}
    for names in (models, {j.rater for j in judgments}):
        spellings: dict[str, list[str]] = defaultdict(list)
        for name in sorted(names):
            spellings[unicodedata.normalize("NFKC", name).casefold().rstrip(".。")].append(name)
        for alike in spellings.values():
            if len(alike) > 1:
                notes["lookalikes"].append(" / ".join(alike))


def separate_names(files: Sequence[JudgmentFile]) -> None:
    """Renames, in place, the models and raters that share a name but differ in their traits."""
    judgments = [judgment for file in files for judgment in file.judgments]
    player = distinct_names(
        [(answer.model, answer.traits) for file in files for answer in file.answers]
        + [(judgment.model, judgment.model_traits) for judgment in judgments]
        + [(judgment.opponent, judgment.opponent_traits) for judgment in judgments if judgment.opponent]
    )
    # A judge's prompts differ between modes, and its figures carry the mode already.
    rater = {
        mode: distinct_names((j.rater, j.rater_traits) for j in judgments if j.mode == mode)
        for mode in {judgment.mode for judgment in judgments}
    }

    def relabelled(j: Judgment) -> Judgment:
        name, model = rater[j.mode](j.rater, j.rater_traits), player(j.model, j.model_traits)
        opponent = j.opponent and player(j.opponent, j.opponent_traits)
        if (name, model, opponent) == (j.rater, j.model, j.opponent):
            return j
        return j.by(rater=name).on(model=model, opponent=opponent)

    for file in files:
        file.judgments = [relabelled(judgment) for judgment in file.judgments]
        file.answers = [replace(answer, model=player(answer.model, answer.traits)) for answer in file.answers]


def separate_questions(files: Sequence[JudgmentFile], notes: Notes) -> None:
    """Adds a hash of the wording, in place, to each id that stands for different questions in different files."""
    hashes: dict[str, set[str]] = defaultdict(set)
    for file in files:
        for judgment in file.judgments:
            if judgment.question_id is not None and judgment.question_hash:
                hashes[judgment.question_id].add(judgment.question_hash)
    shared = {question_id for question_id, seen in hashes.items() if len(seen) > 1}
    if not shared:
        return
    notes["shared_ids"] += sorted(shared)

    def new_id(question_id: str, wording: str | None) -> str:
        return f"{question_id}~{wording[:6]}" if wording and question_id in shared else question_id

    for file in files:
        # The judgments' hash comes first, as answers may cover fewer turns than their question has.
        wordings = {question.id: content_hash(question.turns) for question in file.questions}
        wordings |= {j.question_id: j.question_hash for j in file.judgments if j.question_id and j.question_hash}
        file.questions = [replace(q, id=new_id(q.id, wordings[q.id])) for q in file.questions]
        file.answers = [
            replace(a, question_id=new_id(a.question_id, wordings.get(a.question_id))) for a in file.answers
        ]
        file.judgments = [
            j.on(question_id=new_id(j.question_id, j.question_hash or wordings.get(j.question_id)))
            if j.question_id is not None and j.question_id in shared
            else j
            for j in file.judgments
        ]
