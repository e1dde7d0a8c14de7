"""Recorded judgments and people's votes, from any mix of files and folders."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from judgebench.data.judgments.files import JudgmentFile, Notes, read_arena_store, read_judgment_file
from judgebench.data.judgments.mark_rows import fit_marks
from judgebench.data.judgments.namesakes import note_lookalikes, separate_names, separate_questions
from judgebench.data.judgments.raters import KnownRaters, keep_people
from judgebench.data.judgments.replicates import separate_replicates
from judgebench.data.judgments.scales import fit_scales
from judgebench.data.labelling.stored_votes import refuse_other_answers
from judgebench.data.labelling.vote_store import is_store
from judgebench.data.runs.finding import table_files
from judgebench.data.runs.folder import JUDGMENTS
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.records import HUMAN, Answer, Judgment, Question

# `model` is the one shown first, so the order is part of an item.
_item = attrgetter("rater", "person", "mode", "question_id", "turn", "sides", "criterion", "repeat")


@dataclass(frozen=True, slots=True)
class Recorded:
    # Judges' and people's.
    judgments: list[Judgment]
    # Only what the files carry, so these may be empty.
    answers: list[Answer]
    questions: list[Question]


def load_recorded(
    judgments: Sequence[Path],
    votes: Sequence[Path],
    files: FileSettings,
    raters: str | None = None,
    known: KnownRaters | None = None,
    scale: tuple[float, float] | None = None,
    own_layout: Callable[[Path, str], JudgmentFile | None] = lambda path, name: None,
) -> Recorded:
    """`raters` is a glob that keeps some of the people. `own_layout` is a benchmark's reader, which comes first."""
    notes: Notes = defaultdict(list)
    vote_files = _vote_files(judgments, votes)
    paths = table_files([*judgments, *votes], JUDGMENTS)

    def read_file(path: Path, name: str) -> JudgmentFile:
        as_votes = path.resolve() in vote_files
        return own_layout(path, name) or read_judgment_file(path, name, files, notes, as_votes=as_votes)

    read = {path: read_file(path, name) for path, name in paths.items() if not is_store(path)}
    if stores := [path for path in paths if is_store(path)]:
        refuse_other_answers(stores, (answer for file in read.values() for answer in file.answers))
        judged = {j.question_id for file in read.values() for j in file.judgments if not j.person}
        read |= {path: read_arena_store(path, judged, notes) for path in stores}
    contents = list(read.values())
    known = (known or KnownRaters()).and_those_in([j for file in contents for j in file.judgments])
    for path, file in read.items():
        if not file.repeats_votes:  # there, the layout says who is who
            file.judgments = known.applied(file.judgments, paths[path])
        if path.resolve() in vote_files and (models := sorted({j.rater for j in file.judgments if not j.person})):
            notes["not_people"] += models
    if unmatched := known.unmatched({j.rater for file in contents for j in file.judgments} | {*paths.values()}):
        notes["raters_unmatched"] += unmatched
    fit_scales(contents, scale)
    separate_names(contents)
    separate_questions(contents, notes)
    separate_replicates(contents, notes)
    kept, answers = fit_marks(_latest_judgments(contents, notes)), _latest_answers(contents, notes)
    note_lookalikes(kept, notes)
    for key, names in notes.items():
        unique = list(dict.fromkeys(names))
        note(key, count=len(unique), names=some_of(map(_with_short_path, unique), 4))
    if contents and not kept:
        raise InputError(worded("no_usable_row", detail=some_of(map(str, [*judgments, *votes]))))
    return Recorded(kept if raters is None else keep_people(kept, raters), answers, _questions(contents))


def _vote_files(judgments: Sequence[Path], votes: Sequence[Path]) -> set[Path]:
    """A file that is under both options is votes, unless only judgments= names it outright."""
    named = {path.resolve() for path in judgments} - {path.resolve() for path in votes}
    return {path.resolve() for path in table_files(votes, JUDGMENTS)} - named


def _with_short_path(place: str) -> str:
    """A long name is cut at its end in a message, which is where the row's number stands."""
    return place if len(place) <= 60 else f"...{place[-57:]}"


def _latest_judgments(files: Sequence[JudgmentFile], notes: Notes) -> list[Judgment]:
    latest: dict[Hashable, Judgment] = {}
    for file in files:
        seen: set[Hashable] = set()
        for judgment, place in zip(file.judgments, file.places, strict=True):
            if judgment.model == judgment.opponent:
                notes["self_play"].append(place)
            elif judgment.question_id is None or (
                judgment.person and judgment.rater == HUMAN and not file.repeats_votes
            ):
                latest[object()] = judgment  # nothing tells whether it repeats another row
            else:
                item = _item(judgment)
                # The jobs of a sweep repeat what they share.
                if item in seen or (item in latest and latest[item] != judgment):
                    notes["verdicts_replaced"].append(place)
                seen.add(item)
                # An item that is in both sheets stays in the random sample.
                drawn = judgment.picked and item in latest and latest[item].random_sample
                latest[item] = judgment.by(picked=False, random_sample=True) if drawn else judgment
    return list(latest.values())


def _latest_answers(files: Sequence[JudgmentFile], notes: Notes) -> list[Answer]:
    latest: dict[Hashable, Answer] = {}
    for answer in (answer for file in files for answer in file.answers):
        key = answer.model, answer.question_id, answer.turn, answer.sample
        if latest.setdefault(key, answer).text != answer.text:
            notes["other_answer"].append(
                worded("model_on_question", model=answer.model, question_id=answer.question_id)
            )
            latest[key] = answer
    return list(latest.values())


def _questions(files: Sequence[JudgmentFile]) -> list[Question]:
    fullest: dict[str, Question] = {}
    for question in (question for file in files for question in file.questions):
        if len(fullest.setdefault(question.id, question).turns) < len(question.turns):
            fullest[question.id] = question
    return list(fullest.values())
