"""Loads recorded judgments and people's votes, from any mix of files and folders."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from judgebench.data.draws import Draw, Draws, SampleNumbers
from judgebench.data.judgments.files import JudgmentFile, Notes, read_arena_store, read_judgment_file
from judgebench.data.judgments.mark_rows import fit_marks
from judgebench.data.judgments.raters import KnownRaters, keep_people
from judgebench.data.labelling.vote_store import is_store, refuse_other_answers
from judgebench.data.run_folder import JUDGMENTS, table_files
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.identity import content_hash, distinct_names
from judgebench.messages import note, some_of, worded
from judgebench.records import GRADE_SCALE, HUMAN, Answer, Judgment, Question

_subject = attrgetter("question_id", "turn", "sides", "criterion")
# `model` is the one shown first, so the order is part of an item.
_item = attrgetter("rater", "person", "mode", "question_id", "turn", "sides", "criterion", "repeat")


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


def fit_scales(files: Sequence[JudgmentFile], given: tuple[float, float] | None) -> None:
    """Sets the scale of grades that have none, and refuses a grade that is off its scale.

    They take the scale that was given, else that of the runs beside them, else 1 to 10.
    """
    stated = {j.scale for file in files for j in file.judgments if j.scale}
    unstated = any(j.kind == "grade" and not j.scale for file in files for j in file.judgments)
    if unstated and not given and len(stated) > 1:
        raise InputError(worded("scale_unclear"))
    scale = given or next(iter(stated), GRADE_SCALE)
    for file in files:
        file.judgments = [j.by(scale=scale) if j.kind == "grade" and not j.scale else j for j in file.judgments]
        for j, place in zip(file.judgments, file.places, strict=True):
            if j.scale and j.score is not None and not j.scale[0] <= j.score <= j.scale[1]:
                raise InputError(
                    worded("grade_off_the_scale", place=place, score=j.score, lowest=j.scale[0], highest=j.scale[1])
                )
    if len({j.scale for file in files for j in file.judgments if j.scale and j.person}) > 1:
        raise InputError(worded("peoples_scales_differ"))


def separate_replicates(files: Sequence[JudgmentFile], notes: Notes) -> None:
    """Renumbers samples and repeats in place, so that independent runs add up and copies count once."""
    if len(files) > 1:
        _separate_samples(files, notes)
        _separate_repeats([file for file in files if file.seed is not None], notes)


def _separate_samples(files: Sequence[JudgmentFile], notes: Notes) -> None:
    numbers = SampleNumbers()
    for file in files:
        before, file.answers = file.answers, numbers.renumbered(file.answers)
        moved: dict[tuple[str | None, int], int] = {
            (old.model, old.sample): new.sample
            for old, new in zip(before, file.answers, strict=True)
            if old.sample != new.sample
        }
        if moved:
            file.judgments = [
                j.on(
                    sample=moved.get((j.model, j.sample), j.sample),
                    opponent_sample=moved.get((j.opponent, j.opponent_sample), j.opponent_sample),
                )
                for j in file.judgments
            ]
    if numbers.pooled:
        notes["samples_pooled"] += numbers.pooled


def _same_call(one: tuple[int, Any], other: tuple[int, Any]) -> bool:
    """Whether two (seed, outcome) pairs come from one call.

    Under one seed it is a rerun, whose verdict replaces the earlier. An equal reply came from the cache.
    """
    return one[0] == other[0] or one[1] == other[1]


def _separate_repeats(runs: Sequence[JudgmentFile], notes: Notes) -> None:
    if len({file.seed for file in runs}) < 2:
        return
    judges: dict[tuple[str, str], Draws] = defaultdict(lambda: Draws(_same_call))
    for file in runs:
        draws: dict[tuple[str, str], dict[int, Draw]] = defaultdict(dict)
        for j in file.judgments:
            draw = draws[j.rater, j.mode].setdefault(j.repeat, {})
            if j.status == "ok":
                draw[_subject(j)] = file.seed, (j.verdict, j.reply)
        placed = {judge: judges[judge].place(judge_draws) for judge, judge_draws in draws.items()}
        if again := [
            rater for (rater, _), numbers in placed.items() if any(old != new for old, new in numbers.items())
        ]:
            notes["repeats_pooled"] += again
            file.judgments = [replace(j, repeat=placed[j.rater, j.mode][j.repeat]) for j in file.judgments]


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
    """Reads files of judgments and votes, and merges them into one set with no duplicates.

    `raters` is a glob that keeps some of the people. `own_layout` is a benchmark's reader, which comes first.
    """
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
    known = (known or KnownRaters()).with_models_from([j for file in contents for j in file.judgments])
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
    """Gives the files that are read as votes.

    A file that is under both options is votes, unless only judgments= names it outright.
    """
    named = {path.resolve() for path in judgments} - {path.resolve() for path in votes}
    return {path.resolve() for path in table_files(votes, JUDGMENTS)} - named


def _with_short_path(place: str) -> str:
    """Shortens a long place at its start. A message would cut its end, which is where the row's number stands."""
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
