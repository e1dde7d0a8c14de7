"""The live candidates of task=select: every model with every wording, and then what the labels can add."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

from judgebench.analysis.raters import raters_of
from judgebench.config.checking import checking
from judgebench.errors import InputError
from judgebench.identity import content_hash, distinct_names
from judgebench.judging.cases import Case, pair_cases, sampled, single_cases, voted_on
from judgebench.judging.judge import Judge
from judgebench.judging.panels import text_verdicts_if_no_logprobs
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.reward_judge import for_reward_models, new_judge
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import Phrases, note, worded
from judgebench.pipeline.judges import check_model, prompt_file, questions_for
from judgebench.pipeline.run import Run
from judgebench.pipeline.workload import Workload
from judgebench.records import Judgment
from judgebench.report.result import Example
from judgebench.tasks.select.candidates import FOLDER, Candidate, Recipe, names_of
from judgebench.tasks.select.gold import FEWEST_LABELLED, AnswerKey, case_of_item, golds, require_enough
from judgebench.tasks.select.rewriting import Parts, Rewriter, Wording, diff, own_examples, wording_of
from judgebench.tasks.select.settings import SelectSettings

# They say what to judge, or who does, and not how.
_NOT_IN_A_RECIPE = {"pairs", "max_pairs", "against", "jury", "jury_weights", "cascade", "cascade_threshold"}
_EXAMPLES = "own_examples.jsonl"


@dataclass(frozen=True)
class Entrant:
    """A live candidate that has not judged yet, with the cases that it is to judge."""

    judge: Judge
    recipe: Recipe
    cases: Sequence[Case]


class LiveCandidates:
    """Builds the candidates that call a model, and has them judge the labelled cases."""

    def __init__(
        self, run: Run, workload: Workload, base: JudgeSettings, labels: Sequence[Judgment], scratch: Path
    ) -> None:
        """Checks every candidate, and calls none."""
        self._run, self._workload, self._scratch, self._select = run, workload, scratch, run.options(SelectSettings)
        self.files: dict[str, str] = {}
        self.diffs: list[Example] = []
        self.set_aside: set[str] = set()
        members = [*self._select.judges, *(m for m in base.members if m not in self._select.judges)]
        members = members or [run.settings.judge_model]
        rename = distinct_names((member.display_name, member.traits()) for member in members)
        models = [run.model(member) for member in members]
        entrants = []
        prompted = not all(member.gives_rewards for member in members)
        if not prompted and (self._select.prompts or self._select.rubrics or self._select.remedies):
            raise InputError(worded("reward_model_has_no_prompt", key="prompts"))
        for position, prompts in enumerate(self._prompt_sets(base if prompted else for_reward_models(base))):
            cases = self._cases(prompts, labels)
            keys = prompts.settings.model_dump(mode="json", exclude=_NOT_IN_A_RECIPE)
            keys["prompts"] = prompts.file or "builtin"
            keys |= {key: _pinned(keys[key]) for key in ("prompts", "rubric", "examples") if keys[key]}
            for member, model in zip(members, models, strict=True):
                # Every wording is the same to a reward model.
                if member.gives_rewards and position:
                    continue
                name = rename(member.display_name, member.traits())
                member_prompts = text_verdicts_if_no_logprobs(member, prompts) if len(members) > 1 else prompts
                judge = new_judge(name, model, member_prompts, run.settings.seed)
                check_model(judge)
                recipe = Recipe((member.model_dump(mode="json") | {"label": name},), keys)
                entrants.append(Entrant(judge, recipe, cases))
        names = names_of([entrant.recipe for entrant in entrants])
        if len(set(names)) < len(names):
            raise InputError(worded("candidate_given_twice"))
        # By model, so that each is loaded once.
        self.entrants = dict(sorted(zip(names, entrants, strict=True), key=lambda e: models.index(e[1].judge.model)))
        self.cascade = [names[members.index(member)] for member in base.cascade]
        self._rewriter = self._select.rewrite and run.model(self._select.rewrite.require_writing())
        if self._rewriter and not any(map(_wording, entrants)):
            raise InputError(worded("nothing_to_rewrite"))
        require_enough(self._scored_questions(len({case.question.id for case in entrants[0].cases})))

    def judged(self) -> list[Candidate]:
        return [self._candidate(name, entrant) for name, entrant in self.entrants.items()]

    def tuned(self, plain: Sequence[Candidate], gold: AnswerKey) -> list[Candidate]:
        """Makes the candidates that learn from the labels, by worked examples or by rewording.

        The questions that they learn from are set aside, and no candidate is scored on them.
        """
        order = sorted(gold.questions, key=lambda question: content_hash([self._run.settings.seed, question]))
        self.set_aside = set(order[self._scored_questions(len(order)) :])
        spare = len(order) - self._select.examples >= 2 * FEWEST_LABELLED
        candidates = self._with_examples(gold, sorted(self.set_aside, key=order.index) or (order if spare else []))
        candidates += self._reworded(plain, gold) if self._rewriter else []
        if self.set_aside:
            note("questions_set_aside", count=len(self.set_aside))
        return candidates

    def _scored_questions(self, labelled: int) -> int:
        return labelled - (labelled // 3 if self._rewriter else 0)

    def _prompt_sets(self, base: JudgeSettings) -> list[PromptSet]:
        select, prompt_sets = self._select, []
        remedies = [{}, *({remedy: True} for remedy in select.remedies)]
        for prompts, rubric, remedy in product(
            select.prompts or [base.prompts], select.rubrics or [base.rubric], remedies
        ):
            changed = base.changed(prompts=prompts, rubric=rubric, **remedy)
            with checking(JudgeSettings, "judge"):
                prompt_sets.append(self._prompt_set(JudgeSettings.model_validate(dict(changed))))
        return prompt_sets

    def _prompt_set(self, settings: JudgeSettings) -> PromptSet:
        return PromptSet(settings, self._workload.language, prompt_file(settings, self._workload))

    def _cases(self, prompts: PromptSet, labels: Sequence[Judgment]) -> list[Case]:
        answers, settings = self._workload.answers, prompts.settings
        questions = questions_for(prompts, self._run, self._workload, {n: True for a in answers for n in a.extras})
        if not settings.compares:
            return voted_on(single_cases(questions, answers), labels)
        pairs = list(combinations(sorted({answer.model for answer in answers}), 2))
        cases = pair_cases(questions, answers, pairs)
        decided = {case_of_item(item) for gold in golds(raters_of(labels)) for item in gold.labels}
        return sampled([case for case in cases if case.key in decided], settings.max_pairs, self._run.settings.seed)

    def _candidate(self, name: str, entrant: Entrant, tuned: bool = False) -> Candidate:
        judge = entrant.judge
        rows = [row for row in judge.rate_all(entrant.cases, self._run.caller) if row.mode == judge.mode.name]
        return Candidate(name, rows, entrant.recipe, tuned).renamed(name)

    def _with_file(self, entrant: Entrant, key: str, name: str, text: str, held_out: bool = True) -> Entrant:
        """Gives the entrant with a new file as the value of `key`.

        The judge reads it from a scratch folder, and the preset from the run's folder.
        """
        (path := self._scratch / name).write_text(text, encoding="utf-8")
        judge = entrant.judge.using(self._prompt_set(entrant.judge.settings.changed(**{key: str(path)})))
        recipe = entrant.recipe.changed(**{key: str((self._run.folder.path / FOLDER / name).resolve())})
        return Entrant(judge, recipe, [c for c in entrant.cases if (c.question.id not in self.set_aside) == held_out])

    def _with_examples(self, gold: AnswerKey, order: Sequence[str]) -> list[Candidate]:
        if not self._select.examples or not any(entrant.judge.reads_prompts for entrant in self.entrants.values()):
            return []
        first = next(iter(self.entrants.values()))
        examples = own_examples(first.cases, gold, order, self._select.examples)
        bare = {
            name: entrant
            for name, entrant in self.entrants.items()
            if entrant.judge.reads_prompts
            and not any(getattr(entrant.judge.settings, key) for key in ("examples", *self._select.remedies))
            and all(any(example.worked(entrant.judge.mode)) for example in examples.values())
        }
        if not examples or not bare:
            note("no_own_examples")
            return []
        self.set_aside |= examples.keys()
        text = self.files[f"{FOLDER}/{_EXAMPLES}"] = "".join(
            f"{e.model_dump_json(exclude_none=True)}\n" for e in examples.values()
        )
        return [
            self._candidate(f"{name} · {_EXAMPLES}", self._with_file(entrant, "examples", _EXAMPLES, text), tuned=True)
            for name, entrant in bare.items()
        ]

    def _reworded(self, plain: Sequence[Candidate], gold: AnswerKey) -> list[Candidate]:
        """Rewords the instructions of the candidate that does best on the questions that are set aside."""
        run, seen = self._run, gold.on(self.set_aside)
        rewritable = {c.name: (c, wording) for c in plain if (wording := _wording(self.entrants[c.name]))}
        leader, wording = max(rewritable.values(), key=lambda entry: seen.mean(seen.credit(entry[0].rater)))
        entrant, name = self.entrants[leader.name], f"{leader.name} · {wording.name}"

        def under(parts: Parts, held_out: bool) -> Candidate:
            reworded = self._with_file(entrant, wording.key, wording.name, wording.file(parts), held_out)
            return self._candidate(name, reworded, tuned=True)

        cases = [case for case in entrant.cases if case.question.id in self.set_aside]
        say = Phrases(self._workload.language, "prompts")
        assert self._rewriter
        rewriter = Rewriter(self._rewriter, run.caller, say, cases, seen, run.settings.seed)
        parts = rewriter.improve(wording.parts, leader.rater, lambda new: under(new, False).rater, self._select.rounds)
        if parts == wording.parts:
            note("no_better_wording", name=leader.name)
            return []
        change = diff(wording, parts, Path(entrant.recipe.keys[wording.key]).name)
        self.files |= {f"{FOLDER}/{wording.name}": wording.file(parts), "rewritten.diff": change}
        self.diffs.append(Example(Phrases(say.language)("select_diff"), name, [("rewritten.diff", change)]))
        return [under(parts, True)]


def _wording(entrant: Entrant) -> Wording | None:
    return wording_of(entrant.judge.prompts) if entrant.judge.reads_prompts else None


def _pinned(source: str | Path) -> str:
    """Gives a file's absolute path, so that the preset works from any folder. A name that is no file stays as it is."""
    path = Path(source).expanduser()
    return str(path.resolve() if path.is_file() else source)
