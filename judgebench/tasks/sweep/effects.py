"""Each factor's effect: a level less the factor's first, between cells that differ in nothing else."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from judgebench.analysis.estimator import Estimator, grouped
from judgebench.analysis.figures import EFFECT, REWARD, WIN_RATE
from judgebench.analysis.multiplicity import adjusted
from judgebench.messages import Note, note, some_of
from judgebench.records import Estimate, RunInfo
from judgebench.tasks.sweep.cells import PLAYER, SEEDS, Cell, changes_the_player, gap_between, levels_of
from judgebench.tasks.sweep.jobs import Job

# What can differ between two jobs, and the keys that are meant to change it.
_ASPECTS: dict[str, tuple[Callable[[RunInfo], object], tuple[str, ...]]] = {
    "prompts": (lambda info: info.judge_traits.get("prompts", "").partition("~")[0], ("judge.prompts",)),
    "language": (lambda info: info.language, ("language",)),
    "mode": (lambda info: info.mode, ("judge", "judge.mode")),
    "judge": (
        lambda info: info.judge_traits.get("weights"),
        ("judge_model", "judge_model.*", "judge.jury", "judge.cascade"),
    ),
    "verdict": (lambda info: info.judge_traits.get("verdict"), ("judge.verdict",)),
    "model": (lambda info: info.model_traits.get("weights"), ("model", "model.*")),
    "generation": (lambda info: info.generation, ("generation", "generation.*")),
    "baseline": (lambda info: info.baseline, ("baseline", "baseline.*")),
    "questions": (lambda info: info.questions_hash, ("benchmark", "question*", "limit", "max_turns")),
}


def effects(cells: Sequence[Cell], estimator: Estimator) -> list[Estimate]:
    found = []
    for factor, levels in levels_of(cells).items():
        # Two benchmarks share no question, and nobody asks for the effect of one.
        if len(levels) < 2 or factor in ("benchmark", *SEEDS):
            continue
        # Among several models, what one wins another loses, so their win rates have no common effect.
        usable = [c for c in cells if factor == PLAYER or not (PLAYER in c.setting and c.measure == WIN_RATE)]
        own = list(_of_factor(factor, levels, usable, estimator))
        if lacking := [level for level in levels[1:] if not any(e.by["level"] == level for e in own)]:
            note("no_effect", factor=factor, levels=some_of(lacking), base=levels[0])
        found += own
    # The figures beside the headline's are a family of their own.
    leading = {cell.measure.name for cell in cells if cell.leads}
    return [e for family in grouped(found, lambda e: e.by["of"] in leading).values() for e in adjusted(family)]


def _of_factor(factor: str, levels: list[str], cells: Sequence[Cell], estimator: Estimator) -> Iterator[Estimate]:
    also: set[str] = set()
    for alike in grouped(cells, lambda cell: cell.measure).values():
        base, *others = [level for level in levels if any(c.setting.get(factor) == level for c in alike)] or [""]
        bases = {cell.without(factor): cell for cell in alike if cell.setting.get(factor) == base}
        for level in others:
            matched = ((cell, bases.get(cell.without(factor))) for cell in alike if cell.setting.get(factor) == level)
            pairs = [(cell, other) for cell, other in matched if other]
            # A player is not credited with a kinder judge or a weaker opponent, and two judges' rewards share no scale.
            if changes_the_player(factor) or alike[0].measure is REWARD:
                pairs = [(cell, other) for cell, other in pairs if cell.conditions == other.conditions]
            if pairs and (gap := gap_between(pairs, {"factor": factor, "level": level, "base": base}, estimator)):
                also.update(name for one, other in pairs for name in _side_changes(factor, one.jobs[0], other.jobs[0]))
                yield replace(gap, name=EFFECT.name)
    if also:
        note("confounded", factor=factor, aspects=[Note(f"aspect_{name}") for name in _ASPECTS if name in also])


def _side_changes(factor: str, first: Job, second: Job) -> Iterator[str]:
    for name, (read, keys) in _ASPECTS.items():
        if read(first.info) != read(second.info) and not any(fnmatchcase(factor, key) for key in keys):
            yield name
