"""Published figures stand beside a result only if it was made in the same way. Otherwise a note says what differs."""

from collections.abc import Iterator

from judgebench.judging.panels import Panel
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import Note, Phrases, note, some_of
from judgebench.pipeline.workload import Workload
from judgebench.report.numbers import figure
from judgebench.report.result import Measured, Table

_PROTOCOL = ("scale", "orders", "temperature", "few_shot", "solve_first", "factcheck", "rename_assistants", "repeats")
_LEADERS_SHOWN = 10
# Published results lack a few verdicts too.
_ENOUGH_QUESTIONS = 0.99


def live_differences(judge: Panel, workload: Workload, baseline: str | None) -> list[Note] | None:
    """Lists how this run differs from the benchmark's published set-up.

    Returns None if nothing of this kind was published.
    """
    if (benchmark := workload.benchmark) is None or (published := benchmark.published) is None:
        return None
    ours, theirs = judge.settings, JudgeSettings(**published.protocol)
    if ours.mode_class.kind != theirs.mode_class.kind:
        return None
    fixed = dict.fromkeys(("mode", *_PROTOCOL, *sorted(published.protocol.keys() - {"verdict", "references"})))
    keys = [f"judge.{key}" for key in fixed if getattr(ours, key) != getattr(theirs, key)]
    differs = {
        "differs_in_judge": not published.allows(judge.traits.get("weights")),
        "differs_in_prompts": ours.prompts != "benchmark" or judge.prompts.name == "builtin",
        "differs_in_verdict": ours.verdict != theirs.verdict,
        "differs_in_references": ours.references != theirs.references or not benchmark.has_published_references,
        "differs_in_keys": bool(keys),
        "differs_in_baseline": ours.compares and baseline != benchmark.baseline,
        "differs_in_questions": workload.questions != workload.all_questions or bool(ours.max_pairs),
    }
    return [Note(key, {"judge": judge.name, "keys": ", ".join(keys)}) for key, holds in differs.items() if holds]


def recorded_differences(result: Measured, workload: Workload) -> list[Note] | None:
    """Lists how verdicts from the benchmark's own tool differ from the published set-up.

    Verdicts from a judgebench run are left out, since that run reported its own differences.
    """
    if (benchmark := workload.benchmark) is None or not (benchmark.published and benchmark.figures):
        return None
    judged = [j for j in result.judgments if not j.person]
    judges = sorted({j.rater for j in judged})
    asked = {question.id for question in workload.all_questions}
    differs = {
        "differs_in_judge": not all(map(benchmark.published.allows, judges)),
        "differs_in_origin": any(j.rater_traits for j in judged),
        "differs_in_baseline": benchmark.about_models
        and any(j.opponent and benchmark.baseline not in (j.model, j.opponent) for j in judged),
        "differs_in_questions": len(asked & {j.question_id for j in judged}) < _ENOUGH_QUESTIONS * len(asked),
    }
    return [Note(key, {"judge": some_of(judges)}) for key, holds in differs.items() if holds] if judged else None


def say_what_differs(differences: list[Note] | None, workload: Workload) -> None:
    if differences is None or not (published := workload.benchmark and workload.benchmark.published):
        return
    if differences:
        note("not_comparable", by=published.by, reasons=differences)
    if published.retired and any(difference.key == "differs_in_judge" for difference in differences):
        note("published_judge_retired", judge=published.judges[0], day=published.retired)
    if published.style_controlled_by:
        note("official_judge_differs", judge=published.style_controlled_by)


def beside_the_leaderboard(result: Measured, workload: Workload, differences: list[Note] | None) -> Iterator[Table]:
    if differences != [] or not (benchmark := workload.benchmark) or not result.own_figures:
        return
    shown, say = result.own_figures[0], Phrases(result.language)
    ours = [e for e in result.find(shown) if "model" in e.by]
    # Given answers may cover only some questions, and calls may fail.
    if partial := [e for e in ours if e.questions < _ENOUGH_QUESTIONS * len(workload.all_questions)]:
        note("too_partial_to_rank", models=some_of(str(e.by["model"]) for e in partial))
        ours = [e for e in ours if e not in partial]
    if not ours or not (published := benchmark.leaderboard(workload.folder)):
        return
    rows = [(value, [name, shown.written(value)]) for name, value in published.items()]
    rows += [(e.value, [say("this_run", model=e.by["model"]), figure(e)]) for e in ours]
    order = sorted(range(len(rows)), key=lambda row: -rows[row][0])
    mine = [place for place, row in enumerate(order) if row >= len(published)]
    near = [place for place in range(len(order)) if place < _LEADERS_SHOWN or any(abs(place - at) <= 2 for at in mine)]
    body = [[rows[order[place]][1][0], str(place + 1), rows[order[place]][1][1]] for place in near]
    columns = ["", say("column_rank"), shown.title(say.language)]
    yield Table(say("published", count=len(published)), columns, body, supplement=True)
